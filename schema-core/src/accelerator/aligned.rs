//! Ordinary host memory, aligned for any element.

use super::memory::{Access, Command, DeviceMemory, HostMemory, SharedMemory};
use super::token::Token;
use crate::types::MAX_ALIGN;
use crate::{Error, Result};
use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// The alignment that host memory of this size needs. A schema's size is a multiple of its
/// alignment, so none is stricter. Large memory starts on a page, which drivers prefer.
pub fn alignment_for(bytes: usize) -> usize {
    if bytes >= 128 << 10 { MAX_ALIGN } else { (1 << (bytes | MAX_ALIGN).trailing_zeros()).max(128) }
}

/// Uninitialised bytes from the global allocator.
#[derive(Debug)]
pub struct AlignedBytes {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns its allocation, and only hands out a raw pointer.
unsafe impl Send for AlignedBytes {}
// SAFETY: as above.
unsafe impl Sync for AlignedBytes {}

impl AlignedBytes {
    /// At least `bytes` bytes, aligned to [`alignment_for`] them.
    ///
    /// # Errors
    /// Memory ran out.
    pub fn new(bytes: usize) -> Result<Self> {
        let layout = Layout::from_size_align(bytes.max(1), alignment_for(bytes));
        let layout = layout.map_err(|_| out_of_memory(bytes))?;
        // SAFETY: the size is not 0.
        let start = NonNull::new(unsafe { alloc::alloc(layout) }).ok_or_else(|| out_of_memory(bytes))?;
        prefer_huge_pages(start.as_ptr(), bytes);
        Ok(Self { start, layout })
    }
}

impl Drop for AlignedBytes {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

impl DeviceMemory for AlignedBytes {}

// SAFETY: `new` allocates with that alignment and size.
unsafe impl HostMemory for AlignedBytes {
    fn start(&self) -> NonNull<u8> {
        self.start
    }
}

// SAFETY: as above. There is no device to take turns with.
unsafe impl SharedMemory for AlignedBytes {
    fn is_always_mapped(&self) -> bool {
        true
    }

    fn map(&mut self, _: Access, _: Command<'_>) -> Result<NonNull<u8>> {
        Ok(self.start)
    }

    fn unmap(&mut self, _: Access, _: Command<'_>) -> Result<Token> {
        Ok(Token::DONE)
    }
}

/// An empty `Vec` with room for `len` elements, which are about to be written.
pub(crate) fn vec_for<T>(len: usize) -> Result<Vec<T>> {
    let (mut vec, bytes) = (Vec::<T>::new(), len.saturating_mul(size_of::<T>()));
    vec.try_reserve_exact(len).map_err(|_| out_of_memory(bytes))?;
    prefer_huge_pages(vec.as_mut_ptr().cast(), bytes);
    Ok(vec)
}

fn out_of_memory(bytes: usize) -> Error {
    Error::OutOfMemory { place: "the host".into(), bytes }
}

/// Page faults are most of the cost of filling new memory, and a huge page saves 511 in 512.
#[cfg(target_os = "linux")]
fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    const HUGE: usize = 2 << 20;
    let skip = start.align_offset(HUGE);
    let whole = bytes.saturating_sub(skip) / HUGE * HUGE;
    if whole > 0 {
        // SAFETY: the pages are inside the caller's allocation, and the advice changes no contents.
        unsafe { libc::madvise(start.add(skip).cast(), whole, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages(_: *mut u8, _: usize) {}
