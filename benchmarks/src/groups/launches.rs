//! Launching OpenCL C: the cost of the checks, awkward item counts, and loading a program.

use crate::harness::{Row, Table, race};
use crate::peers::opencl3::Expert;
use anyhow::{Result, ensure};
use bufschema::opencl::DeviceKind;
use bufschema::prelude::*;
use opencl3::memory::ClMem;
use opencl3::types::CL_BLOCKING;

const SUM: &str = "
    kernel void sum(global const float *a, global const float *b, global const float *c, global float *d) {
        size_t i = get_global_id(0);
        d[i] += a[i] + b[i] + c[i];
    }";

pub fn run(table: &mut Table) -> Result<()> {
    let cl = OpenCl::new()?;
    let expert = Expert::new(cl.device())?;
    let target = |ratio| (cl.device().kind != DeviceKind::Cpu).then_some(ratio);
    table.add(cl.name(), checked_launch(&cl, &expert, target(0.952))?);
    for (prime, round) in [(1_000_003, 1 << 20), (67_108_859, 1 << 26)] {
        table.add(
            cl.name(),
            prime_count(&cl, &expert, prime, round, target(0.9).filter(|_| round > 1 << 20))?,
        );
    }
    table.add(cl.name(), cached_program(&cl, &expert, target(5.0))?);
    Ok(())
}

fn checked_launch(cl: &OpenCl, expert: &Expert, target: Option<f64>) -> Result<Row> {
    const BURST: u32 = 500;
    const ITEMS: usize = 64;
    let ones = [1.0; ITEMS];
    let (kernel, raw) = (cl.program(SUM).build()?.kernel("sum")?, expert.kernel(SUM, "sum")?);
    let input = || F32Array::from_slice(cl, &ones);
    let (a, b, c, mut d) = (input()?, input()?, input()?, input()?);
    // An `Array`'s elements follow its length, so a kernel gets them as a sub-buffer.
    let (mut theirs, mut parts, raw_on_parts) = (Vec::new(), Vec::new(), expert.kernel(SUM, "sum")?);
    for index in 0..4 {
        let (mut buffer, mut parent) = (expert.buffer(ITEMS)?, expert.buffer(1024 + ITEMS)?);
        unsafe { expert.queue.enqueue_write_buffer(&mut parent, CL_BLOCKING, 4096, &ones, &[])? };
        let part = unsafe { parent.create_sub_buffer(0, 1024, ITEMS)? };
        unsafe { raw_on_parts.set_arg(index, &part.get())? };
        parts.push((part, parent));
        unsafe { expert.queue.enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, &ones, &[])? };
        unsafe { raw.set_arg(index, &buffer.get())? };
        theirs.push(buffer);
    }
    let (mut our_launches, mut their_launches) = (0, 0);
    let [ours, unchecked, on_parts] = race([
        &mut || {
            our_launches += BURST;
            (0..BURST).try_for_each(|_| unsafe { kernel.launch(ITEMS, (&a, &b, &c, &mut d)) }.map(drop))?;
            Ok(cl.finish()?)
        },
        &mut || {
            their_launches += BURST;
            (0..BURST).try_for_each(|_| expert.launch(&raw, ITEMS))?;
            Ok(expert.queue.finish()?)
        },
        &mut || {
            (0..BURST).try_for_each(|_| expert.launch(&raw_on_parts, ITEMS))?;
            Ok(expert.queue.finish()?)
        },
    ])?;
    let mut their_sums = ones;
    unsafe { expert.queue.enqueue_read_buffer(&theirs[3], CL_BLOCKING, 0, &mut their_sums, &[])? };
    ensure!(d.read()?.array == [(1 + 3 * our_launches) as f32; ITEMS]);
    ensure!(their_sums == [(1 + 3 * their_launches) as f32; ITEMS]);
    let row = Row::new("A checked launch with 4 resident arguments", ours / BURST);
    let row = row.peer("raw call on sub-buffers", on_parts / BURST, None);
    Ok(row.limit("raw call, arguments already set", unchecked / BURST, target))
}

fn prime_count(cl: &OpenCl, expert: &Expert, prime: usize, round: usize, target: Option<f64>) -> Result<Row> {
    let source = super::transfers::SOURCE;
    let (kernel, raw) = (cl.program(source).build()?.kernel("add_one")?, expert.kernel(source, "add_one")?);
    let (mut a, mut b, mut theirs) =
        (F32Array::create(cl, round)?, F32Array::create(cl, round)?, expert.buffer(round)?);
    unsafe { expert.queue.enqueue_fill_buffer(&mut theirs, &[0.0], 0, 4 * round, &[])? };
    unsafe { raw.set_arg(0, &theirs.get())? };
    let mut passes = 0.0;
    let [ours, rounded] = race([
        &mut || {
            passes += 1.0;
            Ok(unsafe { kernel.launch(prime, &mut a)? }.wait()?)
        },
        &mut || Ok(unsafe { kernel.launch(round, &mut b)? }.wait()?),
    ])?;
    let [driver] = race([&mut || expert.launch(&raw, prime).and_then(|()| Ok(expert.queue.finish()?))])?;
    let (run, rest) = a.read()?.array.split_at(prime);
    ensure!(run.iter().all(|it| *it == passes) && rest.iter().all(|it| *it == 0.0));
    let row = Row::new(format!("A launch of {prime} items, a prime"), ours).peer(
        "groups left to the driver",
        driver,
        None,
    );
    Ok(row.limit(&format!("{round} items"), rounded, target))
}

fn cached_program(cl: &OpenCl, expert: &Expert, target: Option<f64>) -> Result<Row> {
    cl.program(SUM).build()?;
    let [ours, driver] = race([
        &mut || {
            let program = cl.program(SUM).build()?;
            ensure!(program.was_cached(), "the program cache is off");
            Ok(program.kernel("sum").map(drop)?)
        },
        &mut || expert.kernel(SUM, "sum").map(drop),
    ])?;
    Ok(Row::new("Loading a cached program", ours).peer("the driver's warm cache", driver, target))
}
