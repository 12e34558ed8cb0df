//! Indices that move as a stack's does, whose bounds a compiler can follow to leave out checks.

use crate::scope::Writer;

impl Writer {
    /// A case in which two such indices walk over an array. Its choices are the bits of one number.
    pub fn cursors(&mut self) -> String {
        let (ty, start, dice) =
            (self.pick(&["usize", "usize", "usize", "u32", "u8"]), self.small(3), self.small(251));
        format!(
            "let (mut stack, mut fuel, mut dice) = ([0u32; 6], 9, words[{dice} % 53] as u64 * 0x9e37_79b9_7f4a_7c15);
let mut top = {start} as {ty};\nlet mut other: {ty} = 1;\n{}\n{}
trace[1] = top as u64; trace[2] = other as u64;
for it in stack {{ trace[3] = trace[3] * 31 + it as u64; }}\n0",
            self.walk(2),
            self.step(0, false),
        )
    }

    fn walk(&mut self, depth: u32) -> String {
        let head = self.pick(&[
            "while top > 0 {",
            "while top != 0 {",
            "while top < 5 {",
            "loop {",
            "for _ in 0..3 {",
        ]);
        format!(
            "{head} if fuel == 0 {{ break; }} fuel -= 1; dice = dice.rotate_left(7);\n{}}}",
            self.steps(depth, 4)
        )
    }

    fn steps(&mut self, depth: u32, most: usize) -> String {
        (0..self.rng.usize(1..=most)).map(|_| self.step(depth, true) + "\n").collect()
    }

    fn step(&mut self, depth: u32, is_in_loop: bool) -> String {
        let template = match self.rng.u8(..if depth == 0 { 9 } else { 13 }) {
            0..=2 => self.pick(&["stack[(@ + #) as usize] += 1;", "trace[4] += stack[@ as usize] as u64;"]),
            3..=5 => self.pick(&[
                "@ += #;",
                "@ -= 1;",
                "if @ > # { @ -= # + 1; }",
                "if @ + # < 6 { @ += #; }",
                "@ = (@ + other) % 6;",
                "@ = @ * 2 - top;",
                "@ = #;",
                "@ = (dice % 7) as _;",
                "if @ < 6 { stack[(@ - #) as usize] += 5; }",
            ]),
            6 => self.pick(&[
                "let old = @; @ += #; stack[old as usize] += 2;",
                "let fits = @ < 5; @ += #; if fits { stack[@ as usize] += 3; }",
                "if ? { @ = (@ as u64 + (1 << 32)) as _; }",
                "'skip: { @ = 6; if ? { break 'skip; } @ = #; } stack[@ as usize] += 6;",
                "@ -= 2; if @ + 2 < 6 { stack[@ as usize] += 7; } @ += 2;",
                "if ? { std::mem::swap(&mut other, &mut 5); }",
                "{ let mut inner = @; if ? { inner += 1; } trace[5] += inner as u64; }",
            ]),
            7 | 8 if is_in_loop => self.pick(&[
                "if ? { break; }",
                "if ? { continue; }",
                "if ? { return @ as u64; }",
                "@ = 6; if ? { break; } @ = #;",
                "@ = 6; if ? { continue; } @ = #;",
            ]),
            7 | 8 => "stack[@ as usize] += 4;",
            9..=11 => {
                let (then, otherwise) = (self.steps(depth - 1, 2), self.steps(depth - 1, 2));
                return format!("if {} {{\n{then}}} else {{\n{otherwise}}}", self.test());
            }
            _ => return self.walk(depth - 1),
        };
        self.filled(template).replace('?', &self.test())
    }

    fn test(&mut self) -> String {
        let (bit, order) = (
            format!("dice >> {} & 1 == 1", self.rng.u8(..64)),
            self.pick(&["<", "<=", ">", ">=", "==", "!="]),
        );
        let template = self.pick(&[
            "B",
            "B",
            "@ ~ #",
            "@ + # ~ 5",
            "5 ~ @",
            "top ~ other",
            "@ ~ 4 && B",
            "!(@ ~ # || B)",
        ]);
        self.filled(template).replace('~', order).replace('B', &bit)
    }

    fn filled(&mut self, template: &str) -> String {
        template
            .replace('@', self.pick(&["top", "top", "top", "other"]))
            .replace('#', &self.rng.u8(..3).to_string())
    }
}
