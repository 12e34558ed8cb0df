//! The OpenCL backend of `bufschema`: devices, memory, programs and launches.
//!
//! The driver is loaded at run time, so nothing is needed to build. It must offer OpenCL 1.2.

mod accelerator;
mod c;
mod context;
mod device;
mod driver;
mod interop;
mod kept;
mod kernel;
mod memory;
mod program;
mod queue;
mod quirks;
mod rust;

pub use accelerator::{MemoryPath, OpenCl, OpenClBuilder};
pub use bufschema_derive::program;
pub use c::Declarations;
pub use device::{Device, DeviceKind, devices};
pub use interop::RawMemory;
pub use kernel::{Kernel, Raw};
pub use opencl3;
pub use program::{MacroValue, Program, ProgramBuilder};
pub use rust::kernel_source;

/// What generated code calls. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::program::include::Embedded;
    pub use crate::program::offer::Offer;
}
