//! The memory that a backend hands to the core.

use super::token::Token;
use crate::Result;
use std::any::Any;
use std::ops::Range;
use std::ptr::NonNull;

/// The memory of one buffer. The core drops it only when no command uses it any more.
pub enum Memory {
    /// The host and the device use the same bytes.
    Shared(Box<dyn SharedMemory>),
    /// The device has bytes of its own.
    Discrete(Box<dyn DiscreteMemory>),
}

/// What someone does with some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Only reads them.
    Read,
    /// May read and write them.
    Write,
}

/// What every command comes with.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Command<'a> {
    /// The commands that must end before it starts.
    pub after: Token,
    /// The buffer's name, for profiles.
    pub label: &'a str,
    /// Whether it is one piece of a large transfer.
    pub bulk: bool,
}

/// `count` runs of `len` bytes to copy. Each pitch is at least `len`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    /// The bytes in each run.
    pub len: usize,
    /// The number of runs, at least 1.
    pub count: usize,
    /// The offset of the first run in the source.
    pub from: usize,
    /// The distance between runs in the source.
    pub from_pitch: usize,
    /// The offset of the first run in the destination.
    pub to: usize,
    /// The distance between runs in the destination.
    pub to_pitch: usize,
}

impl Rows {
    /// One run.
    pub fn one(from: usize, to: usize, len: usize) -> Self {
        Self { len, count: 1, from, from_pitch: len, to, to_pitch: len }
    }

    /// From the first byte read to the last.
    pub fn source(&self) -> Range<usize> {
        self.from..self.from + (self.count - 1) * self.from_pitch + self.len
    }

    /// From the first byte written to the last.
    pub fn destination(&self) -> Range<usize> {
        self.to..self.to + (self.count - 1) * self.to_pitch + self.len
    }
}

/// What both kinds of memory have. A launch gets its own type back through [`Any`].
pub trait DeviceMemory: Any + Send + Sync {
    /// Gives the memory back to the system now, and not to a pool.
    ///
    /// # Errors
    /// The driver refused.
    fn free(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

/// Host memory that transfers go to and from. It is pinned, where that makes them faster.
///
/// # Safety
/// `start` never changes, is aligned to [`alignment_for`](crate::backend::alignment_for) the size
/// asked for, and is valid for reads and writes of that size by its owner alone.
pub unsafe trait HostMemory: DeviceMemory {
    /// The first byte.
    fn start(&self) -> NonNull<u8>;
}

/// Memory that the host and the device take turns to write.
///
/// # Safety
/// `map` always gives the same pointer, with the guarantees of [`HostMemory::start`]. The host's
/// access lasts until a call that asks for another, except that reading survives `unmap(Read)`.
pub unsafe trait SharedMemory: DeviceMemory {
    /// Whether `map` only waits, so that the host's reading survives `map(Write)` too.
    fn is_always_mapped(&self) -> bool {
        false
    }

    /// Waits for `command.after`, and gives the host this access to all the bytes. It is called
    /// for every view, so it should be quick when the host has that access already.
    ///
    /// # Errors
    /// The driver refused, or an earlier command failed.
    fn map(&mut self, access: Access, command: Command<'_>) -> Result<NonNull<u8>>;

    /// Gives the device this access, once the commands of the token have ended.
    ///
    /// # Errors
    /// The driver refused.
    fn unmap(&mut self, access: Access, command: Command<'_>) -> Result<Token>;
}

/// Memory on a device. Each command is queued and returns at once. One that returns an error has
/// changed nothing, and has no work in flight.
///
/// Callers promise that ranges are inside the memory and not empty, that host pointers are into a
/// [`HostMemory`] from this accelerator, and that they keep both alive, and free of conflicting
/// access, until the token is complete.
///
/// # Safety
/// Each command does what its method says, to those bytes alone, after `command.after`.
#[allow(clippy::missing_safety_doc, reason = "the callers' promise is stated once, above")]
pub unsafe trait DiscreteMemory: DeviceMemory {
    /// Whether commands on different lanes may use different bytes of it at the same time.
    fn allows_overlap(&self) -> bool {
        false
    }

    /// Host memory for transfers, with any contents.
    fn allocate_host(&self, bytes: usize) -> Result<Box<dyn HostMemory>>;

    /// Copies from the host to `bytes`.
    unsafe fn upload(&self, bytes: Range<usize>, from: *const u8, command: Command<'_>) -> Result<Token>;

    /// Copies many small pieces, sorted and apart, each from the same offset after `host`. It has
    /// finished reading the host when it returns.
    unsafe fn scatter(&self, pieces: &[Range<usize>], host: *const u8, command: Command<'_>)
    -> Result<Token>;

    /// Copies from `bytes` to the host.
    unsafe fn download(&self, bytes: Range<usize>, to: *mut u8, command: Command<'_>) -> Result<Token>;

    /// Repeats a pattern, whose length is a power of two up to 128 and divides both ends of `bytes`.
    unsafe fn fill(&self, bytes: Range<usize>, pattern: &[u8], command: Command<'_>) -> Result<Token>;

    /// Copies from memory of the same accelerator, which may be this one. The two don't overlap.
    unsafe fn copy(&self, from: &dyn Any, rows: Rows, command: Command<'_>) -> Result<Token>;
}
