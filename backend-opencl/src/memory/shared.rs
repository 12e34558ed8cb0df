//! Memory that the device shares with the host: `USE_HOST_PTR`, mapped whole while the host has it.

use super::pool::{Pool, Pooled, Pools, Reusable};
use super::{Block, pinned};
use crate::context::Context;
use crate::driver::{Queue, during};
use crate::queue::{Work, enqueue};
use bufschema_core::backend::{Access, AlignedBytes, Command, DeviceMemory, HostMemory, SharedMemory, Token};
use bufschema_core::{Error, Operation, Result};
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_USE_HOST_PTR};
use opencl3::types::CL_NON_BLOCKING;
use std::ptr::NonNull;
use std::sync::Arc;

/// A block over our own bytes. It keeps its mapping in the pool, as its next user starts on the host.
pub(super) struct Mapped {
    block: Block,
    bytes: AlignedBytes,
    size: usize,
    mapping: Option<Access>,
    /// Whether the device was allowed to write since the last mapping.
    is_stale: bool,
    /// The last command that maps or unmaps it.
    last_change: Token,
    queue: Arc<Queue>,
}

impl Reusable for Mapped {
    fn pool(pools: &Pools) -> &Pool<Self> {
        &pools.shared
    }

    fn create(context: &Context, size: usize) -> Result<Self> {
        let bytes = AlignedBytes::new(size)
            .or_else(|error| if context.pools.clear() { AlignedBytes::new(size) } else { Err(error) })?;
        // SAFETY: `bytes` has this size, and is dropped after the block.
        let block = unsafe { Block::new(context, CL_MEM_USE_HOST_PTR, size, bytes.start().as_ptr().cast())? };
        Ok(Self {
            block,
            bytes,
            size,
            mapping: None,
            is_stale: false,
            last_change: Token::DONE,
            queue: context.spare_queue.clone(),
        })
    }
}

impl Mapped {
    fn unmap_now(&mut self) -> Result<()> {
        let unmap = |_| pinned::unmap_now(&self.queue, &self.block.mem, self.bytes.start().as_ptr());
        self.mapping.take().map_or(Ok(()), unmap).map_err(during("freeing a buffer"))
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        if let Err(error) = self.unmap_now() {
            tracing::warn!(%error);
        }
    }
}

pub(super) struct Shared(Pooled<Mapped>);

impl Shared {
    pub(super) fn new(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        Pooled::new(context, bytes).map(Self)
    }

    pub(super) fn block(&self) -> &Block {
        &self.0.block
    }

    fn end_mapping(&mut self, command: Command<'_>) -> Result<Token> {
        if self.0.mapping.is_none() {
            return Ok(Token::DONE);
        }
        let (mem, start) = (self.block().mem.raw(), self.0.bytes.start().as_ptr().cast());
        let work = Work::new(Operation::Unmap, self.0.size, command);
        self.0.last_change =
            self.0.context.enqueue(&work, |at| enqueue!(clEnqueueUnmapMemObject(at, mem, start)))?;
        self.0.mapping = None;
        Ok(self.0.last_change)
    }

    #[cold]
    fn remap(&mut self, access: Access, command: Command<'_>) -> Result<()> {
        self.end_mapping(command)?;
        let (context, size) = (self.0.context.clone(), self.0.size);
        let work = Work {
            after: command.after.join(self.0.last_change),
            ..Work::new(Operation::Map, size, command)
        };
        let flags = if access == Access::Read { CL_MAP_READ } else { CL_MAP_READ | CL_MAP_WRITE };
        let mut start = std::ptr::null_mut();
        self.0.last_change = context.enqueue(&work, |at| {
            pinned::map(&at, &self.block().mem, CL_NON_BLOCKING, flags, size).map(|mapped| start = mapped)
        })?;
        context.queues.wait(self.0.last_change)?;
        if start != self.0.bytes.start().as_ptr() {
            let reason = "maps shared memory at another address: open it with `MemoryPath::Discrete`".into();
            return Err(Error::Unsupported { device: context.device.name.clone(), reason });
        }
        (self.0.mapping, self.0.is_stale) = (Some(access), false);
        Ok(())
    }
}

impl DeviceMemory for Shared {
    fn free(self: Box<Self>) -> Result<()> {
        self.0.context.queues.wait(self.0.last_change).and(self.0.into_inner().unmap_now())
    }
}

// SAFETY: the pointer is that of `bytes`. OpenCL lets kernels read memory that is mapped for
// reading, and any other use ends the mapping first. A device that works in place is only waited for.
unsafe impl SharedMemory for Shared {
    fn is_always_mapped(&self) -> bool {
        self.0.context.is_in_place
    }

    #[inline]
    fn map(&mut self, access: Access, command: Command<'_>) -> Result<NonNull<u8>> {
        if self.0.context.is_in_place {
            self.0.context.queues.wait(command.after)?;
        } else if self.0.mapping != Some(access)
            && let Err(error) = self.remap(access, command)
        {
            // The core knows nothing of a command that was queued by a call that then failed.
            let queues = &self.0.context.queues;
            let _ = queues.wait(self.0.last_change.join(command.after));
            // A device that will never run again leaves the host whatever it did not write.
            if self.0.is_stale || !queues.has_failed() {
                return Err(error);
            }
        }
        Ok(self.0.bytes.start())
    }

    fn unmap(&mut self, access: Access, command: Command<'_>) -> Result<Token> {
        if (self.0.mapping, access) == (Some(Access::Read), Access::Read) {
            return Ok(Token::DONE);
        }
        let unmapped = self.end_mapping(command)?;
        self.0.is_stale |= access == Access::Write && !self.0.context.queues.has_failed();
        Ok(unmapped)
    }
}
