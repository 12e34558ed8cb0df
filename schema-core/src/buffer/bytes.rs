//! A buffer to plain bytes and back.

use super::Buffer;
use crate::accelerator::aligned::vec_for;
use crate::reflect::{Description, Layout, Role};
use crate::storage::Intent;
use crate::types::bytes::export;
use crate::{Accelerator, BoundSchema, Error, Result, Schema};

impl<S: Schema> Buffer<S> {
    /// The contents as a device sees them, with zeros for all padding.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let size = self.bound.size();
        let mut bytes = vec_for(size)?;
        bytes.resize(size, 0);
        // SAFETY: the whole buffer is borrowed, and each leaf holds valid values once it is read.
        unsafe {
            let host = self.storage.host(0..size, Intent::Read)?;
            for leaf in self.bound.fields().iter().filter(|leaf| leaf.dim.is_none()) {
                export(leaf.ty, host.add(leaf.offset), &mut bytes[leaf.bytes()]);
            }
        }
        self.storage.owner.lengths(&(0..size), |place, value| bytes[place].copy_from_slice(value));
        Ok(bytes)
    }

    /// A buffer from what [`to_bytes`](Self::to_bytes) gave, or from a C struct of the same layout.
    /// The dims come from the length fields, and `bytes` need no alignment.
    ///
    /// The bytes name no types, so both sides must agree on the schema and the byte order.
    ///
    /// # Errors
    /// The lengths disagree with the number of bytes, which is found before anything is
    /// allocated, or an enum is invalid.
    pub fn from_bytes(accelerator: &dyn Accelerator, bytes: &[u8]) -> Result<Self> {
        let invalid =
            |reason| Error::InvalidBytes { schema: S::DESCRIPTION.to_string(), len: bytes.len(), reason };
        let bound = BoundSchema::<S>::from_list(dims(S::DESCRIPTION, bytes).map_err(invalid)?.into_iter())?;
        if bound.size() != bytes.len() {
            return Err(invalid(format!("with {:?} it takes {}", bound.dims(), bound.size())));
        }
        let mut buffer = Self::new(accelerator, bound)?;
        buffer.storage.expect_stores()?;
        for leaf in buffer.bound.fields().iter().filter(|leaf| leaf.dim.is_none()) {
            let from = &bytes[leaf.bytes()];
            // SAFETY: the buffer is ours alone, and each piece is filled and then made valid.
            unsafe {
                buffer.storage.store_with(leaf.bytes(), leaf.ty.size, &|piece, to| {
                    to.copy_from_nonoverlapping(from[piece.clone()].as_ptr(), piece.len());
                    leaf.sanitize(piece, to).map_err(|bad| invalid(bad.describe(&leaf.path)))
                })?;
            }
        }
        Ok(buffer)
    }
}

/// The values of the length fields, as declared. Each one's offset depends on those before it.
fn dims(description: &'static Description, bytes: &[u8]) -> Result<Vec<usize>, String> {
    let (mut found, mut end) = (vec![Vec::new(); description.fields().len()], 0);
    description.steps(|step| {
        let too_short = || format!("they end before `{}` does", description.qualified(step.index));
        let rest = step.offset_after(end).and_then(|start| bytes.get(start..)).ok_or_else(too_short)?;
        let size = match step.field.role {
            Role::Length(scalar) => {
                let value =
                    usize::try_from(scalar.decode(rest.get(..scalar.size()).ok_or_else(too_short)?)).ok();
                let name = || description.qualified(step.index);
                found[step.index]
                    .push(value.ok_or_else(|| format!("`{}` is not a possible length", name()))?);
                Some(scalar.size())
            }
            Role::Fixed(ty) => Some(ty.size),
            Role::Nested(inner) => {
                found[step.index] = dims(inner, rest)?;
                let mut layout = Layout::unplaced(inner);
                layout.place(&mut found[step.index].iter().copied()).map_err(|error| error.to_string())?;
                Some(layout.size())
            }
            Role::Array(ty, _) | Role::Columns(ty, _) => {
                let number = |index: usize| found[index].first().copied().unwrap_or(0);
                let element = step.column.map_or(ty, |column| column.ty).size;
                let mut axes = step.field.role.shape().iter();
                axes.try_fold(element, |size, axis| size.checked_mul(axis.length(&number).ok()?))
            }
        };
        end = bytes.len() - rest.len() + size.filter(|&size| size <= rest.len()).ok_or_else(too_short)?;
        Ok::<_, String>(())
    })?;
    Ok(found.concat())
}
