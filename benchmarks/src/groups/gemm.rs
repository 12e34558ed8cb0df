//! Dense products, beside CLBlast's `f32` and, on NVIDIA, cuBLAS in the same type.

use crate::harness::{Row, Table, race};
use crate::peers::clblast;
use crate::peers::cublas::Cublas;
use crate::peers::cuda::{self, DataType, Memory};
use crate::peers::opencl3::Expert;
use anyhow::{Result, ensure};
use bufschema::opencl::DeviceKind;
use bufschema::prelude::*;
use bufschema_routines::{Float, gemm};

/// m, n and k.
const SHAPES: [[usize; 3]; 10] = [
    [1024, 1024, 1024],
    [1000, 1000, 1000],
    [16, 4096, 4096],
    [4096, 16, 4096],
    [4096, 4096, 32],
    [64, 64, 65536],
    [1, 3000, 5000],
    [777, 1531, 1203],
    [200, 200, 200],
    [4096, 4096, 4096],
];

struct Bench<'a> {
    cl: &'a OpenCl,
    sides: [usize; 3],
    a: &'a [f32],
    b: &'a [f32],
    clblast: clblast::Gemm<'a>,
    expert: &'a Expert,
    cublas: Option<&'a Cublas>,
}

impl Bench<'_> {
    fn check<T: Float>(&self, who: &str, c: &[T]) -> Result<()> {
        let [m, n, k] = self.sides;
        for index in (0..m * n).step_by(m * n / 50 + 1).chain([m * n - 1]) {
            let term = |i| f64::from(self.a[index / n * k + i] * self.b[i * n + index % n]);
            let (expected, found) = ((0..k).map(term).sum::<f64>(), f64::from(c[index].to_f32()));
            ensure!(
                (found - expected).abs() <= expected.abs() / 200.0 + 0.02,
                "{who} gave {found}, not {expected}"
            );
        }
        Ok(())
    }

    fn row<T: Float + DataType>(&self) -> Result<Row> {
        let (cl, [m, n, k]) = (self.cl, self.sides);
        let [a, b] = [self.a, self.b].map(|it| it.iter().map(|&x| T::from_f32(x)).collect::<Vec<_>>());
        let upload =
            |_| anyhow::Ok([Memory::from_slice(&a)?, Memory::from_slice(&b)?, Memory::zeros(m * n)?]);
        let theirs = self.cublas.zip(self.cublas.map(upload).transpose()?);
        let (a, b) = (Array2::from_slice(cl, [m, k], &a)?, Array2::from_slice(cl, [k, n], &b)?);
        let mut c = Array2::<T>::create(cl, [m, n])?;
        // On a GPU several products are queued, so that one wait is not most of a small one's time.
        let queued = if cl.device().kind == DeviceKind::Cpu { 1 } else { 8 };
        let [ours, clblast, cublas] = race([
            &mut || {
                (0..queued).try_for_each(|_| gemm(1.0, &a, &b, 0.0, &mut c))?;
                Ok(cl.finish()?)
            },
            &mut || {
                (0..queued).try_for_each(|_| self.clblast.enqueue())?;
                Ok(self.expert.queue.finish()?)
            },
            &mut || {
                let Some((cublas, memory)) = &theirs else { return std::hint::black_box(Ok(())) };
                (0..queued).try_for_each(|_| cublas.gemm(self.sides, memory))?;
                cuda::synchronize()
            },
        ])?
        .map(|time| time / queued);
        self.check("bufschema", &c.to_vec()?)?;

        let rate = (2 * m * n * k) as f64 / ours.as_secs_f64() / 1e12;
        let target = if size_of::<T>() == 2 && self.sides == [4096; 3] { 10.0 } else { 1.2 };
        let row = Row::new(format!("{} {m} × {n} × {k} ({rate:.2} TFLOP/s)", T::TYPE), ours);
        let row = row.peer("CLBlast f32", clblast, target);
        let Some((_, [.., c])) = &theirs else { return Ok(row) };
        self.check("cuBLAS", &c.to_vec()?)?;
        Ok(row.limit("cuBLAS", cublas, None))
    }
}

pub fn run(table: &mut Table) -> Result<()> {
    let cl = &OpenCl::new()?;
    let expert = &Expert::new(cl.device())?;
    let cublas = cuda::runs_on(cl.device()).then(Cublas::new).transpose()?;
    // Every type holds these exactly.
    let mut rng = fastrand::Rng::with_seed(1);
    let values: Vec<_> = (0..2 * 4096 * 4096).map(|_| f32::from(rng.i8(..)) / 128.0).collect();
    let is_too_slow = |sides: &[usize; 3]| cl.device().kind == DeviceKind::Cpu && *sides == [4096; 3];
    for sides @ [m, n, k] in SHAPES.into_iter().filter(|sides| !is_too_slow(sides)) {
        let (a, b) = (&values[..m * k], &values[m * k..][..k * n]);
        let clblast = clblast::Gemm::new(expert, sides, a, b)?;
        let bench = Bench { cl, sides, a, b, clblast, expert, cublas: cublas.as_ref() };
        bench.clblast.enqueue()?;
        bench.check("CLBlast", &bench.clblast.result()?)?;
        for row in [Bench::row::<f32>, Bench::row::<bf16>, Bench::row::<f16>] {
            table.add(cl.name(), row(&bench)?);
        }
    }
    Ok(())
}
