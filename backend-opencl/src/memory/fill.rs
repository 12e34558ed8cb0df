//! Repeats a pattern on the device, with a kernel where the driver's own fill can't be trusted.

use super::Block;
use crate::context::Context;
use crate::driver::KernelHandle;
use crate::program::binary::{Binary, Source};
use crate::queue::{Work, enqueue};
use bufschema_core::backend::{Command, Token};
use bufschema_core::{Operation, Result};
use std::ops::Range;
use std::ptr::null;
use std::sync::{Mutex, PoisonError};

const MOST_ITEMS: usize = 1 << 20;

/// The kernel, which is built on first use.
#[derive(Default)]
pub(crate) struct Fill(Mutex<Option<KernelHandle>>);

impl Fill {
    /// # Safety
    /// As for `DiscreteMemory::fill`.
    pub(super) unsafe fn run(
        &self,
        context: &Context,
        target: &Block,
        bytes: Range<usize>,
        pattern: &[u8],
        command: Command<'_>,
    ) -> Result<Token> {
        let (mem, len) = (target.mem.raw(), bytes.len());
        let work = Work { outputs: &[target.id], ..Work::new(Operation::Fill, len, command) };
        if bytes.end <= context.device.largest_fill_end {
            return context.enqueue(&work, |at| {
                enqueue!(clEnqueueFillBuffer(
                    at,
                    mem,
                    pattern.as_ptr().cast(),
                    pattern.len(),
                    bytes.start,
                    len
                ))
            });
        }
        let mut built = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kernel = match &*built {
            Some(kernel) => kernel,
            None => {
                let source = Source::own(include_str!("fill.cl"), &["Tile"]);
                built.insert(Binary::obtain(context, &source)?.create_kernel("fill")?)
            }
        };
        let [start, end] = [bytes.start, bytes.end].map(|offset| (offset as u64).to_ne_bytes());
        let (tile, items) =
            (pattern.repeat(128 / pattern.len()), (len / 16).clamp(8, MOST_ITEMS).next_power_of_two());
        context.enqueue(&work, |at| {
            // SAFETY: the lock is held, the block is alive, and the values suit the parameters.
            unsafe {
                kernel.set_handle(0, mem)?;
                let mut values = (1..).zip([&start[..], &end, &tile]);
                values
                    .try_for_each(|(index, value)| kernel.set(index, value.len(), value.as_ptr().cast()))?;
            }
            enqueue!(clEnqueueNDRangeKernel(at, kernel.raw(), 1, null(), &raw const items, null()))
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::{Device, MemoryPath, OpenCl};
    use bufschema_core::{Array, Buffer, Element};

    fn check<T: Element + PartialEq>(cl: &OpenCl, zero: T, value: T) {
        for range in [0..1, 3..5, 1..999, 17..1000] {
            let mut x = Buffer::<Array<T>>::create(cl, 1000).unwrap();
            x.put().and(x.part_mut().slice(range.clone())).and_then(|mut part| part.fill(value)).unwrap();
            let expected = (0..1000).map(|index| if range.contains(&index) { value } else { zero });
            assert!(x.copy_to(cl).unwrap().to_vec().unwrap().into_iter().eq(expected), "{range:?}");
        }
    }

    #[test]
    fn the_kernel_fills_any_range_with_any_pattern() {
        let mut device = Device::best().unwrap();
        device.largest_fill_end = 0;
        let cl = OpenCl::builder().memory_path(MemoryPath::Discrete).open(device, None).unwrap();
        check(&cl, 0u8, 7);
        check(&cl, 0u32, 0x0102_0304);
        check(&cl, [0u8; 128], std::array::from_fn(|index| index as u8));
    }
}
