//! Values that were worked out from some bytes of a buffer, kept until those bytes are written.

use super::Bytes;
use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type Entry = (Bytes, Arc<dyn Any + Send + Sync>);

#[derive(Default)]
pub(crate) struct Memos(Mutex<Vec<Entry>>);

impl Memos {
    fn lock(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get_or_make<M: Any + Send + Sync, E>(
        &self,
        bytes: Bytes,
        make: impl FnOnce() -> Result<M, E>,
    ) -> Result<Arc<M>, E> {
        let find = |entries: &[Entry]| {
            entries.iter().filter(|entry| entry.0 == bytes).find_map(|entry| entry.1.clone().downcast().ok())
        };
        if let Some(memo) = find(&self.lock()) {
            return Ok(memo);
        }
        // `make` uses the buffer, so it runs unlocked, and another thread may finish first.
        let made = Arc::new(make()?);
        let mut entries = self.lock();
        Ok(find(&entries).unwrap_or_else(|| {
            entries.push((bytes.clone(), made.clone()));
            made
        }))
    }

    /// Comes before every write, and before any other lock: a memo may own buffers.
    pub(super) fn forget(&self, written: &Bytes) {
        let overlaps = |(bytes, _): &mut Entry| bytes.start < written.end && written.start < bytes.end;
        let stale: Vec<_> = self.lock().extract_if(.., overlaps).collect();
        drop(stale);
    }

    /// [`forget`](Self::forget), with no lock to take in the usual case.
    #[inline]
    pub(super) fn forget_mut(&mut self, written: &Bytes) {
        if !self.0.get_mut().is_ok_and(|entries| entries.is_empty()) {
            self.forget(written);
        }
    }
}
