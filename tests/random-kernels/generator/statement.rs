//! Blocks and statements.

use crate::scope::{Access, Place, Writer};
use crate::types::{Type, USIZE};

/// The length of a `Trace`.
const SLOTS: usize = 32;

impl Writer {
    /// Some statements and then `tail`. What its own variables end as goes into the trace.
    pub fn block(&mut self, depth: u32, statements: usize, tail: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|it| {
            let first = it.variables.len();
            let mut text: String = (0..statements).map(|_| it.statement(depth) + "\n").collect();
            for root in first..it.variables.len() {
                if it.has_trace && it.is_visible(root) {
                    let variable = it.variables[root].clone();
                    text += &(it.observe(&variable.name, &variable.ty) + "\n");
                }
            }
            format!("{{\n{text}{}}}", tail(it))
        })
    }

    pub fn body(&mut self, depth: u32) -> String {
        let statements = self.rng.usize(1..=2);
        self.block(depth, statements, |_| String::new())
    }

    /// Makes a value count towards the function's results.
    pub fn observe(&mut self, value: &str, ty: &Type) -> String {
        let digest = self.digest(value, ty);
        if self.has_trace {
            let slot = 1 + self.serial() % (SLOTS - 1);
            return format!("trace[{slot}] = {digest} + trace[{slot}] * 31 + 1;");
        }
        match self.place(&|it| matches!(it, Type::Integer(_) | Type::Float(_)), Access::Write, 0) {
            Some(place) => format!("{} += {digest} as {};", place.text, place.ty),
            None => format!("let _ = {digest};"),
        }
    }

    pub fn binding(&mut self, ty: &Type, depth: u32) -> String {
        let value = self.expr(ty, depth);
        match ty {
            Type::Tuple(parts) if self.rng.bool() => {
                let first = self.declare(&parts[0], Access::Write);
                format!(
                    "let (mut {first}, {}) = {value};",
                    self.declare_unique(&parts[1], Access::Read, false)
                )
            }
            Type::Option(inner) if self.one_in(6) => {
                let jump = self.jump(0);
                format!("let Some({}) = {value} else {{ {jump} }};", self.declare(inner, Access::Read))
            }
            _ if self.one_in(4) => format!("let {} = {value};", self.declare(ty, Access::Read)),
            _ => format!("let mut {}: {ty} = {value};", self.declare(ty, Access::Write)),
        }
    }

    pub fn statement(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        let written = match self.rng.u8(..if depth == 0 { 9 } else { 24 }) {
            0..=4 => self.any_place(Access::Write, depth).map(|place| self.assignment(&place, depth)),
            5 => {
                let ty = Type::scalar(&mut self.rng);
                let value = self.expr(&ty, depth + 1);
                Some(self.observe(&value, &ty))
            }
            6 if self.dares() => Some(format!("assert!({});", self.expr(&Type::Bool, depth + 1))),
            6 if !self.exits.is_empty() || self.one_in(4) => {
                Some(format!("if {} {{ {} }}", self.condition(inner), self.jump(inner)))
            }
            9 | 10 => Some(self.branch(inner, &mut |it| it.body(inner)) + ";"),
            11..=14 => Some(self.repetition(inner)),
            15 | 16 => self.strided(inner),
            17 => self.call(None, inner).map(|call| call + ";"),
            18 | 19 => self.borrowing(inner),
            20 => self.rearrangement(inner),
            21 => self.contested_update(),
            _ => None,
        };
        written.unwrap_or_else(|| {
            let ty = Type::any(&mut self.rng, 2);
            self.binding(&ty, depth.max(1))
        })
    }

    pub fn assignment(&mut self, place: &Place, depth: u32) -> String {
        let Place { text, ty, root } = place;
        let operator = match ty {
            Type::Integer(_) => self.pick(&["", "+", "+", "-", "*", "^", "|", "&", "<<", ">>", "/", "%"]),
            Type::Float(_) | Type::Half(_) => self.pick(&["", "+", "-", "*", "/"]),
            Type::Vector(..) => self.pick(&["", "+", "-", "*"]),
            Type::Bool => self.pick(&["", "^", "|", "&"]),
            _ => "",
        };
        let value = match (operator, ty) {
            ("/" | "%", Type::Integer(_)) => self.divisor(ty, depth),
            _ if operator.is_empty() || ty.is_primitive() => self.expr(ty, depth),
            _ => self.limited(*root, Access::Read, |it| it.expr(ty, depth)),
        };
        format!("{text} {operator}= {value};")
    }

    /// An update whose index and value change one counter. Their order depends on the type.
    fn contested_update(&mut self) -> Option<String> {
        let is_number =
            |it: &Type| matches!(it, Type::Integer(_) | Type::Float(_) | Type::Half(_) | Type::Vector(..));
        let list = self.place(&|it| it.element().is_some_and(is_number), Access::Write, 0)?;
        let value = self.limited(list.root, Access::Read, |it| Some(it.expr(list.ty.element()?, 0)))?;
        let (text, start, seen) = (&list.text, self.small(4), self.observe("turn", &USIZE));
        Some(format!(
            "{{ let (mut turn, len) = ({start}, {text}.len());\n\
             {text}[{{ turn += 1; turn % len }}] += {{ turn *= 2; {value} }};\n{seen} }}"
        ))
    }

    /// `break`, `continue` or `return`.
    pub fn jump(&mut self, depth: u32) -> String {
        if self.exits.is_empty() || self.one_in(8) {
            return format!("return {};", self.expr(&self.result.clone(), depth));
        }
        let number = self.rng.usize(..self.exits.len());
        let exit = self.exits[number].clone();
        let is_bare = self.is_in_loop_body && number + 1 == self.exits.len() && self.rng.bool();
        let label = if is_bare { "" } else { &exit.label };
        if exit.is_loop && self.rng.bool() {
            return format!("continue {label};");
        }
        format!("break {label} {};", exit.value.map_or(String::new(), |ty| self.expr(&ty, depth)))
    }

    /// A range of an array or a slice, which is not empty and is nearly always inside it.
    /// A `let` goes before it, since a range cannot read what it borrows to write.
    fn range(&mut self, list: &Place) -> (String, String) {
        let len = match &list.ty {
            Type::Array(_, len) => len.to_string(),
            _ => format!("{}.len()", list.text),
        };
        let before = format!("let (cut, more) = ({} % {len}, {});", self.small(64), self.small(3));
        let range = if self.dares() {
            self.pick(&["cut..cut + 1 + more", "cut..=cut + more", "cut + more..=cut + more"])
        } else {
            self.pick(&["cut..", "..=cut", "cut / 2..cut + 1", "..cut + 1", ".."])
        };
        (before, format!("[{range}]"))
    }

    /// A block that works through a reference or a slice.
    fn borrowing(&mut self, depth: u32) -> Option<String> {
        let (access, left, borrow) = self.pick(&[
            (Access::Write, Access::None, "&mut "),
            (Access::Write, Access::None, "&mut "),
            (Access::Read, Access::Read, "&"),
        ]);
        let (place, ty, (before, range)) = if self.rng.bool() {
            let list = self.place(&|it| it.element().is_some(), access, 0)?;
            let (ty, range) = (Type::Slice(list.ty.element()?.clone().into()), self.range(&list));
            (list, ty, range)
        } else {
            let place = self.any_place(access, depth)?;
            let ty = place.ty.clone();
            (place, ty, Default::default())
        };
        let (name, first, rest) = self.limited(place.root, left, |it| {
            it.scoped(|it| {
                let (root, name) = (it.variables.len(), it.declare_unique(&ty, access, true));
                let (text, ty) = match &ty {
                    Type::Slice(element) => (format!("{name}[{} % {name}.len()]", it.small(16)), &**element),
                    _ => (format!("(*{name})"), &ty),
                };
                let first = if access == Access::Write {
                    it.assignment(&Place { text, ty: ty.clone(), root }, depth)
                } else {
                    it.observe(&text, ty)
                };
                (name, first, it.body(depth))
            })
        });
        Some(format!("{{ {before} let {name} = {borrow}{}{range};\n{first}\n{rest} }}", place.text))
    }

    /// Moves values between places.
    fn rearrangement(&mut self, depth: u32) -> Option<String> {
        if self.rng.bool() {
            let first = self.any_place(Access::Write, 0)?;
            if self.rng.bool() {
                let second = self.place_of(&first.ty, Access::Write, depth)?.text;
                return Some(format!("({0}, {second}) = ({second}, {0});", first.text));
            }
            let second =
                self.limited(first.root, Access::None, |it| it.place_of(&first.ty, Access::Write, depth))?;
            return Some(format!("std::mem::swap(&mut {}, &mut {});", first.text, second.text));
        }
        let list = self.place(&|it| it.element().is_some(), Access::Write, 0)?;
        let (text, (before, range)) = (&list.text, self.range(&list));
        self.limited(list.root, Access::None, |it| {
            Some(match it.rng.u8(..3) {
                0 => format!("{{ {before} let part = &mut {text}{range}; part.reverse(); }}"),
                1 => format!("{text}.fill({});", it.expr(list.ty.element()?, depth)),
                _ => format!("{{ let at = {} % {text}.len(); {text}.swap(0, at); }}", it.small(16)),
            })
        })
    }
}
