//! Kernels written in Rust: their OpenCL C, their builds and their launches.

mod build;
mod faults;
mod launch;
mod print;
mod shape;
mod stack;

pub(crate) use build::Builds;
pub(crate) use faults::Faults;
pub(crate) use launch::run;

use bufschema_core::Result;
use bufschema_core::kernel::Kernel;

/// The OpenCL C of a Rust kernel, as in `kernel_source(saxpy::kernel())`.
///
/// It is the form that suits any device and any grid. A launch fits it to its own.
///
/// # Errors
/// The kernel does something that a device cannot.
pub fn kernel_source(kernel: Kernel) -> Result<String> {
    let module = kernel.module()?;
    Ok(print::source(module, shape::Variant::general(module)).text)
}
