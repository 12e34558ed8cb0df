//! The accelerators that tests run on. `BUFSCHEMA_DEVICE` chooses the OpenCL device.

#![allow(dead_code, reason = "each test binary uses some of them")]

use bufschema::opencl::{MemoryPath, OpenClBuilder};
use bufschema::prelude::*;

/// Storing a program makes PoCL compile each of its kernels once more, so there is no program cache.
fn builder() -> OpenClBuilder {
    OpenCl::builder().cache(None)
}

/// A new accelerator, with its own counters and pools.
pub fn open(path: MemoryPath) -> OpenCl {
    builder().memory_path(path).build().unwrap()
}

/// The device with memory of its own, so that transfers can be counted.
pub fn discrete() -> OpenCl {
    open(MemoryPath::Discrete)
}

/// The device through each memory path that suits it.
pub fn each_opencl() -> Vec<OpenCl> {
    let natural = builder().build().unwrap();
    match natural.memory_path() {
        MemoryPath::Shared | MemoryPath::Mapped => vec![natural, discrete()],
        MemoryPath::Discrete => vec![natural],
    }
}

/// Those, and `Host`.
pub fn each_accelerator() -> Vec<std::sync::Arc<dyn Accelerator>> {
    each_opencl().iter().map(Accelerator::handle).chain([Host::new().handle()]).collect()
}
