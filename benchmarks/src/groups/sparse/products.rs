//! `spmm` in bf16, and `sddmm` in f16, since cuSPARSE's refuses a bf16 output.

use super::inputs::{self, Pattern};
use super::{Arena, fastest};
use crate::harness::Table;
use crate::peers::cuda::Memory;
use crate::peers::cusparse::{SPMM_ALGORITHMS, Sparse};
use anyhow::{Result, ensure};
use bufschema::prelude::*;
use bufschema_routines::sparse::{Csr, sddmm, spmm};

/// A pattern, its rows, and the width of the dense matrices.
const CASES: [(Pattern, usize, usize); 6] = [
    (Pattern::Stencil, 96 * 96 * 96, 64),
    (Pattern::LooseBand, 200_000, 256),
    (Pattern::PowerLaw, 800_000, 128),
    (Pattern::PowerLaw, 800_000, 16),
    (Pattern::PowerLaw, 20_000, 50),
    (Pattern::Short, 2_000_000, 32),
];

pub fn run(table: &mut Table) -> Result<()> {
    let arena = Arena::new()?;
    for (pattern, rows, width) in CASES {
        compare_spmm(table, &arena, pattern, rows / arena.shrink(), width)?;
        compare_sddmm(table, &arena, pattern, rows / arena.shrink(), width)?;
    }
    Ok(())
}

/// cuSPARSE may round the sum of a long row more than once, so it is held to a norm.
fn is_close(found: &[bf16], expected: &[bf16]) -> bool {
    let pairs = found.iter().zip(expected).map(|(found, expected)| (found.to_f64(), expected.to_f64()));
    let (error, size) =
        pairs.fold((0.0, 0.0), |(error, size), (a, b)| (error + (a - b).abs(), size + b.abs()));
    error <= size / 128.0
}

fn compare_spmm(table: &mut Table, arena: &Arena, pattern: Pattern, rows: usize, width: usize) -> Result<()> {
    let (cl, matrix, dense) = (&arena.cl, pattern.matrix::<bf16>(rows), inputs::values(rows * width, 2));
    let their_data = arena.upload(|| {
        Ok((Sparse::matrix(&matrix)?, Memory::from_slice(&dense)?, Memory::zeros(dense.len())?))
    })?;
    let mut theirs = (their_data.as_ref())
        .map(|(cusparse, (a, b, c))| fastest(&SPMM_ALGORITHMS, |algorithm| cusparse.spmm(algorithm, a, b, c)))
        .transpose()?;
    let (a, b) = (Buffer::from_value(cl, &matrix)?, Array2::from_slice(cl, [rows, width], &dense)?);
    let mut c = Array2::<bf16>::create(cl, [rows, width])?;
    let times = arena.race(|| Ok(spmm(1.0, &a, &b, 0.0, &mut c)?), theirs.as_mut())?;
    let expected = inputs::product(&matrix, &dense, width);
    ensure!(c.to_vec()? == expected, "spmm is wrong");
    if let Some((_, (.., c))) = &their_data {
        ensure!(is_close(&c.to_vec()?, &expected), "cuSPARSE's spmm is wrong");
    }
    arena.add(table, times.row(format!("bf16 `spmm`, {}, width {width}", pattern.describe(&matrix)), None));
    Ok(())
}

fn compare_sddmm(
    table: &mut Table,
    arena: &Arena,
    pattern: Pattern,
    rows: usize,
    width: usize,
) -> Result<()> {
    let (cl, matrix) = (&arena.cl, pattern.matrix::<f16>(rows));
    let [left, right] = [2, 3].map(|seed| inputs::values::<f16>(rows * width, seed));
    let their_data = arena
        .upload(|| Ok((Memory::from_slice(&left)?, Memory::from_slice(&right)?, Sparse::matrix(&matrix)?)))?;
    let mut theirs = their_data.as_ref().map(|(cusparse, (a, b, c))| cusparse.sddmm(a, b, c)).transpose()?;
    let (a, b) =
        (Array2::from_slice(cl, [rows, width], &left)?, Array2::from_slice(cl, [rows, width], &right)?);
    let mut c = Buffer::from_value(cl, &matrix)?;
    let times = arena.race(|| Ok(sddmm(1.0, &a, &b, 0.0, &mut c)?), theirs.as_mut())?;
    let expected = inputs::sampled(&matrix, &left, &right, width);
    ensure!(c.read_field(Csr::VALUE)? == expected, "sddmm is wrong");
    if let Some((_, (.., c))) = &their_data {
        ensure!(c.value.to_vec()? == expected, "cuSPARSE's sddmm is wrong");
    }
    arena.add(table, times.row("… f16 `sddmm`".into(), None));
    Ok(())
}
