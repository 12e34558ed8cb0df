//! Moves bytes between a device and memory that is not pinned.
//!
//! Each thread has two pinned chunks: it copies to or from one while the other is in flight.

use super::parallel::{self, Pointer};
use super::{Bytes, Owner};
use crate::Result;
use crate::backend::{Command, DiscreteMemory, Token};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Upload,
    Download,
}

/// Writes or reads one piece, given its bytes from the start of the transfer and their place in
/// memory. Several threads call it at once, each piece once.
pub(crate) type Piecewise<'a> = &'a (dyn Fn(Bytes, *mut u8) -> Result<()> + Sync);

/// One transfer between the device's `bytes` and `user`, in pieces that are multiples of `unit`.
pub(super) struct Transfer<'a> {
    pub(super) owner: &'a Owner,
    pub(super) memory: &'a dyn DiscreteMemory,
    pub(super) direction: Direction,
    pub(super) bytes: Bytes,
    pub(super) unit: usize,
    pub(super) user: Piecewise<'a>,
    pub(super) after: Token,
}

impl Transfer<'_> {
    /// Runs it to its end. Nothing is in flight afterwards, even after an error.
    ///
    /// # Safety
    /// Both sides are valid for the transfer, and free of conflicts once `after` has ended.
    pub(super) unsafe fn run(&self) -> Result<()> {
        let len = self.bytes.len();
        let threads = parallel::threads_for(len);
        if threads > 1 {
            // Other buffers need the copying threads, so they must not wait for a long kernel.
            self.owner.accelerator.wait(self.after)?;
        }
        let chunk = (len / 64).next_power_of_two().clamp(256 << 10, 2 << 20);
        let chunk = chunk.next_multiple_of(self.unit).min(len);
        let pinned = self.memory.allocate_host(2 * threads * chunk)?;
        let (start, next, failure) = (Pointer(pinned.start().as_ptr()), AtomicUsize::new(0), OnceLock::new());
        parallel::run(threads, &|thread| {
            let slots = [0, 1].map(|slot| start.at((2 * thread + slot) * chunk));
            let pieces = std::iter::repeat_with(|| next.fetch_add(chunk, Relaxed))
                .take_while(|&offset| offset < len && failure.get().is_none())
                .map(|offset| offset..len.min(offset + chunk));
            // SAFETY: the caller's promise; the slots and the pieces are this thread's alone.
            if let Err(error) = unsafe { self.stream(slots, pieces, chunk < len) } {
                let _ = failure.set(error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// # Safety
    /// As for [`run`](Self::run), and each slot is pinned memory that holds any piece.
    unsafe fn stream(
        &self,
        slots: [*mut u8; 2],
        pieces: impl Iterator<Item = Bytes>,
        bulk: bool,
    ) -> Result<()> {
        let command = Command { bulk, ..self.owner.command(self.after) };
        let land = |(slot, piece, token): (*mut u8, Bytes, Token)| {
            self.owner.accelerator.wait(token)?;
            if self.direction == Direction::Download { (self.user)(piece, slot) } else { Ok(()) }
        };
        let (mut flying, mut outcome) = (None, Ok(()));
        for (piece, slot) in pieces.zip(slots.into_iter().cycle()) {
            let bytes = self.bytes.start + piece.start..self.bytes.start + piece.end;
            // SAFETY: the caller's promise. The slot's last transfer was landed a turn ago.
            let started = unsafe {
                if self.direction == Direction::Upload {
                    (self.user)(piece.clone(), slot).and_then(|()| self.memory.upload(bytes, slot, command))
                } else {
                    self.memory.download(bytes, slot, command)
                }
            };
            outcome = started.and_then(|token| flying.replace((slot, piece, token)).map_or(Ok(()), land));
            if outcome.is_err() {
                break;
            }
        }
        outcome.and(flying.map_or(Ok(()), land))
    }
}
