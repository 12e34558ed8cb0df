//! Moving data: round trips, users' slices, scattered changes and pools.

use crate::harness::{Amount, Row, Table, race, size};
use crate::peers::{self, opencl3::Expert};
use anyhow::{Context, Result, ensure};
use bufschema::opencl::{Kernel, MemoryPath};
use bufschema::prelude::*;

pub(super) const SOURCE: &str = "kernel void add_one(global float *a) { a[get_global_id(0)] += 1.0f; }";

#[kernel]
fn add_one(#[each] value: &mut f32) {
    *value += 1.0;
}

/// The language of our kernel. A launch in Rust overlaps with its transfers.
#[derive(Clone, Copy, Debug)]
enum Language {
    C,
    Rust,
}

const MIB: usize = 1 << 20;

pub(super) fn value(index: usize) -> f32 {
    (index % 1021) as f32
}

/// Checks that each value has had 1 added, this many times.
pub(super) fn check(who: &str, values: &[f32], passes: u32) -> Result<()> {
    let wrong = values.iter().enumerate().position(|(index, found)| *found != value(index) + passes as f32);
    wrong.map_or(Ok(()), |index| anyhow::bail!("{who} has a wrong value at {index}"))
}

pub(super) fn ocl_kernel(
    program: &ocl::Program,
    buffer: &ocl::Buffer<f32>,
    items: usize,
) -> Result<ocl::Kernel> {
    let queue = buffer.default_queue().context("the buffer has no queue")?.clone();
    Ok(ocl::Kernel::builder()
        .program(program)
        .name("add_one")
        .queue(queue)
        .global_work_size(items)
        .arg(buffer)
        .build()?)
}

struct Bench<'a> {
    table: &'a mut Table,
    cl: OpenCl,
    kernel: Kernel,
    queue: ocl::Queue,
    program: ocl::Program,
    expert: Expert,
}

pub fn run(table: &mut Table) -> Result<()> {
    let cl = OpenCl::new()?;
    let (kernel, queue) = (cl.program(SOURCE).build()?.kernel("add_one")?, peers::ocl::queue(cl.device())?);
    let (program, expert) = (peers::ocl::program(&queue, SOURCE)?, Expert::new(cl.device())?);
    let mut bench = Bench { table, cl, kernel, queue, program, expert };
    bench.host_memory(256 * MIB)?;
    bench.round_trip(Language::C, 4 << 10, bench.on_gpu(0.91), None)?;
    bench.round_trip(Language::C, MIB, bench.on_gpu(3.0), None)?;
    bench.round_trip(Language::C, 16 * MIB, bench.on_gpu(3.0), None)?;
    bench.round_trip(Language::C, 256 * MIB, bench.on_gpu(4.5).or(Some(3.5)), bench.on_gpu(0.95))?;
    for bytes in [4 << 10, 5_000_000, 40_000_000] {
        bench.round_trip(Language::Rust, bytes, None, None)?;
    }
    bench.round_trip(Language::Rust, 256 * MIB, bench.on_gpu(8.0), bench.on_gpu(1.5))?;
    if bench.cl.memory_path() == MemoryPath::Discrete {
        bench.overlap(256 * MIB)?;
    }
    for bytes in [100_000, 3_000_000, 40_000_000] {
        bench.slices(bytes, None)?;
    }
    bench.slices(256 * MIB, bench.on_gpu(3.0))?;
    bench.scattered(256 * MIB, 1000)?;
    bench.churn(16 * MIB)
}

impl Bench<'_> {
    fn on_gpu(&self, target: f64) -> Option<f64> {
        (self.cl.memory_path() == MemoryPath::Discrete).then_some(target)
    }

    fn host_memory(&mut self, bytes: usize) -> Result<()> {
        let resident = || memory_stats::memory_stats().map(|it| it.physical_mem).context("no memory figures");
        let used = |len| -> Result<F32Array> {
            let mut buffer = F32Array::create(&self.cl, len)?;
            buffer.write()?.array.iter_mut().enumerate().for_each(|(index, it)| *it = value(index));
            unsafe { self.kernel.launch(len, &mut buffer)? };
            check("bufschema", buffer.read()?.array, 1)?;
            Ok(buffer)
        };
        let _warm = used(4 * MIB)?;
        let (before, _buffer) = (resident()?, used(bytes / 4)?);
        let row = Row::new(format!("Host memory for {}", size(bytes)), Amount::Bytes(resident()? - before));
        self.table.add(self.cl.name(), row.limit("its size", Amount::Bytes(bytes), 0.952));
        Ok(())
    }

    fn round_trip(
        &mut self,
        language: Language,
        bytes: usize,
        over_ocl: Option<f64>,
        over_expert: Option<f64>,
    ) -> Result<()> {
        let len = bytes / 4;
        let mut vec: Vec<_> = (0..len).map(value).collect();
        let mut buffer = F32Array::from_slice(&self.cl, &vec)?;
        let theirs = peers::ocl::buffer(&self.queue, len)?;
        let their_kernel = ocl_kernel(&self.program, &theirs, len)?;
        let (mut pinned, expert_kernel) = (self.expert.pinned(len)?, self.expert.kernel(SOURCE, "add_one")?);
        pinned.values().copy_from_slice(&vec);
        let [mut a, mut b, mut c] = [0; 3];
        let [ours, ocl, expert] = race([
            &mut || {
                a += 1;
                buffer.write()?;
                match language {
                    Language::C => unsafe { self.kernel.launch(len, &mut buffer)? },
                    Language::Rust => add_one::launch(&self.cl, len, &mut buffer)?,
                };
                Ok(buffer.read().map(drop)?)
            },
            &mut || {
                b += 1;
                unsafe { theirs.write(&vec).block(false).enq().and_then(|()| their_kernel.enq())? };
                Ok(theirs.read(&mut vec).enq()?)
            },
            &mut || {
                c += 1;
                pinned.round_trip(&expert_kernel)
            },
        ])?;
        check("bufschema", buffer.read()?.array, a)?;
        check("ocl", &vec, b)?;
        check("opencl3", pinned.values(), c)?;
        let row = Row::new(format!("Upload, {language:?} kernel, download: {}", size(bytes)), ours);
        self.table
            .add(self.cl.name(), row.peer("ocl", ocl, over_ocl).limit("pinned by hand", expert, over_expert));
        Ok(())
    }

    /// Machines differ in how much their bus gains from going both ways at once.
    fn overlap(&mut self, bytes: usize) -> Result<()> {
        let len = bytes / 4;
        let (mut buffer, mut passes) = (F32Array::create(&self.cl, len)?, 0.0);
        let (mut up, mut down) = (self.expert.pinned(len)?, self.expert.pinned(len)?);
        let second = opencl3::command_queue::CommandQueue::create_default(&self.expert.context, 0)?;
        let [ours, bus] = race([
            &mut || {
                passes += 1.0;
                buffer.write()?;
                add_one::launch(&self.cl, len, &mut buffer)?;
                Ok(buffer.read().map(drop)?)
            },
            &mut || up.cross(&mut down, &second),
        ])?;
        ensure!(buffer.read()?.array.iter().all(|it| *it == passes), "bufschema has a wrong value");
        self.table.add(self.cl.name(), Row::new("… again", ours).limit("two bare copies at once", bus, None));
        Ok(())
    }

    fn slices(&mut self, bytes: usize, target: Option<f64>) -> Result<()> {
        let len = bytes / 4;
        let input: Vec<_> = (0..len).map(value).collect();
        let (mut our_output, mut their_output) = (vec![0.0; len], vec![0.0; len]);
        let (mut buffer, theirs) = (F32Array::create(&self.cl, len)?, peers::ocl::buffer(&self.queue, len)?);
        let their_kernel = ocl_kernel(&self.program, &theirs, 1)?;
        // One item is enough to make the data go to the device and come from it.
        let [ours, ocl] = race([
            &mut || {
                buffer.copy_from_slice(&input)?;
                unsafe { self.kernel.launch(1, &mut buffer)? };
                Ok(buffer.copy_to_slice(&mut our_output)?)
            },
            &mut || {
                unsafe { theirs.write(&input).block(false).enq().and_then(|()| their_kernel.enq())? };
                Ok(theirs.read(&mut their_output).enq()?)
            },
        ])?;
        ensure!(our_output == their_output && our_output[0] == 1.0 && our_output[1..] == input[1..]);
        let row = Row::new(format!("From a `Vec` and back: {}", size(bytes)), ours);
        self.table.add(self.cl.name(), row.peer("ocl", ocl, target));
        Ok(())
    }

    fn scattered(&mut self, bytes: usize, changes: usize) -> Result<()> {
        const CHANGE: usize = 16;
        let len = bytes / 4;
        let places: Vec<_> =
            (1..=changes).map(|n| (n * 2_654_435_761 % (len / CHANGE - 1) + 1) * CHANGE).collect();
        let (mut vec, mut buffer) = (vec![0.0; len], F32Array::create(&self.cl, len)?);
        buffer.write()?;
        let theirs = peers::ocl::buffer(&self.queue, len)?;
        let their_kernel = ocl_kernel(&self.program, &theirs, 1)?;
        let mut count = F32Array::create(&self.cl, 1)?;
        let source = "kernel void peek(global const float *a, global float *b) { *b = *a; }";
        let peek = self.cl.program(source).build()?.kernel("peek")?;
        let mut round = 0.0;
        let (mut each, mut whole) = (vec.clone(), vec.clone());
        let [ours, write_each] = race([
            &mut || {
                round += 1.0;
                for &place in &places {
                    buffer.write_range(Array::ARRAY, place..place + CHANGE)?.fill(round);
                }
                Ok(unsafe { peek.launch(1, (&buffer, &mut count))? }.wait()?)
            },
            &mut || {
                for &place in &places {
                    each[place..place + CHANGE].fill(1.0);
                    unsafe { theirs.write(&each[place..place + CHANGE]).offset(place).block(false).enq()? };
                }
                unsafe { their_kernel.enq()? };
                Ok(self.queue.finish()?)
            },
        ])?;
        let [write_all] = race([&mut || {
            places.iter().for_each(|&place| whole[place..place + CHANGE].fill(1.0));
            unsafe { theirs.write(&whole).block(false).enq().and_then(|()| their_kernel.enq())? };
            Ok(self.queue.finish()?)
        }])?;
        // A kernel that could write all of it makes the check read the device's bytes.
        unsafe { self.kernel.launch(1, &mut buffer)? };
        places.iter().for_each(|&place| vec[place..place + CHANGE].fill(round));
        ensure!(buffer.read()?.array[1..] == vec[1..], "a change did not reach the device");
        let row = Row::new(format!("{changes} changes of 64 B in {}, then a launch", size(bytes)), ours);
        let (how, ocl) = if write_each < write_all {
            ("ocl, a write each", write_each)
        } else {
            ("ocl, whole", write_all)
        };
        self.table.add(self.cl.name(), row.peer(how, ocl, self.on_gpu(20.0)));
        Ok(())
    }

    fn churn(&mut self, bytes: usize) -> Result<()> {
        let len = bytes / 4;
        let fill = |values: &mut [f32]| values.fill(2.0);
        let [ours, ocl] = race([
            &mut || {
                let mut buffer = F32Array::create(&self.cl, len)?;
                fill(buffer.write()?.array);
                unsafe { self.kernel.launch(len, &mut buffer)? };
                ensure!(buffer.read()?.array[len - 1] == 3.0);
                Ok(())
            },
            &mut || {
                let (mut vec, theirs) = (vec![2.0; len], peers::ocl::buffer(&self.queue, len)?);
                let kernel = ocl_kernel(&self.program, &theirs, len)?;
                unsafe { theirs.write(&vec).block(false).enq().and_then(|()| kernel.enq())? };
                theirs.read(&mut vec).enq()?;
                ensure!(vec[len - 1] == 3.0);
                Ok(())
            },
        ])?;
        let row = Row::new(format!("Allocate, fill, run, read and drop: {}", size(bytes)), ours);
        self.table.add(self.cl.name(), row.peer("ocl", ocl, self.on_gpu(2.0)));
        Ok(())
    }
}
