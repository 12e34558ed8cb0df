//! `spmm` and `sddmm`, in bf16 throughout.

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
    CASES
        .into_iter()
        .try_for_each(|(pattern, rows, width)| compare(table, &arena, pattern, rows / arena.shrink(), width))
}

/// cuSPARSE may round the sum of a long row more than once, so it is held to a norm.
fn is_close(found: &[bf16], expected: &[bf16]) -> bool {
    let pairs = found.iter().zip(expected).map(|(found, expected)| (found.to_f64(), expected.to_f64()));
    let (error, size) =
        pairs.fold((0.0, 0.0), |(error, size), (a, b)| (error + (a - b).abs(), size + b.abs()));
    error <= size / 128.0
}

fn compare(table: &mut Table, arena: &Arena, pattern: Pattern, rows: usize, width: usize) -> Result<()> {
    let (cl, matrix) = (&arena.cl, pattern.matrix::<bf16>(rows));
    let [left, right] = [2, 3].map(|seed| inputs::values::<bf16>(rows * width, seed));
    let upload = |cusparse| {
        anyhow::Ok((
            cusparse,
            Sparse::matrix(&matrix)?,
            Memory::from_slice(&left)?,
            Memory::from_slice(&right)?,
        ))
    };
    let their_data = arena.cusparse.map(upload).transpose()?;
    let mut m = Buffer::from_value(cl, &matrix)?;
    let (mut a, b) =
        (Array2::from_slice(cl, [rows, width], &left)?, Array2::from_slice(cl, [rows, width], &right)?);
    let name = format!("{}, width {width}", pattern.describe(&matrix));

    // Each routine takes what the one before it left: `a = m * b`, then `m = a * transpose(b)`.
    let mut theirs = (their_data.as_ref())
        .map(|(cusparse, m, a, b)| fastest(&SPMM_ALGORITHMS, |algorithm| cusparse.spmm(algorithm, m, b, a)))
        .transpose()?;
    let times = arena.race(|| Ok(spmm(1.0, &m, &b, 0.0, &mut a)?), theirs.as_mut())?;
    let product: Vec<bf16> = inputs::product(&matrix, &right, width);
    ensure!(a.to_vec()? == product, "spmm is wrong");
    if let Some((_, _, a, _)) = &their_data {
        ensure!(is_close(&a.to_vec()?, &product), "cuSPARSE's spmm is wrong");
    }
    arena.add(table, times.row(format!("`spmm`, {name}"), None));

    let mut theirs = their_data.as_ref().map(|(cusparse, m, a, b)| cusparse.sddmm(a, b, m)).transpose()?;
    let times = arena.race(|| Ok(sddmm(1.0, &a, &b, 0.0, &mut m)?), theirs.as_mut())?;
    let sampled = inputs::sampled(&matrix, &product, &right, width);
    ensure!(m.read_field(Csr::VALUE)? == sampled, "sddmm is wrong");
    if let Some((_, m, ..)) = &their_data {
        ensure!(is_close(&m.value.to_vec()?, &sampled), "cuSPARSE's sddmm is wrong");
    }
    arena.add(table, times.row("… `sddmm`".into(), None));
    Ok(())
}
