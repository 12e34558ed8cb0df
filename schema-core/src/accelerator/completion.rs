//! A handle to work in flight.

use super::Accelerator;
use super::token::Token;
use crate::Result;
use crate::backend::Doubt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

/// A launch or a transfer that was started. Wait for it, poll it, `.await` it, or drop it: the
/// work goes on, and a later view waits for it anyway.
#[derive(Clone, Debug)]
pub struct Completion {
    accelerator: Arc<dyn Accelerator>,
    token: Token,
    doubt: Option<Doubt>,
}

impl Completion {
    /// For a backend: the completion of the commands of `token`.
    pub fn new(accelerator: Arc<dyn Accelerator>, token: Token) -> Self {
        Self { accelerator, token, doubt: None }
    }

    pub(crate) fn with_doubt(self, doubt: Option<Doubt>) -> Self {
        Self { doubt, ..self }
    }

    pub(super) fn doubt(&self) -> Option<&Doubt> {
        self.doubt.as_ref()
    }

    /// The outcome of work that has ended, with a Rust kernel's fault.
    fn outcome(&self, ended: Result<()>) -> Result<()> {
        ended.and_then(|()| self.doubt.as_ref().map_or(Ok(()), |doubt| doubt.settle(&*self.accelerator)))
    }

    /// Blocks until the work has ended.
    ///
    /// # Errors
    /// It failed.
    pub fn wait(&self) -> Result<()> {
        self.outcome(self.accelerator.wait(self.token))
    }

    /// Whether the work has ended. It never blocks.
    ///
    /// # Errors
    /// It failed.
    pub fn is_done(&self) -> Result<bool> {
        Ok(self.accelerator.poll(self.token, None).map(|ended| self.outcome(ended))?.is_ready())
    }
}

impl Future for Completion {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.accelerator.poll(self.token, Some(context.waker())).map(|ended| self.outcome(ended))
    }
}
