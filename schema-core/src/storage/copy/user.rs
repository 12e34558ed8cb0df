//! Copies from and to the user's memory.

use crate::Result;
use crate::backend::Access;
use crate::parallel::{self, Piecewise, Pointer, Team};
use crate::storage::discrete::Discrete;
use crate::storage::staging::{Direction, Transfer};
use crate::storage::states::State;
use crate::storage::{Bytes, Intent, Owner, Sides, Storage, either};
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
    pub(super) unsafe fn store(&mut self, owner: &Owner, bytes: Bytes, from: *const u8) -> Result<()> {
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
        self.lose(bytes, &error);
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
    /// See [`crate::storage`]. `from` holds valid values of the types that are there.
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
    /// See [`crate::storage`]. When `fill` succeeds, its whole piece holds valid values.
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
    /// See [`crate::storage`]. `to` has room for the bytes.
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
    /// See [`crate::storage`]. `take` only reads its piece.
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
}
