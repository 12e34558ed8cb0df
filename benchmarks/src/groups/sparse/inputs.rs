//! Generated matrices and vectors. Values are small integers, so every order of summing is exact.

use bufschema_routines::Float;
use bufschema_routines::sparse::Csr;
use rayon::prelude::*;

/// A number that looks random, and is always the same for a seed.
pub fn random(seed: usize) -> usize {
    xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) as usize
}

/// Values from -2 to 2.
pub fn values<T: Float>(len: usize, seed: usize) -> Vec<T> {
    (0..len).into_par_iter().map(|index| T::from_f32((random(index ^ seed << 40) % 5) as f32 - 2.0)).collect()
}

/// Where a square matrix has its entries.
#[derive(Clone, Copy)]
pub enum Pattern {
    /// 27 points, on a cube.
    Stencil,
    /// 7 points, on a cube.
    Laplacian,
    /// 33 full diagonals.
    Banded,
    /// 24 to 31 random entries within 2,048 of the diagonal.
    LooseBand,
    /// Pareto lengths of about 18, and random columns.
    PowerLaw,
    /// 0 to 4 random columns.
    Short,
    /// A full middle row, and one entry in every 16th of the others.
    OneLongRow,
}

impl Pattern {
    /// For the name of a row of the table.
    pub fn describe<T>(self, matrix: &Csr<T>) -> String {
        let name = match self {
            Self::Stencil => "27-point stencil",
            Self::Laplacian => "7-point stencil",
            Self::Banded => "full band",
            Self::LooseBand => "random band",
            Self::PowerLaw => "power law",
            Self::Short => "very short rows",
            Self::OneLongRow => "one enormous row",
        };
        let count = |it: u32| {
            if it < 1_000_000 { format!("{}k", it / 1000) } else { format!("{:.1}M", f64::from(it) / 1e6) }
        };
        format!("{name}, {} rows, {} entries", count(matrix.rows), count(matrix.nnz))
    }

    fn push_row(self, row: usize, rows: usize, out: &mut Vec<u32>) {
        let draw = |index: usize| random(row << 32 | index);
        // One column from each of `count` equal parts: sorted and distinct, as the peers want.
        let mut spread = |count: usize, low: usize, high: usize| {
            let edge = |index: usize| low + index * (high - low) / count;
            out.extend((0..count).map(|it| (edge(it) + draw(it + 1) % (edge(it + 1) - edge(it))) as u32));
        };
        match self {
            Self::Stencil | Self::Laplacian => {
                let side = (rows as f64).cbrt().round() as usize;
                let near = |at: usize| at.saturating_sub(1)..(at + 2).min(side);
                let (z, y, x) = (row / side / side, row / side % side, row % side);
                for (k, j) in near(z).flat_map(|k| near(y).map(move |j| (k, j))) {
                    let is_kept = |i: &usize| {
                        matches!(self, Self::Stencil) || k.abs_diff(z) + j.abs_diff(y) + i.abs_diff(x) <= 1
                    };
                    out.extend(near(x).filter(is_kept).map(|i| ((k * side + j) * side + i) as u32));
                }
            }
            Self::Banded => out.extend(row.saturating_sub(16) as u32..(row + 17).min(rows) as u32),
            Self::LooseBand => spread(24 + draw(0) % 8, row.saturating_sub(2048), (row + 2048).min(rows)),
            Self::PowerLaw => {
                let uniform = (1 + draw(0) % (1 << 30)) as f64 / f64::from(1 << 30);
                spread(((6.0 * uniform.powf(-1.0 / 1.5)) as usize).min(rows), 0, rows);
            }
            Self::Short => spread(draw(0) % 5, 0, rows),
            Self::OneLongRow if row == rows / 2 => out.extend(0..rows as u32),
            Self::OneLongRow => out.extend(row.is_multiple_of(16).then_some(row as u32)),
        }
    }

    /// A stencil needs `rows` to be a cube.
    pub fn matrix<T: Float>(self, rows: usize) -> Csr<T> {
        const BLOCK: usize = 1 << 14;
        let block = |block: usize| {
            let mut columns = Vec::new();
            let length = |row| {
                let before = columns.len();
                self.push_row(row, rows, &mut columns);
                (columns.len() - before) as u32
            };
            ((block * BLOCK..rows.min((block + 1) * BLOCK)).map(length).collect::<Vec<_>>(), columns)
        };
        let blocks: Vec<_> = (0..rows.div_ceil(BLOCK)).into_par_iter().map(block).collect();
        let mut row_start = vec![0];
        for length in blocks.iter().flat_map(|(lengths, _)| lengths) {
            row_start.push(row_start[row_start.len() - 1] + length);
        }
        let mut column = vec![0; row_start[rows] as usize];
        let mut rest = &mut column[..];
        let places: Vec<_> =
            blocks.iter().filter_map(|(_, columns)| rest.split_off_mut(..columns.len())).collect();
        places.into_par_iter().zip(blocks).for_each(|(place, (_, columns))| place.copy_from_slice(&columns));
        let (rows, nnz) = (rows as u32, column.len());
        Csr { rows, columns: rows, nnz: nnz as u32, row_start, column, value: values(nnz, 1) }
    }
}

/// The entries of a row, as columns and values.
pub fn entries<T: Float>(matrix: &Csr<T>, row: usize) -> impl Iterator<Item = (usize, f32)> {
    let range = matrix.row_start[row] as usize..matrix.row_start[row + 1] as usize;
    range.map(|entry| (matrix.column[entry] as usize, matrix.value[entry].to_f32()))
}

/// `matrix * dense`, where `dense` has `width` columns.
pub fn product<T: Float, O: Float>(matrix: &Csr<T>, dense: &[T], width: usize) -> Vec<O> {
    let mut result = vec![O::default(); matrix.rows as usize * width];
    result.par_chunks_mut(width).enumerate().for_each_with(Vec::new(), |sums, (row, out)| {
        sums.clear();
        sums.resize(width, 0.0);
        for (column, value) in entries(matrix, row) {
            sums.iter_mut().zip(&dense[column * width..]).for_each(|(sum, it)| *sum += value * it.to_f32());
        }
        out.iter_mut().zip(sums).for_each(|(out, sum)| *out = O::from_f32(*sum));
    });
    result
}

/// `a * transpose(b)` at the entries of `matrix`, where both have `depth` columns.
pub fn sampled<T: Float>(matrix: &Csr<T>, a: &[T], b: &[T], depth: usize) -> Vec<T> {
    let row = |row: usize| {
        entries(matrix, row).map(move |(column, _)| {
            let pairs = a[row * depth..][..depth].iter().zip(&b[column * depth..]);
            T::from_f32(pairs.map(|(a, b)| a.to_f32() * b.to_f32()).sum())
        })
    };
    (0..matrix.rows as usize).into_par_iter().flat_map_iter(row).collect()
}
