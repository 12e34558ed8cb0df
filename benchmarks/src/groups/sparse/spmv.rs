//! `spmv`, plain and prepared, with an `f32` output.

use super::inputs::{self, Pattern};
use super::{Arena, Times, fastest};
use crate::harness::{Row, Table, race};
use crate::peers::cuda::{DataType, Memory};
use crate::peers::cusparse::{SPMV_ALGORITHMS, Sparse};
use anyhow::{Result, ensure};
use bufschema::prelude::*;
use bufschema_routines::Float;
use bufschema_routines::sparse::{PreparedCsr, spmv};
use std::time::Duration;

const LARGE: [(Pattern, usize); 6] = [
    (Pattern::Stencil, 160 * 160 * 160),
    (Pattern::Laplacian, 216 * 216 * 216),
    (Pattern::Banded, 2_500_000),
    (Pattern::LooseBand, 3_000_000),
    (Pattern::PowerLaw, 4_000_000),
    (Pattern::Short, 12_000_000),
];

pub fn run(table: &mut Table) -> Result<()> {
    let arena = Arena::new()?;
    let mut all = Vec::new();
    for (pattern, rows) in LARGE {
        let is_regular = !matches!(pattern, Pattern::PowerLaw | Pattern::Short);
        let targets = [Some(0.8), Some(if is_regular { 1.7 } else { 1.0 })];
        all.push(compare::<bf16>(table, &arena, pattern, rows / arena.shrink(), targets)?);
    }
    let mean = |time: fn(&Times) -> Option<Duration>| {
        let logs = all.iter().map(|times| Some(time(times)?.as_secs_f64().ln())).sum::<Option<f64>>()?;
        Some(Duration::from_secs_f64((logs / all.len() as f64).exp()))
    };
    let means = Times { ours: mean(|it| Some(it.ours)).unwrap_or_default(), theirs: mean(|it| it.theirs) };
    arena.add(table, means.row("**plain CSR, geometric mean of those**".into(), 1.0));
    Ok(())
}

/// Sizes, shapes and types that have no target.
pub fn run_others(table: &mut Table) -> Result<()> {
    let arena = Arena::new()?;
    let (none, shrink) = ([None; 2], arena.shrink());
    compare::<bf16>(table, &arena, Pattern::Stencil, 24 * 24 * 24, none)?;
    compare::<bf16>(table, &arena, Pattern::PowerLaw, 20_000, none)?;
    compare::<bf16>(table, &arena, Pattern::PowerLaw, 500_000 / shrink, none)?;
    compare::<bf16>(table, &arena, Pattern::OneLongRow, 16_000_000 / shrink, none)?;
    compare::<f16>(table, &arena, Pattern::Stencil, 128 * 128 * 128 / shrink, none)?;
    compare::<f32>(table, &arena, Pattern::Stencil, 128 * 128 * 128 / shrink, none)?;
    compare::<f32>(table, &arena, Pattern::PowerLaw, 2_000_000 / shrink, none).map(drop)
}

/// Gives the times of the plain product.
fn compare<T: Float + DataType>(
    table: &mut Table,
    arena: &Arena,
    pattern: Pattern,
    rows: usize,
    targets: [Option<f64>; 2],
) -> Result<Times> {
    let (cl, matrix, dense) = (&arena.cl, pattern.matrix::<T>(rows), inputs::values::<T>(rows, 2));
    let expected: Vec<f32> = inputs::product(&matrix, &dense, 1);
    let their_data = arena.upload(|| {
        Ok((Sparse::matrix(&matrix)?, Memory::from_slice(&dense)?, Memory::<f32>::zeros(rows)?))
    })?;
    let mut theirs = (their_data.as_ref())
        .map(|(cusparse, (a, x, y))| fastest(&SPMV_ALGORITHMS, |algorithm| cusparse.spmv(algorithm, a, x, y)))
        .transpose()?;

    let (mut a, x) = (Buffer::from_value(cl, &matrix)?, Buffer::<Array<T>>::from_slice(cl, &dense)?);
    let mut y = F32Array::create(cl, rows)?;
    let plain = arena.race(|| Ok(spmv(1.0, &a, &x, 0.0, &mut y)?), theirs.as_mut())?;
    ensure!(y.to_vec()? == expected, "the plain product is wrong");
    if let Some((_, (.., y))) = &their_data {
        ensure!(y.to_vec()? == expected, "cuSPARSE's product is wrong");
    }
    let name = format!("{}, {}", T::TYPE, pattern.describe(&matrix));
    arena.add(table, plain.row(name, targets[0]));

    let prepared = PreparedCsr::new(&a)?;
    y.fill(f32::NAN)?;
    let times = arena.race(|| Ok(prepared.spmv(1.0, &x, 0.0, &mut y)?), theirs.as_mut())?;
    ensure!(y.to_vec()? == expected, "the prepared product is wrong");
    arena.add(table, times.row(format!("… prepared as `{:?}`", prepared.packing()), targets[1]));

    let [preparing] = race([&mut || {
        // These writes change nothing, but the matrix is then checked as if it were new.
        let parts = a.parts_mut();
        parts.row_start.slice(..1)?.fill(0)?;
        parts.column.slice(..1)?.fill(matrix.column[0])?;
        PreparedCsr::new(&a)?;
        Ok(cl.finish()?)
    }])?;
    let products = preparing.div_duration_f64(plain.ours);
    arena.add(table, Row::new(format!("… checking and preparing: {products:.0} plain products"), preparing));
    Ok(plain)
}
