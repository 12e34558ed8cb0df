//! The product as a Rust kernel, shaped for CPUs. An item computes a block of the result: it packs
//! a slab of each operand as `f32`, and multiplies them in pieces that stay in vector registers.

#![allow(clippy::needless_range_loop, reason = "loops of a fixed count are unrolled")]

use super::{MatrixRef, Product};
use crate::Result;
use bufschema::kernel::Number;
use bufschema::prelude::*;

const ROWS: usize = 64;
const COLUMNS: usize = 64;
const STEPS: usize = 64;
const PIECE_ROWS: usize = 4;
const PIECE_COLUMNS: usize = 32;

type Block = [[f32; COLUMNS]; ROWS];

/// Widens `height` rows of `width`, which start `stride` apart, or else as many columns.
#[device]
fn pack<T: Number>(
    to: &mut Block,
    from: &[T],
    stride: usize,
    is_transposed: bool,
    height: usize,
    width: usize,
) {
    if is_transposed {
        for column in 0..width {
            let line = &from[column * stride..column * stride + height];
            for row in 0..height {
                to[row][column] = line[row].cast();
            }
        }
    } else {
        for row in 0..height {
            let (line, packed) = (&from[row * stride..row * stride + width], &mut to[row][..width]);
            for column in 0..width {
                packed[column] = line[column].cast();
            }
        }
    }
}

#[device]
fn add_piece(sums: &mut Block, a: &Block, b: &Block, top: usize, left: usize, steps: usize) {
    // These change nothing, but show that every index is in range.
    let (top, left) = (top.min(ROWS - PIECE_ROWS), left.min(COLUMNS - PIECE_COLUMNS));
    let mut piece = [[0.0_f32; PIECE_COLUMNS]; PIECE_ROWS];
    for step in 0..steps.min(STEPS) {
        for row in 0..PIECE_ROWS {
            let factor = a[top + row][step];
            for column in 0..PIECE_COLUMNS {
                piece[row][column] += factor * b[step][left + column];
            }
        }
    }
    for row in 0..PIECE_ROWS {
        for column in 0..PIECE_COLUMNS {
            sums[top + row][left + column] += piece[row][column];
        }
    }
}

#[kernel]
fn multiply<T: Number, U: Number>(
    item: Item,
    a: &[T],
    a_is_transposed: bool,
    b: &[T],
    b_is_transposed: bool,
    c: &[Shared<U>],
    p: Product,
) {
    let (top, left, batch) = (item.y() * ROWS, item.x() * COLUMNS, item.z());
    let (height, width) = (ROWS.min(p.m as usize - top), COLUMNS.min(p.n as usize - left));
    let (a_stride, b_stride) = (p.a_stride as usize, p.b_stride as usize);
    let (mut sums, mut a_slab, mut b_slab) =
        ([[0.0; COLUMNS]; ROWS], [[0.0; STEPS]; ROWS], [[0.0; COLUMNS]; STEPS]);
    for step in (0..p.k as usize).step_by(STEPS) {
        let steps = STEPS.min(p.k as usize - step);
        let in_a = if a_is_transposed { step * a_stride + top } else { top * a_stride + step };
        let in_b = if b_is_transposed { left * b_stride + step } else { step * b_stride + left };
        pack(&mut a_slab, &a[batch * p.a_batch as usize + in_a..], a_stride, a_is_transposed, height, steps);
        pack(&mut b_slab, &b[batch * p.b_batch as usize + in_b..], b_stride, b_is_transposed, steps, width);
        for column in (0..width).step_by(PIECE_COLUMNS) {
            for row in (0..height).step_by(PIECE_ROWS) {
                add_piece(&mut sums, &a_slab, &b_slab, row, column, steps);
            }
        }
    }
    for row in 0..height {
        let first = batch * p.c_batch as usize + (top + row) * p.c_stride as usize + left;
        for column in 0..width {
            let (cell, new) = (&c[first + column], p.alpha * sums[row][column]);
            cell.set((if p.beta == 0.0 { new } else { new + p.beta * cell.get().cast::<f32>() }).cast());
        }
    }
}

/// The matrices were checked, and `product` describes them.
pub(super) fn run<T: Number, U: Number>(
    product: Product,
    batches: usize,
    a: MatrixRef<'_, T>,
    b: MatrixRef<'_, T>,
    c: PartMut<'_, U>,
) -> Result<()> {
    let blocks = [(product.n as usize).div_ceil(COLUMNS), (product.m as usize).div_ceil(ROWS), batches];
    let arguments = (a.elements, a.layout.is_transposed, b.elements, b.layout.is_transposed, c, product);
    multiply::launch::<T, U>(a.elements.accelerator(), Grid::new(blocks).group([1; 3]), arguments)?;
    Ok(())
}
