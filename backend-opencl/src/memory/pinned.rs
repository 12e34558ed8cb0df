//! Pinned host memory: an `ALLOC_HOST_PTR` buffer that stays mapped, and that no kernel sees.

use super::Block;
use super::pool::{Pool, Pooled, Pools, Reusable};
use crate::context::Context;
use crate::driver::{self, Mem, Queue, Status, call};
use crate::queue::Enqueue;
use bufschema_core::Result;
use bufschema_core::backend::{DeviceMemory, HostMemory, alignment_for};
use opencl3::command_queue::finish;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR};
use opencl3::types::{CL_BLOCKING, cl_bool, cl_map_flags};
use std::ptr::{NonNull, null, null_mut};
use std::sync::{Arc, PoisonError};

/// Pinning is slow, and NVIDIA's driver pins this much at least. So blocks share a slab.
const SLAB: usize = 2 << 20;
/// A larger block only takes room that a slab has left, and starts no new one.
const LARGEST_SHARED: usize = 128 << 10;

/// Queues a mapping of the first `size` bytes.
pub(super) fn map(
    at: &Enqueue<'_>,
    mem: &Mem,
    blocking: cl_bool,
    flags: cl_map_flags,
    size: usize,
) -> Status<*mut u8> {
    let mut code = 0;
    let (count, waits) = (at.waits.len() as u32, at.wait_list());
    let start = driver::library().and_then(|library| {
        library.clEnqueueMapBuffer(
            at.queue,
            mem.raw(),
            blocking,
            flags,
            0,
            size,
            count,
            waits,
            at.event,
            &raw mut code,
        )
    });
    driver::status(start.map(|_| code)).map(|()| start.unwrap_or(null_mut()).cast())
}

/// Ends a mapping of memory that is about to be released, and waits for that.
pub(super) fn unmap_now(queue: &Queue, mem: &Mem, start: *mut u8) -> Status {
    call!(clEnqueueUnmapMemObject(queue.raw(), mem.raw(), start.cast(), 0, null(), null_mut()))?;
    finish(queue.raw())
}

pub(super) struct Slab {
    block: Block,
    start: NonNull<u8>,
    queue: Arc<Queue>,
}

// SAFETY: the pointer is only handed out, in pieces that are apart.
unsafe impl Send for Slab {}
// SAFETY: as above.
unsafe impl Sync for Slab {}

impl Slab {
    fn new(context: &Context, size: usize) -> Result<Arc<Self>> {
        // SAFETY: this flag takes no host memory.
        let block = unsafe { Block::new(context, CL_MEM_ALLOC_HOST_PTR, size, null_mut())? };
        let at = Enqueue { queue: context.spare_queue.raw(), waits: &[], event: null_mut() };
        let start = context.retrying(|| map(&at, &block.mem, CL_BLOCKING, CL_MAP_READ | CL_MAP_WRITE, size));
        let start = start.and_then(|start| NonNull::new(start).ok_or(opencl3::error_codes::CL_MAP_FAILURE));
        let start = start.map_err(|code| context.error("pinning host memory", size, code))?;
        Ok(Arc::new(Self { block, start, queue: context.spare_queue.clone() }))
    }

    /// The first offset from `used` on that suits a block of this size.
    fn place(&self, used: usize, size: usize) -> usize {
        let start = self.start.addr().get();
        (start + used).next_multiple_of(alignment_for(size)) - start
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        if let Err(code) = unmap_now(&self.queue, &self.block.mem, self.start.as_ptr()) {
            tracing::warn!(code, "the driver refused to unmap pinned memory");
        }
    }
}

pub(super) struct Pinned {
    slab: Arc<Slab>,
    offset: usize,
}

impl Pinned {
    pub(super) fn start(&self) -> NonNull<u8> {
        // SAFETY: the offset is inside the slab.
        unsafe { self.slab.start.add(self.offset) }
    }
}

impl Reusable for Pinned {
    fn pool(pools: &Pools) -> &Pool<Self> {
        &pools.pinned
    }

    fn create(context: &Context, size: usize) -> Result<Self> {
        let mut current = context.pools.slab.lock().unwrap_or_else(PoisonError::into_inner);
        let with_room = current.clone().filter(|(slab, used)| slab.place(*used, size) + size <= SLAB);
        if with_room.is_none() && size > LARGEST_SHARED {
            drop(current);
            let padded = size + alignment_for(size);
            let room = padded.min(context.device.largest_buffer.max(size));
            let slab = Slab::new(context, room)?;
            let offset = slab.place(0, size);
            if offset + size > room {
                let (device, limit) = (context.device.name.clone(), room - offset);
                return Err(bufschema_core::Error::BufferTooLarge { bytes: size, limit, device });
            }
            return Ok(Self { slab, offset });
        }
        let (slab, used) = match with_room {
            Some(with_room) => with_room,
            None => (Slab::new(context, SLAB)?, 0),
        };
        let offset = slab.place(used, size);
        *current = Some((slab.clone(), offset + size));
        Ok(Self { slab, offset })
    }
}

impl DeviceMemory for Pooled<Pinned> {
    fn free(self: Box<Self>) -> Result<()> {
        drop(self.into_inner());
        Ok(())
    }
}

// SAFETY: `create` aligns it and gives each byte out once, and the slab stays mapped while it lives.
unsafe impl HostMemory for Pooled<Pinned> {
    fn start(&self) -> NonNull<u8> {
        Pinned::start(self)
    }
}
