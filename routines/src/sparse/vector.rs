//! Routines on a sparse vector and a dense one.

use super::program::{self, WIDEST, groups, items};
use super::{SparseVector, check, portable};
use crate::error::same_size;
use crate::tuned::{self, GROUP, Kernels};
use crate::{Float, Result, scratch};
use bufschema::opencl::{Kernel, OpenCl};
use bufschema::{Buffer, Part, PartMut, U32Array};
use std::marker::PhantomData;

/// The entries that an item has in flight.
const EACH: usize = 4;

/// The elements of the dense vector that a group updates in `axpby`.
const SPAN: usize = 4096;

fn check_length<T: Float>(routine: &'static str, x: &Buffer<SparseVector<T>>, y: usize) -> Result<()> {
    same_size(routine, ("the length of `y`", y), ("the size of `x`", x.dims().size))
}

/// `y = alpha * x + beta * y`, over all of `y`, rounded once. With a `beta` of 0, what `y` held is
/// ignored. It is fastest when `beta` is 1 or the indices rise.
///
/// # Errors
/// The length of `y` is not the size of `x`, or an index is out of range or repeated.
pub fn axpby<'a, T: Float, O: Float>(
    alpha: f32,
    x: &Buffer<SparseVector<T>>,
    beta: f32,
    y: impl Into<PartMut<'a, O>>,
) -> Result<()> {
    let y = y.into();
    check_length("axpby", x, y.len())?;
    let rises = check::distinct_indices("axpby", x)?;
    match tuned::find::<Tuned<T, O>>(x.accelerator())? {
        Some(tuned) if beta == 1.0 => {
            let (nnz, parts) = (x.dims().nnz, x.parts());
            // SAFETY: the indices are in range and distinct.
            unsafe {
                tuned
                    .axpy
                    .launch(items(nnz.div_ceil(EACH)), (parts.index, parts.value, nnz as u32, alpha, y))?
            };
            Ok(())
        }
        Some(tuned) if rises => tuned.axpby(alpha, x, beta, y),
        _ => portable::axpby(alpha, x, beta, y),
    }
}

/// Sets each value of `x` to the element of `y` at its index.
///
/// # Errors
/// The length of `y` is not the size of `x`, or an index is out of range.
pub fn gather<'a, T: Float>(y: impl Into<Part<'a, T>>, x: &mut Buffer<SparseVector<T>>) -> Result<()> {
    let y = y.into();
    check_length("gather", x, y.len())?;
    check::indices("gather", x)?;
    let (tuned, nnz, parts) = (tuned::find::<Tuned<T, T>>(x.accelerator())?, x.dims().nnz, x.parts_mut());
    let (index, value) = (parts.index.as_ref(), parts.value);
    match tuned {
        // SAFETY: the indices were checked, and one item writes each value.
        Some(tuned) => unsafe {
            tuned.gather.launch(items(nnz.div_ceil(EACH)), (index, nnz as u32, y, value))?
        },
        None => return portable::gather(y, index, value),
    };
    Ok(())
}

/// Writes each value of `x` to `y` at its index. The other elements of `y` keep their values.
///
/// # Errors
/// The length of `y` is not the size of `x`, or an index is out of range or repeated.
pub fn scatter<'a, T: Float>(x: &Buffer<SparseVector<T>>, y: impl Into<PartMut<'a, T>>) -> Result<()> {
    let y = y.into();
    check_length("scatter", x, y.len())?;
    check::distinct_indices("scatter", x)?;
    let (nnz, parts) = (x.dims().nnz, x.parts());
    match tuned::find::<Tuned<T, T>>(x.accelerator())? {
        // SAFETY: the indices are in range and distinct.
        Some(tuned) => unsafe {
            tuned.scatter.launch(items(nnz.div_ceil(EACH)), (parts.index, parts.value, nnz as u32, y))?
        },
        None => return portable::scatter(parts.index, parts.value, y),
    };
    Ok(())
}

/// The dot product of `x` and `y`. It waits for the result.
///
/// # Errors
/// The length of `y` is not the size of `x`, or an index is out of range.
pub fn spvv<'a, T: Float>(x: &Buffer<SparseVector<T>>, y: impl Into<Part<'a, T>>) -> Result<f32> {
    let y = y.into();
    check_length("spvv", x, y.len())?;
    check::indices("spvv", x)?;
    let (nnz, parts) = (x.dims().nnz, x.parts());
    let Some(tuned) = tuned::find::<Tuned<T, T>>(x.accelerator())? else {
        return Ok(total(&portable::spvv(x, y)?));
    };
    let count = nnz.div_ceil(GROUP * EACH).min(tuned.most_groups);
    scratch::with::<f32, _>(x.accelerator(), count, |mut sums| {
        // SAFETY: the indices were checked, and each group has a sum of its own.
        unsafe { tuned.spvv.launch(groups(count), (parts.index, parts.value, nnz as u32, y, &mut sums))? };
        Ok(total(&sums.as_ref().to_vec()?))
    })
}

fn total(sums: &[f32]) -> f32 {
    sums.iter().fold(0.0, |total, &sum| total + f64::from(sum)) as f32
}

struct Tuned<T, O> {
    gather: Kernel,
    scatter: Kernel,
    axpy: Kernel,
    spvv: Kernel,
    find_spans: Kernel,
    axpby: Kernel,
    most_groups: usize,
    types: PhantomData<(T, O)>,
}

impl<T: Float, O: Float> Kernels for Tuned<T, O> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let program = program::start::<T, O>(cl, include_str!("vector.cl"));
        let program = program
            .define("EACH", EACH)
            .define("SPAN", SPAN)
            .define("WIDTH", WIDEST / size_of::<O>())
            .build()?;
        Ok(Self {
            gather: program.kernel("gather")?,
            scatter: program.kernel("scatter")?,
            axpy: program.kernel("axpy")?,
            spvv: program.kernel("spvv")?,
            find_spans: program.kernel("find_spans")?,
            axpby: program.kernel("axpby")?,
            most_groups: 8 * cl.device().compute_units,
            types: PhantomData,
        })
    }
}

/// The first entry in each span of the dense vector, and the end of the last.
struct Spans(U32Array);

impl<T: Float, O: Float> Tuned<T, O> {
    /// The indices are in range, and rise.
    fn axpby(&self, alpha: f32, x: &Buffer<SparseVector<T>>, beta: f32, y: PartMut<'_, O>) -> Result<()> {
        let (parts, size, count) = (x.parts(), y.len() as u32, y.len().div_ceil(SPAN));
        let (index, value) = (parts.index, parts.value);
        let spans = index.memo(|| -> Result<_> {
            let mut first = U32Array::create(x.accelerator(), count + 1)?;
            // SAFETY: it searches the indices, and writes `count + 1` elements.
            unsafe {
                self.find_spans
                    .launch(items(count + 1), (index, index.len() as u32, count as u32, &mut first))?
            };
            Ok(Spans(first))
        })?;
        // SAFETY: the entries of a span have distinct indices inside it.
        unsafe { self.axpby.launch(groups(count), (index, value, &spans.0, size, alpha, beta, y))? };
        Ok(())
    }
}
