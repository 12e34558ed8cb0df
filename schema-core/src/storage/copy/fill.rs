//! Sets every element of some bytes to one value.

use crate::Result;
use crate::backend::Rows;
use crate::parallel::{self, Pointer};
use crate::storage::{Bytes, Intent, Region, Sides, Storage};

impl Storage {
    /// Repeats one element over `bytes`.
    ///
    /// # Safety
    /// See [`crate::storage`]. `element` is a valid value of the type that is there.
    pub(crate) unsafe fn fill(&self, bytes: Bytes, element: &[u8]) -> Result<()> {
        let Some(first) = element.first().filter(|_| !bytes.is_empty()) else { return Ok(()) };
        let pattern = if element.iter().all(|byte| byte == first) { &element[..1] } else { element };
        // SAFETY: the caller's promise.
        self.overwrite(&bytes, || unsafe { self.repeat(bytes.clone(), pattern) })
    }

    /// # Safety
    /// As for [`fill`](Self::fill), and `bytes` are not empty.
    unsafe fn repeat(&self, bytes: Bytes, pattern: &[u8]) -> Result<()> {
        let mut locked = self.lock();
        // SAFETY: the caller's promise; every write below is inside `bytes`.
        unsafe {
            if let Sides::Shared(it) = locked.get_mut() {
                let to = Pointer(it.host(&self.owner, bytes.clone(), Intent::Overwrite)?.add(bytes.start));
                let tile = pattern.repeat((bytes.len().min(4096) / pattern.len()).max(1));
                parallel::split(bytes.len().div_ceil(tile.len()), tile.len(), |share| {
                    for offset in share.map(|index| index * tile.len()) {
                        to.at(offset)
                            .copy_from_nonoverlapping(tile.as_ptr(), tile.len().min(bytes.len() - offset));
                    }
                });
                return Ok(());
            }
            drop(locked);
            let size = pattern.len();
            if size.is_power_of_two() && size <= 128 && bytes.start.is_multiple_of(size) {
                let region = Region { storage: self, bytes: bytes.clone(), intent: Intent::Overwrite };
                return self.on_device(&[region], |memory, _, command| memory.fill(bytes, pattern, command));
            }
            // A device repeats no other pattern itself, so it doubles the first element instead.
            self.store(bytes.start..bytes.start + size, pattern.as_ptr())?;
            let mut done = size;
            while done < bytes.len() {
                let len = done.min(bytes.len() - done);
                self.copy_on_device(self, Rows::one(bytes.start, bytes.start + done, len))
                    .inspect_err(|error| self.lock().get_mut().lose(bytes.clone(), error))?;
                done += len;
            }
        }
        Ok(())
    }
}
