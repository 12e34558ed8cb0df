//! A schema before its dims are known, and the rule that orders and aligns its fields.
//!
//! [`Description::steps`] is that rule. The host's offsets and a backend's accessors both come
//! from it, so they cannot drift apart.

use super::length::Expr;
use crate::types::{Member, Name, Scalar, Type};
use std::fmt;

/// Where runtime arrays start by default. It is the sub-buffer alignment of NVIDIA's driver.
const DEFAULT_ARRAY_ALIGN: usize = 512;

/// The fields of a schema.
#[derive(Debug)]
#[non_exhaustive]
pub struct Description {
    /// What it is made of.
    pub form: Form,
    /// What its size is a multiple of: the strictest alignment of its fields, as in C.
    pub align: usize,
    /// What its offset is a multiple of when it is nested: `align`, or that of its arrays.
    pub start_align: usize,
    /// Whether it holds a `bool` or an enum.
    pub constrained: bool,
    array_align: usize,
}

/// What a schema is made of.
#[derive(Debug)]
pub enum Form {
    /// One value of fixed size.
    Element(&'static Type),
    /// A struct with runtime arrays.
    Fields(Name, Order, &'static [FieldDescription]),
}

/// The order of fields in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Fixed fields, then runtime arrays and nested schemas. The default.
    HeaderFirst,
    /// As declared: `layout = "c"`.
    Declared,
}

/// One field of a schema. A hidden length is a field too, just before its array.
#[derive(Clone, Copy, Debug)]
pub struct FieldDescription {
    /// Its name.
    pub name: &'static str,
    /// What it holds.
    pub role: Role,
    /// Its `align = N`.
    pub align: Option<usize>,
    /// Its `pad = N`: unused bytes before it.
    pub pad: usize,
}

/// What a field holds.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// An integer that lengths are computed from.
    Length(Scalar),
    /// Any other value of fixed size.
    Fixed(&'static Type),
    /// A runtime array of this element type, with one length for each axis, in row-major order.
    Array(&'static Type, &'static [Expr]),
    /// A runtime array of records, stored as one array for each of their fields.
    Columns(&'static Type, &'static Expr),
    /// Another schema.
    Nested(&'static Description),
}

/// The next thing to place: a field, or one column of it.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The index of the field.
    pub index: usize,
    /// The field.
    pub field: &'static FieldDescription,
    /// The column, for [`Role::Columns`].
    pub column: Option<&'static Member>,
    /// Bytes to skip after the end of the step before.
    pub pad: usize,
    /// The power of two to round up to after that.
    pub align: usize,
}

impl Step {
    /// Its offset, if the step before ends at `end`.
    #[inline]
    pub fn offset_after(&self, end: usize) -> Option<usize> {
        let slack = self.align - 1;
        Some(end.checked_add(self.pad)?.checked_add(slack)? & !slack)
    }
}

impl Role {
    /// The type of a field whose size is fixed.
    pub const fn fixed_type(&self) -> Option<&'static Type> {
        match *self {
            Self::Length(scalar) => Some(scalar.ty()),
            Self::Fixed(ty) => Some(ty),
            Self::Array(..) | Self::Columns(..) | Self::Nested(_) => None,
        }
    }

    /// The length along each axis of a runtime array. Other fields have none.
    pub const fn shape(&self) -> &'static [Expr] {
        match *self {
            Self::Array(_, shape) => shape,
            Self::Columns(_, len) => std::slice::from_ref(len),
            Self::Length(_) | Self::Fixed(_) | Self::Nested(_) => &[],
        }
    }
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

impl Description {
    pub(crate) const fn of_element(ty: &'static Type) -> Self {
        Self {
            form: Form::Element(ty),
            align: ty.align,
            start_align: ty.align,
            constrained: ty.constrained,
            array_align: 1,
        }
    }

    /// Every `align` is a power of two, up to 4096.
    #[doc(hidden)]
    pub const fn of_fields(
        name: Name,
        order: Order,
        align: Option<usize>,
        fields: &'static [FieldDescription],
    ) -> Self {
        let (array_align, mut align) = match (align, order) {
            (Some(align), _) => (align, align),
            (None, Order::HeaderFirst) => (DEFAULT_ARRAY_ALIGN, 1),
            (None, Order::Declared) => (1, 1),
        };
        let (mut start_align, mut constrained, mut rest) = (array_align, false, fields);
        while let [field, tail @ ..] = rest {
            let inner = match field.role {
                Role::Length(scalar) => &Self::of_element(scalar.ty()),
                Role::Fixed(ty) | Role::Array(ty, _) | Role::Columns(ty, _) => &Self::of_element(ty),
                Role::Nested(inner) => inner,
            };
            align = max(align, inner.align);
            if let Some(explicit) = field.align {
                align = max(align, explicit);
            }
            start_align = max(start_align, max(align, inner.start_align));
            constrained |= inner.constrained;
            rest = tail;
        }
        let form = Form::Fields(name, order, fields);
        Self { form, align, start_align, constrained, array_align }
    }

    /// The name of the Rust type, if it is a derived one.
    pub fn name(&self) -> Option<&Name> {
        match &self.form {
            Form::Element(ty) => ty.name(),
            Form::Fields(name, ..) => Some(name),
        }
    }

    /// The fields of a struct with runtime arrays, as declared. An element has none.
    #[inline]
    pub fn fields(&self) -> &'static [FieldDescription] {
        match self.form {
            Form::Element(_) => &[],
            Form::Fields(_, _, fields) => fields,
        }
    }

    /// The one array of a schema that holds nothing else but lengths: its index and its element.
    #[inline]
    pub fn sole_array(&self) -> Option<(usize, &'static Type)> {
        let mut data = (self.fields().iter().map(|field| &field.role).enumerate())
            .filter(|(_, role)| !matches!(role, Role::Length(_)));
        match (data.next(), data.next()) {
            (Some((index, Role::Array(element, _))), None) => Some((index, element)),
            _ => None,
        }
    }

    /// Visits the fields in the order of memory, with the rule for placing each.
    ///
    /// # Errors
    /// The first error that `visit` returns.
    #[inline(always)]
    pub fn steps<E>(&self, mut visit: impl FnMut(Step) -> Result<(), E>) -> Result<(), E> {
        let Form::Fields(_, order, fields) = self.form else { return Ok(()) };
        let is_early = |role: Role| order == Order::Declared || role.fixed_type().is_some();
        for early in [true, false] {
            for (index, field) in fields.iter().enumerate() {
                if is_early(field.role) == early {
                    self.field_steps(index, &mut visit)?;
                }
            }
        }
        Ok(())
    }

    /// Visits the steps of one field.
    #[inline(always)]
    pub(crate) fn field_steps<E>(
        &self,
        index: usize,
        visit: &mut impl FnMut(Step) -> Result<(), E>,
    ) -> Result<(), E> {
        let field = &self.fields()[index];
        let array_align = field.align.unwrap_or(self.array_align);
        let (least, own) = match field.role {
            Role::Length(scalar) => (field.align.unwrap_or(1), scalar.size()),
            Role::Fixed(ty) => (field.align.unwrap_or(1), ty.align),
            Role::Array(ty, _) | Role::Columns(ty, _) => (array_align, ty.align),
            Role::Nested(inner) => (array_align, inner.start_align),
        };
        let columns = if let Role::Columns(ty, _) = field.role { ty.members() } else { &[] };
        // `visit` is called in one place, so that it is inlined.
        for number in 0..columns.len().max(1) {
            let (column, pad) = (columns.get(number), if number == 0 { field.pad } else { 0 });
            let align = least.max(column.map_or(own, |column| column.ty.align));
            visit(Step { index, field, column, pad, align })?;
        }
        Ok(())
    }

    /// The fields that come before any runtime array, whose offsets no dim changes.
    pub fn header(&self) -> Vec<Member> {
        let (mut header, mut end) = (Vec::new(), 0);
        let _first_array = self.steps(|step| {
            let (ty, offset) = step.field.role.fixed_type().zip(step.offset_after(end)).ok_or(())?;
            header.push(Member { name: step.field.name, ty, offset });
            end = offset + ty.size;
            Ok::<(), ()>(())
        });
        header
    }

    /// A field's name for messages, such as `Csr.value`.
    pub(crate) fn qualified(&self, index: usize) -> String {
        match self.form {
            Form::Element(ty) => format!("{self}.{}", ty.members()[index].name),
            Form::Fields(_, _, fields) => format!("{self}.{}", fields[index].name),
        }
    }
}

impl PartialEq for Description {
    /// Whether both describe one Rust type.
    fn eq(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (Form::Element(a), Form::Element(b)) => a == b,
            _ => self.name() == other.name(),
        }
    }
}

impl Eq for Description {}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.form {
            Form::Element(ty) => ty.fmt(f),
            Form::Fields(name, ..) => name.fmt(f),
        }
    }
}
