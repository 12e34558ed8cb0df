//! The routines on a sparse vector.

use super::blend;
use crate::sparse::{SparseVector, SparseVectorRef};
use crate::{Float, Result, scratch};
use bufschema::prelude::*;

/// The entries in each of the sums that make up a dot product.
const RUN: usize = 1024;

#[kernel]
fn pick<T: Float>(y: &[T], #[each] index: u32, #[each] value: &mut T) {
    *value = y[index as usize];
}

pub(in crate::sparse) fn gather<T: Float>(
    y: Part<'_, T>,
    index: Part<'_, u32>,
    value: PartMut<'_, T>,
) -> Result<()> {
    Ok(pick::launch(index.accelerator(), index.len(), (y, index, value)).map(drop)?)
}

#[kernel]
fn place<T: Float>(#[each] index: u32, #[each] value: T, y: &[Shared<T>]) {
    y[index as usize].set(value);
}

pub(in crate::sparse) fn scatter<T: Float>(
    index: Part<'_, u32>,
    value: Part<'_, T>,
    y: PartMut<'_, T>,
) -> Result<()> {
    Ok(place::launch(index.accelerator(), index.len(), (index, value, y)).map(drop)?)
}

#[kernel]
fn combine<T: Float, O: Float>(
    alpha: f32,
    #[each] index: u32,
    #[each] value: T,
    beta: f32,
    y: &[O],
    #[each] out: &mut O,
) {
    *out = blend(alpha, value.to_f32(), beta, y[index as usize]);
}

#[kernel]
fn scale<O: Float>(beta: f32, #[each] y: &mut O) {
    *y = O::from_f32(if beta == 0.0 { 0.0 } else { beta * y.to_f32() });
}

/// The elements that have entries are worked out before `y` is scaled, so that each is rounded once.
pub(in crate::sparse) fn axpby<T: Float, O: Float>(
    alpha: f32,
    x: &Buffer<SparseVector<T>>,
    beta: f32,
    mut y: PartMut<'_, O>,
) -> Result<()> {
    let (on, index, value) = (x.accelerator(), x.parts().index, x.parts().value);
    scratch::with(on, index.len(), |mut combined| {
        combine::launch(on, index.len(), (alpha, index, value, beta, y.as_ref(), &mut combined))?;
        if beta != 1.0 {
            scale::launch(on, y.len(), (beta, &mut y))?;
        }
        scatter(index, combined.as_ref(), y)
    })
}

#[kernel]
fn sum_runs<T: Float>(item: Item, x: SparseVectorRef<T>, y: &[T], #[each] out: &mut f32) {
    let (first, mut sum) = (item.index() * RUN, 0.0);
    for (&index, &value) in x.index[first..].iter().zip(&x.value[first..]).take(RUN) {
        sum += value.to_f32() * y[index as usize].to_f32();
    }
    *out = sum;
}

/// Sums that add up to the dot product.
pub(in crate::sparse) fn spvv<T: Float>(x: &Buffer<SparseVector<T>>, y: Part<'_, T>) -> Result<Vec<f32>> {
    scratch::with(x.accelerator(), x.dims().nnz.div_ceil(RUN), |mut sums| {
        sum_runs::launch(x.accelerator(), sums.len(), (x, y, &mut sums))?;
        Ok(sums.as_ref().to_vec()?)
    })
}
