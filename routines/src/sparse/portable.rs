//! The version of each routine that runs anywhere. Its arguments have been checked.

use super::{Csr, SparseVector};
use crate::{Float, Result};
use bufschema::{Buffer, Part, PartMut};

fn blend<O: Float>(alpha: f32, sum: f32, beta: f32, out: &mut O) {
    *out = O::from_f32(if beta == 0.0 { alpha * sum } else { alpha * sum + beta * out.to_f32() });
}

pub(super) fn spmm<T: Float, O: Float>(
    alpha: f32,
    a: &Buffer<Csr<T>>,
    (b, n): (Part<'_, T>, usize),
    beta: f32,
    mut c: PartMut<'_, O>,
) -> Result<()> {
    let (a, b, mut out) = (a.read()?, b.to_vec()?, c.as_ref().to_vec()?);
    for (index, out) in out.iter_mut().enumerate() {
        let entries = a.row_start[index / n] as usize..a.row_start[index / n + 1] as usize;
        let terms = entries.map(|k| a.value[k].to_f32() * b[a.column[k] as usize * n + index % n].to_f32());
        blend(alpha, terms.sum(), beta, out);
    }
    Ok(c.copy_from_slice(&out)?)
}

pub(super) fn sddmm<T: Float, O: Float>(
    alpha: f32,
    (a, b, depth): (Part<'_, T>, Part<'_, T>, usize),
    beta: f32,
    c: &mut Buffer<Csr<O>>,
) -> Result<()> {
    let (a, b, c) = (a.to_vec()?, b.to_vec()?, c.write()?);
    for (row, ends) in c.row_start.windows(2).enumerate() {
        for k in ends[0] as usize..ends[1] as usize {
            let pairs = a[row * depth..][..depth].iter().zip(&b[c.column[k] as usize * depth..]);
            blend(alpha, pairs.map(|(a, b)| a.to_f32() * b.to_f32()).sum(), beta, &mut c.value[k]);
        }
    }
    Ok(())
}

pub(super) fn axpby<T: Float, O: Float>(
    alpha: f32,
    x: &Buffer<SparseVector<T>>,
    beta: f32,
    mut y: PartMut<'_, O>,
) -> Result<()> {
    let (x, old) = (x.read()?, y.as_ref().to_vec()?);
    let mut out = old.clone();
    out.iter_mut().for_each(|out| blend(0.0, 0.0, beta, out));
    for (&index, value) in x.index.iter().zip(x.value) {
        out[index as usize] = old[index as usize];
        blend(alpha, value.to_f32(), beta, &mut out[index as usize]);
    }
    Ok(y.copy_from_slice(&out)?)
}

pub(super) fn gather<T: Float>(
    y: Part<'_, T>,
    index: Part<'_, u32>,
    mut value: PartMut<'_, T>,
) -> Result<()> {
    let y = y.to_vec()?;
    Ok(value.copy_from_slice(&index.to_vec()?.iter().map(|&it| y[it as usize]).collect::<Vec<_>>())?)
}

pub(super) fn scatter<T: Float>(
    index: Part<'_, u32>,
    value: Part<'_, T>,
    mut y: PartMut<'_, T>,
) -> Result<()> {
    let mut out = y.as_ref().to_vec()?;
    index.to_vec()?.into_iter().zip(value.to_vec()?).for_each(|(index, value)| out[index as usize] = value);
    Ok(y.copy_from_slice(&out)?)
}

/// Sums that add up to the dot product.
pub(super) fn spvv<T: Float>(x: &Buffer<SparseVector<T>>, y: Part<'_, T>) -> Result<Vec<f32>> {
    let (x, y) = (x.read()?, y.to_vec()?);
    Ok(x.index
        .iter()
        .zip(x.value)
        .map(|(&index, value)| value.to_f32() * y[index as usize].to_f32())
        .collect())
}
