//! Coherence against a model: seeded sequences of operations on buffers and on plain `Vec`s.
//!
//! `BUFSCHEMA_MODEL_STEPS` sets how many steps each accelerator takes.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each launch runs one item for each element")]

#[path = "../support/accelerators.rs"]
mod accelerators;
mod device;
mod host;
mod sample;
mod world;

use accelerators::{each_opencl, open};
use bufschema::opencl::MemoryPath;
use bufschema::{Accelerator, Host};
use world::World;

/// The steps of one seed. New buffers have states that old ones never return to.
const RUN: usize = 250;

fn explore(largest: usize, share: usize) {
    let steps = std::env::var("BUFSCHEMA_MODEL_STEPS").map_or(20_000, |steps| steps.parse().unwrap());
    let devices = each_opencl().into_iter().chain([open(MemoryPath::Mapped)]).map(|cl| cl.handle());
    for accelerator in devices.chain([Host::new().handle()]) {
        let mut world = World::new(accelerator.clone());
        for seed in 0..(steps / share).div_ceil(RUN) {
            world.run(seed as u64, largest, RUN);
        }
        println!("{} steps on {}", steps / share, accelerator.name());
    }
}

#[test]
fn small_buffers_behave_as_vecs() {
    explore(3_000, 1);
}

/// These are large enough for staging, threads, queues of their own and launches in chunks.
#[test]
fn large_buffers_behave_as_vecs() {
    explore(2_500_000, 40);
}
