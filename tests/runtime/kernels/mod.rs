//! The kernels that many tests launch, and the transfers that those count.

use bufschema::opencl::Kernel;
use bufschema::prelude::*;

#[opencl::program(file = "tests/runtime/kernels/basic.cl")]
pub trait Basic {
    fn add(x: &mut [u32], amount: u32);
    fn copy(from: &[u32], to: &mut [u32]);
    fn spin(x: &mut [u32], rounds: u32);
}

pub fn basic(cl: &OpenCl) -> BasicProgram {
    BasicProgram::bind(cl).unwrap()
}

/// The kernel `k` of this source.
#[track_caller]
pub fn kernel(cl: &OpenCl, source: &str) -> Kernel {
    cl.program(source).build().unwrap().kernel("k").unwrap()
}

pub fn counting(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

/// The number and the bytes of the uploads that `work` causes, and then of the downloads.
pub fn moved<T>(accelerator: &dyn Accelerator, work: impl FnOnce() -> T) -> [(u64, u64); 2] {
    let before = accelerator.transfers();
    work();
    let it = accelerator.transfers() - before;
    [(it.uploads, it.uploaded_bytes), (it.downloads, it.downloaded_bytes)]
}

pub const NONE: (u64, u64) = (0, 0);
