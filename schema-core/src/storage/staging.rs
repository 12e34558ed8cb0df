//! Moves bytes between a device and memory that is not pinned.
//!
//! There are two pinned chunks: threads copy to or from one while the other is in flight. Only the
//! caller talks to the driver, which is slow when many threads do.

use super::{Bytes, Owner};
use crate::Result;
use crate::backend::{Command, DiscreteMemory, Token};
use crate::parallel::{self, Piecewise, Team};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Upload,
    Download,
}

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
        let (len, accelerator) = (self.bytes.len(), &self.owner.accelerator);
        let chunk =
            (len / 4).next_power_of_two().clamp(256 << 10, 16 << 20).next_multiple_of(self.unit).min(len);
        let pinned = self.memory.allocate_host(2 * chunk)?;
        let slots = [0, chunk].map(|offset| pinned.start().as_ptr().wrapping_add(offset));
        let command = Command { bulk: chunk < len, ..self.owner.command(self.after) };
        if self.direction == Direction::Download && command.bulk {
            // The helpers would not stay awake through a long kernel.
            accelerator.wait(self.after)?;
        }
        let mut team = Team::new(len);
        let copy = |team: &mut _, piece, slot| parallel::piecewise(team, piece, self.unit, slot, self.user);
        let land = |team: &mut _, (piece, slot, token): (Bytes, *mut u8, Token)| {
            accelerator.wait(token)?;
            if self.direction == Direction::Download { copy(team, piece, slot) } else { Ok(()) }
        };
        let mut flying = None;
        let outcome = (0..len).step_by(chunk).zip(slots.into_iter().cycle()).try_for_each(|(start, slot)| {
            let piece = start..len.min(start + chunk);
            let bytes = self.bytes.start + piece.start..self.bytes.start + piece.end;
            // SAFETY: the caller's promise. The slot's last transfer was landed a turn ago.
            let token = unsafe {
                if self.direction == Direction::Upload {
                    copy(&mut team, piece.clone(), slot)?;
                    self.memory.upload(bytes, slot, command)?
                } else {
                    self.memory.download(bytes, slot, command)?
                }
            };
            flying
                .replace((piece, slot, token))
                .map_or_else(|| accelerator.flush(), |last| land(&mut team, last))
        });
        outcome.and(flying.map_or(Ok(()), |last| land(&mut team, last)))
    }
}
