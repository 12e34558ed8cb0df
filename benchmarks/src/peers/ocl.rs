//! The `ocl` crate.

use anyhow::Result;
use bufschema::opencl::Device;
use ocl::enums::{DeviceInfo, DeviceInfoResult};
use ocl::{Context, Queue};

/// A queue in a context of its own.
pub fn queue(device: &Device) -> Result<Queue> {
    let device = ocl::Device::from(unsafe { ocl::core::DeviceId::from_raw(device.raw()) });
    let DeviceInfoResult::Platform(platform) = device.info(DeviceInfo::Platform)? else {
        anyhow::bail!("the device names no platform");
    };
    let context = Context::builder().platform(ocl::Platform::new(platform)).devices(device).build()?;
    Ok(Queue::new(&context, device, None)?)
}

/// A program for the device of that queue.
pub fn program(queue: &Queue, source: &str) -> Result<ocl::Program> {
    Ok(ocl::Program::builder().src(source).devices(queue.device()).build(&queue.context())?)
}

/// A buffer on the device, with any contents.
pub fn buffer<T: ocl::OclPrm>(queue: &Queue, len: usize) -> Result<ocl::Buffer<T>> {
    Ok(ocl::Buffer::builder().queue(queue.clone()).len(len).build()?)
}
