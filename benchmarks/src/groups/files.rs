//! Loads safetensors files from the page cache onto the device.
//!
//! Every load starts with empty pools, as a program's first does. Freeing is not timed.

use crate::harness::{Amount, Row, Table, median};
use crate::peers;
use anyhow::{Context, Result, ensure};
use bufschema::prelude::*;
use bufschema::safetensors::Tensors;
use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

const SAMPLES: usize = 5;
const HOST_BUDGET: usize = 128 << 20;

#[derive(Schema)]
struct Mlp {
    hidden: u32,
    wide: u32,
    #[schema(len = hidden)]
    norm: Vec<bf16>,
    #[schema(shape = [wide, hidden])]
    gate: Vec<bf16>,
    #[schema(shape = [wide, hidden])]
    up: Vec<bf16>,
    #[schema(shape = [hidden, wide])]
    down: Vec<bf16>,
}

struct Model {
    name: &'static str,
    layers: usize,
    hidden: usize,
    wide: usize,
    target: Option<f64>,
}

const MODELS: [Model; 3] = [
    Model { name: "1 GiB in 4 tensors", layers: 1, hidden: 8192, wide: 21_846, target: Some(2.0) },
    Model { name: "1 GiB in 256 tensors", layers: 64, hidden: 1024, wide: 2731, target: Some(2.0) },
    Model { name: "3 MiB in 4 tensors", layers: 1, hidden: 512, wide: 1024, target: None },
];

pub fn run(table: &mut Table) -> Result<()> {
    let cl = OpenCl::new()?;
    let queue = peers::ocl::queue(cl.device())?;
    for model in MODELS {
        let file = tempfile::NamedTempFile::new()?;
        let (path, load) = (file.path(), || ours(&cl, file.path(), model.layers));
        write(&model, path)?;
        cl.release_pools();
        let (layers, growth) = peak_growth(load)?;
        // Some drivers keep pinned memory out of the resident set. Ours is in the pool by now.
        let host_memory = growth.max(cl.pooled_bytes());
        check(&layers, &theirs(&queue, path, false)?, path)?;
        drop(layers);

        let mut times: [Vec<f64>; 3] = Default::default();
        for _ in 0..SAMPLES {
            cl.release_pools();
            times[0].push(time(load)?);
            times[1].push(time(|| theirs(&queue, path, false))?);
            times[2].push(time(|| theirs(&queue, path, true))?);
        }
        let [ours, lazy, populated] = times.map(median);
        let row = Row::new(format!("Load {}", model.name), Amount::Seconds(ours));
        table.add(
            cl.name(),
            row.peer("safetensors + ocl", Amount::Seconds(lazy.min(populated)), model.target),
        );
        if !cl.device().shares_memory && model.target.is_some() {
            let row = Row::new(format!("Host memory to load {}", model.name), Amount::Bytes(host_memory));
            table.add(cl.name(), row.limit("budget", Amount::Bytes(HOST_BUDGET), 1.0));
        }
    }
    Ok(())
}

fn ours(cl: &OpenCl, path: &Path, layers: usize) -> Result<Vec<Buffer<Mlp>>> {
    let tensors = Tensors::open(path)?;
    let layer = |index| {
        let layer = tensors.prefix(format!("{index}.")).load(cl)?;
        layer.put().map(|_| layer)
    };
    let layers = (0..layers).map(layer).collect::<Result<_, _>>()?;
    cl.finish()?;
    Ok(layers)
}

/// Maps the file, and uploads each tensor straight from the mapping.
fn theirs(queue: &ocl::Queue, path: &Path, populate: bool) -> Result<Vec<(String, ocl::Buffer<u8>)>> {
    let mut options = memmap2::MmapOptions::new();
    let map = unsafe { if populate { options.populate() } else { &options }.map(&File::open(path)?)? };
    let mut buffers = Vec::new();
    for (name, tensor) in SafeTensors::deserialize(&map)?.iter() {
        let buffer = peers::ocl::buffer(queue, tensor.data().len())?;
        unsafe { buffer.write(tensor.data()).block(false).enq()? };
        buffers.push((name.into(), buffer));
    }
    queue.finish()?;
    Ok(buffers)
}

fn write(model: &Model, path: &Path) -> Result<()> {
    let Model { layers, hidden, wide, .. } = *model;
    let noise: Vec<u8> =
        (0..2 * hidden * wide + 4 * layers).map(|at| (at.wrapping_mul(2_654_435_761) >> 20) as u8).collect();
    let shapes = [
        ("norm", vec![hidden]),
        ("gate", vec![wide, hidden]),
        ("up", vec![wide, hidden]),
        ("down", vec![hidden, wide]),
    ];
    let mut tensors = Vec::new();
    for (index, (name, shape)) in shapes.iter().cycle().take(4 * layers).enumerate() {
        let bytes = &noise[index..][..2 * shape.iter().product::<usize>()];
        tensors.push((format!("{}.{name}", index / 4), TensorView::new(Dtype::BF16, shape.clone(), bytes)?));
    }
    safetensors::serialize_to_file(tensors, None, path)?;
    Ok(File::open(path)?.sync_all()?)
}

fn check(ours: &[Buffer<Mlp>], theirs: &[(String, ocl::Buffer<u8>)], path: &Path) -> Result<()> {
    let map = unsafe { memmap2::Mmap::map(&File::open(path)?)? };
    let file = SafeTensors::deserialize(&map)?;
    ensure!(theirs.len() == file.len() && 4 * ours.len() == file.len(), "a tensor is missing");
    for (name, buffer) in theirs {
        let (expected, mut found) = (file.tensor(name)?.data(), vec![0; buffer.len()]);
        buffer.read(&mut found).enq()?;
        ensure!(found == expected, "ocl's `{name}` is wrong");
        let (layer, field) = name.split_once('.').context("a name starts with its layer")?;
        let MlpParts { norm, gate, up, down, .. } = ours[layer.parse::<usize>()?].parts();
        let parts = [("norm", norm), ("gate", gate), ("up", up), ("down", down)];
        let values = parts.iter().find(|it| it.0 == field).context("a tensor has a field")?.1.to_vec()?;
        ensure!(
            values.iter().map(|it| it.to_le_bytes()).eq(expected.as_chunks().0.iter().copied()),
            "our `{name}` is wrong"
        );
    }
    Ok(())
}

fn time<T>(work: impl Fn() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    work().map(|_loaded| start.elapsed().as_secs_f64())
}

/// How far the resident set rises during some work.
fn peak_growth<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<(T, usize)> {
    let resident = || memory_stats::memory_stats().map(|it| it.physical_mem).context("no memory statistics");
    let (before, mut peak) = (resident()?, 0);
    std::thread::scope(|scope| {
        let worker = scope.spawn(work);
        while !worker.is_finished() {
            std::thread::sleep(Duration::from_millis(1));
            peak = peak.max(resident()?);
        }
        Ok((worker.join().expect("loading does not panic")?, peak.max(resident()?).saturating_sub(before)))
    })
}
