//! A job that is done once, in a new process, so that no pool is warm.
//!
//! The clock runs from when the device is open and the job has been done on 64 KiB, since
//! opening a driver takes far longer than the job, and varies by more.

use super::transfers::{SOURCE, check, ocl_kernel, value};
use crate::harness::{Amount, Row, Table, median, size};
use crate::peers;
use anyhow::{Context, Result, ensure};
use bufschema::opencl::Device;
use bufschema::prelude::*;
use std::process::Command;
use std::time::{Duration, Instant};

/// Set in a child process, to the library and the bytes.
const JOB: &str = "BUFSCHEMA_BENCHMARK_JOB";
const PROCESSES: usize = 3;

pub fn run(table: &mut Table) -> Result<()> {
    if let Ok(job) = std::env::var(JOB) {
        let (library, bytes) = job.split_once(' ').context("a job is a library and a size")?;
        let time = if library == "ocl" { theirs } else { ours }(bytes.parse::<usize>()? / 4)?;
        println!("{}", time.as_secs_f64());
        return Ok(());
    }
    let device = Device::best()?;
    for bytes in [1 << 20, 16 << 20, 256 << 20] {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..PROCESSES {
            times[0].push(in_new_process("bufschema", bytes)?);
            times[1].push(in_new_process("ocl", bytes)?);
        }
        let [ours, ocl] = times.map(|times| Amount::Seconds(median(times)));
        let row = Row::new(format!("Allocate, fill, run and read, once: {}", size(bytes)), ours);
        table.add(&device.name, row.peer("ocl", ocl, 1.0));
    }
    Ok(())
}

fn in_new_process(library: &str, bytes: usize) -> Result<f64> {
    let output = Command::new(std::env::current_exe()?)
        .arg("one-shot")
        .env(JOB, format!("{library} {bytes}"))
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

/// Enough items that a driver compiles the kernel for its usual groups.
const WARM_UP: usize = 1 << 14;

fn ours(len: usize) -> Result<Duration> {
    let cl = OpenCl::new()?;
    let kernel = cl.program(SOURCE).build()?.kernel("add_one")?;
    let job = |len| {
        let start = Instant::now();
        let mut buffer = F32Array::create(&cl, len)?;
        buffer.write()?.array.iter_mut().enumerate().for_each(|(index, it)| *it = value(index));
        unsafe { kernel.launch(len, &mut buffer)? };
        let (values, time) = (buffer.read()?.array, start.elapsed());
        check("bufschema", values, 1).map(|()| time)
    };
    job(WARM_UP).and_then(|_| job(len))
}

fn theirs(len: usize) -> Result<Duration> {
    let queue = peers::ocl::queue(&Device::best()?)?;
    let program = peers::ocl::program(&queue, SOURCE)?;
    let job = |len| {
        let start = Instant::now();
        let (mut vec, buffer) = ((0..len).map(value).collect::<Vec<_>>(), peers::ocl::buffer(&queue, len)?);
        let kernel = ocl_kernel(&program, &buffer, len)?;
        unsafe { buffer.write(&vec).block(false).enq().and_then(|()| kernel.enq())? };
        buffer.read(&mut vec).enq()?;
        let time = start.elapsed();
        check("ocl", &vec, 1).map(|()| time)
    };
    job(WARM_UP).and_then(|_| job(len))
}
