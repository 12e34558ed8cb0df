//! The accelerator that needs no driver.

use crate::backend::{AlignedBytes, Counters, Launch, Memory, ProfileRecord, Token};
use crate::reflect::Layout;
use crate::{Accelerator, Completion, Operation, Profile, ProfileEntry, Result};
use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};
use std::time::Instant;

/// This machine's CPU and its ordinary memory. Clones are one accelerator.
#[derive(Clone, Debug)]
pub struct Host {
    counters: Arc<Counters>,
    profiler: Option<Arc<Profiler>>,
}

impl Host {
    /// A new accelerator. It cannot fail.
    pub fn new() -> Self {
        if ProfileRecord::is_requested() {
            Self::profiled()
        } else {
            Self { counters: Arc::default(), profiler: None }
        }
    }

    /// A new one that records each launch for [`Accelerator::profile_info`].
    pub fn profiled() -> Self {
        let profiler = Profiler {
            origin: Instant::now(),
            record: Mutex::default(),
            prints: ProfileRecord::is_requested(),
        };
        Self { counters: Arc::default(), profiler: Some(Arc::new(profiler)) }
    }
}

impl Default for Host {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Debug)]
struct Profiler {
    origin: Instant,
    record: Mutex<ProfileRecord>,
    prints: bool,
}

impl Profiler {
    fn record(&self) -> MutexGuard<'_, ProfileRecord> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn time<T>(&self, launch: &Launch<'_>, run: impl FnOnce() -> T) -> T {
        let (start, outcome, end) = (self.origin.elapsed(), run(), self.origin.elapsed());
        self.record().push(ProfileEntry {
            operation: Operation::Launch,
            label: launch.module().name.into(),
            bytes: launch.regions().map(|region| region.bytes().len()).sum(),
            lane: 0,
            queued: start,
            submitted: start,
            start,
            end,
        });
        outcome
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        if self.prints {
            ProfileRecord::print("Host", Ok(self.record().take()));
        }
    }
}

// SAFETY: `AlignedBytes` keeps the contract of shared memory, and no work is ever in flight.
unsafe impl Accelerator for Host {
    fn name(&self) -> &str {
        "Host"
    }

    fn largest_buffer(&self) -> usize {
        isize::MAX as usize
    }

    fn handle(&self) -> Arc<dyn Accelerator> {
        Arc::new(self.clone())
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn counters(&self) -> &Counters {
        &self.counters
    }

    fn allocate(&self, layout: &Layout) -> Result<Memory> {
        Ok(Memory::Shared(Box::new(AlignedBytes::new(layout.size())?)))
    }

    fn wait(&self, _: Token) -> Result<()> {
        Ok(())
    }

    fn poll(&self, _: Token, _: Option<&Waker>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn run_kernel(&self, launch: &Launch<'_>) -> Result<Completion> {
        let run = || crate::kernel::native::run(self, launch);
        self.profiler.as_ref().map_or_else(run, |profiler| profiler.time(launch, run))
    }

    fn profile_info(&self) -> Result<Profile> {
        Ok(self.profiler.as_ref().map(|profiler| profiler.record().take()).unwrap_or_default())
    }

    fn flush(&self) -> Result<()> {
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        Ok(())
    }
}
