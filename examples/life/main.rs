//! Plays Conway's Life: two buffers take turns, and stay on the device until the last generation.
//!
//! `cargo run --release --example life`

#[cfg(test)]
#[path = "../../tests/support/accelerators.rs"]
mod accelerators;
#[path = "../support/command.rs"]
mod command;
mod kernel;
mod reference;

use bufschema::prelude::*;
use command::Result;
use kernel::life;

const WIDTH: usize = 100;
const HEIGHT: usize = 56;
const GENERATIONS: usize = 200;

fn main() -> std::process::ExitCode {
    command::main(
        "life\n\nPlays Conway's Life from a random start, and prints the board.",
        |accelerator, _| {
            let board = play(accelerator, &soup(), GENERATIONS)?;
            if board != reference::advance(soup(), WIDTH, GENERATIONS) {
                return Err("the board differs from that of a plain loop".into());
            }
            for (upper, lower) in board.chunks(2 * WIDTH).map(|rows| rows.split_at(WIDTH)) {
                let block = |(upper, lower): (&u8, &u8)| [' ', '▀', '▄', '█'][usize::from(upper + 2 * lower)];
                println!("{}", upper.iter().zip(lower).map(block).collect::<String>());
            }
            println!("generation {GENERATIONS}, as a plain loop has it");
            Ok(())
        },
    )
}

fn soup() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..WIDTH * HEIGHT).map(|_| random.bool().into()).collect()
}

fn play(accelerator: &dyn Accelerator, start: &[u8], generations: usize) -> Result<Vec<u8>> {
    let mut board = Array2::from_slice(accelerator, [HEIGHT, WIDTH], start)?;
    let mut next = board.bound().allocate(accelerator)?;
    for _ in 0..generations {
        life::launch(accelerator, [WIDTH, HEIGHT], (&board, 0, &mut next))?;
        std::mem::swap(&mut board, &mut next);
    }
    Ok(board.to_vec()?)
}

#[test]
fn a_soup_goes_as_in_a_plain_loop() {
    let expected = reference::advance(soup(), WIDTH, 20);
    for accelerator in accelerators::each_accelerator() {
        assert_eq!(play(&accelerator, &soup(), 20).unwrap(), expected, "{accelerator:?}");
    }
}

#[test]
fn a_glider_crosses_the_corner() {
    let glider = |shift: usize| {
        let mut board = vec![0; WIDTH * HEIGHT];
        for (x, y) in [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)] {
            board[(y + shift + HEIGHT - 4) % HEIGHT * WIDTH + (x + shift + WIDTH - 4) % WIDTH] = 1;
        }
        board
    };
    for accelerator in accelerators::each_accelerator() {
        assert_eq!(play(&accelerator, &glider(0), 4 * 6).unwrap(), glider(6), "{accelerator:?}");
    }
}
