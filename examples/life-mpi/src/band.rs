//! One rank's rows. They stay on its accelerator, and only the edges travel.

use bufschema::Result;
use bufschema::prelude::*;

#[kernel]
fn life(item: Item, board: Array2Ref<u8>, #[each] next: &mut u8) {
    let (x, y, width) = (item.x(), item.y() + 1, board.width as usize);
    let mut neighbours = 0;
    for row in y - 1..y + 2 {
        neighbours += board.array[[row, (x + width - 1) % width]] + board.array[[row, (x + 1) % width]];
    }
    neighbours += board.array[[y - 1, x]] + board.array[[y + 1, x]];
    *next = (neighbours == 3 || neighbours == 2 && board.array[[y, x]] == 1) as u8;
}

/// Some rows, between a row of the rank above and a row of the rank below: the halo.
pub struct Band {
    board: Buffer<Array2<u8>>,
    next: Buffer<Array2<u8>>,
    width: usize,
    rows: usize,
}

impl Band {
    pub fn new(accelerator: &dyn Accelerator, width: usize, cells: &[u8]) -> Result<Self> {
        let rows = cells.len() / width;
        let mut board = Array2::create(accelerator, [rows + 2, width])?;
        board.part_mut().slice(width..width * (rows + 1))?.copy_from_slice(cells)?;
        Ok(Self { next: board.bound().allocate(accelerator)?, board, width, rows })
    }

    fn copy_rows(&self, first: usize, count: usize) -> Result<U8Array> {
        let mut copy = U8Array::create(&Host::new(), count * self.width)?;
        copy.part_mut()
            .copy_from(self.board.part().slice(first * self.width..(first + count) * self.width)?)?;
        Ok(copy)
    }

    /// Its own rows.
    pub fn cells(&self) -> Result<U8Array> {
        self.copy_rows(1, self.rows)
    }

    /// Its first and last rows, as messages for its neighbours.
    pub fn edges(&self) -> Result<[Vec<u8>; 2]> {
        Ok([self.copy_rows(1, 1)?.to_bytes()?, self.copy_rows(self.rows, 1)?.to_bytes()?])
    }

    /// Takes the messages from above and from below, and goes on by one generation.
    pub fn step(&mut self, halo: [&[u8]; 2]) -> Result<()> {
        let Self { board, next, width, rows } = self;
        let own = *width..*width * (*rows + 1);
        for (message, start) in halo.into_iter().zip([0, own.end]) {
            let row = U8Array::from_bytes(&Host::new(), message)?;
            board.part_mut().slice(start..start + *width)?.copy_from(&row)?;
        }
        life::launch(board.accelerator(), [*width, *rows], (&*board, next.part_mut().slice(own)?))?;
        std::mem::swap(board, next);
        Ok(())
    }
}
