//! Queues a command on some buffers, with coherence kept. Every launch goes through here.

use super::states::State;
use super::{Bytes, Intent, Locked, Sides, Storage, either};
use crate::backend::{Access, Token};
use crate::{Accelerator, Error, Result};
use smallvec::SmallVec;
use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

/// Up to this many buffers in a command need no allocation.
pub(super) const INLINE: usize = 16;

/// Some borrowed bytes of a buffer, and the access that a command has to them.
#[derive(Clone)]
pub struct Region<'a> {
    pub(crate) storage: &'a Storage,
    pub(crate) bytes: Bytes,
    pub(crate) intent: Intent,
}

impl Region<'_> {
    /// Their place in the buffer.
    #[inline]
    pub fn bytes(&self) -> Bytes {
        self.bytes.clone()
    }

    /// What the command may do.
    #[inline]
    pub fn access(&self) -> Access {
        self.intent.access()
    }

    /// The same bytes, for a command that will not write them.
    #[inline]
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { intent: Intent::Read, ..self }
    }

    /// Whether it is all of its buffer.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.bytes == self.storage.owner.all()
    }

    /// Whether both are the same bytes of one buffer.
    #[inline]
    pub fn is_same_place(&self, other: &Self) -> bool {
        std::ptr::eq(self.storage, other.storage) && self.bytes == other.bytes
    }

    /// Refuses any accelerator but the buffer's own.
    ///
    /// # Errors
    /// It is another.
    #[inline]
    pub fn check_owner(&self, accelerator: &dyn Accelerator) -> Result<()> {
        self.storage.owner.check(accelerator)
    }

    /// The one array of a whole buffer that holds nothing else but lengths.
    #[inline]
    pub fn sole_array(&self) -> Option<Self> {
        let (bytes, _) = self.storage.owner.layout.sole_array()?;
        self.is_whole().then(|| Self { bytes, ..self.clone() })
    }
}

impl fmt::Debug for Region<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} bytes {:?} of `{}`", self.access(), self.bytes, self.storage.owner.label)
    }
}

impl Sides {
    /// For bytes that were being written when `cause` cut that short.
    #[cold]
    pub(super) fn lose(&mut self, bytes: Bytes, cause: &Error) {
        either!(self, it => it.states.set(bytes, State::Lost(Arc::new(cause.clone()))));
    }
}

/// The locks of some buffers. Each is taken once, in the order of their addresses.
pub(super) struct Locks<'a>(SmallVec<[(&'a Storage, Locked<'a>); INLINE]>);

impl<'a> Locks<'a> {
    #[inline]
    pub(super) fn take(storages: impl Iterator<Item = &'a Storage> + Clone) -> Self {
        // For so few, finding the next each time is quicker than sorting.
        let address = |storage: &&Storage| std::ptr::from_ref(*storage).addr();
        let (mut locks, mut last) = (Self(SmallVec::new()), 0);
        while let Some(next) = storages.clone().filter(|it| address(it) > last).min_by_key(address) {
            locks.0.push((next, next.lock()));
            last = address(&next);
        }
        locks
    }

    #[inline]
    fn position(&self, storage: &Storage) -> usize {
        self.0.iter().position(|(locked, _)| std::ptr::eq(*locked, storage)).expect("it was locked")
    }

    #[inline]
    pub(super) fn get(&self, storage: &Storage) -> &Sides {
        self.0[self.position(storage)].1.get()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, storage: &Storage) -> &mut Sides {
        let position = self.position(storage);
        self.0[position].1.get_mut()
    }
}

/// What a backend gets to queue its command, while the buffers are locked.
pub struct Submission<'a> {
    pub(super) sides: &'a dyn Fn(&Storage) -> &'a Sides,
    regions: &'a [Region<'a>],
    after: Token,
    /// `None` until a command is reported. One that ran at once has `Token::DONE`.
    queued: &'a Cell<Option<Token>>,
}

impl<'a> Submission<'a> {
    /// The memory of the region with this index, as the backend's own type.
    ///
    /// # Panics
    /// If there is no such region.
    #[inline]
    pub fn memory(&self, region: usize) -> &'a dyn Any {
        either!((self.sides)(self.regions[region].storage), it => &*it.memory)
    }

    /// The size of all its regions together.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.regions.iter().map(|region| region.bytes.len()).sum()
    }

    /// What the command must follow.
    #[inline]
    pub fn after(&self) -> Token {
        self.after
    }

    /// Reports a command that was queued and uses the regions. If an error is returned after
    /// this, the regions that it could write are lost.
    #[inline]
    pub fn queued(&self, token: Token) {
        self.queued.set(Some(self.queued.get().unwrap_or(Token::DONE).join(token)));
    }
}

/// Makes the regions valid on the device, lets `enqueue` queue commands on them, and records
/// what those leave stale. It gives the token of them all.
///
/// # Errors
/// A region is of another accelerator or is lost, a transfer was refused, or `enqueue` failed.
///
/// # Safety
/// Each command follows [`Submission::after`], keeps to the regions and their access, and is
/// reported with [`Submission::queued`].
pub unsafe fn submit(
    accelerator: &dyn Accelerator,
    regions: &[Region<'_>],
    enqueue: impl FnOnce(&Submission<'_>) -> Result<()>,
) -> Result<Token> {
    admit(accelerator, regions)?;
    // SAFETY: the caller's promise.
    unsafe { queue(regions, enqueue) }
}

/// Refuses regions that a command must not use, and passes on what is known of its inputs.
#[inline]
pub(super) fn admit(accelerator: &dyn Accelerator, regions: &[Region<'_>]) -> Result<()> {
    let identity = super::owner::identity(accelerator);
    for Region { storage, bytes, intent } in regions {
        if storage.owner.identity != identity {
            storage.owner.check(accelerator)?;
        }
        if *intent != Intent::Read {
            storage.memos.forget(bytes);
        }
    }
    super::doubts::inherit(regions)
}

/// # Safety
/// As for [`submit`]. The regions lie within some that were admitted.
#[inline]
pub(super) unsafe fn queue(
    regions: &[Region<'_>],
    enqueue: impl FnOnce(&Submission<'_>) -> Result<()>,
) -> Result<Token> {
    let mut locks = Locks::take(regions.iter().map(|region| region.storage));
    let mut after = Token::DONE;
    for Region { storage, bytes, intent } in regions {
        let why = "the device uses bytes that the host wrote";
        let sides = locks.get_mut(storage);
        after = after.join(either!(sides, it => it.device(&storage.owner, bytes.clone(), *intent, why))?);
    }
    let queued = Cell::new(None);
    let outcome =
        enqueue(&Submission { sides: &|storage| locks.get(storage), regions, after, queued: &queued });
    let token = queued.get().unwrap_or(Token::DONE);
    if outcome.is_err() && queued.get().is_none() {
        return outcome.map(|()| token);
    }
    for region @ Region { storage, bytes, .. } in regions {
        let sides = locks.get_mut(storage);
        either!(sides, it => it.used(&storage.owner, bytes.clone(), region.access(), token));
        if let (Err(cause), Access::Write) = (&outcome, region.access()) {
            sides.lose(bytes.clone(), cause);
        }
    }
    outcome.map(|()| token)
}
