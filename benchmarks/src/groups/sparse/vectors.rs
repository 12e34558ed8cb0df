//! `axpby`, `gather`, `scatter` and `spvv`, in bf16.

use super::Arena;
use super::inputs::{random, values};
use crate::harness::Table;
use crate::peers::cuda::Memory;
use crate::peers::cusparse::Sparse;
use anyhow::{Result, ensure};
use bufschema::prelude::*;
use bufschema_routines::sparse::{SparseVector, axpby, gather, scatter, spvv};
use rayon::prelude::*;

pub fn run(table: &mut Table) -> Result<()> {
    let arena = Arena::new()?;
    for (size, gap) in [(128 << 20, 4), (128 << 20, 64), (1 << 20, 16)] {
        compare(table, &arena, size / arena.shrink(), gap)?;
    }
    Ok(())
}

fn check(routine: &str, ours: &BF16Array, theirs: Option<&Memory<bf16>>, expected: &[bf16]) -> Result<()> {
    ensure!(ours.to_vec()? == expected, "{routine} is wrong");
    let theirs = theirs.map(Memory::to_vec).transpose()?;
    ensure!(theirs.is_none_or(|it| it == expected), "cuSPARSE's {routine} is wrong");
    Ok(())
}

/// One element in each `gap` has an entry.
fn compare(table: &mut Table, arena: &Arena, size: usize, gap: usize) -> Result<()> {
    let (cl, nnz) = (&arena.cl, size / gap);
    let index = (0..nnz).into_par_iter().map(|entry| (entry * gap + random(entry) % gap) as u32).collect();
    let vector = SparseVector { size: size as u32, nnz: nnz as u32, index, value: values::<bf16>(nnz, 1) };
    let (dense, name) = (values::<bf16>(size, 2), format!("{}Ki elements, 1 in {gap} stored", size >> 10));
    let entries = || vector.index.iter().map(|&index| index as usize).zip(&vector.value);
    let (mut x, mut y) = (Buffer::from_value(cl, &vector)?, BF16Array::from_slice(cl, &dense)?);
    let their_data = arena.upload(|| Ok((Sparse::vector(&vector)?, Memory::from_slice(&dense)?)))?;

    let dot: f32 = entries().map(|(index, value)| value.to_f32() * dense[index].to_f32()).sum();
    let (mut our_dot, mut their_dot) = (0.0, dot);
    let mut theirs = their_data.as_ref().map(|(it, (x, y))| it.spvv(x, y, &mut their_dot)).transpose()?;
    let times = arena.race(|| Ok(spvv(&x, &y).map(|dot| our_dot = dot)?), theirs.as_mut())?;
    drop(theirs);
    ensure!([our_dot, their_dot] == [dot; 2], "a result of spvv is wrong");
    arena.add(table, times.row(format!("`spvv`, {name}"), None));

    // With a beta of -1, an even number of calls leaves `y` as it was.
    let mut theirs = their_data.as_ref().map(|(it, (x, y))| it.axpby(2.0, x, -1.0, y)).transpose()?;
    let times = arena.race(|| Ok(axpby(2.0, &x, -1.0, &mut y)?), theirs.as_mut())?;
    axpby(2.0, &x, -1.0, &mut y)?;
    theirs.map(|mut call| call()).transpose()?;
    let mut expected: Vec<_> = dense.par_iter().map(|&it| -it).collect();
    entries().for_each(|(index, &value)| expected[index] += value + value);
    check("axpby", &y, their_data.as_ref().map(|(_, (_, y))| y), &expected)?;
    // A copy moves each byte twice, so this one has the traffic of `y` in and out, and of `x` in.
    let mut from = U8Array::create(cl, 2 * size + 3 * nnz)?;
    from.fill(1)?;
    let mut to = from.copy_to(cl)?;
    let copy = arena.race(|| Ok(to.copy_from(&from)?), None)?.ours;
    let target = (size >= 64 << 20).then_some(0.9);
    arena.add(table, times.row("… `axpby`".into(), None).limit("a copy of as many bytes", copy, target));

    let mut theirs = their_data.as_ref().map(|(it, (x, y))| it.gather(y, x)).transpose()?;
    let times = arena.race(|| Ok(gather(&y, &mut x)?), theirs.as_mut())?;
    let picked: Vec<_> = entries().map(|(index, _)| expected[index]).collect();
    ensure!(x.read_field(SparseVector::VALUE)? == picked, "gather is wrong");
    arena.add(table, times.row("… `gather`".into(), None));

    // It checks both gathers too: it puts their values back, into zeros.
    y.fill(bf16::ZERO)?;
    let zeros = their_data.as_ref().map(|_| Memory::zeros(size)).transpose()?;
    let mut theirs =
        their_data.as_ref().zip(zeros.as_ref()).map(|((it, (x, _)), y)| it.scatter(x, y)).transpose()?;
    let times = arena.race(|| Ok(scatter(&x, &mut y)?), theirs.as_mut())?;
    expected.fill(bf16::ZERO);
    entries().zip(picked).for_each(|((index, _), value)| expected[index] = value);
    check("scatter", &y, zeros.as_ref(), &expected)?;
    arena.add(table, times.row("… `scatter`".into(), None));
    Ok(())
}
