//! Loops and labelled blocks. Each ends after a few rounds.

use crate::scope::{Access, Exit, Writer};
use crate::types::{Type, USIZE};

impl Writer {
    /// Gives a new label, and what `write` puts inside it.
    fn labelled(
        &mut self,
        is_loop: bool,
        value: Option<&Type>,
        write: impl FnOnce(&mut Self, &str) -> String,
    ) -> (String, String) {
        let label = format!("'l{}", self.serial());
        self.exits.push(Exit { label: label.clone(), is_loop, value: value.cloned() });
        let outer = std::mem::replace(&mut self.is_in_loop_body, is_loop);
        let text = self.scoped(|it| write(it, &label));
        self.is_in_loop_body = outer;
        self.exits.pop();
        (label, text)
    }

    /// A `loop` or a block that `break` gives a value.
    pub fn breaking(&mut self, ty: &Type, depth: u32) -> String {
        let (is_loop, rounds) = (self.rng.bool(), format!("rounds{}", self.serial()));
        let (label, body) = self.labelled(is_loop, Some(ty), |it, label| {
            let (condition, value) = (it.condition(depth - 1), it.expr(ty, depth - 1));
            if is_loop {
                format!(
                    "{rounds} += 1;\nif {rounds} > 3 || {condition} {{ break {value}; }}\n{}",
                    it.body(depth - 1)
                )
            } else {
                format!(
                    "if {condition} {{ break {label} {value}; }}\n{}",
                    it.block(depth - 1, 1, |it| it.expr(ty, depth - 1))
                )
            }
        });
        if is_loop {
            format!("({{ let mut {rounds} = 0; {label}: loop {{ {body} }} }})")
        } else {
            format!("({label}: {{ {body} }})")
        }
    }

    pub fn repetition(&mut self, depth: u32) -> String {
        match self.rng.u8(..8) {
            0 | 1 => self.conditional(depth),
            2..=4 => self.over_elements(depth).unwrap_or_else(|| self.over_range(depth)),
            _ => self.over_range(depth),
        }
    }

    fn conditional(&mut self, depth: u32) -> String {
        let (rounds, most) = (format!("rounds{}", self.serial()), self.small(6));
        let (label, text) = self.labelled(true, None, |it, _| {
            // A `continue` in the condition would not count its round.
            let exits = std::mem::take(&mut it.exits);
            let condition = it.condition(depth);
            it.exits = exits;
            let head = match it.rng.u8(..3) {
                0 => format!("while {rounds} > 0 && {condition} {{ {rounds} -= 1;"),
                1 => format!("while let Some(left) = {rounds}.checked_sub(1) {{ {rounds} = left;"),
                _ => format!("loop {{ if {rounds} == 0 {{ break; }} {rounds} -= 1;"),
            };
            format!("{head}\n{} }}", it.round(depth))
        });
        format!("let mut {rounds} = {most};\n{label}: {text}")
    }

    /// The body of a loop, which often has a jump in its middle.
    fn round(&mut self, depth: u32) -> String {
        if self.rng.bool() {
            return self.body(depth);
        }
        let first = self.body(depth);
        format!("{first}\nif {} {{ {} }}\n{}", self.condition(0), self.jump(0), self.body(0))
    }

    fn adapters(&mut self, choices: &[&str]) -> String {
        let mut text = String::new();
        for _ in 0..self.rng.usize(..3) {
            let count = if self.dares() { self.small(4) } else { format!("1 + {}", self.small(3)) };
            text += &self.pick(choices).replace('#', &count);
        }
        text
    }

    /// The range is often at the very end of its type.
    fn over_range(&mut self, depth: u32) -> String {
        let ty = Type::integer(&mut self.rng);
        let (start, len) = (self.expr(&ty, depth), self.small(7));
        let range = self.pick(&[
            "(edge..edge.saturating_add(#))",
            "(edge..=edge.saturating_add(#))",
            "(edge.saturating_sub(#)..=edge)",
            "(edge.saturating_sub(#).saturating_add(2)..edge)",
        ]);
        let range = range.replace('#', &format!("{len} as {ty}"));
        // Rust reverses the others only where it knows their length.
        let adapters =
            self.pick(&["", ".rev()"]).to_string() + &self.adapters(&[".step_by(#)", ".skip(#)", ".take(#)"]);
        let (label, text) = self.labelled(true, None, |it, _| {
            let counter = it.declare(&ty, Access::Read);
            let seen = it.observe(&counter, &ty);
            format!("for {counter} in {range}{adapters} {{ {seen}\n{} }}", it.round(depth))
        });
        format!("let edge = {start};\n{label}: {text}")
    }

    fn over_elements(&mut self, depth: u32) -> Option<String> {
        let (access, left) = self.pick(&[(Access::Write, Access::None), (Access::Read, Access::Read)]);
        let list = self.place(&|it| it.element().is_some(), access, depth)?;
        let element = list.ty.element()?.clone();
        let slice = Type::Slice(element.clone().into());
        let (method, ty) = match (access, self.rng.u8(..4)) {
            (Access::Write, 0) => ("chunks_exact_mut(2)", slice),
            (Access::Write, _) => ("iter_mut()", element),
            (_, 0) => (self.pick(&["chunks_exact(3)", "windows(2)"]), slice),
            _ => ("iter()", element),
        };
        let (label, text) = self.limited(list.root, left, |it| {
            let adapters = it.adapters(&[".rev()", ".step_by(#)", ".skip(#)", ".take(#)"]);
            let pairing = it.pick(&[
                "",
                "",
                ".enumerate()",
                ".enumerate().rev()",
                ".zip(2..5usize)",
                ".zip(1..4usize).rev()",
            ]);
            it.labelled(true, None, |it, _| {
                let name = it.declare_unique(&ty, access, true);
                let mut seen = match ty.element().filter(|_| matches!(ty, Type::Slice(_))) {
                    Some(element) => it.observe(&format!("{name}[1]"), element),
                    None => it.observe(&format!("(*{name})"), &ty),
                };
                let mut pattern = name;
                if !pairing.is_empty() {
                    let number = it.declare(&USIZE, Access::Read);
                    seen += &it.observe(&number, &USIZE);
                    pattern = if pairing.contains("zip") {
                        format!("({pattern}, {number})")
                    } else {
                        format!("({number}, {pattern})")
                    };
                }
                format!(
                    "for {pattern} in {}.{method}{adapters}{pairing} {{ {seen}\n{} }}",
                    list.text,
                    it.round(depth)
                )
            })
        });
        Some(format!("{label}: {text}"))
    }

    /// A counting loop whose index moves by a stride, so that its check can come before the loop.
    /// Some only look so, since their body changes the stride or the offset, or leaves early.
    pub fn strided(&mut self, depth: u32) -> Option<String> {
        let access = self.pick(&[Access::Read, Access::Read, Access::Write]);
        let list = self.place(&|it| matches!(it, Type::Slice(_)), access, 0)?;
        let (slice, element) = (&list.text, list.ty.element()?);
        let ty = if self.rng.bool() { USIZE } else { Type::integer(&mut self.rng) };
        let [offset, stride, first, count] =
            ["offset", "stride", "first", "count"].map(|it| format!("{it}{}", self.serial()));
        let mut text =
            format!("{{ let mut {offset} = {}; let mut {stride} = {};\n", self.small(5), self.small(4));
        text += &format!("let ({first}, {count}) = ({}, {});\n", self.small(3), self.small(6));
        let mut shift = 0;
        if self.is_reckless {
            let huge = self.pick(&[
                "usize::MAX",
                "1 << 63",
                "(1 << 63) + 1",
                "1 << 62",
                "usize::MAX / 3 + 1",
                "1 << 32",
            ]);
            text += &format!("if {} == 1 {{ {stride} = {huge}; }}\n", self.small(7));
            shift = self.pick(&[0, 0, 0, 2]);
        }
        let index = self.pick(&[
            "# + O",
            "# * S + O",
            "O + S * #",
            "2 * # + 1",
            "L - 1 - #",
            "L - 1 - # * S",
            "(# + O) * S",
            "# * S - # + 7",
            "O",
            "# * #",
            "#",
        ]);
        let index = index.replace('O', &offset).replace('S', &stride).replace('L', &format!("{slice}.len()"));
        let range = format!(
            "({first} as {ty} - {shift}..{}({first} + {count}) as {ty} - {shift})",
            self.pick(&["", "", "", "="])
        );
        let adapter = self.pick(&["", "", "", "", ".rev()", ".step_by(2)", ".step_by(3)"]);
        // The largest index is 27, or 49 for a square.
        let has_room = if self.is_reckless { "true".into() } else { format!("{slice}.len() > 49") };
        let (label, body) = self.labelled(true, None, |it, _| {
            let counter = it.declare_unique(&ty, Access::Read, false);
            let position = if ty == USIZE { counter.clone() } else { format!("({counter} as usize)") };
            let (mut index, mut body) = (index.replace('#', &position), String::new());
            let upset = match it.rng.u8(..12) {
                0 if it.is_reckless => format!("{offset} += 1;"),
                1 => format!("{stride} /= 2;"),
                2 => format!("std::mem::swap(&mut {offset}, &mut 1);"),
                3 => format!("if {} {{ {} }}", it.condition(0), it.jump(0)),
                4 | 5 => it.body(depth),
                _ => String::new(),
            };
            if it.one_in(3) {
                body += &format!("let at = {index};\n");
                index = "at".into();
            }
            let place = format!("{slice}[{index}]");
            let access = if access == Access::Write {
                format!("{place} = {};", it.expr(element, 1))
            } else {
                it.observe(&place, element)
            };
            body += &if it.rng.bool() || index == "at" {
                format!("{access}\n{upset}")
            } else {
                format!("{upset}\n{access}")
            };
            format!("for {counter} in {range}{adapter} {{ {body} }}")
        });
        Some(format!("{text}if {has_room} {{ {label}: {body} }} }}"))
    }
}
