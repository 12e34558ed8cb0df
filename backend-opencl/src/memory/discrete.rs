//! Memory on a device that has its own, and the commands that move its bytes.

use super::pinned::Pinned;
use super::pool::Pooled;
use super::{Block, block_of};
use crate::context::Context;
use crate::queue::{Work, enqueue};
use bufschema_core::backend::{Command, DeviceMemory, DiscreteMemory, HostMemory, Rows, Token};
use bufschema_core::{Operation, Result};
use opencl3::types::CL_NON_BLOCKING;
use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

pub(crate) struct Discrete {
    block: Pooled<Block>,
}

impl Discrete {
    pub(crate) fn new(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        Ok(Self { block: Pooled::new(context, bytes)? })
    }

    #[inline]
    pub(crate) fn block(&self) -> &Block {
        &self.block
    }

    fn context(&self) -> &Arc<Context> {
        &self.block.context
    }
}

impl DeviceMemory for Discrete {
    fn free(self: Box<Self>) -> Result<()> {
        self.block.into_inner().release()
    }
}

// SAFETY: each method queues the OpenCL command of that meaning, after `command.after`.
unsafe impl DiscreteMemory for Discrete {
    fn allows_overlap(&self) -> bool {
        self.context().device.allows_overlap()
    }

    fn allocate_host(&self, bytes: usize) -> Result<Box<dyn HostMemory>> {
        Ok(Box::new(Pooled::<Pinned>::new(self.context(), bytes)?))
    }

    unsafe fn upload(&self, bytes: Range<usize>, from: *const u8, command: Command<'_>) -> Result<Token> {
        let (mem, len) = (self.block.mem.raw(), bytes.len());
        self.context().enqueue(&Work::new(Operation::Write, len, command), |at| {
            enqueue!(clEnqueueWriteBuffer(at, mem, CL_NON_BLOCKING, bytes.start, len, from.cast()))
        })
    }

    unsafe fn scatter(
        &self,
        pieces: &[Range<usize>],
        host: *const u8,
        command: Command<'_>,
    ) -> Result<Token> {
        // SAFETY: the caller's promise.
        unsafe { self.context().scatter.run(self.context(), &self.block, pieces, host, command) }
    }

    unsafe fn download(&self, bytes: Range<usize>, to: *mut u8, command: Command<'_>) -> Result<Token> {
        let (mem, len) = (self.block.mem.raw(), bytes.len());
        self.context().enqueue(&Work::new(Operation::Read, len, command), |at| {
            enqueue!(clEnqueueReadBuffer(at, mem, CL_NON_BLOCKING, bytes.start, len, to.cast()))
        })
    }

    unsafe fn fill(&self, bytes: Range<usize>, pattern: &[u8], command: Command<'_>) -> Result<Token> {
        // SAFETY: the caller's promise.
        unsafe { self.context().fill.run(self.context(), &self.block, bytes, pattern, command) }
    }

    unsafe fn copy(&self, from: &dyn Any, rows: Rows, command: Command<'_>) -> Result<Token> {
        // SAFETY: the caller's promise.
        unsafe { self.block.copy_from(self.context(), block_of(from), rows, command.after, command.label) }
    }
}
