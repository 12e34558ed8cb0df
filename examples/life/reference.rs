//! Conway's Life on a torus, in plain Rust.

/// The board after some generations.
pub fn advance(mut board: Vec<u8>, width: usize, generations: usize) -> Vec<u8> {
    let height = board.len() / width;
    for _ in 0..generations {
        let cell = |at: usize| {
            let (x, y) = (at % width + width - 1, at / width + height - 1);
            let block: u8 =
                (0..9).map(|near| board[(y + near / 3) % height * width + (x + near % 3) % width]).sum();
            u8::from(block == 3 || block == 4 && board[at] == 1)
        };
        board = (0..board.len()).map(cell).collect();
    }
    board
}
