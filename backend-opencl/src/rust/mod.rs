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
/// It is the form that suits any device and any grid. A launch fits the last function, the entry,
/// to its own.
///
/// # Errors
/// The kernel does something that a device cannot.
pub fn kernel_source(kernel: Kernel) -> Result<String> {
    Ok(print::source(kernel.module()?, shape::Variant::GENERAL).text)
}
