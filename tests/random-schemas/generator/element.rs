//! Random types of fixed size.

use fastrand::Rng;
use std::fmt::{self, Write};
use std::rc::Rc;

/// A scalar's name in Rust, the type that stores it in C, and how the names of its vectors start.
#[derive(Clone, Copy)]
pub struct Number(pub &'static str, pub &'static str, pub &'static str);

const NUMBERS: [Number; 12] = [
    Number("i8", "char", "Char"),
    Number("u8", "uchar", "Uchar"),
    Number("i16", "short", "Short"),
    Number("u16", "ushort", "Ushort"),
    Number("i32", "int", "Int"),
    Number("u32", "uint", "Uint"),
    Number("i64", "long", "Long"),
    Number("u64", "ulong", "Ulong"),
    Number("f16", "ushort", "Half"),
    Number("bf16", "ushort", "Bfloat"),
    Number("f32", "float", "Float"),
    Number("f64", "double", "Double"),
];

pub fn integer(rng: &mut Rng) -> Number {
    NUMBERS[rng.usize(..8)]
}

#[derive(Clone)]
pub enum Type {
    Bool,
    Number(Number),
    Vector(Number, usize),
    Array(Rc<Type>, usize),
    Record(String, Vec<Member>),
    Union(String, Vec<Member>),
    /// With the Rust type of its tag. The variants are `V0`, `V1` and so on.
    Enum(String, &'static str, Vec<Vec<Member>>),
}

#[derive(Clone)]
pub struct Member {
    pub name: Name,
    pub ty: Type,
}

/// A field's name, as Rust spells it.
#[derive(Clone)]
pub struct Name(pub String);

impl Name {
    /// Keywords, and names of built-in functions, which some compilers define as macros.
    const AWKWARD: [&str; 9] =
        ["kernel", "local", "half", "float4", "default", "r#type", "step", "length", "min"];

    /// No two indices give one name.
    pub fn new(rng: &mut Rng, index: usize) -> Self {
        let awkward = Self::AWKWARD.get(index * 2 + rng.usize(..2)).filter(|_| rng.u8(..4) == 0);
        Self(awkward.map_or_else(|| format!("f{index}"), |name| (*name).into()))
    }

    /// As reflection and accessors have it.
    pub fn plain(&self) -> &str {
        self.0.trim_start_matches("r#")
    }

    /// As a member of a C struct.
    pub fn in_c(&self) -> String {
        match self.plain() {
            name if Self::AWKWARD[..5].contains(&name) => format!("{name}_"),
            name if name.parse::<usize>().is_ok() => format!("_{name}"),
            name => name.into(),
        }
    }
}

impl Type {
    /// The most values that a kernel writes into one.
    fn weight(&self) -> usize {
        let sum = |members: &[Member]| members.iter().map(|member| member.ty.weight()).sum::<usize>();
        match self {
            Self::Array(element, _) => element.weight(),
            Self::Record(_, members) => sum(members),
            Self::Enum(_, _, variants) => 1 + variants.iter().map(|members| sum(members)).max().unwrap_or(0),
            _ => 1,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Number(Number(name, ..)) => f.write_str(name),
            Self::Vector(Number(.., name), lanes) => write!(f, "{name}{lanes}"),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Record(name, _) | Self::Union(name, _) | Self::Enum(name, ..) => f.write_str(name),
        }
    }
}

/// Some derived types, each of which may hold earlier ones.
pub struct Pool {
    types: Vec<Type>,
    pub source: String,
}

impl Pool {
    pub fn new(rng: &mut Rng, count: usize) -> Self {
        let mut pool = Self { types: Vec::new(), source: String::new() };
        for index in 0..count {
            let name = format!("T{index}");
            pool.source += "#[derive(Schema, Clone, Copy)] ";
            let ty = match rng.u8(..8) {
                _ if index == 0 => pool.record(rng, name),
                0 => pool.union(rng, name),
                1..=3 => pool.enumeration(rng, name),
                _ => pool.record(rng, name),
            };
            pool.types.push(ty);
        }
        pool
    }

    pub fn any(&self, rng: &mut Rng) -> Type {
        let number = NUMBERS[rng.usize(..NUMBERS.len())];
        let light: Vec<_> = self.types.iter().filter(|ty| ty.weight() <= 8).collect();
        match rng.u8(..16) {
            0 => Type::Bool,
            1 | 2 => Type::Vector(number, [2, 3, 3, 4, 8, 16][rng.usize(..6)]),
            3 | 4 => Type::Array(self.any(rng).into(), rng.usize(1..4)),
            5 => {
                let (item, len) = (self.any(rng), rng.usize(1..3));
                let member = |name: &str, ty| Member { name: Name(name.into()), ty };
                let name = format!("Generic<{item}, {len}>");
                Type::Record(
                    name,
                    vec![member("head", Type::Bool), member("items", Type::Array(item.into(), len))],
                )
            }
            6..=10 if !light.is_empty() => light[rng.usize(..light.len())].clone(),
            _ => Type::Number(number),
        }
    }

    pub fn any_record(&self, rng: &mut Rng) -> Type {
        let records: Vec<_> = self.types.iter().filter(|ty| matches!(ty, Type::Record(..))).collect();
        records[rng.usize(..records.len())].clone()
    }

    /// Named or numbered members, and their declaration with its brackets.
    fn members(&self, rng: &mut Rng, count: usize) -> (Vec<Member>, String) {
        let is_tuple = rng.u8(..4) == 0;
        let member = |index: usize| Member {
            name: if is_tuple { Name(index.to_string()) } else { Name::new(rng, index) },
            ty: self.any(rng),
        };
        let members: Vec<_> = (0..count).map(member).collect();
        let source = if is_tuple {
            format!("({})", members.iter().map(|it| format!("{}, ", it.ty)).collect::<String>())
        } else {
            braces(&members)
        };
        (members, source)
    }

    fn record(&mut self, rng: &mut Rng, name: String) -> Type {
        let count = rng.usize(1..6);
        let (members, body) = self.members(rng, count);
        let end = if body.starts_with('(') { ";" } else { "" };
        let _ = writeln!(self.source, "#[repr(C{})] struct {name} {body}{end}", alignment(rng));
        Type::Record(name, members)
    }

    /// Each member has the same size, as the derive demands.
    fn union(&mut self, rng: &mut Rng, name: String) -> Type {
        let size = 8 * rng.usize(1..4);
        let member = |index| {
            let number = NUMBERS[rng.usize(..NUMBERS.len())];
            let bits: usize =
                number.0.trim_start_matches(char::is_alphabetic).parse().expect("it ends in its width");
            Member {
                name: Name::new(rng, index),
                ty: Type::Array(Type::Number(number).into(), size * 8 / bits),
            }
        };
        let members: Vec<_> = (0..3).map(member).collect();
        let _ = writeln!(self.source, "#[repr(C)] union {name} {}", braces(&members));
        Type::Union(name, members)
    }

    fn enumeration(&mut self, rng: &mut Rng, name: String) -> Type {
        let (has_data, integer) = (rng.u8(..3) > 0, integer(rng).0);
        let (repr, tag) = match rng.u8(..4) {
            0 => ("C".into(), "i32"),
            1 if has_data => (format!("C, {integer}"), integer),
            _ => (integer.into(), integer),
        };
        let (mut variants, mut body) = (Vec::new(), String::new());
        for index in 0..rng.usize(1..5) {
            let count = if has_data { rng.usize(usize::from(index == 0)..3) } else { 0 };
            let (members, fields) = if count == 0 { Default::default() } else { self.members(rng, count) };
            let sign = if tag.starts_with('i') && rng.bool() { "-" } else { "" };
            let is_given = index > 0 && repr != "C" && rng.bool();
            let discriminant = if is_given { format!(" = {sign}{}", index * 20) } else { String::new() };
            let _ = write!(body, "V{index} {fields}{discriminant}, ");
            variants.push(members);
        }
        let align = if has_data { alignment(rng) } else { String::new() };
        let _ = writeln!(self.source, "#[repr({repr}{align})] enum {name} {{ {body}}}");
        Type::Enum(name, tag, variants)
    }
}

fn braces(members: &[Member]) -> String {
    format!("{{ {}}}", members.iter().map(|it| format!("{}: {}, ", it.name.0, it.ty)).collect::<String>())
}

fn alignment(rng: &mut Rng) -> String {
    if rng.u8(..5) == 0 { format!(", align({})", 1 << rng.u8(..9)) } else { String::new() }
}
