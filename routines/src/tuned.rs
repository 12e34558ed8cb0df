//! How a routine finds its tuned OpenCL kernels. Without them, it runs its portable version.

use crate::{Float, Result};
use bufschema::opencl::opencl3::device::Device;
use bufschema::opencl::{DeviceKind, OpenCl, ProgramBuilder};
use bufschema::{Accelerator, Array};
use std::sync::Arc;

/// The items in a work-group that tuned kernels may count on.
pub(crate) const GROUP: usize = 256;

/// The bytes of local memory that tuned kernels may count on.
pub(crate) const LOCAL_MEMORY: usize = 32 << 10;

/// The kernels of a routine, and any scratch buffers. An accelerator has one value of each type.
pub(crate) trait Kernels: Sized + Send + Sync + 'static {
    fn build(cl: &OpenCl) -> bufschema::Result<Self>;
}

fn suitable(accelerator: &dyn Accelerator) -> Option<&OpenCl> {
    let suits = |cl: &&OpenCl| cl.device().largest_group >= GROUP && cl.device().local_memory >= LOCAL_MEMORY;
    accelerator.as_any().downcast_ref::<OpenCl>().filter(suits)
}

/// The tuned kernels for this accelerator, built on first use, if it can run them.
pub(crate) fn find<K: Kernels>(accelerator: &dyn Accelerator) -> Result<Option<Arc<K>>> {
    Ok(suitable(accelerator).map(|cl| cl.kept(K::build)).transpose()?)
}

/// The accelerator, if it can run tuned kernels and is no CPU.
pub(crate) fn gpu(accelerator: &dyn Accelerator) -> Option<&OpenCl> {
    suitable(accelerator).filter(|cl| cl.device().kind != DeviceKind::Cpu)
}

/// The major compute capability of an NVIDIA GPU under NVIDIA's driver, which takes inline PTX.
/// It is 0 for any other device.
pub(crate) fn nvidia(cl: &OpenCl) -> u32 {
    if !cl.device().has_extension("cl_nv_device_attribute_query") {
        return 0;
    }
    Device::new(cl.device().raw()).compute_capability_major_nv().unwrap_or(0)
}

/// Starts a program that has `float.cl`, and the macros `T`, `GROUP`, `NVIDIA` and `ON_CPU`.
pub(crate) fn program<T: Float>(cl: &OpenCl, source: &str) -> ProgramBuilder {
    cl.program([include_str!("float.cl"), "#line 1\n", source].concat())
        .declare::<Array<T>>()
        .define("T", T::C_NAME)
        .define("GROUP", GROUP)
        .define("NVIDIA", nvidia(cl))
        .define("ON_CPU", u8::from(cl.device().kind == DeviceKind::Cpu))
}
