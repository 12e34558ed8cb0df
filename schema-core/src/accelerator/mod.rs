//! The boundary between the core and a backend.

pub(crate) mod aligned;
mod batch;
mod completion;
pub(crate) mod counters;
pub(crate) mod memory;
mod profile;
pub(crate) mod record;
pub(crate) mod token;

pub use batch::Batch;
pub use completion::Completion;
pub use counters::Transfers;
pub use profile::{Operation, Profile, ProfileEntry};

use crate::backend::{Doubt, Launch};
use crate::schema::layout::Layout;
use crate::{Error, Result};
use counters::Counters;
use memory::Memory;
use std::any::Any;
use std::sync::Arc;
use std::task::{Poll, Waker};
use token::Token;

/// Something that holds buffers and runs kernels on them.
///
/// A backend only allocates, moves bytes and launches. The core decides what moves, and when.
///
/// # Safety
/// - Memory from `allocate` is at least as large as the layout, and keeps its traits' contracts.
/// - `counters` gives the same object for as long as the accelerator, a handle or a memory of it
///   lives, and no other accelerator gives that object.
/// - Once `wait` returns, or `poll` is ready, the commands of that token touch no memory again,
///   even if they failed. `Ok` means that they succeeded and their writes are visible.
/// - A command fails if one that it had to follow failed.
pub unsafe trait Accelerator: Send + Sync {
    /// The name of the device.
    fn name(&self) -> &str;

    /// The size of the largest buffer that it takes, in bytes.
    fn largest_buffer(&self) -> usize;

    /// Another handle to the same accelerator, which keeps it alive.
    fn handle(&self) -> Arc<dyn Accelerator>;

    /// The accelerator as its own type, for code that has a fast path for one backend.
    fn as_any(&self) -> &dyn Any;

    /// Where the core counts transfers. Its address is the accelerator's identity.
    fn counters(&self) -> &Counters;

    /// Memory for one buffer, with any contents.
    ///
    /// # Errors
    /// Memory ran out, or the device cannot hold one of the layout's types.
    fn allocate(&self, layout: &Layout) -> Result<Memory>;

    /// Blocks until the commands of `token` have ended.
    ///
    /// # Errors
    /// One of them failed.
    fn wait(&self, token: Token) -> Result<()>;

    /// Starts the commands of `token`, and says whether they have ended. If they have not, `waker`
    /// is woken when it is worth asking again.
    fn poll(&self, token: Token, waker: Option<&Waker>) -> Poll<Result<()>>;

    /// Starts every queued command, without waiting.
    ///
    /// # Errors
    /// The driver refused.
    fn flush(&self) -> Result<()>;

    /// Waits for every queued command.
    ///
    /// # Errors
    /// One of them failed.
    fn finish(&self) -> Result<()>;

    /// For a backend: queues a Rust kernel, whose arguments are all of this accelerator.
    ///
    /// # Errors
    /// The kernel does not build or cannot run here, or it is known to have faulted.
    fn run_kernel(&self, launch: &Launch<'_>) -> Result<Completion> {
        let reason =
            format!("cannot run Rust kernels such as `{}`: use another accelerator", launch.module().name);
        Err(Error::Unsupported { device: self.name().into(), reason })
    }

    /// For a backend: waits for a launch that it made with a doubt, and reads the doubt's word.
    ///
    /// # Errors
    /// [`Error::Fault`] if one of the launches that the doubt covers faulted, which spoils their
    /// outputs. After any other error, the next use of those outputs asks again.
    fn verdict(&self, doubt: &Doubt) -> Result<()> {
        self.wait(doubt.token())
    }

    /// Waits for queued commands, and takes the record of those since the last call. It is empty
    /// unless the accelerator was made with profiling on.
    ///
    /// # Errors
    /// A command failed.
    fn profile_info(&self) -> Result<Profile> {
        Ok(Profile::default())
    }

    /// What has moved and run so far.
    fn transfers(&self) -> Transfers {
        self.counters().snapshot()
    }

    /// Starts a chain of transfers and launches, which [`Batch::end`] waits for.
    fn begin(&self) -> Batch {
        Batch::new(self.handle())
    }
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        // SAFETY: every call goes to one accelerator, which keeps the contract.
        unsafe impl<A: Accelerator + ?Sized> Accelerator for $pointer {
            forward! { @
                name() -> &str;
                largest_buffer() -> usize;
                handle() -> Arc<dyn Accelerator>;
                as_any() -> &dyn Any;
                counters() -> &Counters;
                allocate(layout: &Layout) -> Result<Memory>;
                wait(token: Token) -> Result<()>;
                poll(token: Token, waker: Option<&Waker>) -> Poll<Result<()>>;
                flush() -> Result<()>;
                finish() -> Result<()>;
                run_kernel(launch: &Launch<'_>) -> Result<Completion>;
                verdict(doubt: &Doubt) -> Result<()>;
                profile_info() -> Result<Profile>;
            }
        }
    )*};
    (@ $($method:ident($($name:ident: $ty:ty),*) -> $output:ty;)*) => {$(
        fn $method(&self $(, $name: $ty)*) -> $output {
            (**self).$method($($name),*)
        }
    )*};
}

forward!(&A, Box<A>, Arc<A>);

impl std::fmt::Debug for dyn Accelerator + '_ {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Accelerator").field(&self.name()).finish()
    }
}
