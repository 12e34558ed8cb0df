//! Changes a buffer's dims, and keeps its contents.

use super::Buffer;
use crate::backend::Rows;
use crate::reflect::Leaf;
use crate::{Result, Schema};

impl<S: Schema> Buffer<S> {
    /// Gives it new dims. Each element that is still in range keeps its value and its indices,
    /// and new ones are zero. What the device holds is copied there.
    ///
    /// # Errors
    /// Binding, allocating or copying failed. The buffer is then as it was.
    pub fn resize(&mut self, dims: S::Dims) -> Result<()> {
        let bound = S::bind(dims)?;
        if bound == self.bound {
            return Ok(());
        }
        let resized = Self::new(self.accelerator(), bound)?.with_label(self.label());
        for (old, new) in self.bound.fields().iter().zip(resized.bound.fields()) {
            if old.dim.is_none() {
                // SAFETY: both buffers are ours alone, and the rows are inside two leaves of one type.
                each_block(old, &new, |rows| unsafe { resized.storage.copy_from(&self.storage, rows) })?;
            }
        }
        *self = resized;
        Ok(())
    }
}

/// One axis of the elements that two shapes have in common, with its stride in each, in bytes.
#[derive(Clone, Copy)]
struct Axis {
    len: usize,
    from: usize,
    to: usize,
}

/// Visits the copies that keep the common elements, in as few blocks of rows as it can.
fn each_block(old: &Leaf, new: &Leaf, mut copy: impl FnMut(Rows) -> Result<()>) -> Result<()> {
    if old.count() == 0 || new.count() == 0 {
        return Ok(());
    }
    // From single bytes outwards. An axis that runs on from the one inside it joins that one.
    let mut axes = vec![Axis { len: old.ty.size, from: 1, to: 1 }];
    let (mut from, mut to) = (old.ty.size, old.ty.size);
    for (&old_len, &new_len) in old.shape.iter().zip(&new.shape).rev() {
        let len = old_len.min(new_len);
        match axes.last_mut() {
            Some(inner) if (inner.len * inner.from, inner.len * inner.to) == (from, to) => inner.len *= len,
            _ => axes.push(Axis { len, from, to }),
        }
        (from, to) = (from * old_len, to * new_len);
    }
    let len = axes.remove(0).len;
    axes.sort_by_key(|axis| axis.len);
    let rows = axes.pop().unwrap_or(Axis { len: 1, from: len, to: len });
    for mut block in 0..axes.iter().map(|axis| axis.len).product() {
        let (mut from, mut to) = (old.offset, new.offset);
        for axis in &axes {
            let index = block % axis.len;
            (from, to, block) = (from + index * axis.from, to + index * axis.to, block / axis.len);
        }
        copy(Rows { len, count: rows.len, from, from_pitch: rows.from, to, to_pitch: rows.to })?;
    }
    Ok(())
}
