//! The types of values in a kernel.

use crate::reflect::{self, Description, Form, Kind, Member, Name, Role, Scalar};
use std::sync::Arc;

/// The type of a value. `usize` is the integer of its width, and a cell is the type that it holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// A number or a `bool`.
    Scalar(Scalar),
    /// A vector of this many lanes.
    Vector(Scalar, usize),
    /// A fixed array.
    Array(Arc<Type>, usize),
    /// A reference.
    Pointer(Arc<Pointer>),
    /// Anything with fields.
    Struct(Arc<Struct>),
}

/// A reference. It always points to at least one value, even as the start of an empty slice.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    /// What it points to.
    pub to: Type,
    /// The memory that it points into. [`Module::space`](super::Module::space) tells which.
    pub origin: Origin,
    /// Whether it is a `&mut`.
    pub unique: bool,
}

/// A kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// A work-item's variables.
    Private,
    /// Buffers.
    Global,
    /// A work-group's memory.
    Local,
    /// The program's constants.
    Constant,
}

impl Space {
    pub(crate) const ALL: [Self; 4] = [Self::Private, Self::Global, Self::Local, Self::Constant];
}

/// Stands for a [`Space`], which Rust's types don't tell. The first four are the spaces themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin(pub(crate) usize);

impl From<Space> for Origin {
    fn from(space: Space) -> Self {
        Self(space as usize)
    }
}

/// A type with fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    /// A name for readers. It need not be unique.
    pub name: String,
    /// What the fields mean.
    pub shape: Shape,
    /// The fields.
    pub fields: Vec<Field>,
    /// The size and the alignment, if buffers can hold it.
    pub layout: Option<(usize, usize)>,
}

/// What the fields of a [`Struct`] mean.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A struct, a tuple or a view.
    Record,
    /// They overlap.
    Union,
    /// The tag, then a record for each variant with data. With a layout they overlap, and each of
    /// those records starts with the tag.
    Enum(Vec<Variant>),
    /// A pointer and a length.
    Slice,
    /// A slice and an array of lengths.
    Shaped,
    /// A start and an end.
    Range {
        /// Whether the end is inside it.
        inclusive: bool,
    },
    /// The fields of [`Query`](super::Query).
    Item,
}

/// A field of a [`Struct`].
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name in Rust.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its offset, if the struct has a layout.
    pub offset: usize,
}

/// A variant of an enum.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    /// Its name.
    pub name: &'static str,
    /// The bits of its tag.
    pub tag: u64,
    /// The field that holds its data.
    pub field: Option<usize>,
}

type Fields = Vec<(&'static str, Type)>;

fn field(name: impl ToString, ty: Type) -> Field {
    Field { name: name.to_string(), ty, offset: 0 }
}

impl Type {
    /// `bool`.
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    /// `usize`.
    pub const USIZE: Self = Self::Scalar(<usize as crate::kernel::Primitive>::SCALAR);

    pub(crate) fn structure(name: impl ToString, shape: Shape, fields: Fields) -> Self {
        let fields = fields.into_iter().map(|(name, ty)| field(name, ty)).collect();
        Self::Struct(Arc::new(Struct { name: name.to_string(), shape, fields, layout: None }))
    }

    #[doc(hidden)]
    pub fn record(name: &str, fields: Fields) -> Self {
        Self::structure(name, Shape::Record, fields)
    }

    #[doc(hidden)]
    pub fn enumeration(name: &str, tag: Scalar, given: Vec<(&'static str, i64, Fields)>) -> Self {
        let (mut fields, mut variants) = (vec![("tag", Self::Scalar(tag))], Vec::new());
        for (variant, tag, data) in given {
            let field = (!data.is_empty()).then_some(fields.len());
            fields.extend(field.map(|_| (variant, Self::record(&format!("{name}_{variant}"), data))));
            variants.push(Variant { name: variant, tag: tag as u64, field });
        }
        Self::structure(name, Shape::Enum(variants), fields)
    }

    pub(crate) fn tuple(types: impl IntoIterator<Item = Self>) -> Self {
        let fields = types.into_iter().enumerate().map(|(index, ty)| field(index, ty)).collect();
        Self::Struct(Arc::new(Struct { name: "Tuple".into(), shape: Shape::Record, fields, layout: None }))
    }

    pub(crate) fn unit() -> Self {
        Self::tuple([])
    }

    /// Stands for a type behind a reference inside itself.
    pub(crate) fn cycle() -> Self {
        Self::record("...", Vec::new())
    }

    pub(crate) fn array(self, len: usize) -> Self {
        Self::Array(Arc::new(self), len)
    }

    pub(crate) fn pointer(self, origin: impl Into<Origin>, unique: bool) -> Self {
        Self::Pointer(Arc::new(Pointer { to: self, origin: origin.into(), unique }))
    }

    /// A reference whose space is yet to be found.
    pub(crate) fn reference(self, unique: bool) -> Self {
        self.pointer(Space::Private, unique)
    }

    /// The slice that starts at this pointer.
    pub(crate) fn slice(self) -> Self {
        Self::structure("Slice", Shape::Slice, vec![("start", self), ("len", Self::USIZE)])
    }

    pub(crate) fn range(self, inclusive: bool) -> Self {
        Self::structure("Range", Shape::Range { inclusive }, vec![("start", self.clone()), ("end", self)])
    }

    pub(crate) fn shaped(self, rank: usize) -> Self {
        let fields = vec![("elements", self.reference(false).slice()), ("shape", Self::USIZE.array(rank))];
        Self::structure("Shaped", Shape::Shaped, fields)
    }

    /// The type of an element of a buffer.
    #[doc(hidden)]
    pub fn stored(ty: &'static reflect::Type) -> Self {
        let laid_out = |name: String, shape, fields, align| {
            Self::Struct(Arc::new(Struct { name, shape, fields, layout: Some((ty.size, align)) }))
        };
        let members = |name: &Name, members: &[Member]| -> Vec<_> {
            let member = |it: &Member| Field {
                offset: it.offset,
                ..field(name.in_rust(it.name), Self::stored(it.ty))
            };
            members.iter().map(member).collect()
        };
        match &ty.kind {
            Kind::Scalar(scalar) => Self::Scalar(*scalar),
            Kind::Vector(scalar, lanes) => Self::Vector(*scalar, *lanes),
            Kind::Array(element, len) => Self::stored(element).array(*len),
            Kind::Record(name, all) => {
                laid_out(name.ident.into(), Shape::Record, members(name, all), ty.align)
            }
            Kind::Union(name, all) => laid_out(name.ident.into(), Shape::Union, members(name, all), ty.align),
            Kind::Enum(name, scalar, given) => {
                let tag = field("tag", Self::Scalar(*scalar));
                let (mut fields, mut variants) = (vec![tag.clone()], Vec::new());
                for variant in *given {
                    let index = (!variant.members.is_empty()).then_some(fields.len());
                    if index.is_some() {
                        let data = [vec![tag.clone()], members(name, variant.members)].concat();
                        let title = format!("{}_{}", name.ident, variant.name);
                        fields.push(field(variant.name, laid_out(title, Shape::Record, data, ty.align)));
                    }
                    variants.push(Variant { name: variant.name, tag: variant.tag as u64, field: index });
                }
                laid_out(name.ident.into(), Shape::Enum(variants), fields, ty.align)
            }
        }
    }

    /// The type of the view of a record's columns.
    #[doc(hidden)]
    pub fn columns(record: &'static reflect::Type) -> Self {
        let Kind::Record(name, members) = &record.kind else { return Self::unit() };
        let column = |it: &Member| (name.in_rust(it.name), Self::stored(it.ty).reference(false).slice());
        Self::record(&format!("{}Columns", name.ident), members.iter().map(column).collect())
    }

    /// The type of a schema's view. It has the hidden lengths too.
    #[doc(hidden)]
    pub fn view(description: &'static Description) -> Self {
        let (name, fields) = match &description.form {
            Form::Element(ty) => return Self::stored(ty).reference(false),
            Form::Fields(name, _, fields) => (name, fields),
        };
        let ty = |role| match role {
            Role::Length(scalar) => Self::Scalar(scalar),
            Role::Fixed(ty) => Self::stored(ty).reference(false),
            Role::Array(ty, [_]) => Self::stored(ty).reference(false).slice(),
            Role::Array(ty, shape) => Self::stored(ty).shaped(shape.len()),
            Role::Columns(ty, _) => Self::columns(ty),
            Role::Nested(inner) => Self::view(inner),
        };
        let fields = fields.iter().map(|field| (name.in_rust(field.name), ty(field.role))).collect();
        Self::record(&format!("{}Ref", name.ident), fields)
    }

    /// Its fields, if it has any.
    pub fn fields(&self) -> &[Field] {
        if let Self::Struct(it) = self { &it.fields } else { &[] }
    }

    /// The number of its fields, lanes or elements.
    pub(crate) fn len(&self) -> usize {
        if let Self::Vector(_, len) | Self::Array(_, len) = self { *len } else { self.fields().len() }
    }

    /// Its size in bytes. Unless buffers can hold it, that leaves out padding.
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, lanes) => scalar.size() * lanes.next_power_of_two(),
            Self::Array(element, len) => element.size() * len,
            Self::Pointer(_) => size_of::<u64>(),
            Self::Struct(it) => {
                it.layout.map_or_else(|| it.fields.iter().map(|it| it.ty.size()).sum(), |it| it.0)
            }
        }
    }

    /// What its fields mean.
    pub fn shape(&self) -> Option<&Shape> {
        if let Self::Struct(it) = self { Some(&it.shape) } else { None }
    }

    /// The scalar that it is, or that its lanes are.
    pub fn lane(&self) -> Option<Scalar> {
        if let Self::Scalar(scalar) | Self::Vector(scalar, _) = self { Some(*scalar) } else { None }
    }

    /// Whether it is `()`.
    pub fn is_unit(&self) -> bool {
        matches!(self, Self::Struct(it) if it.fields.is_empty() && it.name == "Tuple")
    }

    pub(crate) fn is_slice(&self) -> bool {
        self.shape() == Some(&Shape::Slice)
    }

    pub(crate) fn is_empty_array(&self) -> bool {
        matches!(self, Self::Array(element, len) if *len == 0 || element.is_empty_array())
    }

    /// Its name, if it has fields.
    pub(crate) fn name(&self) -> &str {
        if let Self::Struct(it) = self { &it.name } else { "it" }
    }

    /// Whether it is the other type, but for the types of its parts.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(_, a), Self::Array(_, b)) => a == b,
            (Self::Struct(a), Self::Struct(b)) => {
                a.name == b.name && a.shape == b.shape && a.fields.len() == b.fields.len()
            }
            _ => self == other,
        }
    }

    /// Whether all zeros is a value that Rust could make, so that code may go on with it after a fault.
    pub(crate) fn has_zero(&self) -> bool {
        match self {
            Self::Scalar(_) | Self::Vector(..) => true,
            Self::Array(element, _) => element.has_zero(),
            Self::Pointer(_) => false,
            Self::Struct(it) => match &it.shape {
                Shape::Item => false,
                Shape::Enum(variants) => variants
                    .iter()
                    .any(|it| it.tag == 0 && it.field.is_none_or(|field| self.part(field).has_zero())),
                _ => it.fields.iter().all(|field| field.ty.has_zero()),
            },
        }
    }

    /// The type of its field, lane or element with this index.
    pub fn part(&self, index: usize) -> Self {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Self::Scalar(*scalar),
            Self::Array(element, _) => (**element).clone(),
            Self::Pointer(pointer) => pointer.to.clone(),
            Self::Struct(it) => it.fields[index].ty.clone(),
        }
    }

    /// Whether `test` holds for one of the references in it, or behind them.
    pub(crate) fn any_pointer(&self, test: &impl Fn(&Pointer) -> bool) -> bool {
        match self {
            Self::Scalar(_) | Self::Vector(..) => false,
            Self::Array(element, _) => element.any_pointer(test),
            Self::Pointer(pointer) => test(pointer) || pointer.to.any_pointer(test),
            Self::Struct(it) => it.layout.is_none() && it.fields.iter().any(|it| it.ty.any_pointer(test)),
        }
    }

    /// Whether it is or holds a reference.
    pub fn has_pointers(&self) -> bool {
        self.any_pointer(&|_| true)
    }

    /// The same type, with each reference's origin from `origin`.
    pub(crate) fn with_origins(&self, origin: &mut impl FnMut() -> Origin) -> Self {
        match self {
            Self::Array(element, len) => element.with_origins(origin).array(*len),
            Self::Pointer(it) => it.to.with_origins(origin).pointer(origin(), it.unique),
            Self::Struct(it) if self.has_pointers() => {
                let mut copy = (**it).clone();
                copy.fields.iter_mut().for_each(|field| field.ty = field.ty.with_origins(origin));
                Self::Struct(Arc::new(copy))
            }
            _ => self.clone(),
        }
    }
}
