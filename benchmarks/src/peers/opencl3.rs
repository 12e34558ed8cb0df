//! The `opencl3` crate, used as an expert would.

use anyhow::{Result, anyhow};
use bufschema::opencl::Device;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};
use std::ptr::{null, null_mut};

/// A context and a queue of its own.
pub struct Expert {
    pub queue: CommandQueue,
    pub context: Context,
    shares_memory: bool,
}

impl Expert {
    pub fn new(device: &Device) -> Result<Self> {
        let context = Context::from_device(&opencl3::device::Device::new(device.raw()))?;
        let queue = CommandQueue::create_default(&context, 0)?;
        Ok(Self { queue, context, shares_memory: device.shares_memory })
    }

    pub fn kernel(&self, source: &str, name: &str) -> Result<Kernel> {
        let program = Program::create_and_build_from_source(&self.context, source, "");
        Ok(Kernel::create(&program.map_err(|log| anyhow!(log))?, name)?)
    }

    /// A buffer on the device, with any contents.
    pub fn buffer(&self, len: usize) -> Result<Buffer<f32>> {
        Ok(unsafe { Buffer::create(&self.context, CL_MEM_READ_WRITE, len, null_mut())? })
    }

    /// Queues a kernel whose arguments are set, with no event.
    pub fn launch(&self, kernel: &Kernel, items: usize) -> Result<()> {
        let library = cl3::load_library().as_ref().map_err(|error| anyhow!("{error:?}"))?;
        let (queue, kernel) = (self.queue.get(), kernel.get());
        let code =
            library.clEnqueueNDRangeKernel(queue, kernel, 1, null(), &items, null(), 0, null(), null_mut());
        anyhow::ensure!(code == Some(0), "the launch failed with {code:?}");
        Ok(())
    }

    /// Memory for round trips: pinned beside a buffer on the device, or else only mapped.
    pub fn pinned(&self, len: usize) -> Result<Pinned<'_>> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
        let host = unsafe { Buffer::create(&self.context, flags, len, null_mut())? };
        let device = (!self.shares_memory).then(|| self.buffer(len)).transpose()?;
        let mut pinned = Pinned { expert: self, host, device, start: null_mut(), len };
        pinned.map()?;
        Ok(pinned)
    }
}

/// See [`Expert::pinned`]. Between round trips it is mapped.
pub struct Pinned<'a> {
    expert: &'a Expert,
    host: Buffer<f32>,
    device: Option<Buffer<f32>>,
    start: *mut std::ffi::c_void,
    len: usize,
}

impl Pinned<'_> {
    fn map(&mut self) -> Result<()> {
        let (queue, flags) = (&self.expert.queue, CL_MAP_READ | CL_MAP_WRITE);
        unsafe {
            queue.enqueue_map_buffer(&self.host, CL_BLOCKING, flags, 0, 4 * self.len, &mut self.start, &[])?
        };
        Ok(())
    }

    pub fn values(&mut self) -> &mut [f32] {
        unsafe { std::slice::from_raw_parts_mut(self.start.cast(), self.len) }
    }

    /// Uploads this while `other` is downloaded through a second queue, with no kernel between.
    pub fn cross(&mut self, other: &mut Self, second: &CommandQueue) -> Result<()> {
        let (up, down) = (std::ptr::from_mut(self.values()), std::ptr::from_mut(other.values()));
        let (Some(to), Some(from)) = (&mut self.device, &other.device) else { return Ok(()) };
        unsafe { self.expert.queue.enqueue_write_buffer(to, CL_NON_BLOCKING, 0, &*up, &[])? };
        self.expert.queue.flush()?;
        unsafe { second.enqueue_read_buffer(from, CL_BLOCKING, 0, &mut *down, &[])? };
        Ok(self.expert.queue.finish()?)
    }

    /// Uploads, runs one item for each value with the buffer as argument 0, and downloads.
    pub fn round_trip(&mut self, kernel: &Kernel) -> Result<()> {
        let (queue, values) = (&self.expert.queue, std::ptr::from_mut(self.values()));
        unsafe {
            let Some(device) = &mut self.device else {
                queue.enqueue_unmap_mem_object(self.host.get(), self.start, &[])?;
                kernel.set_arg(0, &self.host.get())?;
                self.expert.launch(kernel, self.len)?;
                return self.map();
            };
            queue.enqueue_write_buffer(device, CL_NON_BLOCKING, 0, &*values, &[])?;
            kernel.set_arg(0, &device.get())?;
            self.expert.launch(kernel, self.len)?;
            queue.enqueue_read_buffer(device, CL_BLOCKING, 0, &mut *values, &[])?;
        }
        Ok(())
    }
}

impl Drop for Pinned<'_> {
    fn drop(&mut self) {
        let _ = unsafe { self.expert.queue.enqueue_unmap_mem_object(self.host.get(), self.start, &[]) };
        let _ = self.expert.queue.finish();
    }
}
