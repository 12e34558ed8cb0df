//! Multiplies a sparse matrix, held in one derived struct, by a vector.
//!
//! `cargo run --release --example spmv -- [FILE.mtx]`

mod matrix_market;
#[cfg(test)]
mod tests;

use bufschema::prelude::*;
use matrix_market::Matrix;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

#[derive(Schema)]
struct Csr {
    rows: u32,
    nnz: u32,
    #[schema(len = rows + 1)]
    row_start: Vec<u32>,
    #[schema(len = nnz)]
    column: Vec<u32>,
    #[schema(len = nnz)]
    value: Vec<bf16>,
}

#[kernel]
fn spmv(item: Item, m: CsrRef, x: &[bf16], #[each] y: &mut f32) {
    let row = item.index();
    let mut sum = 0.0;
    for k in m.row_start[row]..m.row_start[row + 1] {
        let k = k as usize;
        sum += m.value[k].to_f32() * x[m.column[k] as usize].to_f32();
    }
    *y = sum;
}

const USAGE: &str = "usage: spmv [FILE.mtx]

Multiplies a Matrix Market matrix, rounded to bf16, by x[j] = 1 + (j mod 7) / 8, and prints the norm
of the result. Without a file it generates a matrix. BUFSCHEMA_DEVICE chooses the device.";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match &arguments[..] {
        [] => run(None),
        [flag] if flag == "-h" || flag == "--help" => {
            println!("{USAGE}");
            Ok(())
        }
        [path] => run(Some(path.as_ref())),
        _ => Err(USAGE.into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(path: Option<&Path>) -> Result<(), Box<dyn Error>> {
    let accelerator = bufschema::default_accelerator()?;
    println!("device: {}", accelerator.name());

    let matrix = path.map_or_else(|| Ok(laplacian(1000)), matrix_market::read)?;
    println!("matrix: {} × {}, {} entries", matrix.rows(), matrix.cols(), matrix.nnz());
    let m = to_buffer(&accelerator, &matrix)?;
    println!("\n{}\n", m.bound());

    let x = vector(matrix.cols());
    let Product { y, first, again } = multiply(&accelerator, &m, &x)?;
    println!("time:   {first:.2?} with the build and the upload, then {again:.2?}");
    check(m.read()?, &x, &y)?;
    println!("check:  every row agrees with the CPU");
    println!("norm = {}", scientific(norm(&y)));
    Ok(())
}

/// The five-point stencil on a square grid.
fn laplacian(side: usize) -> Matrix {
    let mut entries = sprs::TriMatI::new((side * side, side * side));
    for point in 0..side * side {
        entries.add_triplet(point, point, 4.0);
        for (has_neighbour, distance) in [(point % side > 0, 1), (point >= side, side)] {
            if has_neighbour {
                entries.add_triplet(point, point - distance, -1.0);
                entries.add_triplet(point - distance, point, -1.0);
            }
        }
    }
    entries.to_csr()
}

fn vector(len: usize) -> Vec<bf16> {
    (0..len).map(|j| bf16::from_f32(1.0 + (j % 7) as f32 / 8.0)).collect()
}

/// Writes the matrix in place, in memory that the device uploads from or shares.
fn to_buffer(accelerator: &dyn Accelerator, matrix: &Matrix) -> Result<Buffer<Csr>, Box<dyn Error>> {
    if let Some((value, (row, column))) =
        matrix.iter().find(|(value, _)| !bf16::from_f64(**value).is_finite())
    {
        let (row, column) = (row + 1, column + 1);
        return Err(
            format!("the entry at row {row}, column {column} is {value:e}, which is no finite bf16").into()
        );
    }
    let mut m = Csr::bind(CsrDims { rows: matrix.rows(), nnz: matrix.nnz() })?.allocate(accelerator)?;
    let CsrMut { row_start, column, value, .. } = m.write()?;
    row_start.copy_from_slice(&matrix.proper_indptr());
    column.copy_from_slice(matrix.indices());
    for (to, &from) in value.iter_mut().zip(matrix.data()) {
        *to = bf16::from_f64(from);
    }
    Ok(m)
}

struct Product {
    y: Vec<f32>,
    /// The time of the first product, and of one with everything already on the device.
    first: Duration,
    again: Duration,
}

fn multiply(accelerator: &dyn Accelerator, m: &Buffer<Csr>, x: &[bf16]) -> bufschema::Result<Product> {
    let (start, rows) = (Instant::now(), m.dims().rows);
    let x = BF16Array::from_slice(accelerator, x)?;
    let mut y = F32Array::create(accelerator, rows)?;
    let mut timed =
        |start: Instant| spmv::launch(accelerator, rows, (m, &x, &mut y))?.wait().map(|()| start.elapsed());
    let (first, again) = (timed(start)?, timed(Instant::now())?);
    Ok(Product { y: y.to_vec()?, first, again })
}

/// Compares each row with its sum in f64, within the rounding error of a sum in f32.
fn check(m: CsrRef<'_>, x: &[bf16], y: &[f32]) -> Result<(), String> {
    for (row, (ends, &found)) in m.row_start.windows(2).zip(y).enumerate() {
        let entries = ends[0] as usize..ends[1] as usize;
        let terms = entries.clone().map(|k| m.value[k].to_f64() * x[m.column[k] as usize].to_f64());
        let (expected, magnitude) = terms.fold((0.0, 0.0), |(sum, all), term| (sum + term, all + term.abs()));
        // A device may flush subnormal numbers to zero.
        let slack =
            entries.len() as f64 * (magnitude * f64::from(f32::EPSILON) + 2.0 * f64::from(f32::MIN_POSITIVE));
        if !found.is_finite() || (f64::from(found) - expected).abs() > slack {
            return Err(format!(
                "row {} is {found:e} in f32 on the device, but {expected:e} in f64",
                row + 1
            ));
        }
    }
    Ok(())
}

fn norm(y: &[f32]) -> f64 {
    y.iter().fold(0.0, |sum, &value| sum + f64::from(value).powi(2)).sqrt()
}

/// Eight digits, with the exponent as C prints it: `2.7512525e+01`.
fn scientific(value: f64) -> String {
    let text = format!("{value:.7e}");
    let parts = text.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)));
    parts.map_or_else(|| text.clone(), |(digits, power)| format!("{digits}e{power:+03}"))
}
