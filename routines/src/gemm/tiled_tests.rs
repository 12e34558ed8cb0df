//! Each tiling against the portable version. The planner only reaches them on a GPU, and then only
//! some of them for products small enough to test.

use super::tiled::Tiled;
use super::tiling::Plan;
use super::{MatrixMut, MatrixRef, Product, portable};
use crate::Float;
use crate::tuned::Kernels;
use bufschema::kernel::Number;
use bufschema::opencl::DeviceKind;
use bufschema::prelude::*;

fn agrees<T: Float, U: Float>(cl: &OpenCl, cases: impl Fn(usize) -> Vec<usize>) {
    let (tiled, rng) = (cl.kept(Tiled::<T, U>::build).unwrap(), &mut fastrand::Rng::with_seed(1));
    // Sums of small integers are exact in any order.
    let values: Vec<_> = (0..200_000).map(|_| f32::from(rng.i8(-4..5))).collect();
    let inputs =
        Buffer::<Array<T>>::from_slice(cl, &values.iter().map(|&it| it.cast()).collect::<Vec<_>>()).unwrap();
    let old: Vec<U> = values.iter().map(|&it| it.cast()).collect();
    for (index, &tiling) in tiled.tilings.iter().enumerate() {
        for case in cases(index) {
            let [a_flips, b_flips, is_odd, is_split] = [1, 2, 4, 8].map(|bit| case & bit != 0);
            let [m, n, k] = if is_odd { [131, 141, 333] } else { [136, 144, 328] };
            let matrix = |rows, columns, flips| {
                let matrix = MatrixRef::new(&inputs, if flips { [columns, rows] } else { [rows, columns] });
                (if flips { matrix.transposed() } else { matrix }).batches(2, 50_000)
            };
            let (a, b) = (matrix(m, k, a_flips), matrix(k, n, b_flips));
            let [mut found, mut expected] =
                [(); 2].map(|()| Buffer::<Array<U>>::from_slice(cl, &old).unwrap());
            let c = MatrixMut::new(&mut found, [m, n]).stride(n + 4).batches(2, 30_000);
            let product = Product::new(0.5, [&a.layout, &b.layout, &c.layout], -2.0);
            let (splits, split_steps) = if is_split { (3, 128) } else { (1, k) };
            tiled.follow(Plan { tiling, splits, split_steps }, product, 2, [a, b], c.elements).unwrap();
            portable::run(product, 2, a, b, expected.part_mut()).unwrap();
            assert!(
                found.to_vec().unwrap() == expected.to_vec().unwrap(),
                "{}, tiling {index}, case {case}",
                T::TYPE
            );
        }
    }
}

#[test]
fn every_tiling_agrees_with_the_portable_version() {
    let cl = OpenCl::new().unwrap();
    agrees::<f32, f32>(&cl, |tiling| vec![[0, 13, 6, 11][tiling]]);
    // A CPU's compiler takes seconds for each variant.
    if cl.device().kind == DeviceKind::Cpu {
        agrees::<bf16, f16>(&cl, |tiling| if tiling == 2 { vec![0] } else { vec![] });
    } else {
        agrees::<bf16, bf16>(&cl, |tiling| vec![0, 3, [5, 6][tiling % 2]]);
        agrees::<f16, f32>(&cl, |tiling| vec![[10, 9][tiling % 2]]);
    }
}
