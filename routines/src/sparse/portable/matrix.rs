//! The products of matrices.

use super::blend;
use crate::sparse::{Csr, CsrRef};
use crate::{Float, Result, scratch};
use bufschema::prelude::*;

/// A long row is summed in runs of this many entries, which threads share and which lose less.
const RUN: usize = 4096;

/// The columns of a dense output whose sums an item holds at once.
const STRIPE: usize = 64;

/// The entries that an item of `sddmm` takes for one search of the rows.
const SAMPLES: usize = 128;

/// The separate sums in a dense dot product, so that it can be vectorised.
const LANES: usize = 16;

#[device]
fn row_of(row_start: &[u32], entry: usize) -> usize {
    let (mut row, mut after) = (0, row_start.len() - 1);
    while after - row > 1 {
        let middle = (row + after) / 2;
        if row_start[middle] as usize <= entry {
            row = middle;
        } else {
            after = middle;
        }
    }
    row
}

/// Adds the rows of `b` that the entries `start..end` pick. Those rows are `n` apart.
#[device]
#[inline(always)]
fn accumulate<T: Float>(sums: &mut [f32], a: CsrRef<T>, start: usize, end: usize, b: &[T], n: usize) {
    for (&column, &value) in a.column[start..end].iter().zip(&a.value[start..end]) {
        let row = &b[column as usize * n..][..sums.len()];
        for (sum, &element) in sums.iter_mut().zip(row) {
            *sum += value.to_f32() * element.to_f32();
        }
    }
}

/// Sums each run that lies inside one row.
#[kernel]
fn sum_runs<T: Float, const WIDTH: usize>(
    item: Item,
    a: CsrRef<T>,
    b: &[T],
    n: usize,
    #[each(chunk = n)] out: &mut [f32],
) {
    let (start, n) = (item.index() * RUN, if WIDTH == 1 { 1 } else { n });
    if a.row_start[row_of(a.row_start, start) + 1] as usize >= start + RUN {
        for left in (0..n).step_by(WIDTH) {
            let (mut sums, width) = ([0.0; WIDTH], WIDTH.min(n - left));
            accumulate(&mut sums[..width], a, start, start + RUN, &b[left..], n);
            out[left..left + width].copy_from_slice(&sums[..width]);
        }
    }
}

/// A `WIDTH` of 1 is only for an `n` of 1, which the compiler then knows.
#[kernel]
fn sum_rows<T: Float, O: Float, const WIDTH: usize>(
    item: Item,
    a: CsrRef<T>,
    b: &[T],
    n: usize,
    runs: &[f32],
    scales: [f32; 2],
    #[each(chunk = n)] out: &mut [O],
) {
    let (start, end) = (a.row_start[item.index()] as usize, a.row_start[item.index() + 1] as usize);
    let n = if WIDTH == 1 { 1 } else { n };
    for left in (0..n).step_by(WIDTH) {
        let (mut sums, width, mut rest) = ([0.0; WIDTH], WIDTH.min(n - left), start);
        if end - start >= RUN {
            accumulate(&mut sums[..width], a, start, start.div_ceil(RUN) * RUN, &b[left..], n);
            for run in start.div_ceil(RUN)..end / RUN {
                for (sum, &part) in sums[..width].iter_mut().zip(&runs[run * n + left..]) {
                    *sum += part;
                }
            }
            rest = end / RUN * RUN;
        }
        if rest < end {
            accumulate(&mut sums[..width], a, rest, end, &b[left..], n);
        }
        for (out, &sum) in out[left..left + width].iter_mut().zip(&sums) {
            *out = blend(scales[0], sum, scales[1], *out);
        }
    }
}

/// `b` and `c` have `n` columns.
pub(in crate::sparse) fn spmm<T: Float, O: Float>(
    (a, longest): (&Buffer<Csr<T>>, usize),
    (alpha, beta): (f32, f32),
    (b, n): (Part<'_, T>, usize),
    c: PartMut<'_, O>,
) -> Result<()> {
    let (on, dims) = (a.accelerator(), a.dims());
    let rows = |runs: Part<'_, f32>| {
        let launch = if n == 1 { sum_rows::launch::<T, O, 1> } else { sum_rows::launch::<T, O, STRIPE> };
        Ok(launch(on, dims.rows, (a, b, n, runs, [alpha, beta], c)).map(drop)?)
    };
    let count = if longest < RUN { 0 } else { dims.nnz / RUN };
    scratch::with(on, count * n, |mut runs| {
        let launch = if n == 1 { sum_runs::launch::<T, 1> } else { sum_runs::launch::<T, STRIPE> };
        launch(on, count, (a, b, n, &mut runs))?;
        rows(runs.as_ref())
    })
}

#[device]
fn dot<T: Float>(a: &[T], b: &[T]) -> f32 {
    let (mut sums, whole) = ([0.0; LANES], a.len() / LANES * LANES);
    for start in (0..whole).step_by(LANES) {
        let (a, b) = (&a[start..start + LANES], &b[start..start + LANES]);
        for lane in 0..LANES {
            sums[lane] += a[lane].to_f32() * b[lane].to_f32();
        }
    }
    let mut total = 0.0;
    for (&a, &b) in a[whole..].iter().zip(&b[whole..]) {
        total += a.to_f32() * b.to_f32();
    }
    for sum in sums {
        total += sum;
    }
    total
}

#[kernel]
#[allow(clippy::too_many_arguments, reason = "a matrix that is partly written comes in parts")]
fn sample<T: Float, O: Float>(
    item: Item,
    a: &[T],
    b: &[T],
    depth: usize,
    scales: [f32; 2],
    row_start: &[u32],
    column: &[u32],
    value: &[Shared<O>],
) {
    let first = item.index() * SAMPLES;
    let mut row = row_of(row_start, first);
    for entry in first..column.len().min(first + SAMPLES) {
        while row_start[row + 1] as usize <= entry {
            row += 1;
        }
        let sum = dot(&a[row * depth..][..depth], &b[column[entry] as usize * depth..][..depth]);
        value[entry].set(blend(scales[0], sum, scales[1], value[entry].get()));
    }
}

/// `a` and `b` have `depth` columns.
pub(in crate::sparse) fn sddmm<T: Float, O: Float>(
    (alpha, beta): (f32, f32),
    (a, b, depth): (Part<'_, T>, Part<'_, T>, usize),
    c: &mut Buffer<Csr<O>>,
) -> Result<()> {
    let (items, c) = (c.dims().nnz.div_ceil(SAMPLES), c.parts_mut());
    let (row_start, column) = (c.row_start.as_ref(), c.column.as_ref());
    sample::launch(column.accelerator(), items, (a, b, depth, [alpha, beta], row_start, column, c.value))?;
    Ok(())
}
