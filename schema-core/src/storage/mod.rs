//! Coherence: which bytes of a buffer are valid where, and what must move or end before a use.
//!
//! - [`states`] says, by byte range, which side is valid. [`pending`] lists the commands in flight.
//! - [`shared`] and [`discrete`] hold the rules for the two kinds of memory.
//! - One mutex guards all that. It is held while bytes are copied, but never while a view lives:
//!   the borrow checker keeps views and conflicting commands apart. So each `unsafe fn` here needs
//!   its bytes to be inside the buffer, on element boundaries, and borrowed by the caller: shared
//!   to read, unique to write.

mod chunks;
mod copy;
mod discrete;
pub(crate) mod doubts;
mod memo;
mod owner;
mod pending;
mod shared;
mod staging;
mod states;
mod submit;

pub use chunks::{Sweep, submit_in_chunks};
pub use submit::{Region, Submission, submit};

use crate::backend::{Access, Memory, Token};
use crate::reflect::Layout;
use crate::{Accelerator, Completion, Error, Result};
use discrete::Discrete;
use owner::Owner;
use shared::Shared;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Bytes of a buffer.
type Bytes = Range<usize>;

#[inline]
fn overlap(a: &Bytes, b: &Bytes) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

/// What a user of some bytes is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intent {
    Read,
    Write,
    /// Write every one of them, without fail, and read none first.
    Overwrite,
}

impl Intent {
    fn access(self) -> Access {
        if self == Self::Read { Access::Read } else { Access::Write }
    }
}

/// A buffer, apart from its Rust type.
pub(crate) struct Storage {
    pub(crate) owner: Owner,
    pub(crate) memos: memo::Memos,
    doubts: doubts::Doubts,
    /// It is `None` only after `dispose`.
    sides: Mutex<Option<Sides>>,
}

#[allow(clippy::large_enum_variant, reason = "both are large, and a box would slow each view")]
enum Sides {
    Shared(Shared),
    Discrete(Discrete),
}

/// Runs the same expression on either kind of memory.
macro_rules! either {
    ($sides:expr, $it:ident => $body:expr) => {
        match $sides {
            $crate::storage::Sides::Shared($it) => $body,
            $crate::storage::Sides::Discrete($it) => $body,
        }
    };
}
use either;

struct Locked<'a>(MutexGuard<'a, Option<Sides>>);

impl Locked<'_> {
    #[inline]
    fn get(&self) -> &Sides {
        self.0.as_ref().expect("a disposed buffer is gone")
    }

    #[inline]
    fn get_mut(&mut self) -> &mut Sides {
        self.0.as_mut().expect("a disposed buffer is gone")
    }
}

impl Storage {
    pub(crate) fn new(accelerator: &dyn Accelerator, layout: Layout) -> Result<Self> {
        let (bytes, limit) = (layout.size(), accelerator.largest_buffer());
        if bytes > limit {
            return Err(Error::BufferTooLarge { bytes, limit, device: accelerator.name().into() });
        }
        let sides = match accelerator.allocate(&layout)? {
            Memory::Shared(memory) => Sides::Shared(Shared::new(memory, bytes)),
            Memory::Discrete(memory) => Sides::Discrete(Discrete::new(memory, bytes)),
        };
        let owner = Owner::new(accelerator, layout);
        let (memos, doubts) = Default::default();
        Ok(Self { owner, memos, doubts, sides: Mutex::new(Some(sides)) })
    }

    #[inline]
    fn lock(&self) -> Locked<'_> {
        Locked(self.sides.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Makes `bytes` ready on the host, and gives the start of the buffer there. Unless the whole
    /// buffer is borrowed, a launch on other bytes could take shared memory away again.
    ///
    /// # Safety
    /// See the module.
    pub(crate) unsafe fn host(&self, bytes: Bytes, intent: Intent) -> Result<*mut u8> {
        if intent != Intent::Read {
            self.memos.forget(&bytes);
        }
        let mut sides = self.lock();
        // SAFETY: the caller's promise.
        let host = either!(sides.get_mut(), it => unsafe { it.host(&self.owner, bytes.clone(), intent) })?;
        drop(sides);
        self.admit(&bytes, intent).map(|()| host)
    }

    /// [`host`](Self::host), with no lock to take.
    ///
    /// # Safety
    /// See the module.
    #[inline]
    pub(crate) unsafe fn host_mut(&mut self, bytes: Bytes, intent: Intent) -> Result<*mut u8> {
        self.memos.forget(&bytes);
        let sides = self.sides.get_mut().unwrap_or_else(PoisonError::into_inner);
        let sides = sides.as_mut().expect("a disposed buffer is gone");
        // SAFETY: the caller's promise.
        let host = either!(sides, it => unsafe { it.host(&self.owner, bytes.clone(), intent) })?;
        self.admit(&bytes, intent).map(|()| host)
    }

    /// Starts to bring `bytes` to the device.
    pub(crate) fn put(&self, bytes: Bytes) -> Result<Completion> {
        let why = "`put` was called";
        let token = either!(self.lock().get_mut(), it => it.device(&self.owner, bytes, Intent::Read, why))?;
        self.start(token)
    }

    /// Starts to bring `bytes` to the host.
    pub(crate) fn get(&self, bytes: Bytes) -> Result<Completion> {
        let token = either!(self.lock().get_mut(), it => it.get(&self.owner, bytes))?;
        self.start(token)
    }

    fn start(&self, token: Token) -> Result<Completion> {
        self.owner.accelerator.flush()?;
        Ok(Completion::new(self.owner.accelerator.clone(), token))
    }

    pub(crate) fn has_host_memory(&self) -> bool {
        match self.lock().get() {
            Sides::Shared(_) => true,
            Sides::Discrete(discrete) => discrete.has_host_side(),
        }
    }

    /// Takes the memory out, once no command uses it.
    fn retire(&mut self) -> Option<(Sides, Result<()>)> {
        let sides = self.sides.get_mut().unwrap_or_else(PoisonError::into_inner).take()?;
        let outcome = self.owner.accelerator.wait(either!(&sides, it => it.in_flight()));
        Some((sides, outcome))
    }

    pub(crate) fn dispose(mut self) -> Result<()> {
        self.retire().map_or(Ok(()), |(sides, outcome)| outcome.and(either!(sides, it => it.free())))
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Some((_, Err(error))) = self.retire() {
            tracing::warn!(buffer = self.owner.label, %error, "work on a dropped buffer failed");
        }
    }
}
