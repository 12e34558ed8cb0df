//! Reflection: a layout as a flat list of values and arrays, and as a table.

use super::description::{Form, Role};
use super::layout::Layout;
use crate::types::bytes::{BadTag, sanitize, sanitize_array};
use crate::types::{Scalar, Type};
use std::fmt;
use std::ops::Range;

/// One value or one contiguous array of a bound schema.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leaf {
    /// The field's name, with dots for nested schemas and for columns: `ground.vertices.normal`.
    pub path: String,
    /// The type of the value, or of the array's elements.
    pub ty: &'static Type,
    /// An array's length along each axis. It is empty for a single value.
    pub shape: Vec<usize>,
    /// Bytes from the start of the buffer.
    pub offset: usize,
    /// The value of a length field.
    pub dim: Option<usize>,
}

impl Leaf {
    /// The number of elements.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.count() * self.ty.size
    }

    /// Its place in the buffer.
    pub fn bytes(&self) -> Range<usize> {
        self.offset..self.offset + self.size()
    }

    /// Makes some of its elements valid Rust values, or finds the first that cannot be one. `bytes`
    /// count from its start, and `at` is where they are.
    ///
    /// # Safety
    /// They are whole, aligned elements with initialised fields, and writable if a `bool` is over 1.
    pub(crate) unsafe fn sanitize(&self, bytes: Range<usize>, at: *mut u8) -> Result<(), BadTag> {
        let (start, indices) =
            (at.wrapping_sub(bytes.start), bytes.start / self.ty.size..bytes.end / self.ty.size);
        // SAFETY: the caller's promise. Only these elements are reached from `start`.
        unsafe {
            match self.shape[..] {
                _ if !self.ty.constrained || indices.is_empty() => Ok(()),
                [] => sanitize(self.ty, start),
                _ => sanitize_array(self.ty, start, indices),
            }
        }
    }
}

impl Layout {
    /// Every value and array, in the order of declaration.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.collect_leaves("", 0, &mut leaves);
        leaves
    }

    fn collect_leaves(&self, prefix: &str, base: usize, out: &mut Vec<Leaf>) {
        let value = |name: &str, ty, offset| Leaf {
            path: format!("{prefix}{name}"),
            ty,
            shape: Vec::new(),
            offset: base + offset,
            dim: None,
        };
        if let Form::Element(ty) = self.description().form {
            match ty.members() {
                [] => out.push(value("value", ty, 0)),
                members => out.extend(members.iter().map(|m| value(m.name, m.ty, m.offset))),
            }
        }
        for (index, field) in self.description().fields().iter().enumerate() {
            let (name, offset) = (field.name, self.bytes(index).start);
            let array = |leaf| Leaf { shape: self.shape(index).collect(), ..leaf };
            match field.role {
                Role::Length(scalar) => {
                    out.push(Leaf { dim: Some(self.number(index)), ..value(name, scalar.ty(), offset) });
                }
                Role::Fixed(ty) | Role::Array(ty, _) => out.push(array(value(name, ty, offset))),
                Role::Columns(ty, _) => {
                    out.extend(ty.members().iter().enumerate().map(|(column, member)| {
                        let offset = self.column_offset(index, column);
                        array(value(&format!("{name}.{}", member.name), member.ty, offset))
                    }));
                }
                Role::Nested(_) => {
                    self.nested(index).collect_leaves(&format!("{prefix}{name}."), base + offset, out);
                }
            }
        }
    }

    /// Visits the offset, the type and the value of each length field, as declared.
    pub(crate) fn lengths(&self, base: usize, visit: &mut impl FnMut(usize, Scalar, usize)) {
        for (index, field) in self.description().fields().iter().enumerate() {
            let offset = base + self.bytes(index).start;
            match field.role {
                Role::Length(scalar) => visit(offset, scalar, self.number(index)),
                Role::Nested(_) => self.nested(index).lengths(offset, visit),
                Role::Fixed(_) | Role::Array(..) | Role::Columns(..) => {}
            }
        }
    }
}

impl fmt::Display for Layout {
    /// A table in the order of memory. `padding` counts the unused bytes after a field.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut leaves = self.leaves();
        leaves.sort_by_key(|leaf| (leaf.offset, leaf.size()));
        let next_offsets = leaves.iter().skip(1).map(|leaf| leaf.offset).chain([self.size()]);
        let mut rows = vec![["field", "type", "count", "offset", "size", "padding"].map(String::from)];
        rows.extend(leaves.iter().zip(next_offsets).map(|(leaf, next)| {
            let axes: Vec<_> = leaf.shape.iter().map(usize::to_string).collect();
            [
                leaf.path.clone(),
                leaf.ty.to_string(),
                if axes.is_empty() { "1".into() } else { axes.join("×") },
                leaf.offset.to_string(),
                leaf.size().to_string(),
                (next - leaf.bytes().end).to_string(),
            ]
        }));
        write!(f, "{}: {} bytes", self.description(), self.size())?;
        crate::table::write(f, &rows, 2)
    }
}
