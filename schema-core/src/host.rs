//! The accelerator that needs no driver.

use crate::backend::{AlignedBytes, Counters, Launch, Memory, Token};
use crate::reflect::Layout;
use crate::{Accelerator, Completion, Result};
use std::any::Any;
use std::sync::Arc;
use std::task::{Poll, Waker};

/// This machine's CPU and its ordinary memory. Clones are one accelerator.
#[derive(Clone, Debug, Default)]
pub struct Host {
    counters: Arc<Counters>,
}

impl Host {
    /// A new accelerator. It cannot fail.
    pub fn new() -> Self {
        Self::default()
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
        crate::kernel::native::run(self, launch)
    }

    fn flush(&self) -> Result<()> {
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        Ok(())
    }
}
