//! Buffers for results in between. Dropping a buffer waits for its kernels, so an OpenCL
//! accelerator keeps these for the next call.

use crate::Result;
use bufschema::opencl::OpenCl;
use bufschema::{Accelerator, Array, Buffer, Element, PartMut};
use std::sync::{Mutex, PoisonError};

/// The buffers that no call is using.
struct Spare<T: Element>(Mutex<Vec<Buffer<Array<T>>>>);

/// Lends `work` this many elements, with any contents.
pub(crate) fn with<T: Element, R>(
    accelerator: &dyn Accelerator,
    len: usize,
    work: impl FnOnce(PartMut<'_, T>) -> Result<R>,
) -> Result<R> {
    let Some(cl) = accelerator.as_any().downcast_ref::<OpenCl>() else {
        return work(Buffer::<Array<T>>::create(accelerator, len)?.part_mut());
    };
    let kept = cl.kept(|cl| Ok((cl.clone(), Spare::<T>(Mutex::default()))))?;
    let (cl, spare) = (&kept.0, || kept.1.0.lock().unwrap_or_else(PoisonError::into_inner));
    let last = spare().pop();
    let mut buffer = match last.filter(|buffer| buffer.len() >= len) {
        Some(buffer) => buffer,
        None => Buffer::<Array<T>>::create(cl, len.next_power_of_two())?.with_label("scratch"),
    };
    // After an error its contents may be lost, so it is not kept.
    let result = work(buffer.part_mut().slice(..len)?)?;
    spare().push(buffer);
    Ok(result)
}
