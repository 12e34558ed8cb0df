//! A handle to work in flight.

use super::Accelerator;
use super::token::Token;
use crate::Result;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

/// A launch or a transfer that was started. Wait for it, poll it, `.await` it, or drop it: the
/// work goes on, and a later view waits for it anyway.
#[derive(Clone, Debug)]
pub struct Completion {
    accelerator: Arc<dyn Accelerator>,
    token: Token,
}

impl Completion {
    /// For a backend: the completion of the commands of `token`.
    pub fn new(accelerator: Arc<dyn Accelerator>, token: Token) -> Self {
        Self { accelerator, token }
    }

    /// Blocks until the work has ended.
    ///
    /// # Errors
    /// It failed.
    pub fn wait(&self) -> Result<()> {
        self.accelerator.wait(self.token)
    }

    /// Whether the work has ended. It never blocks.
    ///
    /// # Errors
    /// It failed.
    pub fn is_done(&self) -> Result<bool> {
        Ok(self.accelerator.poll(self.token, None)?.is_ready())
    }
}

impl Future for Completion {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.accelerator.poll(self.token, Some(context.waker()))
    }
}
