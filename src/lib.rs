//! Hand structured data to GPUs: derived layouts, automatic transfers and checked kernels.

mod choice;
#[cfg(doctest)]
mod manual;

pub use bufschema_core::*;
pub use bufschema_derive::{Schema, device, kernel};
pub use bufschema_opencl as opencl;
pub use choice::default_accelerator;

/// What most programs need. It leaves out `Result` and `Error`, whose names programs often have.
pub mod prelude {
    pub use crate::kernel::{Item, Shared};
    pub use crate::opencl::{self, OpenCl};
    pub use crate::stock::*;
    pub use crate::vector::*;
    pub use crate::{
        Accelerator, BoundSchema, Buffer, Completion, Element, Grid, Host, Local, Part, PartMut, SameAs,
        Schema, Shaped, assume_const, bf16, device, f16, kernel,
    };
}
