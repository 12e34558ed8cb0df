//! Multiplies matrices in tiles: 2-D work-groups, their memory, and barriers in a loop.
//! For speed, use `bufschema_routines::gemm`.
//!
//! `cargo run --release --example matmul`

#[cfg(test)]
#[path = "../../tests/support/accelerators.rs"]
mod accelerators;
#[path = "../support/command.rs"]
mod command;
mod kernel;

use bufschema::prelude::*;
use command::Result;
use kernel::matmul;

fn main() -> std::process::ExitCode {
    command::main("matmul\n\nMultiplies two random matrices, and checks the product.", |accelerator, _| {
        let sides @ [rows, depth, columns] = [500, 700, 600];
        multiply_and_check(accelerator, sides)?;
        println!("{rows}×{depth} times {depth}×{columns}: every element is as a plain loop has it");
        Ok(())
    })
}

fn multiply_and_check(accelerator: &dyn Accelerator, [rows, depth, columns]: [usize; 3]) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut matrix = |shape: [usize; 2]| {
        let values: Vec<_> = (0..shape[0] * shape[1]).map(|_| random.f32() - 0.5).collect();
        Array2::from_slice(accelerator, shape, &values)
    };
    let (a, b) = (matrix([rows, depth])?, matrix([depth, columns])?);
    let mut product = Array2::create(accelerator, [rows, columns])?;
    matmul::launch(accelerator, Grid::new([columns, rows]).round_up(), (&a, &b, &mut product))?;

    // The terms are added in the same order, and none is fused, so the sums are equal exactly.
    let (a, b, product) = (a.read()?.array, b.read()?.array, product.read()?.array);
    for (row, column) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
        let expected: f32 = (0..depth).map(|k| a[[row, k]] * b[[k, column]]).sum();
        let found = product[[row, column]];
        if found != expected {
            return Err(format!("row {row}, column {column} is {found}, not {expected}").into());
        }
    }
    Ok(())
}

#[test]
fn products_are_those_of_a_plain_loop() {
    for accelerator in accelerators::each_accelerator() {
        for sides in [[1, 1, 1], [32, 48, 16], [37, 50, 19], [3, 0, 2], [0, 4, 4]] {
            multiply_and_check(&accelerator, sides).unwrap();
        }
    }
}
