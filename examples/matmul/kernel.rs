//! A matrix product in tiles. Each element that a group loads serves a whole row or column of it.

use bufschema::prelude::*;

pub const TILE: usize = 16;

type Tile = [[Shared<f32>; TILE]; TILE];

/// Beyond its edges a matrix is zero, so its sides need not be whole tiles.
#[device]
fn element(matrix: Array2Ref<f32>, row: usize, column: usize) -> f32 {
    matrix.array.get([row, column]).copied().unwrap_or(0.0)
}

/// Its grid covers `product`, rounded up to whole groups.
#[kernel(group = [TILE, TILE])]
pub fn matmul(
    item: Item,
    a: Array2Ref<f32>,
    b: Array2Ref<f32>,
    #[local] a_tile: &Tile,
    #[local] b_tile: &Tile,
    product: &[Shared<f32>],
) {
    let ([rows, depth], [_, columns]) = (a.array.shape(), b.array.shape());
    let (row, column, y, x) = (item.y(), item.x(), item.local_y(), item.local_x());
    let mut sum = 0.0;
    for start in (0..depth).step_by(TILE) {
        a_tile[y][x].set(element(a, row, start + x));
        b_tile[y][x].set(element(b, start + y, column));
        item.barrier();
        for k in 0..TILE {
            sum += a_tile[y][k].get() * b_tile[k][x].get();
        }
        item.barrier();
    }
    if row < rows && column < columns {
        product[row * columns + column].set(sum);
    }
}
