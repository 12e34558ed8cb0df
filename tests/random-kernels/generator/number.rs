//! Literals, and the operators, casts and methods of scalars and vectors.

use crate::scope::{Access, Writer};
use crate::types::{F32, F64, INTEGERS, Type, U32};

impl Writer {
    pub fn literal(&mut self, ty: &Type) -> String {
        match ty {
            Type::Bool => self.rng.bool().to_string(),
            Type::Integer(_) => match self.rng.u8(..8) {
                0 => format!("{ty}::MIN"),
                1 => format!("{ty}::MAX"),
                2 if ty.is_signed() => format!("(-{}{ty})", self.pick(&[1, 1, 2, 7, 128])),
                3 => format!("({}u64 as {ty})", self.rng.u64(..)),
                _ => format!("{}{ty}", self.pick(&[0, 1, 1, 2, 3, 5, 8, 31, 32, 64, 127])),
            },
            Type::Float(_) if self.one_in(6) => {
                format!("{ty}::{}", self.pick(&["NAN", "INFINITY", "NEG_INFINITY", "MAX", "MIN_POSITIVE"]))
            }
            Type::Float(_) => {
                let all = ["0.0", "-0.0", "1.0", "-1.0", "0.1", "2.5", "-3.0", "1e-40", "16777217.0", "3e9"];
                format!("({}{ty})", self.pick(&all))
            }
            _ => format!(
                "{ty}::{}",
                self.pick(&["ONE", "NEG_ZERO", "MAX", "PI", "NAN", "MIN_POSITIVE_SUBNORMAL"])
            ),
        }
    }

    /// Fills a template from left to right. `#` is a value of `ty`, `@` a `u32`, and `$` the type.
    pub fn fill(&mut self, templates: &[&str], ty: &Type, depth: u32) -> String {
        let template = self.pick(templates);
        let part = |it| match it {
            '#' => self.expr(ty, depth),
            '@' => self.expr(&U32, depth),
            '$' => ty.to_string(),
            _ => it.to_string(),
        };
        template.chars().map(part).collect()
    }

    pub fn divisor(&mut self, ty: &Type, depth: u32) -> String {
        let templates: &[_] =
            if self.dares() { &["#"] } else { &["(# | 1)", "((# & 15) + 1)", "((# | 1) & !2)", "7$"] };
        self.fill(templates, ty, depth)
    }

    pub fn integer(&mut self, ty: &Type, depth: u32) -> String {
        let other = Type::integer(&mut self.rng);
        let templates: &[&str] = match self.rng.u8(..22) {
            0..=5 => {
                &["(# + #)", "(# - #)", "(# * #)", "(# & #)", "(# | #)", "(# ^ #)", "(!#)", "(# * 3 + # - 1)"]
            }
            6 | 7 => {
                let (value, operator) = (self.expr(ty, depth), self.pick(&["<<", ">>"]));
                return format!("({value} {operator} {})", self.expr(&other, depth));
            }
            8 | 9 => {
                let operator = self.pick(&[" / ", " % ", ".div_euclid", ".rem_euclid"]);
                return format!("({}{operator}({}))", self.expr(ty, depth), self.divisor(ty, depth));
            }
            10 => return format!("({} as {ty})", self.expr(&other, depth)),
            // C widens a narrow result, which only shows if it is not stored first.
            11 | 20 | 21 => {
                let (narrow, operation) = (
                    Type::Integer(self.pick(&INTEGERS[..4])),
                    ["(# + #)", "(# - #)", "(# * #)", "(# << #)", "(!#)"],
                );
                return format!("({} as {ty})", self.fill(&operation, &narrow, depth));
            }
            12 => {
                let from = self.pick(&[F32, F64, Type::Bool]);
                return format!("({} as {ty})", self.expr(&from, depth));
            }
            13 => {
                let templates = [
                    "#.count_ones()",
                    "#.leading_zeros()",
                    "#.trailing_zeros()",
                    "#.abs_diff(#)",
                    "#.max(1).ilog2()",
                ];
                return format!("({} as {ty})", self.fill(&templates, &other, depth));
            }
            14 if self.dares() => {
                &["#.clamp(#, #)", "#.isqrt()", "(#.ilog2() as $)", "#.checked_add(#).unwrap()"]
            }
            14 => {
                let from = self.pick(&[F32, F64, Type::Half("f16"), Type::Half("bf16")]);
                return format!("(bits_{from}({}) as {ty})", self.expr(&from, depth));
            }
            15 if ty.is_signed() => {
                &["(-#)", "#.abs()", "#.wrapping_abs()", "#.signum()", "(#.unsigned_abs() as $)"]
            }
            15 => &["#.div_ceil(# | 1)", "#.next_multiple_of(# | 1)", "#.next_power_of_two()", "#.isqrt()"],
            16 | 17 => &[
                "#.min(#)",
                "#.max(#)",
                "std::cmp::min(#, #)",
                "#.clamp(3, 99)",
                "#.saturating_add(#)",
                "#.saturating_sub(#)",
                "#.saturating_mul(#)",
                "#.overflowing_mul(#).0",
            ],
            _ => &[
                "#.wrapping_add(#)",
                "$::wrapping_sub(#, #)",
                "#.wrapping_mul(#)",
                "#.wrapping_neg()",
                "#.wrapping_shl(@)",
                "#.wrapping_shr(@)",
                "#.rotate_left(@)",
                "#.rotate_right(@)",
                "#.swap_bytes()",
                "#.reverse_bits()",
                "#.pow(@ % 70)",
            ],
        };
        self.fill(templates, ty, depth)
    }

    pub fn float(&mut self, ty: &Type, depth: u32) -> String {
        let templates: &[&str] = match self.rng.u8(..16) {
            0..=5 => {
                &["(# + #)", "(# - #)", "(# * #)", "(# / #)", "(# % #)", "(-#)", "(# * # + #)", "(# * 0.3)"]
            }
            6..=8 => {
                return match Type::scalar(&mut self.rng) {
                    from @ Type::Half(_) => format!("{}.to_{ty}()", self.expr(&from, depth)),
                    Type::Bool => format!("{ty}::from({})", self.expr(&Type::Bool, depth)),
                    from => format!("({} as {ty})", self.expr(&from, depth)),
                };
            }
            9 => {
                let mut vectors = Type::vectors();
                vectors.retain(|it| it.reaches(&|lane| lane == ty));
                let vector = self.pick(&vectors);
                return self.fill(&["#.dot(#)", "#.length()", "#.distance(#)"], &vector, depth);
            }
            10 | 11 => {
                &["#.floor()", "#.ceil()", "#.round()", "#.round_ties_even()", "#.trunc()", "#.fract()"]
            }
            12 if self.dares() => &["#.clamp(#, #)"],
            // Adding zero drops the sign of a zero.
            12 | 13 => {
                &["(#.min(#) + 0.0)", "(#.max(#) + 0.0)", "#.clamp(-1.0, 2.5)", "#.abs()", "#.signum()"]
            }
            _ => &[
                "#.sqrt()",
                "#.recip()",
                "#.mul_add(#, #)",
                "#.copysign($::from_bits(bits_$(#)))",
                "#.rem_euclid(#)",
                "#.div_euclid(#)",
                "#.to_radians()",
                "#.to_degrees()",
            ],
        };
        self.fill(templates, ty, depth)
    }

    pub fn half(&mut self, ty: &Type, depth: u32) -> String {
        if self.one_in(3) {
            return format!("{ty}::from_f32({})", self.expr(&F32, depth));
        }
        self.fill(
            &[
                "(# + #)",
                "(# - #)",
                "(# * #)",
                "(# / #)",
                "(# % #)",
                "(-#)",
                "(#.min(#) + $::ZERO)",
                "(#.max(#) + $::ZERO)",
                "#.clamp($::NEG_ONE, $::PI)",
                "#.signum()",
            ],
            ty,
            depth,
        )
    }

    pub fn condition(&mut self, depth: u32) -> String {
        let (ty, templates): (_, &[&str]) = match self.rng.u8(..12) {
            0..=2 => (Type::Bool, &["(# && #)", "(# || #)", "(# & #)", "(# | #)", "(# ^ #)", "(!#)"]),
            3 => {
                let ty = if self.rng.bool() { Type::float(&mut self.rng) } else { Type::half(&mut self.rng) };
                (ty, &["#.is_nan()", "#.is_finite()", "#.is_infinite()"])
            }
            4 => (
                Type::integer(&mut self.rng),
                &[
                    "#.overflowing_add(#).1",
                    "#.overflowing_sub(#).1",
                    "#.overflowing_mul(#).1",
                    "matches!(#, 0 | 3..=40)",
                    "(#..#).contains(&#)",
                ],
            ),
            5 => (Type::Option(Type::scalar(&mut self.rng).into()), &["#.is_some()", "#.is_none()"]),
            6 => {
                let ty = Type::any(&mut self.rng, 1);
                return self.comparison(&ty, &["==", "!="], depth);
            }
            _ => {
                let ty = Type::scalar(&mut self.rng);
                return self.comparison(&ty, &["==", "!=", "<", "<=", ">", ">="], depth);
            }
        };
        self.fill(templates, &ty, depth)
    }

    fn comparison(&mut self, ty: &Type, operators: &[&str], depth: u32) -> String {
        let operator = self.pick(operators);
        if ty.is_primitive() {
            return format!("({} {operator} {})", self.expr(ty, depth), self.expr(ty, depth));
        }
        // The left operand is borrowed, unless braces copy it.
        match self.place_of(ty, Access::Read, depth) {
            Some(left) => {
                let right = self.limited(left.root, Access::Read, |it| it.expr(ty, depth));
                format!("({} {operator} {right})", left.text)
            }
            None => format!("({{ {} }} {operator} {})", self.expr(ty, depth), self.expr(ty, depth)),
        }
    }

    pub fn vector(&mut self, ty: &Type, lane: &Type, depth: u32) -> String {
        let templates: &[&str] = match (self.rng.u8(..8), lane) {
            (0, _) => return format!("({} * {})", self.expr(ty, depth), self.expr(lane, depth)),
            (1, _) => return format!("({} - {})", self.expr(lane, depth), self.expr(ty, depth)),
            (2, Type::Integer(_)) => {
                return format!("({} / {})", self.expr(ty, depth), self.divisor(lane, depth));
            }
            (3, Type::Integer(_)) if self.dares() => &["(# / #)"],
            (3 | 4, Type::Integer(_)) => &["#.min(#)", "#.max(#)"],
            (2, _) => &["(# / #)", "(-#)"],
            (3, Type::Float(_)) => &["(#.min(#) + 0.0)", "(#.max(#) + 0.0)", "#.abs()", "#.normalize()"],
            (4, Type::Float(_)) if ty.fields().len() > 2 => &["#.cross(#)"],
            _ => &["(# + #)", "(# - #)", "(# * #)", "$::from(#.to_array())"],
        };
        self.fill(templates, ty, depth)
    }
}
