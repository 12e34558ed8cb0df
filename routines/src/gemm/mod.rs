//! The product of dense matrices.

mod matrix;
mod portable;
mod tiled;
#[cfg(test)]
mod tiled_tests;
mod tiling;

pub use matrix::{Matrix, MatrixMut, MatrixRef};

use crate::error::{same_size, within_limit};
use crate::tuned::{self, Kernels};
use crate::{Float, Result};
use bufschema::Schema;
use matrix::Layout;

/// `c = alpha * a * b + beta * c`, where `a` is m × k, `b` is k × n and `c` is m × n.
///
/// Sums are kept in `f32` and rounded once, to the type of `c`, which may differ from that of the
/// inputs. With `beta` 0 the old `c` is ignored, NaNs included; with `alpha` 0, `a` and `b` are.
/// If `c` is a batch, then `a` and `b` are each a batch of as many, or one matrix that all share.
///
/// # Errors
/// The shapes do not fit each other or their buffers, a side is over `i32::MAX`, the matrices of
/// `c` overlap, or the accelerators differ.
pub fn gemm<'a, 'c, T: Float, U: Float>(
    alpha: f32,
    a: impl Into<MatrixRef<'a, T>>,
    b: impl Into<MatrixRef<'a, T>>,
    beta: f32,
    c: impl Into<MatrixMut<'c, U>>,
) -> Result<()> {
    let (mut a, mut b, mut c) = (a.into(), b.into(), c.into());
    a.layout.settle("a", a.elements.len())?;
    b.layout.settle("b", b.elements.len())?;
    c.layout.settle("c", c.elements.len())?;
    check(&a.layout, &b.layout, &c.layout)?;
    if c.layout.extent() == 0 {
        return Ok(());
    }
    if c.layout.is_transposed {
        (a, b, c) = (b.transposed(), a.transposed(), c.transposed());
    }
    let product = Product::new(alpha, [&a.layout, &b.layout, &c.layout], beta);
    let (accelerator, batches) = (a.elements.accelerator(), c.layout.batches);
    let c = c.elements.slice(..c.layout.extent())?;
    match tuned::gpu(accelerator) {
        Some(cl) => cl.kept(tiled::Tiled::<T, U>::build)?.run(product, batches, a, b, c),
        None => portable::run(product, batches, a, b, c),
    }
}

fn check(a: &Layout, b: &Layout, c: &Layout) -> Result<()> {
    let ([m, k], [b_rows, n], [c_rows, c_columns]) = (a.shape(), b.shape(), c.shape());
    same_size("gemm", ("the number of rows of `b`", b_rows), ("the columns of `a`", k))?;
    same_size("gemm", ("the number of rows of `c`", c_rows), ("the rows of `a`", m))?;
    same_size("gemm", ("the number of columns of `c`", c_columns), ("the columns of `b`", n))?;
    for (what, batches) in [("the batch count of `a`", a.batches), ("the batch count of `b`", b.batches)] {
        if batches != 1 {
            same_size("gemm", (what, batches), ("`c`", c.batches))?;
        }
    }
    for (what, found) in [("m", m), ("n", n), ("k", k), ("the batch count", c.batches)] {
        within_limit("gemm", what, found)?;
    }
    c.check_apart()
}

/// What a kernel is told. `c` is never transposed.
#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Product {
    a_stride: u64,
    b_stride: u64,
    c_stride: u64,
    a_batch: u64,
    b_batch: u64,
    c_batch: u64,
    m: u32,
    n: u32,
    k: u32,
    /// The sum is cut into this many pieces of `split_steps`, each with a result of its own.
    splits: u32,
    split_steps: u32,
    alpha: f32,
    beta: f32,
}

impl Product {
    fn new(alpha: f32, [a, b, c]: [&Layout; 3], beta: f32) -> Self {
        let [m, n] = c.shape().map(|side| side as u32);
        let k = if alpha == 0.0 { 0 } else { a.shape()[1] as u32 };
        let [a_stride, b_stride, c_stride] = [a, b, c].map(|it| it.stride as u64);
        let [a_batch, b_batch, c_batch] = [a, b, c].map(|it| it.batch_stride as u64);
        let (splits, split_steps) = (1, k);
        Self {
            a_stride,
            b_stride,
            c_stride,
            a_batch,
            b_batch,
            c_batch,
            m,
            n,
            k,
            splits,
            split_steps,
            alpha,
            beta,
        }
    }
}
