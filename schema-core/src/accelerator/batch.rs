//! Chains of transfers and launches.

use super::Accelerator;
use crate::{Buffer, Completion, Result, Schema};
use std::any::Any;
use std::sync::Arc;

/// A chain from [`Accelerator::begin`]. Each step is queued at once, and none waits for the
/// device. After a step fails the rest are skipped, and [`end`](Self::end) reports it.
#[derive(Debug)]
#[must_use = "only `end` reports a failure"]
pub struct Batch {
    accelerator: Arc<dyn Accelerator>,
    outcome: Result<()>,
    /// The launches that may have faulted. None covers another.
    doubted: Vec<Completion>,
}

impl Batch {
    /// With more doubted launches than this they are waited for, so that memory stays bounded.
    const MOST_DOUBTED: usize = 1024;

    pub(super) fn new(accelerator: Arc<dyn Accelerator>) -> Self {
        Self { accelerator, outcome: Ok(()), doubted: Vec::new() }
    }

    /// Starts to upload what is stale on the device.
    pub fn put<S: Schema>(self, buffer: &Buffer<S>) -> Self {
        self.transfer(buffer, Buffer::put)
    }

    /// Starts to download what is stale on the host.
    pub fn get<S: Schema>(self, buffer: &Buffer<S>) -> Self {
        self.transfer(buffer, Buffer::get)
    }

    /// Runs a step, such as a launch. If it gives the [`Completion`] of a Rust kernel, a fault of
    /// that kernel is a failure of the batch.
    pub fn run<T: Any>(mut self, step: impl FnOnce() -> Result<T>) -> Self {
        if self.outcome.is_ok() {
            self.outcome = step()
                .and_then(|made| (&made as &dyn Any).downcast_ref().map_or(Ok(()), |it| self.watch(it)));
        }
        self
    }

    /// Waits for everything that is queued on the accelerator.
    ///
    /// # Errors
    /// The first step that failed, or a command that failed or faulted on the device.
    pub fn end(mut self) -> Result<()> {
        let finished = self.accelerator.finish();
        self.settle().and(self.outcome).and(finished)
    }

    fn watch(&mut self, launch: &Completion) -> Result<()> {
        let Some(doubt) = launch.doubt() else { return Ok(()) };
        match self.doubted.iter_mut().find(|other| other.doubt().is_some_and(|it| doubt.covers(it))) {
            Some(covered) => covered.clone_from(launch),
            None => self.doubted.push(launch.clone()),
        }
        if self.doubted.len() > Self::MOST_DOUBTED { self.settle() } else { Ok(()) }
    }

    fn settle(&mut self) -> Result<()> {
        self.doubted.drain(..).try_for_each(|launch| launch.wait())
    }

    fn transfer<S: Schema>(self, buffer: &Buffer<S>, start: fn(&Buffer<S>) -> Result<Completion>) -> Self {
        let owned = buffer.storage().owner.check(&self.accelerator);
        self.run(|| owned.and_then(|()| start(buffer)))
    }
}
