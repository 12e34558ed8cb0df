//! Random structs with runtime arrays, and their twins.
//!
//! A twin is a `#[repr(C)]` struct with the same fields in the order of memory, fixed arrays for
//! `Vec`s, and empty arrays wherever the manual promises an alignment. So rustc lays it out.

use crate::element::{Name, Pool, Type, integer};
use fastrand::Rng;
use std::rc::Rc;

pub struct Schema {
    pub name: String,
    pub is_c: bool,
    align: Option<usize>,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: Name,
    pub role: Role,
    align: Option<usize>,
    pad: Option<usize>,
}

pub enum Role {
    /// Its type, its value, and whether the derive adds it for the next field.
    Length {
        ty: &'static str,
        value: usize,
        is_hidden: bool,
    },
    Fixed(Type),
    /// With its length along each axis, and the attributes that say so.
    Array {
        element: Type,
        shape: Vec<usize>,
        is_soa: bool,
        attributes: String,
    },
    Nested(Rc<Schema>),
}

/// A member of a twin. One that only aligns or pads has no path.
pub struct TwinMember {
    pub path: Option<String>,
    pub ty: String,
}

impl Field {
    pub fn is_fixed(&self) -> bool {
        matches!(self.role, Role::Length { .. } | Role::Fixed(_))
    }
}

fn maybe_alignment(rng: &mut Rng) -> Option<usize> {
    (rng.u8(..6) == 0).then(|| 1 << rng.u8(..13))
}

impl Schema {
    pub fn new(rng: &mut Rng, name: String, pool: &Pool, earlier: &[Rc<Self>]) -> Self {
        let mut schema = Self { name, is_c: rng.bool(), align: maybe_alignment(rng), fields: Vec::new() };
        let small: Vec<_> = earlier.iter().filter(|it| it.weight() <= 10).collect();
        let count = rng.usize(1..6);
        for index in 0.. {
            if index >= count && !schema.fields.iter().all(Field::is_fixed) {
                break;
            }
            let name = Name::new(rng, index);
            let role = match rng.u8(..10) {
                0..=2 => Role::Fixed(pool.any(rng)),
                3 | 4 if !small.is_empty() => Role::Nested(small[rng.usize(..small.len())].clone()),
                _ => schema.array(rng, &name, pool),
            };
            schema.push(rng, name, role);
        }
        schema
    }

    fn weight(&self) -> usize {
        let weight = |field: &Field| if let Role::Nested(inner) = &field.role { inner.weight() } else { 1 };
        self.fields.iter().map(weight).sum()
    }

    fn push(&mut self, rng: &mut Rng, name: Name, role: Role) {
        let pad = (rng.u8(..6) == 0).then(|| rng.usize(..40));
        self.fields.push(Field { name, role, align: maybe_alignment(rng), pad });
    }

    fn array(&mut self, rng: &mut Rng, name: &Name, pool: &Pool) -> Role {
        let is_soa = rng.u8(..5) == 0;
        let element = if is_soa { pool.any_record(rng) } else { pool.any(rng) };
        let soa = if is_soa { "soa, " } else { "" };
        let (shape, lengths) = match rng.u8(..4) {
            0 => {
                let value = rng.usize(..6);
                let role = Role::Length { ty: "u64", value, is_hidden: true };
                self.fields.push(Field {
                    name: Name(format!("{}_len", name.plain())),
                    role,
                    align: None,
                    pad: None,
                });
                (vec![value], String::new())
            }
            1 if !is_soa => {
                let (shape, axes): (Vec<_>, Vec<_>) = (0..rng.usize(2..5)).map(|_| self.length(rng)).unzip();
                (shape, format!("shape = [{}], ", axes.join(", ")))
            }
            _ => {
                let (value, expression) = self.length(rng);
                (vec![value], format!("len = {expression}, "))
            }
        };
        Role::Array { element, shape, is_soa, attributes: format!("{soa}{lengths}") }
    }

    /// The value of a length, and its expression.
    fn length(&mut self, rng: &mut Rng) -> (usize, String) {
        let form = rng.u8(..10);
        if form == 0 {
            return (3, "THREE".into());
        }
        let (a, first) = self.dim(rng);
        match form {
            1 => (a + 1, format!("{first} + 1")),
            2 => ((a + 3) / 2, format!("({first} + THREE) / 2")),
            3 => (9 - a, format!("0 - {first} + 9")),
            4 => {
                let (b, second) = self.dim(rng);
                (a * b, format!("{first} * {second}"))
            }
            _ => (a, first),
        }
    }

    /// The value and the name of a length field, which may be new.
    fn dim(&mut self, rng: &mut Rng) -> (usize, String) {
        for field in &self.fields {
            if let (Role::Length { value, is_hidden: false, .. }, 0) = (&field.role, rng.u8(..3)) {
                return (*value, field.name.0.clone());
            }
        }
        let value = if rng.u8(..10) == 0 { 0 } else { rng.usize(1..6) };
        let (name, ty) = (format!("n{}", self.fields.len()), integer(rng).0);
        self.push(rng, Name(name.clone()), Role::Length { ty, value, is_hidden: false });
        (value, name)
    }

    pub fn source(&self) -> String {
        let setting =
            |key, value: Option<usize>| value.map(|it| format!("{key} = {it}, ")).unwrap_or_default();
        let fields = self.fields.iter().map(|field| {
            let (attributes, ty) = match &field.role {
                Role::Length { is_hidden: true, .. } => return String::new(),
                Role::Length { ty, .. } => ("", (*ty).into()),
                Role::Fixed(ty) => ("", ty.to_string()),
                Role::Array { element, attributes, .. } => (&attributes[..], format!("Vec<{element}>")),
                Role::Nested(inner) => ("nested, ", inner.name.clone()),
            };
            let (align, pad) = (setting("align", field.align), setting("pad", field.pad));
            format!("    #[schema({attributes}{align}{pad})] {}: {ty},\n", field.name.0)
        });
        let (layout, align) = (if self.is_c { "layout = \"c\", " } else { "" }, setting("align", self.align));
        format!(
            "#[derive(Schema)] #[schema({layout}{align})]\nstruct {} {{\n{}}}\n",
            self.name,
            fields.collect::<String>()
        )
    }

    /// An expression for its dims.
    pub fn dims(&self) -> String {
        let dims = self.fields.iter().enumerate().map(|(index, field)| match &field.role {
            Role::Length { value, is_hidden, .. } => {
                format!("{}: {value}, ", self.fields[index + usize::from(*is_hidden)].name.0)
            }
            Role::Nested(inner) => format!("{}: {}, ", field.name.0, inner.dims()),
            Role::Fixed(_) | Role::Array { .. } => String::new(),
        });
        format!("{}Dims {{ {}}}", self.name, dims.collect::<String>())
    }

    fn array_align(&self) -> usize {
        self.align.unwrap_or(if self.is_c { 1 } else { 512 })
    }

    /// Types whose alignments its size is a multiple of. Its start also suits its arrays.
    fn alignments(&self, at_start: bool) -> Vec<String> {
        let own = if at_start { Some(self.array_align()) } else { self.align };
        let explicit = self.fields.iter().map(|field| field.align).chain([own]).flatten().map(aligned);
        let natural = self.fields.iter().flat_map(|field| match &field.role {
            Role::Length { ty, .. } => vec![(*ty).into()],
            Role::Fixed(ty) | Role::Array { element: ty, .. } => vec![ty.to_string()],
            Role::Nested(inner) => inner.alignments(at_start),
        });
        explicit.chain(natural).collect()
    }

    pub fn twin(&self) -> Vec<TwinMember> {
        let filler = |ty: String, len| TwinMember { path: None, ty: format!("[{ty}; {len}]") };
        let mut fields: Vec<_> = self.fields.iter().collect();
        fields.sort_by_key(|field| !(self.is_c || field.is_fixed()));
        let mut twin = Vec::new();
        for field in fields {
            let name = field.name.plain();
            let value = |path: &str, ty: String| TwinMember { path: Some(path.into()), ty };
            let align = field.align.unwrap_or(if field.is_fixed() { 1 } else { self.array_align() });
            twin.extend([filler("u8".into(), field.pad.unwrap_or(0)), filler(aligned(align), 0)]);
            match &field.role {
                Role::Length { ty, .. } => twin.push(value(name, (*ty).into())),
                Role::Fixed(ty) => twin.push(value(name, ty.to_string())),
                Role::Array { element: Type::Record(_, columns), shape, is_soa: true, .. } => {
                    for column in columns {
                        let path = format!("{name}.{}", column.name.plain());
                        twin.extend([
                            filler(aligned(align), 0),
                            value(&path, format!("[{}; {}]", column.ty, shape[0])),
                        ]);
                    }
                }
                Role::Array { element, shape, .. } => {
                    twin.push(value(name, format!("[{element}; {}]", shape.iter().product::<usize>())));
                }
                Role::Nested(inner) => {
                    twin.push(filler(format!("({},)", inner.alignments(true).join(", ")), 0));
                    let inside = |it: TwinMember| TwinMember {
                        path: it.path.map(|path| format!("{name}.{path}")),
                        ..it
                    };
                    twin.extend(inner.twin().into_iter().map(inside));
                }
            }
        }
        twin.push(filler(format!("({},)", self.alignments(false).join(", ")), 0));
        twin
    }
}

fn aligned(align: usize) -> String {
    format!("Align{align}")
}
