//! Values that were worked out from some bytes of a buffer, kept until those bytes are written.

use super::{Bytes, overlap};
use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type Entry = (Bytes, Arc<dyn Any + Send + Sync>);

#[derive(Default)]
pub(crate) struct Memos {
    entries: Mutex<Vec<Entry>>,
    /// Spares the writers of most buffers the lock. The borrow of the bytes orders it.
    is_used: AtomicBool,
}

impl Memos {
    fn lock(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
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
        self.is_used.store(true, Relaxed);
        let mut entries = self.lock();
        Ok(find(&entries).unwrap_or_else(|| {
            entries.push((bytes.clone(), made.clone()));
            made
        }))
    }

    /// Comes before every write, and before any other lock: a memo may own buffers.
    #[inline]
    pub(super) fn forget(&self, written: &Bytes) {
        if self.is_used.load(Relaxed) {
            let stale: Vec<_> = self.lock().extract_if(.., |(bytes, _)| overlap(bytes, written)).collect();
            drop(stale);
        }
    }
}
