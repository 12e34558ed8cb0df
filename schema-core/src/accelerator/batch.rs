//! Chains of transfers and launches.

use super::Accelerator;
use crate::{Buffer, Completion, Result, Schema};
use std::sync::Arc;

/// A chain from [`Accelerator::begin`]. Each step is queued at once, and none waits for the
/// device. After a step fails the rest are skipped, and [`end`](Self::end) reports it.
#[derive(Debug)]
#[must_use = "only `end` reports a failure"]
pub struct Batch {
    accelerator: Arc<dyn Accelerator>,
    outcome: Result<()>,
}

impl Batch {
    pub(super) fn new(accelerator: Arc<dyn Accelerator>) -> Self {
        Self { accelerator, outcome: Ok(()) }
    }

    /// Starts to upload what is stale on the device.
    pub fn put<S: Schema>(self, buffer: &Buffer<S>) -> Self {
        self.transfer(buffer, Buffer::put)
    }

    /// Starts to download what is stale on the host.
    pub fn get<S: Schema>(self, buffer: &Buffer<S>) -> Self {
        self.transfer(buffer, Buffer::get)
    }

    /// Runs a step, such as a launch.
    pub fn run<T>(mut self, step: impl FnOnce() -> Result<T>) -> Self {
        self.outcome = self.outcome.and_then(|()| step().map(drop));
        self
    }

    /// Waits for everything that is queued on the accelerator.
    ///
    /// # Errors
    /// The first step that failed, or a command that failed on the device.
    pub fn end(self) -> Result<()> {
        let finished = self.accelerator.finish();
        self.outcome.and(finished)
    }

    fn transfer<S: Schema>(self, buffer: &Buffer<S>, start: fn(&Buffer<S>) -> Result<Completion>) -> Self {
        let owned = buffer.storage().owner.check(&self.accelerator);
        self.run(|| owned.and_then(|()| start(buffer)))
    }
}
