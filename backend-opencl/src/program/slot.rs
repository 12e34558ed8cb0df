//! Keeps the programs of accelerators on PoCL's CPU devices apart.
//!
//! PoCL counts the users of each build of a kernel, but on release it tells two builds apart only
//! by the program's hash and the group size. So it aborts if two queues run one kernel at once over
//! different kinds of grid. An accelerator has one queue for kernels, and a macro gives it hashes
//! that no other live one has.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

static TAKEN: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// The smallest number that was free, so that the caches serve later accelerators too.
pub(crate) struct Slot(usize);

impl Slot {
    pub(crate) fn take() -> Self {
        let mut taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        Self((0..).find(|&number| taken.insert(number)).unwrap_or_default())
    }

    /// The compiler's options, with the macro.
    pub(super) fn mark(&self, options: &str) -> String {
        if self.0 == 0 { options.into() } else { format!("{options} -D BUFSCHEMA_SLOT={}", self.0) }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        TAKEN.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
    }
}
