use crate::accelerators::each_accelerator;
use crate::values::{bits, exact, random, upload};
use bufschema::prelude::*;
use bufschema_routines::{Float, Matrix, MatrixMut, MatrixRef, gemm};
use fastrand::Rng;

#[derive(Clone, Copy, Debug)]
struct Case {
    sides: [usize; 3],
    transposed: [bool; 3],
    /// The elements between rows, and between matrices.
    gap: usize,
    batches: [usize; 3],
    alpha: f32,
    beta: f32,
}

const PLAIN: Case =
    Case { sides: [0; 3], transposed: [false; 3], gap: 0, batches: [1; 3], alpha: 1.0, beta: 0.0 };

/// Where a matrix of a case lies.
struct Stored {
    shape: [usize; 2],
    is_transposed: bool,
    stride: usize,
    batches: usize,
    batch_stride: usize,
}

impl Stored {
    fn new(case: &Case, index: usize, [rows, columns]: [usize; 2]) -> Self {
        let (is_transposed, batches) = (case.transposed[index], case.batches[index]);
        let shape = if is_transposed { [columns, rows] } else { [rows, columns] };
        let stride = shape[1] + case.gap;
        Self { shape, is_transposed, stride, batches, batch_stride: shape[0] * stride + case.gap }
    }

    fn at(&self, batch: usize, row: usize, column: usize) -> usize {
        let (row, column) = if self.is_transposed { (column, row) } else { (row, column) };
        batch % self.batches * self.batch_stride + row * self.stride + column
    }

    /// Random elements, with a NaN in every gap.
    fn fill<T: Float>(&self, rng: &mut Rng) -> Vec<T> {
        let mut values = vec![T::from_f32(f32::NAN); self.batches * self.batch_stride];
        for (batch, row) in
            (0..self.batches).flat_map(|batch| (0..self.shape[0]).map(move |row| (batch, row)))
        {
            let start = batch * self.batch_stride + row * self.stride;
            values[start..][..self.shape[1]].copy_from_slice(&random(rng, self.shape[1]));
        }
        values
    }

    fn describe<P>(&self, matrix: Matrix<P>) -> Matrix<P> {
        let matrix = matrix.stride(self.stride).batches(self.batches, self.batch_stride);
        if self.is_transposed { matrix.transposed() } else { matrix }
    }
}

fn check<T: Float, U: Float>(accelerator: &dyn Accelerator, case: Case) {
    let ([m, n, k], rng) = (case.sides, &mut Rng::with_seed(3));
    let (a, b, c) =
        (Stored::new(&case, 0, [m, k]), Stored::new(&case, 1, [k, n]), Stored::new(&case, 2, [m, n]));
    let (a_values, b_values, mut old) = (a.fill::<T>(rng), b.fill::<T>(rng), c.fill::<U>(rng));
    if case.beta == 0.0 {
        old.fill(U::from_f32(f32::NAN));
    }
    let (a_buffer, b_buffer) = (upload(accelerator, &a_values), upload(accelerator, &b_values));
    let [mut found, again] = [(); 2].map(|()| {
        let mut c_buffer = upload(accelerator, &old);
        let (a, b) =
            (a.describe(MatrixRef::new(&a_buffer, a.shape)), b.describe(MatrixRef::new(&b_buffer, b.shape)));
        gemm(case.alpha, a, b, case.beta, c.describe(MatrixMut::new(&mut c_buffer, c.shape))).unwrap();
        c_buffer.to_vec().unwrap()
    });
    assert!(bits(&found) == bits(&again), "{accelerator:?}, {case:?}");

    let rounding = if size_of::<U>() == 2 { 1.0 / 256.0 } else { 1e-7 };
    // A large result is sampled, with a step that meets every row and column of a tile.
    let step = [1, 7, 211, 1009].into_iter().find(|step| c.batches * m * n * k / step < 3_000_000).unwrap();
    for index in 0..c.batches * m * n {
        let (batch, row, column) = (index / (m * n), index / n % m, index % n);
        let at = c.at(batch, row, column);
        let value = exact(std::mem::replace(&mut found[at], U::from_f32(f32::NAN)));
        assert!(value.is_finite(), "{accelerator:?}, {case:?}, at {batch}, {row}, {column}");
        if index % step == 0 {
            let term = |i| exact(a_values[a.at(batch, row, i)]) * exact(b_values[b.at(batch, i, column)]);
            let kept = if case.beta == 0.0 { 0.0 } else { exact(case.beta) * exact(old[at]) };
            let expected = exact(case.alpha) * (0..k).map(term).sum::<f64>() + kept;
            assert!(
                (value - expected).abs() <= rounding * expected.abs() + 4e-7 * (k + 2) as f64,
                "{accelerator:?}, {case:?}, at {batch}, {row}, {column}: {value}, not {expected}"
            );
        }
    }
    assert!(found.iter().all(|gap| gap.to_f32().is_nan()), "{accelerator:?}, {case:?}: a gap was written");
}

#[test]
fn awkward_shapes_agree_with_the_reference() {
    let shapes = [
        [1, 1, 1],
        [0, 5, 5],
        [5, 0, 5],
        [5, 7, 0],
        [1, 301, 67],
        [301, 1, 67],
        [129, 65, 33],
        [3, 5, 20_001],
    ];
    for accelerator in each_accelerator() {
        for sides in shapes {
            check::<f32, f32>(&accelerator, Case { sides, ..PLAIN });
            check::<bf16, bf16>(&accelerator, Case { sides, alpha: -0.5, beta: 2.0, ..PLAIN });
        }
    }
}

#[test]
fn aligned_shapes_agree_with_the_reference() {
    for accelerator in each_accelerator() {
        for sides in [[136, 200, 104], [8, 1000, 328], [1000, 8, 328], [24, 24, 8200]] {
            check::<f32, f32>(&accelerator, Case { sides, gap: 8, beta: 1.0, ..PLAIN });
            check::<f16, f16>(&accelerator, Case { sides, ..PLAIN });
        }
    }
}

#[test]
fn many_tiles_agree_with_the_reference() {
    for accelerator in each_accelerator() {
        let case = Case { sides: [1288, 1416, 40], ..PLAIN };
        check::<bf16, f32>(&accelerator, case);
    }
}

#[test]
fn any_matrix_may_be_transposed() {
    for accelerator in each_accelerator() {
        for flags in 0..8 {
            let transposed = [1, 2, 4].map(|bit| flags & bit != 0);
            check::<f16, f32>(&accelerator, Case { sides: [56, 40, 200], transposed, ..PLAIN });
        }
    }
}

#[test]
fn random_strides_and_batches_agree_with_the_reference() {
    let rng = &mut Rng::with_seed(4);
    for accelerator in each_accelerator() {
        for turn in 0..12 {
            let count = rng.usize(1..4);
            let case = Case {
                sides: [
                    rng.usize(1..70),
                    rng.usize(1..70),
                    rng.usize(1..if turn % 3 == 0 { 3000 } else { 150 }),
                ],
                transposed: [rng.bool(), rng.bool(), rng.bool()],
                gap: rng.usize(0..4),
                batches: [[1, count][rng.usize(..2)], [1, count][rng.usize(..2)], count],
                alpha: rng.f32() - 0.5,
                beta: [0.0, 0.75][rng.usize(..2)],
            };
            check::<bf16, bf16>(&accelerator, case);
        }
    }
}

#[test]
fn results_may_lie_side_by_side() {
    for accelerator in each_accelerator() {
        let (a, b) = (upload(&accelerator, &[1.0, 2.0, 3.0, 4.0]), upload(&accelerator, &[10.0]));
        let mut c = upload(&accelerator, &[0.0_f32; 4]);
        let (a, b) = (MatrixRef::<f32>::new(&a, [2, 1]).batches(2, 2), MatrixRef::new(&b, [1, 1]));
        gemm(1.0, a, b, 0.0, MatrixMut::new(&mut c, [2, 1]).stride(2).batches(2, 1)).unwrap();
        assert_eq!(c.to_vec().unwrap(), [10.0, 30.0, 20.0, 40.0]);
    }
}

#[test]
fn an_alpha_of_zero_ignores_the_inputs() {
    for accelerator in each_accelerator() {
        let a = Array2::from_slice(&accelerator, [1, 1], &[f32::NAN]).unwrap();
        let mut c = Array2::from_slice(&accelerator, [1, 1], &[3.0_f32]).unwrap();
        gemm(0.0, &a, &a, 2.0, &mut c).unwrap();
        assert_eq!(c.to_vec().unwrap(), [6.0]);
    }
}

#[test]
fn what_does_not_fit_is_an_error_that_says_so() {
    for accelerator in each_accelerator() {
        let (input, mut output) =
            (upload(&accelerator, &[1.0_f32; 24]), upload(&accelerator, &[7.0_f32; 24]));
        let of = |shape| MatrixRef::new(&input, shape);
        let mut refuses = |a, b, (shape, batches, stride), why: &str| {
            let c = MatrixMut::new(&mut output, shape).batches(batches, stride);
            let error = gemm(1.0, a, b, 0.0, c).unwrap_err().to_string();
            assert!(error.contains(why), "{error}");
        };
        let (a, b, c) = (of([2, 3]), of([3, 4]), ([2, 4], 1, 0));
        refuses(a, b.transposed(), c, "rows of `b` is 4, but 3 is needed");
        refuses(a, b, ([3, 4], 1, 0), "rows of `c` is 3, but 2 is needed");
        refuses(a, b, ([2, 5], 1, 0), "columns of `c` is 5, but 4 is needed");
        refuses(a.stride(2), b, c, "the stride of `a` is 2, but its stored rows have 3");
        refuses(a, b.stride(11), c, "`b` spans 26 elements, but its buffer has 24");
        refuses(a, b.stride(usize::MAX), c, "but its buffer has 24");
        refuses(a, b, ([2, 4], 4, 8), "`c` spans 32 elements");
        refuses(a.batches(2, 6), b, ([2, 4], 3, 8), "batch count of `a` is 2, but 3 is needed");
        refuses(a, b, ([2, 4], 2, 7), "start 7 elements apart, so they overlap");
        refuses(of([0, 1 << 31]), of([1 << 31, 0]), ([0, 0], 1, 0), "k is 2147483648, and the limit is");
        let foreign = upload(&Host::new(), &[1.0_f32; 12]);
        let error = gemm(1.0, a, MatrixRef::new(&foreign, [3, 4]), 0.0, MatrixMut::new(&mut output, [2, 4]));
        assert!(error.unwrap_err().to_string().contains("belongs to another accelerator"));
        assert_eq!(output.to_vec().unwrap(), [7.0; 24]);
    }
}
