//! Bulk copies: from and to the user's memory, between buffers, and fills.

use super::discrete::Discrete;
use super::staging::{Direction, Transfer};
use super::states::State;
use super::submit::Locks;
use super::{Bytes, Intent, Owner, Region, Sides, Storage, Submission, either, submit};
use crate::Result;
use crate::backend::{Access, Command, DiscreteMemory, Rows, Token};
use crate::parallel::{self, Piecewise, Pointer, Team};
use std::sync::Arc;

/// A copy up to this size goes through the buffer's host side, if it has one or is this small
/// itself. Any other is staged, so that a large buffer needs no host side.
const SMALL: usize = 1 << 20;

impl Discrete {
    fn prefers_host(&self, owner: &Owner, bytes: &Bytes) -> bool {
        owner.layout.size() <= SMALL || self.has_host_side() && bytes.len() <= SMALL
    }

    /// # Safety
    /// As for [`Transfer::run`].
    unsafe fn stage(
        &mut self,
        owner: &Owner,
        direction: Direction,
        bytes: &Bytes,
        unit: usize,
        user: Piecewise<'_>,
    ) -> Result<()> {
        let access = if direction == Direction::Upload { Access::Write } else { Access::Read };
        let (after, memory) = (self.before(owner, bytes, access), &*self.memory);
        let transfer = Transfer { owner, memory, direction, bytes: bytes.clone(), unit, user, after };
        // SAFETY: the caller's promise.
        unsafe { transfer.run() }.map_err(|error| self.blame(owner, bytes, error))
    }
}

impl Sides {
    /// # Safety
    /// As for [`Storage::store`].
    unsafe fn store(&mut self, owner: &Owner, bytes: Bytes, from: *const u8) -> Result<()> {
        let from = Pointer(from.cast_mut());
        // SAFETY: the caller's promise, and each piece is inside both sides.
        unsafe {
            self.store_with(owner, bytes, 1, &|piece, to| {
                to.copy_from_nonoverlapping(from.at(piece.start), piece.len());
                Ok(())
            })
        }
    }

    /// # Safety
    /// As for [`Storage::store_with`].
    unsafe fn store_with(
        &mut self,
        owner: &Owner,
        bytes: Bytes,
        unit: usize,
        fill: Piecewise<'_>,
    ) -> Result<()> {
        if let Self::Discrete(it) = self
            && !it.prefers_host(owner, &bytes)
        {
            // SAFETY: the caller's promise.
            if let Err(error) = unsafe { it.stage(owner, Direction::Upload, &bytes, unit, fill) } {
                let cause = Arc::new(error.clone());
                it.states.update(&bytes, |state| state.without_device(&cause));
                return Err(error);
            }
            owner.accelerator.counters().uploaded(&owner.label, bytes.len(), "a slice was copied in");
            it.states.set(bytes, State::Device);
            return Ok(());
        }
        // SAFETY: the caller's promise. If `fill` fails, the bytes are marked as lost.
        let host = either!(self, it => unsafe { it.host(owner, bytes.clone(), Intent::Overwrite) })?;
        let (to, len) = (host.wrapping_add(bytes.start), bytes.len());
        let Err(error) = parallel::piecewise(&mut Team::new(len), 0..len, unit, to, fill) else {
            return Ok(());
        };
        either!(self, it => it.states.set(bytes, State::Lost(Arc::new(error.clone()))));
        Err(error)
    }
}

impl Storage {
    /// Before a new buffer is stored field by field: a small one will then upload in one piece.
    pub(crate) fn expect_stores(&mut self) -> Result<()> {
        if self.owner.layout.size() <= SMALL {
            // SAFETY: the whole buffer is borrowed uniquely.
            unsafe { self.host_mut(self.owner.all(), Intent::Write)? };
        }
        Ok(())
    }

    /// Overwrites `bytes`.
    ///
    /// # Safety
    /// See the parent module. `from` holds valid values of the types that are there.
    pub(crate) unsafe fn store(&self, bytes: Bytes, from: *const u8) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        self.overwrite(&bytes, || unsafe { self.lock().get_mut().store(&self.owner, bytes.clone(), from) })
    }

    /// Overwrites `bytes` with what `fill` writes, straight into transfer memory. Each piece is a
    /// multiple of `unit`, the size of an element, and is aligned for one. After an error the bytes
    /// may be lost.
    ///
    /// # Safety
    /// See the parent module. When `fill` succeeds, its whole piece holds valid values.
    pub(crate) unsafe fn store_with(&self, bytes: Bytes, unit: usize, fill: Piecewise<'_>) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        self.overwrite(&bytes, || unsafe {
            self.lock().get_mut().store_with(&self.owner, bytes.clone(), unit, fill)
        })
    }

    /// Copies `bytes` out. Values that are `constrained` are checked before they reach `to`.
    ///
    /// # Safety
    /// See the parent module. `to` has room for the bytes.
    pub(crate) unsafe fn load(&self, bytes: Bytes, to: *mut u8, constrained: bool) -> Result<()> {
        let to = Pointer(to);
        // SAFETY: the caller's promise, and each piece is inside both sides.
        unsafe {
            self.load_with(bytes, 1, constrained, &|piece, from| {
                to.at(piece.start).copy_from_nonoverlapping(from, piece.len());
            })
        }
    }

    /// Lends `bytes` to `take`, straight from transfer memory, in pieces as for
    /// [`store_with`](Self::store_with). Values that are `constrained` are checked first.
    ///
    /// # Safety
    /// See the parent module. `take` only reads its piece.
    pub(crate) unsafe fn load_with(
        &self,
        bytes: Bytes,
        unit: usize,
        constrained: bool,
        take: &(dyn Fn(Bytes, *const u8) + Sync),
    ) -> Result<()> {
        self.settle(&bytes)?;
        let (owner, mut locked) = (&self.owner, self.lock());
        let runs = either!(locked.get(), it => it.states.segments(&bytes));
        let take: Piecewise<'_> = &|piece, from| {
            take(piece, from);
            Ok(())
        };
        // SAFETY: the caller's promise; each run is inside `bytes`.
        unsafe {
            match locked.get_mut() {
                _ if bytes.is_empty() => {}
                Sides::Discrete(it)
                    if !(constrained || it.prefers_host(owner, &bytes))
                        && (!it.has_host_side() || runs.iter().all(|(_, state)| *state == State::Device)) =>
                {
                    let why = "a slice was copied out";
                    it.device(owner, bytes.clone(), Intent::Read, why)?;
                    it.stage(owner, Direction::Download, &bytes, unit, take)?;
                    owner.accelerator.counters().downloaded(&owner.label, bytes.len(), why);
                }
                sides => {
                    let host = either!(sides, it => it.host(owner, bytes.clone(), Intent::Read))?;
                    parallel::piecewise(
                        &mut Team::new(bytes.len()),
                        0..bytes.len(),
                        unit,
                        host.add(bytes.start),
                        take,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Copies from another buffer, or from other bytes of this one. It stays on the device if
    /// that holds any of the source.
    ///
    /// # Safety
    /// See the parent module. Both sides hold values of the same types.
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

    /// Repeats one element over `bytes`.
    ///
    /// # Safety
    /// See the parent module. `element` is a valid value of the type that is there.
    pub(crate) unsafe fn fill(&self, bytes: Bytes, element: &[u8]) -> Result<()> {
        let Some(first) = element.first().filter(|_| !bytes.is_empty()) else { return Ok(()) };
        let pattern = if element.iter().all(|byte| byte == first) { &element[..1] } else { element };
        // SAFETY: the caller's promise.
        self.overwrite(&bytes, || unsafe { self.repeat(bytes.clone(), pattern) })
    }

    /// # Safety
    /// As for [`fill`](Self::fill), and `bytes` are not empty.
    unsafe fn repeat(&self, bytes: Bytes, pattern: &[u8]) -> Result<()> {
        let mut locked = self.lock();
        // SAFETY: the caller's promise; every write below is inside `bytes`.
        unsafe {
            if let Sides::Shared(it) = locked.get_mut() {
                let to = Pointer(it.host(&self.owner, bytes.clone(), Intent::Overwrite)?.add(bytes.start));
                let tile = pattern.repeat((bytes.len().min(4096) / pattern.len()).max(1));
                parallel::split(bytes.len().div_ceil(tile.len()), tile.len(), |share| {
                    for offset in share.map(|index| index * tile.len()) {
                        to.at(offset)
                            .copy_from_nonoverlapping(tile.as_ptr(), tile.len().min(bytes.len() - offset));
                    }
                });
                return Ok(());
            }
            drop(locked);
            let size = pattern.len();
            if size.is_power_of_two() && size <= 128 && bytes.start.is_multiple_of(size) {
                let region = Region { storage: self, bytes: bytes.clone(), intent: Intent::Overwrite };
                return self.on_device(&[region], |memory, _, command| memory.fill(bytes, pattern, command));
            }
            // A device repeats no other pattern itself, so it doubles the first element instead.
            self.store(bytes.start..bytes.start + size, pattern.as_ptr())?;
            let mut done = size;
            while done < bytes.len() {
                let len = done.min(bytes.len() - done);
                self.copy_on_device(self, Rows::one(bytes.start, bytes.start + done, len)).inspect_err(
                    |error| {
                        let lost = State::Lost(Arc::new(error.clone()));
                        either!(self.lock().get_mut(), it => it.states.set(bytes.clone(), lost));
                    },
                )?;
                done += len;
            }
        }
        Ok(())
    }
}
