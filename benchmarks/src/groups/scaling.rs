//! Each kind of work at a usual size and at ten times that, on the OpenCL device.

use super::sparse::inputs::{self, Pattern};
use crate::harness::{Row, Table, race};
use anyhow::{Result, ensure};
use bufschema::convert;
use bufschema::opencl::DeviceKind;
use bufschema::prelude::*;
use bufschema_routines::{exclusive_scan, gemm, sparse};
use std::time::Duration;

/// Ten times the size may cost a quarter more than ten times the time.
const TARGET: f64 = 0.8;

/// Checks some work of this size, and gives its time.
type Work = fn(&OpenCl, usize) -> Result<Duration>;

/// Each has its size on a CPU, and on a GPU.
const WORK: [(&str, Work, [usize; 2]); 10] = [
    ("Upload, kernel, download", round_trip, [1 << 25, 1 << 26]),
    ("From a `Vec` and back", slices, [1 << 24, 1 << 25]),
    ("Scattered changes", changes, [10_000; 2]),
    ("Launches", launches, [500; 2]),
    ("`from_value` and `to_value`", values, [4_000_000; 2]),
    ("`save` and `load`", files, [1 << 23; 2]),
    ("f32 to bf16 on the host", conversion, [1 << 25, 1 << 26]),
    ("`exclusive_scan`", scan, [1 << 24; 2]),
    ("`spmv`, by rows", spmv, [300_000, 1_000_000]),
    ("`gemm`, by the rows of `a`", product, [128, 4096]),
];

pub fn run(table: &mut Table) -> Result<()> {
    let cl = &OpenCl::new()?;
    for (name, work, sizes) in WORK {
        let size = sizes[usize::from(cl.device().kind != DeviceKind::Cpu)];
        let (usual, large) = (work(cl, size)?, work(cl, 10 * size)?);
        let row = Row::new(format!("{name}: {}", 10 * size), large);
        table.add(cl.name(), row.limit("ten of a tenth", 10 * usual, TARGET));
    }
    Ok(())
}

fn time(cl: &OpenCl, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    Ok(race([&mut || work().and_then(|()| Ok(cl.finish()?))])?[0])
}

#[kernel]
fn add_one(#[each] value: &mut u32) {
    *value += 1;
}

fn round_trip(cl: &OpenCl, len: usize) -> Result<Duration> {
    let (mut buffer, mut passes) = (U32Array::create(cl, len)?, 0);
    time(cl, || {
        passes += 1;
        buffer.write()?;
        add_one::launch(cl, len, &mut buffer)?;
        ensure!(buffer.read()?.array[len - 1] == passes);
        Ok(())
    })
}

fn slices(cl: &OpenCl, len: usize) -> Result<Duration> {
    let (mut buffer, from, mut to) = (U32Array::create(cl, len)?, vec![1; len], vec![0; len]);
    time(cl, || {
        buffer.copy_from_slice(&from)?;
        add_one::launch(cl, len, &mut buffer)?;
        buffer.copy_to_slice(&mut to)?;
        ensure!(to[len - 1] == 2);
        Ok(())
    })
}

fn changes(cl: &OpenCl, count: usize) -> Result<Duration> {
    let (mut buffer, mut round) = (U32Array::create(cl, 1024 * count)?, 0);
    buffer.write()?;
    let taken = time(cl, || {
        round += 1;
        for place in (0..count).map(|index| index * 7919 % count * 1024) {
            buffer.write_range(Array::ARRAY, place..place + 16)?.fill(round);
        }
        Ok(buffer.put()?.wait()?)
    })?;
    add_one::launch(cl, 1024 * count, &mut buffer)?;
    ensure!(buffer.read()?.array.iter().step_by(1024).all(|it| *it == round + 1));
    Ok(taken)
}

fn launches(cl: &OpenCl, count: usize) -> Result<Duration> {
    let mut buffer = U32Array::create(cl, 64)?;
    time(cl, || {
        buffer.fill(0)?;
        (0..count).try_for_each(|_| add_one::launch(cl, 64, &mut buffer).map(drop))?;
        ensure!(buffer.to_vec()? == [count as u32; 64]);
        Ok(())
    })
}

fn values(cl: &OpenCl, len: usize) -> Result<Duration> {
    let value = Array { length: len as u64, array: vec![Float3::splat(1.0); len] };
    time(cl, || {
        ensure!(Buffer::from_value(cl, &value)?.to_value()?.array[len - 1] == value.array[0]);
        Ok(())
    })
}

fn files(cl: &OpenCl, len: usize) -> Result<Duration> {
    let (folder, buffer) = (tempfile::tempdir()?, U8Array::from_slice(cl, &vec![7; len])?);
    let path = folder.path().join("bytes.safetensors");
    time(cl, || {
        buffer.save(&path)?;
        ensure!(U8Array::load(cl, &path)?.read_range(Array::ARRAY, len - 1..)? == [7]);
        Ok(())
    })
}

fn conversion(cl: &OpenCl, len: usize) -> Result<Duration> {
    let (from, mut to) = (vec![1.0; len], vec![bf16::ZERO; len]);
    let taken = time(cl, || Ok(convert::f32_to_bf16(&from, &mut to)?))?;
    ensure!(to[len - 1] == bf16::ONE);
    Ok(taken)
}

fn scan(cl: &OpenCl, len: usize) -> Result<Duration> {
    let (mut from, mut to) = (U32Array::create(cl, len)?, U32Array::create(cl, len)?);
    from.fill(1)?;
    let taken = time(cl, || Ok(exclusive_scan(&from, &mut to)?))?;
    ensure!(to.part().slice(len - 1..)?.to_vec()? == [len as u32 - 1]);
    Ok(taken)
}

fn spmv(cl: &OpenCl, rows: usize) -> Result<Duration> {
    let (matrix, dense) = (Pattern::Banded.matrix::<bf16>(rows), inputs::values(rows, 2));
    let (a, x) = (Buffer::from_value(cl, &matrix)?, BF16Array::from_slice(cl, &dense)?);
    let mut y = F32Array::create(cl, rows)?;
    let taken = time(cl, || Ok(sparse::spmv(1.0, &a, &x, 0.0, &mut y)?))?;
    ensure!(y.to_vec()? == inputs::product::<_, f32>(&matrix, &dense, 1));
    Ok(taken)
}

fn product(cl: &OpenCl, rows: usize) -> Result<Duration> {
    const SIDE: usize = 1024;
    let (mut a, mut b) = (Array2::create(cl, [rows, SIDE])?, Array2::create(cl, [SIDE; 2])?);
    a.fill(1.0_f32).and(b.fill(1.0))?;
    let mut c = Array2::<f32>::create(cl, [rows, SIDE])?;
    let taken = time(cl, || Ok(gemm(1.0, &a, &b, 0.0, &mut c)?))?;
    ensure!(c.to_vec()?.iter().all(|it| *it == SIDE as f32));
    Ok(taken)
}
