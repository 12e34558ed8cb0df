//! One `cl_mem`, with the sub-buffers through which kernels get its parts.

use super::pool::{Pool, Pools, Reusable};
use crate::context::Context;
use crate::driver::{Mem, Status, during};
use crate::queue::{Work, enqueue};
use bufschema_core::backend::{Rows, Token};
use bufschema_core::{Operation, Result};
use opencl3::memory::{CL_BUFFER_CREATE_TYPE_REGION, CL_MEM_READ_WRITE, create_buffer, create_sub_buffer};
use opencl3::types::{cl_buffer_region, cl_mem_flags};
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

const MOST_WINDOWS: usize = 64;

pub(crate) struct Block {
    /// Sub-buffers, the oldest first. They are released before the memory itself.
    windows: Mutex<Vec<(Range<usize>, Arc<Mem>)>>,
    pub(crate) mem: Mem,
    /// Unlike a handle, it is never reused.
    pub(crate) id: u64,
}

impl Block {
    /// # Safety
    /// `host` is as `flags` require, and outlives the block.
    pub(crate) unsafe fn new(
        context: &Context,
        flags: cl_mem_flags,
        size: usize,
        host: *mut c_void,
    ) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        // SAFETY: the caller's promise, and the driver hands over the new object.
        let create = || unsafe {
            create_buffer(context.handle.raw(), CL_MEM_READ_WRITE | flags, size, host)
                .map(|raw| Mem::own(raw))
        };
        let mem =
            context.retrying(create).map_err(|code| context.error("allocating a buffer", size, code))?;
        Ok(Self { windows: Mutex::default(), mem, id: NEXT_ID.fetch_add(1, Relaxed) })
    }

    /// A sub-buffer over `bytes`, which start where the device allows one to.
    ///
    /// NVIDIA's driver crashes on releasing sub-buffers that have overlapped. So any that overlap
    /// these bytes are released first, and if the caller still holds one, there is no new one.
    pub(crate) fn window(&self, bytes: Range<usize>) -> Status<Option<Arc<Mem>>> {
        let mut windows = self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, window)) = windows.iter().find(|(other, _)| *other == bytes) {
            return Ok(Some(window.clone()));
        }
        let overlaps = |other: &Range<usize>| other.start < bytes.end && bytes.start < other.end;
        windows.retain(|(other, window)| !overlaps(other) || Arc::strong_count(window) > 1);
        if windows.iter().any(|(other, _)| overlaps(other)) {
            return Ok(None);
        }
        let region = cl_buffer_region { origin: bytes.start, size: bytes.len() };
        // SAFETY: the driver checks the region, and hands over the new object.
        let window = Arc::new(unsafe {
            Mem::own(create_sub_buffer(
                self.mem.raw(),
                0,
                CL_BUFFER_CREATE_TYPE_REGION,
                (&raw const region).cast(),
            )?)
        });
        if windows.len() >= MOST_WINDOWS
            && let Some(oldest) = windows.iter().position(|(_, window)| Arc::strong_count(window) == 1)
        {
            windows.remove(oldest);
        }
        windows.push((bytes, window.clone()));
        Ok(Some(window))
    }

    /// Queues a copy into this block.
    ///
    /// # Safety
    /// Both sides are free of conflicting use from `after` until the token is complete.
    pub(crate) unsafe fn copy_from(
        &self,
        context: &Context,
        from: &Self,
        rows: Rows,
        after: Token,
        label: &str,
    ) -> Result<Token> {
        let Rows { len, count, from_pitch, to_pitch, .. } = rows;
        let work = Work {
            operation: Operation::Copy,
            label,
            bytes: len * count,
            after,
            bulk: false,
            outputs: &[self.id],
        };
        let (source, target) = (from.mem.raw(), self.mem.raw());
        context.enqueue(&work, |at| {
            if count == 1 {
                return enqueue!(clEnqueueCopyBuffer(at, source, target, rows.from, rows.to, len));
            }
            let (from, to, region) = ([rows.from, 0, 0], [rows.to, 0, 0], [len, count, 1]);
            let (from, to, region) = (from.as_ptr(), to.as_ptr(), region.as_ptr());
            enqueue!(clEnqueueCopyBufferRect(
                at, source, target, from, to, region, from_pitch, 0, to_pitch, 0
            ))
        })
    }

    pub(super) fn release(self) -> Result<()> {
        drop(self.windows);
        self.mem.release().map_err(during("freeing a buffer"))
    }
}

impl Reusable for Block {
    fn pool(pools: &Pools) -> &Pool<Self> {
        &pools.device
    }

    fn create(context: &Context, size: usize) -> Result<Self> {
        // SAFETY: these flags take no host memory.
        unsafe { Self::new(context, 0, size, null_mut()) }
    }
}
