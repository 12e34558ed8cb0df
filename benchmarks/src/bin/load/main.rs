//! Checks the library under loads that are too heavy for the tests.
//!
//! Arguments name the checks to run. With none, it runs all. `BUFSCHEMA_DEVICE` chooses the device.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each kernel keeps to the items that it is given")]

use anyhow::{Context, Result, bail, ensure};
use bufschema::Error;
use bufschema::prelude::*;
use std::time::Instant;

#[opencl::program(file = "src/bin/load/kernels.cl")]
trait Load {
    fn add(x: &mut [u32], amount: u32);
    fn mark(x: &mut [u8]);
    fn sample(cells: &mut [u32], width: u64, last: u64);
}

type Check = fn(&OpenCl, &LoadProgram) -> Result<String>;

const CHECKS: [(&str, Check); 4] = [("churn", churn), ("items", items), ("huge", huge), ("full", full)];
const GIB: usize = 1 << 30;

/// A million launches on 100,000 buffers from 8 threads, with memory flat.
fn churn(cl: &OpenCl, kernels: &LoadProgram) -> Result<String> {
    let share = |seed: usize| -> Result<()> {
        for index in 0..1250 {
            let mut x = U32Array::from_slice(cl, &vec![7; 64 + (seed + index) * 7919 % 4000])?;
            for _ in 0..10 {
                unsafe { kernels.add(64, &mut x, seed as u32)? };
            }
            ensure!(x.read()?.array[..64] == [7 + 10 * seed as u32; 64], "a buffer has wrong contents");
        }
        Ok(())
    };
    let mut resident = Vec::new();
    for round in 0..10 {
        std::thread::scope(|scope| {
            let threads: Vec<_> =
                (0..8).map(|thread| scope.spawn(move || share(8 * round + thread))).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("it does not panic"))
        })?;
        resident.push(memory_stats::memory_stats().context("memory use is unknown")?.physical_mem >> 20);
    }
    let report = format!("{} launches; resident MiB after each tenth: {resident:?}", cl.transfers().launches);
    ensure!(resident[9] <= resident[1] + 16, "memory grows: {report}");
    Ok(report)
}

/// Launches of over 2^32 items, along one axis and along two.
fn items(cl: &OpenCl, kernels: &LoadProgram) -> Result<String> {
    for [width, height] in [[5 << 30, 1], [(1 << 32) + 15, 1], [1 << 16, 70_001]] {
        let last = width * height - 1;
        let mut cells = U32Array::create(cl, 2 + (last >> 20))?;
        let grid = if height == 1 { Grid::new(width) } else { Grid::new([width, height]) };
        unsafe { kernels.sample(grid, &mut cells, width as u64, last as u64)? };
        let wrong = cells.read()?.array.iter().filter(|&&count| count != 1).count();
        ensure!(wrong == 0, "{wrong} of {} sampled items of {width}×{height} did not run once", cells.len());
    }
    Ok("each sampled item ran once".into())
}

/// A buffer over 4 GiB, through every kind of command.
fn huge(cl: &OpenCl, kernels: &LoadProgram) -> Result<String> {
    let (len, beyond) = (4 * GIB + (3 << 20) + 1, 4 * GIB + 1001);
    let is_marked = |bytes: &[u8], base: u8| {
        let tile = Vec::from_iter(base..=base + 250).repeat(256);
        bytes.chunks(tile.len()).all(|chunk| tile.starts_with(chunk))
    };
    let mut x = U8Array::create(cl, len)?;
    x.fill(9)?;
    drop(x);
    let mut x = U8Array::create(cl, len)?;
    unsafe { kernels.mark(len, &mut x)? };
    ensure!(is_marked(&x.to_vec()?, 0), "the zeros, a launch or a staged download went wrong");
    x.part_mut().slice(..GIB - 512)?.fill(2)?;
    x.part_mut().slice(GIB - 512..)?.fill(2)?;
    unsafe { kernels.mark(len, &mut x)? };
    let mut y = x.copy_to(cl)?;
    x.dispose()?;
    let mut bytes = y.to_vec()?;
    ensure!(is_marked(&bytes, 2), "a fill or a copy went wrong");
    bytes.fill(1);
    y.copy_from_slice(&bytes)?;
    drop(bytes);
    unsafe { kernels.mark(len, &mut y)? };
    ensure!(is_marked(y.read()?.array, 1), "a staged upload or a download went wrong");
    for start in (beyond..).step_by(10).take(8) {
        y.write_range(Array::ARRAY, start..start + 5)?.fill(0);
    }
    unsafe { kernels.mark(5, y.part_mut().slice(beyond + 70..)?)? };
    ensure!(
        y.read_range(Array::ARRAY, beyond + 70..beyond + 75)? == [0, 1, 2, 3, 4],
        "a small write went wrong"
    );
    let mut aligned = y.part_mut().slice(4 * GIB + 4096..4 * GIB + 4099)?;
    aligned.fill(1)?;
    unsafe { kernels.mark(3, &mut aligned)? };
    ensure!(y.read()?.array[4 * GIB + 4096..][..3] == [1, 2, 3], "a launch on a far part went wrong");
    Ok(format!("{len} bytes are right"))
}

/// Fills the device until it refuses, frees it, and carries on.
fn full(cl: &OpenCl, kernels: &LoadProgram) -> Result<String> {
    ensure!(!cl.device().shares_memory, "it needs a device with memory of its own");
    let len = cl.largest_buffer().min(GIB / 2) / 4 - 1024;
    let most = cl.device().memory as usize / (4 * len) + 8;
    let mut reports = Vec::new();
    for _ in 0..2 {
        let mut held = Vec::new();
        let refusal = loop {
            ensure!(held.len() < most, "the device never refused: its driver pages buffers out");
            let made = U32Array::create(cl, len)
                .and_then(|mut x| unsafe { kernels.add(len, &mut x, held.len() as u32) }?.wait().map(|()| x));
            match made {
                Ok(x) => held.push(x),
                Err(error @ Error::OutOfMemory { .. }) => break error,
                Err(error) => bail!("after {} buffers: {error}", held.len()),
            }
        };
        reports.push(format!("refused after {} MiB ({refusal})", (held.len() * 4 * len) >> 20));
        held.pop();
        for (index, x) in held.iter().enumerate() {
            ensure!(x.part().slice(len - 1..)?.value()? == index as u32, "buffer {index} has changed");
        }
    }
    Ok(reports.join("; then "))
}

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let names = CHECKS.map(|(name, _)| name);
    ensure!(wanted.iter().all(|it| names.contains(&it.as_str())), "the checks are: {}", names.join(", "));
    let mut failed = Vec::new();
    for (name, check) in
        CHECKS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
    {
        let (cl, started) = (OpenCl::new()?, Instant::now());
        let outcome = check(&cl, &LoadProgram::bind(&cl)?).inspect_err(|_| failed.push(*name));
        let report = outcome.unwrap_or_else(|error| format!("FAILED: {error:#}"));
        println!("{name} on {}, {:.1?}: {report}", cl.name(), started.elapsed());
    }
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}
