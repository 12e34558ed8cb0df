//! Buffers for results in between. Dropping a buffer waits for its kernels, so they are kept for
//! the next call.

use crate::Result;
use bufschema::opencl::OpenCl;
use bufschema::{Accelerator, Array, Buffer, Element, PartMut};
use std::sync::{Mutex, PoisonError};

/// An accelerator keeps no buffer of more bytes than this.
const LARGEST_KEPT: usize = 64 << 20;

/// The buffers that no call is using.
pub(crate) struct Scratch<T: Element>(Mutex<Vec<Buffer<Array<T>>>>);

impl<T: Element> Scratch<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::default())
    }

    /// Lends `work` at least this many elements, with any contents. The accelerator is always the same.
    pub(crate) fn lend<R>(
        &self,
        accelerator: &dyn Accelerator,
        len: usize,
        work: impl FnOnce(PartMut<'_, T>) -> Result<R>,
    ) -> Result<R> {
        let spare = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let last = spare().pop();
        let mut buffer = match last.filter(|buffer| buffer.len() >= len) {
            Some(buffer) => buffer,
            None => Buffer::<Array<T>>::create(accelerator, len)?.with_label("scratch"),
        };
        // After an error its contents may be lost, so it is not kept.
        let result = work(buffer.part_mut())?;
        buffer.part_mut().discard();
        spare().push(buffer);
        Ok(result)
    }
}

/// Lends `work` exactly this many elements, from the accelerator's own scratch.
pub(crate) fn with<T: Element, R>(
    accelerator: &dyn Accelerator,
    len: usize,
    work: impl FnOnce(PartMut<'_, T>) -> Result<R>,
) -> Result<R> {
    let cl = accelerator.as_any().downcast_ref::<OpenCl>();
    let Some(cl) = cl.filter(|_| len <= LARGEST_KEPT / size_of::<T>()) else {
        return Scratch::new().lend(accelerator, len, work);
    };
    let (cl, scratch) = &*cl.kept(|cl| Ok((cl.clone(), Scratch::<T>::new())))?;
    scratch.lend(cl, len.next_power_of_two(), |all| work(all.slice(..len)?))
}

#[cfg(test)]
mod tests {
    use super::{LARGEST_KEPT, with};
    use bufschema::opencl::{MemoryPath, OpenCl};

    #[test]
    fn a_large_buffer_is_given_back() {
        let cl = OpenCl::builder().memory_path(MemoryPath::Discrete).build().unwrap();
        let pooled_after = |len| {
            with::<u8, _>(&cl, len, |mut bytes| Ok(bytes.as_mut().slice(..1)?.fill(1)?)).unwrap();
            cl.pooled_bytes()
        };
        assert!(pooled_after(LARGEST_KEPT) < LARGEST_KEPT);
        assert!(pooled_after(LARGEST_KEPT + 1) > LARGEST_KEPT);
    }
}
