//! Conway's Life on a torus, across MPI ranks. Rank 0 checks the result against one plain process.
//!
//! `cargo build --release && mpirun -n 2 target/release/life-mpi`

mod band;

use band::Band;
use bufschema::prelude::*;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use std::error::Error;

const WIDTH: usize = 160;
const HEIGHT: usize = 121;
const GENERATIONS: usize = 60;

fn reference(mut board: Vec<u8>) -> Vec<u8> {
    for _ in 0..GENERATIONS {
        let cell = |at: usize| {
            let (x, y) = (at % WIDTH + WIDTH - 1, at / WIDTH + HEIGHT - 1);
            let block: u8 =
                (0..9).map(|near| board[(y + near / 3) % HEIGHT * WIDTH + (x + near % 3) % WIDTH]).sum();
            u8::from(block == 3 || block == 4 && board[at] == 1)
        };
        board = (0..board.len()).map(cell).collect();
    }
    board
}

fn run(world: &SimpleCommunicator) -> Result<(), Box<dyn Error>> {
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    if ranks > HEIGHT {
        return Err(format!("{ranks} ranks cannot share {HEIGHT} rows").into());
    }
    let process = |rank: usize| world.process_at_rank((rank % ranks) as i32);
    let (above, below) = (process(rank + ranks - 1), process(rank + 1));

    let mut random = fastrand::Rng::with_seed(1);
    let start: Vec<u8> = (0..WIDTH * HEIGHT).map(|_| random.bool().into()).collect();
    let first_cell = |rank| HEIGHT * rank / ranks * WIDTH;
    let accelerator = bufschema::default_accelerator()?;
    let mut band = Band::new(&accelerator, WIDTH, &start[first_cell(rank)..first_cell(rank + 1)])?;

    for _ in 0..GENERATIONS {
        let [top, bottom] = band.edges()?;
        let [mut from_above, mut from_below] = [top.len(); 2].map(|len| vec![0u8; len]);
        send_receive_into(&top[..], &above, &mut from_below[..], &below);
        send_receive_into(&bottom[..], &below, &mut from_above[..], &above);
        band.step([&from_above, &from_below])?;
    }

    let own = band.cells()?;
    if rank != 0 {
        process(0).send(&own.to_bytes()?[..]);
        return Ok(());
    }
    let mut board = own.to_vec()?;
    for other in 1..ranks {
        board.extend(U8Array::from_bytes(&Host::new(), &process(other).receive_vec().0)?.to_vec()?);
    }
    if board != reference(start) {
        return Err("the board differs from that of one process".into());
    }
    let alive = board.iter().filter(|&&cell| cell == 1).count();
    println!(
        "{alive} cells live after {GENERATIONS} generations on {ranks} × {}, as in one process",
        accelerator.name()
    );
    Ok(())
}

fn main() {
    let universe = mpi::initialize().expect("MPI is started once");
    if let Err(error) = run(&universe.world()) {
        eprintln!("{error}");
        // The other ranks may be waiting for this one.
        universe.world().abort(1);
    }
}
