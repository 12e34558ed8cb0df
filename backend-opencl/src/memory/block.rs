//! One `cl_mem`, with the sub-buffers through which kernels get its parts.

use super::pool::{Pool, Pools, Reusable};
use crate::context::Context;
use crate::driver::{Mem, Status, during};
use crate::queue::{Work, enqueue};
use bufschema_core::backend::{Rows, Token};
use bufschema_core::{Operation, Result};
use opencl3::memory::{
    CL_BUFFER_CREATE_TYPE_REGION, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, create_buffer, create_sub_buffer,
};
use opencl3::types::{cl_buffer_region, cl_mem, cl_mem_flags};
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

const MOST_WINDOWS: usize = 64;

/// A block or a sub-buffer, as a kernel's argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub(crate) mem: cl_mem,
    pub(crate) id: u64,
}

fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

struct Window {
    bytes: Range<usize>,
    mem: Mem,
    id: u64,
}

impl Window {
    fn pointer(&self) -> Pointer {
        Pointer { mem: self.mem.raw(), id: self.id }
    }
}

pub(crate) struct Block {
    /// Sub-buffers, the oldest first. They are released before the memory itself.
    windows: Mutex<Vec<Window>>,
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
        // SAFETY: the caller's promise, and the driver hands over the new object.
        let create = || unsafe {
            create_buffer(context.handle.raw(), CL_MEM_READ_WRITE | flags, size, host)
                .map(|raw| Mem::own(raw))
        };
        let mem =
            context.retrying(create).map_err(|code| context.error("allocating a buffer", size, code))?;
        Ok(Self { windows: Mutex::default(), mem, id: new_id() })
    }

    /// A small block of zeros, with no command to wait for.
    pub(crate) fn zeroed(context: &Context, size: usize) -> Result<Self> {
        let mut zeros = vec![0u8; size];
        // SAFETY: the driver copies the zeros before it returns.
        unsafe { Self::new(context, CL_MEM_COPY_HOST_PTR, size, zeros.as_mut_ptr().cast()) }
    }

    /// All of it, for a kernel.
    #[inline]
    pub(crate) fn pointer(&self) -> Pointer {
        Pointer { mem: self.mem.raw(), id: self.id }
    }

    /// A sub-buffer over `bytes`, which start where the device allows one to. It lives until a
    /// later call that does not list it as `held`.
    ///
    /// NVIDIA's driver crashes on releasing sub-buffers that have overlapped. So any that overlap
    /// these bytes are released first, and if one of them is held, there is no new one.
    #[inline]
    pub(crate) fn window(&self, bytes: Range<usize>, held: &[Pointer]) -> Status<Option<Pointer>> {
        let mut windows = self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        match windows.iter().find(|window| window.bytes == bytes) {
            Some(window) => Ok(Some(window.pointer())),
            None => self.open(&mut windows, bytes, held),
        }
    }

    #[cold]
    fn open(
        &self,
        windows: &mut Vec<Window>,
        bytes: Range<usize>,
        held: &[Pointer],
    ) -> Status<Option<Pointer>> {
        let overlaps = |window: &Window| window.bytes.start < bytes.end && bytes.start < window.bytes.end;
        let is_held = |window: &Window| held.contains(&window.pointer());
        windows.retain(|window| !overlaps(window) || is_held(window));
        if windows.iter().any(overlaps) {
            return Ok(None);
        }
        if windows.len() >= MOST_WINDOWS
            && let Some(oldest) = windows.iter().position(|window| !is_held(window))
        {
            windows.remove(oldest);
        }
        let region = cl_buffer_region { origin: bytes.start, size: bytes.len() };
        // SAFETY: the driver checks the region, and hands over the new object.
        let mem = unsafe {
            Mem::own(create_sub_buffer(
                self.mem.raw(),
                0,
                CL_BUFFER_CREATE_TYPE_REGION,
                (&raw const region).cast(),
            )?)
        };
        windows.push(Window { bytes, mem, id: new_id() });
        Ok(windows.last().map(Window::pointer))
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
