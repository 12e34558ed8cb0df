//! Expressions of any type. Each can stand before a `.`, so most have parentheses.

use crate::scope::{Access, Writer};
use crate::types::{F32, F64, Type, U32, USIZE};

impl Writer {
    pub fn expr(&mut self, ty: &Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty, 0) };
        let written = match self.rng.u8(..24) {
            0..=4 => Some(self.leaf(ty, depth + 1)),
            5..=7 => Some(format!("({})", self.branch(depth, &mut |it| it.expr(ty, depth)))),
            8 => Some(format!("({})", self.block(depth, 1, |it| it.expr(ty, depth)))),
            9 | 10 => self.side_effect(ty, depth),
            11 if depth > 0 => Some(self.breaking(ty, depth)),
            12 | 13 => self.call(Some(ty), depth),
            14 => Some(self.unwrapped(ty, depth)),
            _ => None,
        };
        written.unwrap_or_else(|| match ty {
            Type::Bool => self.condition(depth),
            Type::Integer(_) => self.integer(ty, depth),
            Type::Float(_) => self.float(ty, depth),
            Type::Half(_) => self.half(ty, depth),
            Type::Vector(_, lane, _) if !self.one_in(4) => self.vector(ty, lane, depth),
            Type::Option(value) if !self.one_in(4) => self.option(value, depth),
            _ => self.build(ty, depth),
        })
    }

    fn leaf(&mut self, ty: &Type, depth: u32) -> String {
        if !self.one_in(8)
            && let Some(place) = self.place_of(ty, Access::Read, depth)
        {
            return place.text;
        }
        if matches!(ty, Type::Integer(_) | Type::Float(_))
            && self.rng.bool()
            && let Some(place) = self.place(&|it| matches!(it, Type::Integer(_)), Access::Read, 0)
        {
            return format!("({} as {ty})", place.text);
        }
        self.build(ty, 0)
    }

    pub fn list(&mut self, types: impl IntoIterator<Item = Type>, depth: u32) -> String {
        types.into_iter().map(|ty| self.expr(&ty, depth)).collect::<Vec<_>>().join(", ")
    }

    /// A literal or a constructor.
    fn build(&mut self, ty: &Type, depth: u32) -> String {
        let parts = ty.fields().into_iter().map(|it| it.1);
        match ty {
            Type::Vector(_, lane, _) if self.one_in(3) => format!("{ty}::splat({})", self.expr(lane, depth)),
            Type::Vector(..) => format!("{ty}::new({})", self.list(parts, depth)),
            Type::Array(element, len) if self.one_in(3) => format!("[{}; {len}]", self.expr(element, depth)),
            Type::Array(element, len) => format!("[{}]", self.list(vec![(**element).clone(); *len], depth)),
            Type::Tuple(_) => format!("({})", self.list(parts, depth)),
            Type::Option(value) if self.one_in(4) => format!("None::<{value}>"),
            Type::Option(value) => format!("Some({})", self.expr(value, depth)),
            Type::Record(_) => {
                let (mut fields, has_base) = (ty.fields(), depth > 0 && self.rng.bool());
                self.rng.shuffle(&mut fields);
                fields.truncate(if has_base { 2 } else { fields.len() });
                let fields: String =
                    fields.iter().map(|(name, ty)| format!("{name}: {}, ", self.expr(ty, depth))).collect();
                let base = if has_base { format!("..{}", self.expr(ty, depth)) } else { String::new() };
                format!("({ty} {{ {fields}{base} }})")
            }
            Type::Shape => match self.rng.u8(..4) {
                0 => "Shape::Empty".into(),
                1 => format!("Shape::Round({})", self.expr(&F32, depth)),
                _ => {
                    let depth_field = self.expr(&F64, depth);
                    format!("(Shape::Block {{ depth: {depth_field}, sides: {} }})", self.expr(&U32, depth))
                }
            },
            _ => self.literal(ty),
        }
    }

    /// Changes a place between two reads of it, so that the order of evaluation shows.
    fn side_effect(&mut self, ty: &Type, depth: u32) -> Option<String> {
        let place = self.place_of(ty, Access::Write, 0)?;
        if self.one_in(4) {
            let value = self.limited(place.root, Access::None, |it| it.expr(ty, depth));
            return Some(format!("std::mem::replace(&mut {}, {value})", place.text));
        }
        let (change, text) = (self.assignment(&place, depth), &place.text);
        Some(match ty {
            Type::Integer(_) | Type::Float(_) | Type::Half(_) | Type::Vector(..) if self.rng.bool() => {
                format!("({text} - {{ {change} {text} }} * {text})")
            }
            _ if self.rng.bool() => format!("({text}, {{ {change} }}).0"),
            _ => format!("({{ {change} {text} }})"),
        })
    }

    fn option(&mut self, value: &Type, depth: u32) -> String {
        if matches!(value, Type::Integer(_)) && self.rng.bool() {
            let method = self.pick(&["add", "sub", "mul", "div", "rem"]);
            return self.fill(&[&format!("#.checked_{method}(#)")], value, depth);
        }
        if self.rng.bool()
            && let Some(list) = self.place(&|it| it.element() == Some(value), Access::Read, depth)
        {
            return match self.rng.u8(..4) {
                0 => format!("{}.{}().copied()", list.text, self.pick(&["first", "last"])),
                _ => {
                    let index = self.limited(list.root, Access::Read, |it| it.expr(&USIZE, depth));
                    format!("{}.get({index} % 8).copied()", list.text)
                }
            };
        }
        if self.one_in(3) {
            return self.fill(&["#.or(#)"], &Type::Option(value.clone().into()), depth);
        }
        format!("{}.then_some({})", self.expr(&Type::Bool, depth), self.expr(value, depth))
    }

    fn unwrapped(&mut self, ty: &Type, depth: u32) -> String {
        let option = self.expr(&Type::Option(ty.clone().into()), depth);
        if self.dares() {
            format!("{option}.unwrap()")
        } else if matches!(self.result, Type::Option(_)) && self.rng.bool() {
            format!("({option}?)")
        } else {
            format!("{option}.unwrap_or({})", self.expr(ty, depth))
        }
    }

    /// An `if` or a `match`, each of whose arms is written by `arm`.
    pub fn branch(&mut self, depth: u32, arm: &mut dyn FnMut(&mut Self) -> String) -> String {
        let mut bound = |writer: &mut Self, pattern: &str, ty: Option<&Type>, has_guard: bool| {
            writer.scoped(|it| {
                let pattern =
                    ty.map_or(pattern.into(), |ty| pattern.replace('#', &it.declare(ty, Access::Read)));
                let guard = if has_guard { format!(" if {}", it.guard()) } else { String::new() };
                (pattern + &guard, arm(it))
            })
        };
        let integer = Type::integer(&mut self.rng);
        let (ty, arms) = match self.rng.u8(..10) {
            0..=4 => {
                let condition = self.expr(&Type::Bool, depth.max(1));
                let (then, otherwise) = (bound(self, "", None, false).1, bound(self, "", None, false).1);
                return format!("if {condition} {{ {then} }} else {{ {otherwise} }}");
            }
            5 => {
                let ty = Type::any(&mut self.rng, 0);
                let option = self.expr(&Type::Option(ty.clone().into()), depth);
                let has_guard = self.rng.bool();
                let (pattern, then) = bound(self, "Some(#)", Some(&ty), has_guard);
                let (pattern, guard) = pattern.split_once(" if ").unwrap_or((&pattern, "true"));
                let chain = if has_guard { format!(" && {guard}") } else { String::new() };
                let otherwise = bound(self, "", None, false).1;
                return format!("if let {pattern} = {option}{chain} {{ {then} }} else {{ {otherwise} }}");
            }
            6 => (
                Type::Shape,
                vec![
                    ("Shape::Round(#)", Some(F32)),
                    ("Shape::Block { sides: 0 | 1, depth: # }", Some(F64)),
                    ("Shape::Block { sides: #, .. }", Some(U32)),
                    ("Shape::Empty", None),
                ],
            ),
            7 => (
                Type::Tuple(vec![Type::Option(integer.clone().into()), Type::Bool]),
                vec![
                    ("(Some(#), true)", Some(integer)),
                    ("(None, #)", Some(Type::Bool)),
                    ("(Some(..=9), _)", None),
                ],
            ),
            _ => (
                integer.clone(),
                vec![("0", None), ("1 | 127", None), ("# @ 2..64", Some(integer.clone())), ("100..", None)],
            ),
        };
        let mut text = format!("match {} {{\n", self.expr(&ty, depth));
        for (pattern, ty) in arms {
            if !self.one_in(3) {
                let has_guard = self.one_in(4);
                let (pattern, value) = bound(self, pattern, ty.as_ref(), has_guard);
                text += &format!("{pattern} => {value},\n");
            }
        }
        format!("{text}_ => {},\n}}", bound(self, "", None, false).1)
    }

    /// It changes nothing, since a guard cannot change what is being matched.
    fn guard(&mut self) -> String {
        self.condition(0)
    }
}
