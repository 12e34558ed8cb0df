//! `spmv`, `spmm` and `sddmm`.

use crate::accelerators::each_accelerator;
use crate::cases::{
    SCALES, assert_close, assert_product, bits, compute_units, entries, matrices, old_values, values,
    with_lengths,
};
use crate::with_each_type;
use bufschema::prelude::*;
use bufschema_routines::Float;
use bufschema_routines::sparse::{Csr, sddmm, spmm, spmv};
use fastrand::Rng;

fn check_spmv<T: Float, O: Float>(accelerator: &dyn Accelerator, rng: &mut Rng, name: &str, matrix: &Csr<T>) {
    let (a, dense) = (Buffer::from_value(accelerator, matrix).unwrap(), values(rng, matrix.columns as usize));
    let x = Buffer::<Array<T>>::from_slice(accelerator, &dense).unwrap();
    for scales @ (alpha, beta) in SCALES {
        let old = old_values::<O>(rng, matrix.rows as usize, beta);
        let [found, again] = [(); 2].map(|()| {
            let mut y = Buffer::<Array<O>>::from_slice(accelerator, &old).unwrap();
            spmv(alpha, &a, &x, beta, &mut y).unwrap();
            y.to_vec().unwrap()
        });
        assert_product(&format!("{name} on {accelerator:?}"), scales, matrix, (&dense, 1), &old, &found);
        assert_eq!(bits(&found), bits(&again));
    }
}

fn check_spmm<T: Float, O: Float>(
    accelerator: &dyn Accelerator,
    rng: &mut Rng,
    name: &str,
    matrix: &Csr<T>,
    n: usize,
) {
    let (rows, columns) = (matrix.rows as usize, matrix.columns as usize);
    let (a, dense) = (Buffer::from_value(accelerator, matrix).unwrap(), values(rng, columns * n));
    let b = Array2::from_slice(accelerator, [columns, n], &dense).unwrap();
    let scales @ (alpha, beta) = SCALES[rng.usize(..2)];
    let old = old_values::<O>(rng, rows * n, beta);
    let [found, again] = [(); 2].map(|()| {
        let mut c = Array2::from_slice(accelerator, [rows, n], &old).unwrap();
        spmm(alpha, &a, &b, beta, &mut c).unwrap();
        c.to_vec().unwrap()
    });
    assert_product(&format!("{name} on {accelerator:?}"), scales, matrix, (&dense, n), &old, &found);
    assert_eq!(bits(&found), bits(&again));
}

fn check_sddmm<T: Float, O: Float>(
    accelerator: &dyn Accelerator,
    rng: &mut Rng,
    name: &str,
    mut matrix: Csr<O>,
    depth: usize,
) {
    let scales @ (alpha, beta) = SCALES[rng.usize(..2)];
    matrix.value = old_values(rng, matrix.value.len(), beta);
    let [(left, a), (right, b)] = [matrix.rows as usize, matrix.columns as usize].map(|height| {
        let dense = values::<T>(rng, height * depth);
        let buffer = Array2::from_slice(accelerator, [height, depth], &dense).unwrap();
        (dense, buffer)
    });
    let [found, again] = [(); 2].map(|()| {
        let mut c = Buffer::from_value(accelerator, &matrix).unwrap();
        sddmm(alpha, &a, &b, beta, &mut c).unwrap();
        c.to_value().unwrap()
    });
    assert_eq!((&found.row_start, &found.column), (&matrix.row_start, &matrix.column));
    assert_eq!(bits(&found.value), bits(&again.value));
    for row in 0..matrix.rows as usize {
        for ((column, old), (_, found)) in entries(&matrix, row).zip(entries(&found, row)) {
            let pairs = (0..depth).map(|d| (left[row * depth + d], right[column * depth + d]));
            let place = || format!("{name} on {accelerator:?}, depth {depth}, row {row}, column {column}");
            assert_close(found, scales, pairs, old, place);
        }
    }
}

#[test]
fn spmv_agrees_with_the_reference() {
    fn test<T: Float, O: Float>(accelerator: &dyn Accelerator, rng: &mut Rng) {
        for (name, matrix) in matrices::<T>(rng) {
            check_spmv::<T, O>(accelerator, rng, &name, &matrix);
        }
    }
    with_each_type!(test);
}

#[test]
fn spmm_agrees_with_the_reference() {
    fn test<T: Float, O: Float>(accelerator: &dyn Accelerator, rng: &mut Rng) {
        for (name, matrix) in matrices::<T>(rng) {
            check_spmm::<T, O>(accelerator, rng, &name, &matrix, 8);
        }
    }
    with_each_type!(test);
}

#[test]
fn sddmm_agrees_with_the_reference() {
    fn test<T: Float, O: Float>(accelerator: &dyn Accelerator, rng: &mut Rng) {
        for (name, matrix) in matrices::<O>(rng) {
            check_sddmm::<T, O>(accelerator, rng, &name, matrix, 8);
        }
    }
    with_each_type!(test);
}

#[test]
fn dense_matrices_may_have_any_width() {
    for accelerator in each_accelerator() {
        let rng = &mut Rng::with_seed(1);
        let lengths = [3, 0, 700, 40, 1, 0, 9];
        for width in [0, 1, 2, 3, 12, 33, 64, 264] {
            let matrix = with_lengths::<bf16>(rng, 50, &lengths);
            check_spmm::<_, f32>(&accelerator, rng, "mixed rows", &matrix, width);
            check_sddmm::<bf16, f32>(
                &accelerator,
                rng,
                "mixed rows",
                with_lengths(&mut Rng::with_seed(2), 50, &lengths),
                width,
            );
        }
    }
}

/// Tiles only reach their full size when there are several for each compute unit.
#[test]
fn large_matrices_fill_whole_tiles() {
    for accelerator in each_accelerator() {
        let rng = &mut Rng::with_seed(3);
        let units = compute_units(&accelerator);
        let uneven: Vec<_> =
            (0..1000 * units).map(|row| if row % 50 == 0 { 256 } else { rng.usize(..9) }).collect();
        let enormous = [vec![0; 5000], vec![300_000 + 8000 * units], uneven[..99].into()].concat();
        for (name, lengths) in [("uneven rows", uneven), ("an enormous row", enormous)] {
            let matrix = with_lengths::<bf16>(rng, 5000, &lengths);
            check_spmv::<_, f32>(&accelerator, rng, name, &matrix);
            check_spmm::<_, f32>(&accelerator, rng, name, &matrix, 2);
            check_sddmm::<bf16, f32>(
                &accelerator,
                rng,
                name,
                with_lengths(&mut Rng::with_seed(4), 5000, &lengths),
                2,
            );
        }
    }
}

#[test]
fn rows_of_like_length_take_teams_of_every_size() {
    for accelerator in each_accelerator() {
        let rng = &mut Rng::with_seed(7);
        for shortest in [1, 2, 5, 11, 23, 200] {
            let lengths: Vec<_> = (0..61).map(|_| rng.usize(shortest..=shortest * 5 / 4)).collect();
            let matrix = with_lengths::<bf16>(rng, 99, &lengths);
            check_spmv::<_, f32>(&accelerator, rng, "rows of like length", &matrix);
        }
    }
}

#[test]
fn threads_share_a_matrix() {
    for accelerator in each_accelerator() {
        let mut matrix = with_lengths::<f32>(&mut Rng::with_seed(5), 7, &[1000, 3, 2000]);
        matrix.value.fill(1.0);
        let a = Buffer::from_value(&accelerator, &matrix).unwrap();
        std::thread::scope(|scope| {
            for own in [1.0, 2.0, 3.0, 4.0] {
                let (a, x) = (&a, F32Array::from_slice(&accelerator, &[own; 7]).unwrap());
                scope.spawn(move || {
                    let mut y = F32Array::create(a.accelerator(), 3).unwrap();
                    (0..20).for_each(|_| spmv(1.0, a, &x, 1.0, &mut y).unwrap());
                    assert_eq!(y.to_vec().unwrap(), [20_000.0 * own, 60.0 * own, 40_000.0 * own]);
                });
            }
        });
    }
}

#[test]
fn parts_of_one_buffer_serve_as_x_and_y() {
    let matrix = Csr {
        rows: 2,
        columns: 3,
        nnz: 3,
        row_start: vec![0, 2, 3],
        column: vec![2, 0, 1],
        value: vec![1.0, 2.0, 3.0],
    };
    for accelerator in each_accelerator() {
        let mut both = F32Array::from_slice(&accelerator, &[1.0, 10.0, 100.0, 5.0, 6.0]).unwrap();
        let (x, y) = both.part_mut().split_at(3).unwrap();
        spmv(1.0, &Buffer::from_value(&accelerator, &matrix).unwrap(), x, 1.0, y).unwrap();
        assert_eq!(both.to_vec().unwrap(), [1.0, 10.0, 100.0, 107.0, 36.0]);
    }
}
