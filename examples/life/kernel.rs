//! One generation of Conway's Life on a torus. A cell is 1 if it lives, and else 0.

use bufschema::prelude::*;

/// The places before and after one, on a ring.
#[device]
pub fn around(place: usize, len: usize) -> (usize, usize) {
    (if place == 0 { len - 1 } else { place - 1 }, if place + 1 == len { 0 } else { place + 1 })
}

/// Works out as many rows as the grid has, from `first_row` on.
#[kernel]
pub fn life(item: Item, board: Array2Ref<u8>, first_row: usize, #[each] next: &mut u8) {
    let (cells, x, y) = (board.array, item.x(), first_row + item.y());
    let [height, width] = cells.shape();
    let ((left, right), (up, down)) = (around(x, width), around(y, height));
    let (above, row, below) = (cells.row(up), cells.row(y), cells.row(down));
    let sides = above[left] + above[right] + row[left] + row[right] + below[left] + below[right];
    *next = u8::from((sides + above[x] + below[x]) | row[x] == 3);
}
