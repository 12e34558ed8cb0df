//! `spmv` on `Host`, beside `sprs`, which has no bf16 product and uses one thread for a vector.

use super::inputs::{self, Pattern};
use crate::harness::{Row, Table, race};
use anyhow::{Result, ensure};
use bufschema::prelude::*;
use bufschema_routines::Float;
use bufschema_routines::sparse::spmv;

const CASES: [(Pattern, usize); 5] = [
    (Pattern::Stencil, 10 * 10 * 10),
    (Pattern::Stencil, 80 * 80 * 80),
    (Pattern::PowerLaw, 500_000),
    (Pattern::Short, 2_000_000),
    (Pattern::OneLongRow, 4_000_000),
];

pub fn run(table: &mut Table) -> Result<()> {
    for (pattern, rows) in CASES {
        compare::<f32>(table, pattern, rows)?;
        compare::<bf16>(table, pattern, rows)?;
    }
    Ok(())
}

fn compare<T: Float>(table: &mut Table, pattern: Pattern, rows: usize) -> Result<()> {
    let (host, wide, dense) = (Host::new(), pattern.matrix::<f32>(rows), inputs::values::<f32>(rows, 2));
    let a = Buffer::from_value(&host, &pattern.matrix::<T>(rows))?;
    let (x, mut y) =
        (Buffer::<Array<T>>::from_slice(&host, &inputs::values(rows, 2))?, F32Array::create(&host, rows)?);
    let matrix = sprs::CsMatViewI::new((rows, rows), &wide.row_start, &wide.column, &wide.value);
    let mut theirs = vec![0.0; rows];
    let [ours, peer] = race([&mut || Ok(spmv(1.0, &a, &x, 0.0, &mut y)?), &mut || {
        theirs.fill(0.0);
        sprs::prod::mul_acc_mat_vec_csr(matrix, &dense[..], &mut theirs[..]);
        Ok(())
    }])?;
    ensure!(y.to_vec()? == theirs, "the products differ");
    let row = Row::new(format!("{}, {}", T::TYPE, pattern.describe(&wide)), ours);
    table.add(host.name(), row.peer("sprs, f32", peer, None));
    Ok(())
}
