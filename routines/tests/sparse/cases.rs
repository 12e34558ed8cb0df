//! Seeded inputs, and the reference that results are held to.

use bufschema::prelude::*;
use bufschema_routines::Float;
use bufschema_routines::sparse::Csr;
use fastrand::Rng;

/// Pairs of alpha and beta.
pub const SCALES: [(f32, f32); 2] = [(1.0, 0.0), (-0.75, 1.5)];

/// What counts as a large matrix grows with this.
pub fn compute_units(accelerator: &dyn Accelerator) -> usize {
    accelerator.as_any().downcast_ref::<OpenCl>().map_or(1, |cl| cl.device().compute_units)
}

pub fn values<T: Float>(rng: &mut Rng, len: usize) -> Vec<T> {
    (0..len).map(|_| T::from_f32(2.0 * rng.f32() - 1.0)).collect()
}

/// What an output holds beforehand: NaNs, if they are to be ignored.
pub fn old_values<T: Float>(rng: &mut Rng, len: usize, beta: f32) -> Vec<T> {
    if beta == 0.0 { vec![T::from_f32(f32::NAN); len] } else { values(rng, len) }
}

pub fn from_rows<T: Float>(rng: &mut Rng, columns: u32, rows: impl IntoIterator<Item = Vec<u32>>) -> Csr<T> {
    let (mut row_start, mut column) = (vec![0], Vec::new());
    for row in rows {
        column.extend(row);
        row_start.push(column.len() as u32);
    }
    let (rows, nnz, value) = (row_start.len() as u32 - 1, column.len() as u32, values(rng, column.len()));
    Csr { rows, columns, nnz, row_start, column, value }
}

/// Rows of these lengths, whose columns are unsorted and may repeat.
pub fn with_lengths<T: Float>(rng: &mut Rng, columns: u32, lengths: &[usize]) -> Csr<T> {
    let rows: Vec<_> = lengths.iter().map(|&len| (0..len).map(|_| rng.u32(..columns)).collect()).collect();
    from_rows(rng, columns, rows)
}

/// Awkward matrices, then random ones.
pub fn matrices<T: Float>(rng: &mut Rng) -> Vec<(String, Csr<T>)> {
    let awkward = [
        ("no rows or columns", 0, vec![]),
        ("no rows", 5, vec![]),
        ("no columns", 0, vec![0; 3]),
        ("no entries", 9, vec![0; 2500]),
        ("one entry", 1, vec![1]),
        ("long runs of empty rows", 40, [vec![0; 2100], vec![3, 300], vec![0; 2100], vec![1]].concat()),
        ("the longest rows that are never cut", 300, vec![256; 9]),
        ("rows that end where tiles do", 300, vec![255, 511, 256, 1023, 257, 0, 0]),
        ("one enormous row", 1009, vec![2, 0, 70_001, 1]),
    ];
    let mut all = Vec::from(
        awkward.map(|(name, columns, lengths)| (name.into(), with_lengths(rng, columns, &lengths))),
    );
    for longest in [2.0_f32, 12.0, 70.0, 3000.0] {
        let lengths: Vec<_> = (0..rng.usize(100..700))
            .map(|_| (longest * rng.f32().powi(longest.ln() as i32)) as usize)
            .collect();
        let lengths = &lengths[..lengths.len().min(300_000 / longest as usize)];
        let columns = rng.u32(1..600);
        all.push((format!("random rows of up to {longest}"), with_lengths(rng, columns, lengths)));
    }
    all
}

/// A row's columns and values.
pub fn entries<T: Float>(matrix: &Csr<T>, row: usize) -> impl Iterator<Item = (usize, T)> {
    let range = matrix.row_start[row] as usize..matrix.row_start[row + 1] as usize;
    range.map(|entry| (matrix.column[entry] as usize, matrix.value[entry]))
}

pub fn bits<T: Float>(values: &[T]) -> Vec<u32> {
    values.iter().map(|value| value.to_f32().to_bits()).collect()
}

/// Checks `found` against `alpha * sum(a * b) + beta * old`. It allows for a sum in f32, and one
/// rounding to `O`.
#[track_caller]
pub fn assert_close<T: Float, O: Float>(
    found: O,
    (alpha, beta): (f32, f32),
    pairs: impl Iterator<Item = (T, T)>,
    old: O,
    place: impl Fn() -> String,
) {
    let kept = if beta == 0.0 { 0.0 } else { f64::from(beta) * f64::from(old.to_f32()) };
    let terms = pairs.map(|(a, b)| f64::from(alpha) * f64::from(a.to_f32()) * f64::from(b.to_f32()));
    let (sum, size) = terms.fold((kept, kept.abs()), |(sum, size), term| (sum + term, size + term.abs()));
    let slack = 4.0 * f64::from(f32::EPSILON) * size;
    let [low, high] = [sum - slack, sum + slack].map(|end| O::from_f32(end as f32).to_f32());
    assert!((low..=high).contains(&found.to_f32()), "{}: {found:?}, but {sum} in f64", place());
}

/// Checks a product with a dense matrix of `width` columns.
#[track_caller]
pub fn assert_product<T: Float, O: Float>(
    case: &str,
    scales: (f32, f32),
    matrix: &Csr<T>,
    (dense, width): (&[T], usize),
    old: &[O],
    found: &[O],
) {
    assert_eq!(found.len(), matrix.rows as usize * width);
    for (index, (&found, &old)) in found.iter().zip(old).enumerate() {
        let (row, j) = (index / width, index % width);
        let pairs = entries(matrix, row).map(|(column, value)| (value, dense[column * width + j]));
        assert_close(found, scales, pairs, old, || {
            format!("{case}, {scales:?}, row {row}, column {j} of {width}")
        });
    }
}

/// Calls `test::<T, O>` on every accelerator, so that each type is once the input and once the output.
#[macro_export]
macro_rules! with_each_type {
    ($test:ident) => {
        for accelerator in $crate::accelerators::each_accelerator() {
            let rng = &mut fastrand::Rng::with_seed(6);
            $test::<f32, f16>(&*accelerator, rng);
            $test::<f16, bf16>(&*accelerator, rng);
            $test::<bf16, f32>(&*accelerator, rng);
        }
    };
}
