//! Whole functions, and calls to them.

use crate::scope::{Access, Writer};
use crate::types::{F32, I32, Type, U32, U64};

#[derive(Clone)]
pub struct Callee {
    name: String,
    /// The types behind its `&mut`, behind its slice, and of its values.
    changed: Type,
    element: Type,
    values: Vec<Type>,
    result: Type,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It seldom faults.
    Careful,
    Reckless,
    /// One reckless loop, so that no other fault hides a missing one.
    Strided,
    /// Two indices that move over an array.
    Cursors,
}

impl Writer {
    /// A function that later ones can call.
    pub fn callee(&mut self) -> String {
        let rng = &mut self.rng;
        let result =
            if rng.u8(..3) == 0 { Type::Option(Type::scalar(rng).into()) } else { Type::scalar(rng) };
        let changed = if rng.bool() { I32 } else { Type::any(rng, 1) };
        let (element, values) =
            (crate::types::pick(rng, &[U32, F32, I32]), vec![Type::any(rng, 1), Type::integer(rng)]);
        let callee =
            Callee { name: format!("callee_{}", self.callees.len()), changed, element, values, result };
        let Callee { name, changed, element, values, result } = &callee;
        (self.result, self.has_trace, self.is_reckless) = (result.clone(), false, false);
        let body = self.scoped(|it| {
            it.add("changed", changed, Access::Write, true);
            it.add("list", &Type::Slice(element.clone().into()), Access::Read, true);
            it.add("p", &values[0], Access::Write, false);
            it.add("q", &values[1], Access::Read, false);
            let place = it.place_of(changed, Access::Write, 0).expect("there is `changed`");
            format!("{}\n{}", it.assignment(&place, 2), it.block(1, 2, |it| it.expr(result, 2)))
        });
        let text = format!(
            "#[device]\nfn {name}(mut p: {}, list: &[{element}], changed: &mut {changed}, q: {}) -> {result} {{\n{body}\n}}\n",
            values[0], values[1]
        );
        self.callees.push(callee);
        text
    }

    /// A call of a function with this result, or with any.
    pub fn call(&mut self, result: Option<&Type>, depth: u32) -> Option<String> {
        let suiting: Vec<_> =
            self.callees.iter().filter(|it| result.is_none_or(|ty| *ty == it.result)).cloned().collect();
        let callee = self.rng.choice(suiting)?;
        let first = self.expr(&callee.values[0], depth);
        let list = self.place(&|it| it.element() == Some(&callee.element), Access::Read, 0)?;
        self.limited(list.root, Access::Read, |it| {
            let (changed, last) = match it.place_of(&callee.changed, Access::Write, depth) {
                Some(place) => {
                    (place.text, it.limited(place.root, Access::None, |it| it.expr(&callee.values[1], depth)))
                }
                None => (format!("{{ {} }}", it.expr(&callee.changed, 0)), it.expr(&callee.values[1], depth)),
            };
            Some(format!("{}({first}, &{}, &mut {changed}, {last})", callee.name, list.text))
        })
    }

    /// A function that the kernel calls with its own parameters.
    pub fn case(&mut self, index: usize, kind: Kind) -> String {
        (self.result, self.has_trace, self.is_reckless) = (U64, true, kind != Kind::Careful);
        let body = self.scoped(|it| {
            it.add("input", &Type::Record("Input"), Access::Read, true);
            it.add("words", &Type::Slice(U32.into()), Access::Read, true);
            it.add("reals", &Type::Slice(F32.into()), Access::Read, true);
            it.add("row", &Type::Slice(I32.into()), Access::Write, true);
            if kind == Kind::Cursors {
                return it.cursors();
            }
            if kind == Kind::Strided {
                // With slices of many lengths, some loops end just inside one, and some just outside.
                let cut = format!("let len = 1 + {};\n", it.small(12));
                let slices =
                    "let (words, reals, row) = (&words[..len], &reals[..len.min(7)], &mut row[..len]);\n";
                return cut + slices + &it.strided(0).expect("there are slices") + "\n0";
            }
            let (first, mut text) = (it.variables.len(), String::new());
            for _ in 0..3 {
                let ty = Type::any(&mut it.rng, 2);
                text += &(it.binding(&ty, 1) + "\n");
            }
            text += &(it.block(2, 5, |_| String::new()) + "\n");
            for root in first..it.variables.len() {
                if it.is_visible(root) {
                    let variable = it.variables[root].clone();
                    text += &(it.observe(&variable.name, &variable.ty) + "\n");
                }
            }
            text + &it.expr(&U64, 3)
        });
        format!(
            "#[device]\nfn case_{index}(input: &Input, words: &[u32], reals: &[f32], row: &mut [i32], trace: &mut Trace) -> u64 {{\n{body}\n}}\n"
        )
    }

    /// A `u64` that depends on all of a value.
    pub fn digest(&mut self, value: &str, ty: &Type) -> String {
        match ty {
            Type::Bool | Type::Integer(_) => format!("({value} as u64)"),
            Type::Float(_) | Type::Half(_) => format!("(bits_{ty}({value}) as u64)"),
            Type::Shape => format!("{value}.digest()"),
            _ => {
                let number = self.digested.iter().position(|it| it == ty).unwrap_or_else(|| {
                    self.digested.push(ty.clone());
                    self.digested.len() - 1
                });
                format!("digest_{number}({value})")
            }
        }
    }

    /// The functions that `digest` has named.
    pub fn digests(&mut self) -> String {
        let (mut text, mut number) = (String::new(), 0);
        while let Some(ty) = self.digested.get(number).cloned() {
            let body = match &ty {
                Type::Option(value) => {
                    format!("match it {{ Some(it) => {} + 2, None => 1 }}", self.digest("it", value))
                }
                Type::Array(element, _) => {
                    format!(
                        "let mut sum = 0u64; for it in it {{ sum = sum * 33 + {}; }} sum",
                        self.digest("it", element)
                    )
                }
                _ => ty.fields().iter().fold("0u64".into(), |sum, (name, ty)| {
                    format!("({sum} * 33 + {})", self.digest(&format!("it.{name}"), ty))
                }),
            };
            text += &format!("#[device]\nfn digest_{number}(it: {ty}) -> u64 {{ {body} }}\n");
            number += 1;
        }
        text
    }
}
