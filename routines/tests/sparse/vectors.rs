//! `axpby`, `gather`, `scatter` and `spvv`.

use crate::accelerators::each_accelerator;
use crate::cases::{SCALES, assert_close, bits, old_values, values};
use crate::with_each_type;
use bufschema::prelude::*;
use bufschema_routines::Float;
use bufschema_routines::sparse::{SparseVector, axpby, gather, scatter, spvv};
use fastrand::Rng;

/// Empty, full and random vectors, each with rising and with shuffled indices.
fn vectors<T: Float>(rng: &mut Rng) -> Vec<SparseVector<T>> {
    let mut all = Vec::new();
    for (size, density) in [(0, 1.0), (1, 1.0), (77, 0.0), (4096, 1.0), (10_007, 0.4), (30_000, 0.001)] {
        let mut index: Vec<u32> = (0..size).filter(|_| rng.f32() < density).collect();
        for _ in 0..2 {
            let value = values(rng, index.len());
            all.push(SparseVector { size, nnz: index.len() as u32, index: index.clone(), value });
            rng.shuffle(&mut index);
        }
    }
    all
}

#[test]
fn axpby_agrees_with_the_reference() {
    fn test<T: Float, O: Float>(accelerator: &dyn Accelerator, rng: &mut Rng) {
        for vector in vectors::<T>(rng) {
            let x = Buffer::from_value(accelerator, &vector).unwrap();
            let mut dense = vec![T::default(); vector.size as usize];
            vector.index.iter().zip(&vector.value).for_each(|(&index, &value)| dense[index as usize] = value);
            for scales @ (alpha, beta) in [SCALES[0], SCALES[1], (3.0, 1.0)] {
                let old = old_values::<O>(rng, dense.len(), beta);
                let mut y = Buffer::<Array<O>>::from_slice(accelerator, &old).unwrap();
                axpby(alpha, &x, beta, &mut y).unwrap();
                for (index, found) in y.to_vec().unwrap().into_iter().enumerate() {
                    let place = || format!("{accelerator:?}, {scales:?}, {index} of {}", dense.len());
                    assert_close(
                        found,
                        scales,
                        [(dense[index], T::from_f32(1.0))].into_iter(),
                        old[index],
                        place,
                    );
                }
            }
        }
    }
    with_each_type!(test);
}

fn check_moves_and_dot<T: Float>(accelerator: &dyn Accelerator, rng: &mut Rng) {
    for vector in vectors::<T>(rng) {
        let mut dense = values::<T>(rng, vector.size as usize);
        let mut x = Buffer::from_value(accelerator, &vector).unwrap();
        let y = Buffer::<Array<T>>::from_slice(accelerator, &dense).unwrap();
        let picked: Vec<_> = vector.index.iter().map(|&index| dense[index as usize]).collect();

        let (dot, pairs) = (spvv(&x, &y).unwrap(), picked.iter().copied().zip(vector.value.iter().copied()));
        assert_close(dot, SCALES[0], pairs, 0.0, || format!("{accelerator:?}, {} entries", vector.nnz));
        assert_eq!(dot.to_bits(), spvv(&x, &y).unwrap().to_bits());

        let mut scattered = y.copy_to(accelerator).unwrap();
        scatter(&x, &mut scattered).unwrap();
        vector.index.iter().zip(&vector.value).for_each(|(&index, &value)| dense[index as usize] = value);
        assert_eq!(bits(&scattered.to_vec().unwrap()), bits(&dense));

        gather(&y, &mut x).unwrap();
        assert_eq!(x.to_value().unwrap(), SparseVector { value: picked, ..vector });
    }
}

#[test]
fn spvv_scatter_and_gather_agree_with_the_reference() {
    for accelerator in each_accelerator() {
        let rng = &mut Rng::with_seed(1);
        check_moves_and_dot::<f32>(&accelerator, rng);
        check_moves_and_dot::<f16>(&accelerator, rng);
        check_moves_and_dot::<bf16>(&accelerator, rng);
    }
}

#[test]
fn reading_routines_take_repeated_indices() {
    const NNZ: usize = 1_200_000;
    let vector = SparseVector { size: 3, nnz: NNZ as u32, index: vec![2; NNZ], value: vec![bf16::ONE; NNZ] };
    for accelerator in each_accelerator() {
        let mut x = Buffer::from_value(&accelerator, &vector).unwrap();
        let y = BF16Array::from_slice(&accelerator, &[1.0, 2.0, 3.0].map(bf16::from_f32)).unwrap();
        gather(&y, &mut x).unwrap();
        assert_eq!(spvv(&x, &y).unwrap(), 9.0 * NNZ as f32);
    }
}
