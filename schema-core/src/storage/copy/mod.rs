//! Bulk copies between buffers. [`user`] has those with the user's memory, and [`fill`] repeats a value.

mod fill;
mod user;

use super::states::State;
use super::submit::Locks;
use super::{Intent, Region, Sides, Storage, Submission, either, submit};
use crate::Result;
use crate::backend::{Command, DiscreteMemory, Rows, Token};
use crate::parallel::{self, Pointer};

impl Storage {
    /// Copies from another buffer, or from other bytes of this one. It stays on the device if
    /// that holds any of the source.
    ///
    /// # Safety
    /// See [`crate::storage`]. Both sides hold values of the same types.
    pub(crate) unsafe fn copy_from(&self, from: &Self, rows: Rows) -> Result<()> {
        // SAFETY: the caller's promise.
        let copy = || unsafe { self.copy_rows(from, rows) };
        match rows {
            Rows { len: 0, .. } => Ok(()),
            Rows { count: 1, .. } => self.overwrite(&rows.destination(), copy),
            _ => {
                self.memos.forget(&rows.destination());
                copy()
            }
        }
    }

    /// # Safety
    /// As for [`copy_from`](Self::copy_from).
    unsafe fn copy_rows(&self, from: &Self, rows: Rows) -> Result<()> {
        let mut locks = Locks::take([self, from].into_iter());
        if let (Sides::Discrete(source), true) =
            (locks.get_mut(from), self.owner.is_on(&*from.owner.accelerator))
        {
            source.states.fold_edits();
            let runs = source.states.segments(&rows.source());
            if !runs.iter().all(|(_, state)| state.is_on_host() && !matches!(state, State::Both { .. })) {
                drop(locks);
                // SAFETY: the caller's promise.
                return unsafe { self.copy_on_device(from, rows) };
            }
        }
        from.settle(&rows.source())?;
        // SAFETY: the caller's promise, and the locks keep both sides with the host.
        unsafe {
            let source =
                either!(locks.get_mut(from), it => it.host(&from.owner, rows.source(), Intent::Read))?;
            let (source, sides) = (source.add(rows.from), locks.get_mut(self));
            if rows.count == 1 {
                return sides.store(&self.owner, rows.destination(), source);
            }
            let target = either!(sides, it => it.host(&self.owner, rows.destination(), Intent::Write))?;
            let (source, target) = (Pointer(source), Pointer(target.add(rows.to)));
            parallel::split(rows.count, rows.len, |share| {
                let from = (source.at(share.start * rows.from_pitch), rows.from_pitch);
                let to = (target.at(share.start * rows.to_pitch), rows.to_pitch);
                parallel::copy_strided(from, to, rows.len, share.len());
            });
        }
        Ok(())
    }

    /// # Safety
    /// As for [`copy_from`](Self::copy_from), and both are discrete memory of one accelerator.
    unsafe fn copy_on_device(&self, from: &Self, rows: Rows) -> Result<()> {
        let intent = if rows.count == 1 { Intent::Overwrite } else { Intent::Write };
        let regions = [
            Region { storage: self, bytes: rows.destination(), intent },
            Region { storage: from, bytes: rows.source(), intent: Intent::Read },
        ];
        // SAFETY: the copy keeps to these regions.
        unsafe {
            self.on_device(&regions, |memory, submission, command| {
                memory.copy(submission.memory(1), rows, command)
            })
        }
    }

    /// # Safety
    /// As for [`submit()`], and this buffer is discrete memory and one of the regions.
    unsafe fn on_device(
        &self,
        regions: &[Region<'_>],
        enqueue: impl FnOnce(&dyn DiscreteMemory, &Submission<'_>, Command<'_>) -> Result<Token>,
    ) -> Result<()> {
        let enqueue = |submission: &Submission<'_>| {
            let Sides::Discrete(it) = (submission.sides)(self) else { unreachable!("the caller checked") };
            submission.queued(enqueue(&*it.memory, submission, self.owner.command(submission.after()))?);
            Ok(())
        };
        // SAFETY: the caller's promise.
        unsafe { submit(&*self.owner.accelerator, regions, enqueue).map(drop) }
    }
}
