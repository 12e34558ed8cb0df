//! `PreparedCsr`.

use crate::accelerators::each_accelerator;
use crate::cases::{
    SCALES, assert_product, bits, compute_units, from_rows, matrices, old_values, values, with_lengths,
};
use crate::with_each_type;
use bufschema::prelude::*;
use bufschema_routines::Float;
use bufschema_routines::sparse::{Csr, Packing, PreparedCsr};
use fastrand::Rng;

/// Matrices for each packing. Their last slices are short.
fn one_for_each_packing<T: Float>(accelerator: &dyn Accelerator, rng: &mut Rng) -> [(Packing, Csr<T>); 5] {
    let lengths: Vec<_> =
        (0..4500 * compute_units(accelerator)).map(|row| [row % 8, 23][usize::from(row % 31 == 0)]).collect();
    let diagonals = |row: u32| {
        [-70, -2, -1, 0, 1, 2, 70, 90_000].into_iter().filter_map(move |it| row.checked_add_signed(it))
    };
    let mut near = |row: u32| (0..rng.u32(22..25)).map(|_| row + rng.u32(..60_000)).collect();
    let near: Vec<_> = (0..333).map(|row| if row == 40 { vec![] } else { near(row) }).collect();
    [
        (Packing::Diagonals, from_rows(rng, 91_000, (0..333).map(|row| diagonals(row).collect()))),
        (Packing::NearColumns, from_rows(rng, 91_000, near)),
        (Packing::ColumnBlocks, with_lengths(rng, 900_001, &lengths)),
        (Packing::ColumnBlocks, with_lengths(rng, 1 << 20, &[&lengths[..], &[20_000], &[0; 6000]].concat())),
        (Packing::Rows, with_lengths(rng, 91_000, &[5, 2000, 0, 1])),
    ]
}

fn check<T: Float, O: Float>(
    accelerator: &dyn Accelerator,
    rng: &mut Rng,
    name: &str,
    matrix: &Csr<T>,
) -> Packing {
    let a = Buffer::from_value(accelerator, matrix).unwrap();
    let prepared = [(); 2].map(|()| PreparedCsr::new(&a).unwrap());
    let dense = values(rng, matrix.columns as usize);
    let x = Buffer::<Array<T>>::from_slice(accelerator, &dense).unwrap();
    for scales @ (alpha, beta) in SCALES {
        let old = old_values::<O>(rng, matrix.rows as usize, beta);
        let [found, again] = prepared.each_ref().map(|prepared| {
            let mut y = Buffer::<Array<O>>::from_slice(accelerator, &old).unwrap();
            prepared.spmv(alpha, &x, beta, &mut y).unwrap();
            y.to_vec().unwrap()
        });
        assert_eq!(bits(&found), bits(&again));
        let case = format!("{name} as {:?} on {accelerator:?}", prepared[0]);
        assert_product(&case, scales, matrix, (&dense, 1), &old, &found);
    }
    prepared[0].packing()
}

#[test]
fn each_packing_is_picked_and_agrees_with_the_reference() {
    fn test<T: Float, O: Float>(accelerator: &dyn Accelerator, rng: &mut Rng) {
        for (packing, matrix) in one_for_each_packing::<T>(accelerator, rng) {
            let expected = if accelerator.as_any().is::<Host>() { Packing::Rows } else { packing };
            assert_eq!(check::<T, O>(accelerator, rng, "a regular matrix", &matrix), expected);
        }
    }
    with_each_type!(test);
}

#[test]
fn awkward_matrices_can_be_prepared() {
    for accelerator in each_accelerator() {
        let rng = &mut Rng::with_seed(1);
        for (name, matrix) in matrices::<bf16>(rng) {
            check::<_, f32>(&accelerator, rng, &name, &matrix);
        }
        let unsorted = from_rows::<bf16>(rng, 999, (0..900).map(|row| vec![row + 9, row, row, row + 1]));
        check::<_, f32>(&accelerator, rng, "unsorted, repeated diagonals", &unsorted);
        // Around the largest distance that 16 bits hold.
        let apart =
            from_rows::<bf16>(rng, 70_000, (0..64).map(|row| vec![row + row % 2 * (65_520 + row / 2); 8]));
        check::<_, f32>(&accelerator, rng, "columns far apart", &apart);
    }
}

#[test]
fn padding_never_meets_an_infinity() {
    for accelerator in each_accelerator() {
        for (_, matrix) in one_for_each_packing::<bf16>(&accelerator, &mut Rng::with_seed(2)) {
            let mut dense = vec![bf16::INFINITY; matrix.columns as usize];
            let first_rows = &matrix.column[..matrix.row_start[3] as usize];
            first_rows.iter().for_each(|&column| dense[column as usize] = bf16::ONE);
            let prepared = PreparedCsr::new(&Buffer::from_value(&accelerator, &matrix).unwrap()).unwrap();
            let mut y = F32Array::create(&accelerator, matrix.rows as usize).unwrap();
            prepared.spmv(1.0, &BF16Array::from_slice(&accelerator, &dense).unwrap(), 0.0, &mut y).unwrap();
            assert!(y.to_vec().unwrap()[..3].iter().all(|it| it.is_finite()), "{prepared:?}");
        }
    }
}

#[test]
fn later_changes_to_the_matrix_do_not_reach_it() {
    for accelerator in each_accelerator() {
        let rng = &mut Rng::with_seed(3);
        for (_, matrix) in one_for_each_packing::<bf16>(&accelerator, rng) {
            let mut a = Buffer::from_value(&accelerator, &matrix).unwrap();
            let prepared = PreparedCsr::new(&a).unwrap();
            a.parts_mut().column.fill(u32::MAX).unwrap();
            let (dense, old) = (values(rng, matrix.columns as usize), vec![0.0; matrix.rows as usize]);
            let mut y = F32Array::from_slice(&accelerator, &old).unwrap();
            prepared.spmv(1.0, &BF16Array::from_slice(&accelerator, &dense).unwrap(), 0.0, &mut y).unwrap();
            assert_product("a snapshot", SCALES[0], &matrix, (&dense, 1), &old, &y.to_vec().unwrap());
        }
    }
}
