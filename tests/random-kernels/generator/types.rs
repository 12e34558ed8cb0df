//! The types of values. Those with names are defined in `../fixtures.rs`.

use fastrand::Rng;
use std::fmt::{self, Display};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Bool,
    Integer(&'static str),
    Float(&'static str),
    Half(&'static str),
    Vector(&'static str, Box<Type>, usize),
    Array(Box<Type>, usize),
    /// Only a variable has this type, and it is a reference.
    Slice(Box<Type>),
    Tuple(Vec<Type>),
    Option(Box<Type>),
    Record(&'static str),
    Shape,
}

pub const USIZE: Type = Type::Integer("usize");
pub const U32: Type = Type::Integer("u32");
pub const I32: Type = Type::Integer("i32");
pub const U64: Type = Type::Integer("u64");
pub const F32: Type = Type::Float("f32");
pub const F64: Type = Type::Float("f64");
pub const INTEGERS: [&str; 10] = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "isize", "usize"];

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

impl Type {
    pub fn integer(rng: &mut Rng) -> Self {
        Self::Integer(pick(rng, &INTEGERS))
    }

    pub fn float(rng: &mut Rng) -> Self {
        pick(rng, &[F32, F32, F64])
    }

    pub fn half(rng: &mut Rng) -> Self {
        Self::Half(pick(rng, &["f16", "bf16"]))
    }

    pub fn scalar(rng: &mut Rng) -> Self {
        match rng.u8(..12) {
            0 => Self::Bool,
            1 => Self::half(rng),
            2..=4 => Self::float(rng),
            _ => Self::integer(rng),
        }
    }

    pub fn vectors() -> Vec<Self> {
        let all = [
            ("Float2", F32, 2),
            ("Float3", F32, 3),
            ("Float4", F32, 4),
            ("Double3", F64, 3),
            ("Int3", I32, 3),
            ("Char4", Self::Integer("i8"), 4),
            ("Uchar8", Self::Integer("u8"), 8),
            ("Ushort2", Self::Integer("u16"), 2),
            ("Long2", Self::Integer("i64"), 2),
            ("Half2", Self::Half("f16"), 2),
            ("Bfloat3", Self::Half("bf16"), 3),
        ];
        all.map(|(name, lane, lanes)| Self::Vector(name, lane.into(), lanes)).into()
    }

    pub fn any(rng: &mut Rng, depth: u32) -> Self {
        match rng.u8(..if depth == 0 { 11 } else { 20 }) {
            0..=9 => Self::scalar(rng),
            10 | 11 => pick(rng, &Self::vectors()),
            12..=14 => Self::Array(Self::any(rng, depth - 1).into(), rng.usize(1..=4)),
            15 => Self::Tuple(vec![Self::any(rng, depth - 1), Self::scalar(rng)]),
            16 | 17 => Self::Option(Self::any(rng, depth - 1).into()),
            18 => Self::Record(pick(rng, &["Body", "Plain"])),
            _ => Self::Shape,
        }
    }

    /// Whether its operators are the compiler's own, which borrow no operand.
    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Integer(_) | Self::Float(_))
    }

    pub fn is_signed(&self) -> bool {
        !matches!(self, Self::Integer(name) if name.starts_with('u'))
    }

    /// The fields, lanes or parts of a tuple.
    pub fn fields(&self) -> Vec<(String, Self)> {
        let named = |fields: &[(&str, Self)]| fields.iter().map(|it| (it.0.into(), it.1.clone())).collect();
        match self {
            Self::Vector(_, lane, lanes) => {
                let name = |at: usize| if *lanes <= 4 { "xyzw"[at..=at].into() } else { format!("s{at}") };
                (0..*lanes).map(|at| (name(at), (**lane).clone())).collect()
            }
            Self::Tuple(parts) => {
                parts.iter().enumerate().map(|(at, it)| (at.to_string(), it.clone())).collect()
            }
            Self::Record("Body") => named(&[
                ("id", Self::Integer("u8")),
                ("place", Self::Vector("Float3", F32.into(), 3)),
                ("history", Self::Array(Self::Integer("i16").into(), 3)),
                ("alive", Self::Bool),
            ]),
            Self::Record("Plain") => {
                named(&[("count", USIZE), ("best", Self::Option(I32.into())), ("sum", F64)])
            }
            Self::Record(_) => {
                let scalars = INTEGERS[..8].iter().map(|it| Self::Integer(it));
                let scalars = scalars.chain([F32, F64, Self::Half("f16"), Self::Half("bf16"), Self::Bool]);
                let arrays = scalars.map(|it| (format!("{it}s"), Self::Array(it.into(), 4)));
                arrays.chain(named(&[("body", Self::Record("Body")), ("shape", Self::Shape)])).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::Array(element, _) | Self::Slice(element) => Some(element),
            _ => None,
        }
    }

    /// Whether fields and indices lead from it to a type that is wanted.
    pub fn reaches(&self, wanted: &dyn Fn(&Self) -> bool) -> bool {
        wanted(self)
            || self.element().is_some_and(|it| it.reaches(wanted))
            || self.fields().iter().any(|it| it.1.reaches(wanted))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Shape => f.write_str("Shape"),
            Self::Integer(name) | Self::Float(name) | Self::Half(name) => f.write_str(name),
            Self::Vector(name, ..) | Self::Record(name) => f.write_str(name),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Slice(element) => write!(f, "[{element}]"),
            Self::Tuple(parts) => write!(f, "({}, {})", parts[0], parts[1]),
            Self::Option(value) => write!(f, "Option<{value}>"),
        }
    }
}
