//! Layout arithmetic: a description and its dims give every offset. All of it is checked.

use super::description::{Description, Form, Role, Step};
use super::length::{Expr, Invalid};
use crate::types::{Member, Type};
use crate::{Error, Result};
use smallvec::SmallVec;
use std::ops::Range;

/// A schema with up to this many fields, and no nested one, is bound without allocating.
const INLINE: usize = 8;

/// A schema with its offsets computed, apart from its Rust type.
#[derive(Clone, Debug)]
pub struct Layout {
    description: &'static Description,
    size: usize,
    /// One for each field, as declared.
    spans: SmallVec<[Span; INLINE]>,
    nested: Vec<Layout>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Span {
    start: usize,
    end: usize,
    /// A length field's value, an array's element count, or an index into `nested`.
    number: usize,
}

impl Layout {
    /// A layout that is still to be [placed](Self::place). That is a step of its own, since moving a
    /// layout out of a `Result` costs as much as computing it.
    #[inline]
    pub(crate) fn unplaced(description: &'static Description) -> Self {
        let spans = match description.fields().len() {
            len @ ..=INLINE => SmallVec::from_buf_and_len([Span::default(); INLINE], len),
            len => SmallVec::from_elem(Span::default(), len),
        };
        Self { description, size: 0, spans, nested: Vec::new() }
    }

    /// Takes one value of `dims` for each length field, those of nested schemas included.
    ///
    /// All of it is inlined, so that the compiler works on one schema's constant description.
    #[inline(always)]
    pub(crate) fn place(&mut self, dims: &mut impl Iterator<Item = usize>) -> Result<()> {
        let description = self.description;
        if let Form::Element(ty) = description.form {
            let span = |m: &Member| Span { start: m.offset, end: m.offset + m.ty.size, number: 0 };
            self.spans.extend(ty.members().iter().map(span));
            self.size = ty.size;
            return Ok(());
        }
        self.take_dims(description, dims)?;
        self.place_fields(description).map_err(|(index, why)| self.explain(index, why))
    }

    #[inline(never)]
    fn place_nested(
        description: &'static Description,
        dims: &mut impl Iterator<Item = usize>,
    ) -> Result<Self> {
        let mut nested = Self::unplaced(description);
        nested.place(dims).map(|()| nested)
    }

    #[inline(always)]
    fn take_dims(&mut self, description: &Description, dims: &mut impl Iterator<Item = usize>) -> Result<()> {
        let fields = description.fields();
        for (index, (field, span)) in fields.iter().zip(&mut self.spans[..fields.len()]).enumerate() {
            span.number = match field.role {
                Role::Length(scalar) => {
                    let value = dims.next().unwrap_or(0);
                    if value as u64 > scalar.max() {
                        let field = self.description.qualified(index);
                        return Err(Error::DimTooLarge { field, value, ty: scalar.name() });
                    }
                    value
                }
                Role::Nested(inner) => {
                    self.nested.push(Self::place_nested(inner, dims)?);
                    self.nested.len() - 1
                }
                Role::Fixed(_) | Role::Array(..) | Role::Columns(..) => 0,
            };
        }
        Ok(())
    }

    #[inline(always)]
    fn place_fields(&mut self, description: &Description) -> Result<(), (usize, Invalid)> {
        let (spans, nested) = (&mut self.spans[..description.fields().len()], &self.nested);
        // Leaves room to round the size up, and still stay within what a pointer can reach.
        let limit = isize::MAX as usize - description.align;
        let (mut end, mut last) = (0, usize::MAX);
        description.steps(
            #[inline(always)]
            |step| {
                let size = Self::measure(spans, nested, &step).map_err(|why| (step.index, why))?;
                let start = step.offset_after(end);
                end = (start.and_then(|start| start.checked_add(size)).filter(|&end| end <= limit))
                    .ok_or((step.index, Invalid::Overflow))?;
                if std::mem::replace(&mut last, step.index) != step.index {
                    spans[step.index].start = end - size;
                }
                spans[step.index].end = end;
                Ok(())
            },
        )?;
        self.size = (end + description.align - 1) & !(description.align - 1);
        Ok(())
    }

    /// The size of one step. It notes the element count of an array.
    #[inline(always)]
    fn measure(spans: &mut [Span], nested: &[Self], step: &Step) -> Result<usize, Invalid> {
        let element = match step.field.role {
            Role::Length(scalar) => return Ok(scalar.size()),
            Role::Fixed(ty) => return Ok(ty.size),
            Role::Nested(_) => return Ok(nested[spans[step.index].number].size),
            Role::Array(ty, _) | Role::Columns(ty, _) => step.column.map_or(ty, |member| member.ty),
        };
        // An empty array's other axes must not overflow either: views multiply them.
        let (mut count, mut bytes) = (1, element.size);
        for axis in step.field.role.shape() {
            let len = axis.length(&|index| spans[index].number)?;
            bytes = bytes
                .checked_mul(len.max(1))
                .filter(|&all| all <= isize::MAX as usize)
                .ok_or(Invalid::Overflow)?;
            count *= len;
        }
        spans[step.index].number = count;
        Ok(count * element.size)
    }

    #[cold]
    fn explain(&self, index: usize, why: Invalid) -> Error {
        let field = self.description.qualified(index);
        match why {
            Invalid::Negative(value) => Error::NegativeLength { field, value: value.into() },
            Invalid::DivisionByZero => Error::DivisionByZero { field },
            Invalid::Overflow => {
                let lengths = self.description.fields().iter().zip(&self.spans);
                let dims: Vec<_> = lengths
                    .filter(|(field, _)| matches!(field.role, Role::Length(_)))
                    .map(|(field, span)| format!("{} = {}", field.name, span.number))
                    .collect();
                Error::Overflow { field, dims: format!("{{{}}}", dims.join(", ")) }
            }
        }
    }

    /// The schema.
    #[inline]
    pub fn description(&self) -> &'static Description {
        self.description
    }

    /// The size in bytes, rounded up to the schema's alignment.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// The bytes and the element type of the one array of a schema that holds nothing else but
    /// lengths.
    #[inline]
    pub fn sole_array(&self) -> Option<(Range<usize>, &'static Type)> {
        self.description.sole_array().map(|(index, element)| (self.bytes(index), element))
    }

    /// The bytes of the field with this index.
    #[inline]
    pub(crate) fn bytes(&self, index: usize) -> Range<usize> {
        self.spans[index].start..self.spans[index].end
    }

    /// The value of a length field, or the element count of an array.
    #[inline]
    pub(crate) fn number(&self, index: usize) -> usize {
        self.spans[index].number
    }

    /// The layout of a nested field, with offsets from its own start.
    #[inline]
    pub(crate) fn nested(&self, index: usize) -> &Self {
        &self.nested[self.number(index)]
    }

    /// An array's length along each axis.
    pub(crate) fn shape(&self, index: usize) -> impl Iterator<Item = usize> {
        let length = |axis: &Expr| axis.length(&|index| self.number(index)).unwrap_or(0);
        self.description.fields()[index].role.shape().iter().map(length)
    }

    /// The offset of one column of a [`Role::Columns`] field.
    pub(crate) fn column_offset(&self, index: usize, column: usize) -> usize {
        let (mut end, mut skip) = (None, column);
        let found = self.description.field_steps(index, &mut |step| {
            let start = end.and_then(|end| step.offset_after(end));
            let start = start.unwrap_or(self.spans[index].start);
            skip = skip.checked_sub(1).ok_or(start)?;
            end = step.column.map(|member| start + member.ty.size * self.number(index));
            Ok(())
        });
        found.expect_err("the record has this column")
    }
}
