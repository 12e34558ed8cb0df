//! Checks tensors against their fields, and then reads them straight into transfer memory.

use super::encoding::{self, Encoding};
use super::header::dtype;
use super::precision;
use super::tensors::{Tensor, Tensors};
use crate::Result;
use crate::backend::{AlignedBytes, HostMemory};
use crate::parallel;
use crate::reflect::{Leaf, Scalar};
use crate::storage::Storage;
use std::ops::Range;

/// About this many bytes are decoded at a time, so that they stay in cache.
const BLOCK: usize = 128 << 10;

/// A tensor that suits its field.
pub(super) struct Load<'a> {
    tensor: Tensor<'a>,
    leaf: &'a Leaf,
    encoding: Encoding,
    /// The scalar in the file.
    stored: Scalar,
}

/// Checks all that can be checked without a buffer. `dims` says where the dims came from.
pub(super) fn plan<'a>(tensors: &'a Tensors<'_>, leaves: &'a [Leaf], dims: &str) -> Result<Vec<Load<'a>>> {
    let mut plan = Vec::new();
    for leaf in leaves {
        let Some(dim) = leaf.dim else {
            plan.push(Load::new(tensors.get(&leaf.path)?, leaf, tensors.converts, dims)?);
            continue;
        };
        if let Some(tensor) = tensors.find_length(&leaf.path)
            && let stored = tensor.length()?
            && stored != dim
        {
            return Err(tensor.error(format!("is {stored}, which contradicts {dims}")));
        }
    }
    plan.iter().try_for_each(Load::check_enums).map(|()| plan)
}

/// # Safety
/// The plan was made for the leaves of this storage.
pub(super) unsafe fn run(plan: &[Load<'_>], storage: &mut Storage) -> Result<()> {
    if plan.iter().all(|load| load.is_verbatim() && !load.leaf.ty.constrained) {
        // SAFETY: the caller's promise, and no piece needs to hold whole elements.
        return unsafe { run_as_one(plan, storage) };
    }
    storage.expect_stores()?;
    // SAFETY: the caller's promise, and `fill` leaves valid values.
    plan.iter().try_for_each(|load| unsafe {
        storage.store_with(load.leaf.bytes(), load.leaf.ty.size, &|piece, to| load.fill(piece, to))
    })
}

/// Fills the whole buffer in one transfer, so that the pipeline does not drain after each tensor.
///
/// # Safety
/// As for [`run`], and each tensor is verbatim and takes any bytes.
unsafe fn run_as_one(plan: &[Load<'_>], storage: &Storage) -> Result<()> {
    let mut loads: Vec<_> = plan.iter().filter(|load| load.leaf.size() > 0).collect();
    loads.sort_by_key(|load| load.leaf.offset);
    let fill = |piece: Range<usize>, to: *mut u8| {
        let (place, mut done) = (|offset: usize| to.wrapping_add(offset - piece.start), piece.start);
        let clip = |bytes: &Range<usize>| bytes.start.max(piece.start)..bytes.end.min(piece.end);
        // SAFETY: every write is inside the piece, and together they cover it.
        unsafe {
            for load in &loads {
                let (bytes, start) = (clip(&load.leaf.bytes()), load.leaf.offset);
                if !bytes.is_empty() {
                    place(done).write_bytes(0, bytes.start - done);
                    load.fill(bytes.start - start..bytes.end - start, place(bytes.start))?;
                    done = bytes.end;
                }
            }
            place(done).write_bytes(0, piece.end - done);
            storage.owner.lengths(&storage.owner.all(), |bytes, value| {
                clip(&bytes).for_each(|offset| place(offset).write(value[offset - bytes.start]));
            });
        }
        Ok(())
    };
    // SAFETY: the caller's promise.
    unsafe { storage.store_with(storage.owner.all(), 1, &fill) }
}

impl<'a> Load<'a> {
    fn new(tensor: Tensor<'a>, leaf: &'a Leaf, converts: bool, dims: &str) -> Result<Self> {
        let (entry, ty, encoding) = (tensor.entry, leaf.ty, Encoding::of(leaf.ty));
        let wanted = encoding.scalar;
        let can_convert = |stored| !encoding.is_opaque && precision::is_possible(stored, wanted);
        let stored = entry.scalar().filter(|&stored| stored == wanted || converts && can_convert(stored));
        let stored = stored.ok_or_else(|| {
            let or = if entry.scalar().is_some_and(can_convert) {
                ", or opt in with `Tensors::converting`"
            } else {
                ""
            };
            tensor.error(format!(
                "is {entry}, but its field of `{ty}` needs {}: change the field's type{or}",
                dtype(wanted)
            ))
        })?;
        let load = Self { tensor, leaf, encoding, stored };
        load.check_layout()?;
        let shape = load.encoding.shape(&leaf.shape);
        // Some writers cannot save a scalar but as an array of one.
        if entry.axes() != shape && !(shape.is_empty() && entry.axes() == [1]) {
            let given = if leaf.shape.is_empty() { String::new() } else { format!(", with {dims}") };
            return Err(
                tensor.error(format!("is {entry}, but its field of `{ty}` needs the shape {shape:?}{given}"))
            );
        }
        Ok(load)
    }

    /// Bytes mean nothing without their layout. Numbers do, but must not swap names.
    fn check_layout(&self) -> Result<()> {
        let ty = self.leaf.ty;
        let reason = match (&self.tensor.entry.layout, encoding::layout(ty)) {
            (None, _) if self.encoding.is_opaque => {
                format!(
                    "has no layout in the metadata, which its field of `{ty}` needs: copy the metadata along with it"
                )
            }
            (Some(stored), Some(ours)) => {
                let mut both = [serde_json::from_str(stored).unwrap_or_default(), ours];
                if !self.encoding.is_opaque {
                    both.iter_mut().for_each(encoding::keep_names);
                }
                let [stored, ours] = both;
                let Some((path, stored, ours)) = encoding::difference(&stored, &ours) else { return Ok(()) };
                format!(
                    "was saved with another layout: at `{ty}{path}` the file has {stored}, and this program {ours}"
                )
            }
            _ => return Ok(()),
        };
        Err(self.tensor.error(reason))
    }

    /// Reads a tensor with enums once ahead, so that a bad one is found before any allocation.
    fn check_enums(&self) -> Result<()> {
        if !(self.encoding.is_opaque && self.leaf.ty.constrained) {
            return Ok(());
        }
        let scratch = AlignedBytes::new(self.block().min(self.leaf.size()))?;
        // SAFETY: the scratch memory holds any block, and its size is a multiple of the element's.
        self.blocks(0..self.leaf.size())
            .try_for_each(|block| unsafe { self.fill(block, scratch.start().as_ptr()) })
    }

    /// Whether the file has the very bytes that memory needs.
    fn is_verbatim(&self) -> bool {
        self.stored == self.encoding.scalar && !self.encoding.has_gaps
    }

    fn block(&self) -> usize {
        BLOCK.next_multiple_of(self.leaf.ty.size)
    }

    fn blocks(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let (block, end) = (self.block(), bytes.end);
        bytes.step_by(block).map(move |start| start..end.min(start + block))
    }

    /// Writes these bytes of the leaf, as valid values.
    ///
    /// # Safety
    /// `to` is valid for writes of as many bytes. They are whole, aligned elements, unless the
    /// tensor is verbatim and takes any bytes.
    unsafe fn fill(&self, bytes: Range<usize>, to: *mut u8) -> Result<()> {
        // SAFETY: the caller's promise. Every byte is written before it is checked.
        unsafe {
            if self.is_verbatim() {
                self.tensor.source.read_raw(self.tensor.start + bytes.start as u64, to, bytes.len())?;
            } else {
                let mut scratch = Default::default();
                for block in self.blocks(bytes.clone()) {
                    let (to, len) = (to.add(block.start - bytes.start), block.len());
                    let packed = self.decode(block, &mut scratch)?;
                    if self.encoding.has_gaps {
                        let size = self.encoding.scalar.size();
                        to.write_bytes(0, len);
                        parallel::copy_strided(
                            (packed.as_mut_ptr(), 3 * size),
                            (to, 4 * size),
                            3 * size,
                            len / (4 * size),
                        );
                    } else {
                        to.copy_from_nonoverlapping(packed.as_ptr(), len);
                    }
                }
            }
            self.leaf
                .sanitize(bytes, to)
                .map_err(|bad| self.tensor.error(format!("is invalid: {}", bad.describe(&self.leaf.path))))
        }
    }

    /// The scalars of these bytes of the leaf, in the field's precision but without gaps.
    fn decode<'s>(
        &self,
        bytes: Range<usize>,
        [raw, converted]: &'s mut [Vec<u8>; 2],
    ) -> Result<&'s mut [u8]> {
        let (wanted, size, scalars) = (self.encoding.scalar, self.leaf.ty.size, self.encoding.scalars());
        let (first, count) = (bytes.start / size * scalars, bytes.len() / size * scalars);
        raw.resize(count * self.stored.size(), 0);
        self.tensor.source.read(self.tensor.start + first as u64 * self.stored.size() as u64, raw)?;
        if self.stored == wanted {
            return Ok(raw);
        }
        converted.resize(count * wanted.size(), 0);
        precision::convert(self.stored, raw, wanted, converted).map_err(|value| {
            self.tensor
                .error(format!("holds {value}, which does not fit {}: use a wider type", wanted.name()))
        })?;
        Ok(converted)
    }
}
