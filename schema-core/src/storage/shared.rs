//! Coherence for memory that the host and the device share. Nothing is copied.
//!
//! A mapping covers the whole buffer, and a read view may be alive while a kernel reads. So all
//! that the host itself must write, the zeros of a new buffer and the `bool`s that a kernel left,
//! is written for the whole buffer before the first view exists. Only memory that is always mapped
//! can have its `bool`s checked when they are asked for.

use super::owner::Owner;
use super::pending::Pending;
use super::states::{State, States};
use super::{Bytes, Intent};
use crate::Result;
use crate::backend::{Access, SharedMemory, Token};

pub(super) struct Shared {
    pub(super) memory: Box<dyn SharedMemory>,
    /// Each is `NEW`, `Host` or `Lost`.
    pub(super) states: States,
    pending: Pending,
    has_initial: bool,
    has_raw_bools: bool,
}

impl Shared {
    pub(super) fn new(memory: Box<dyn SharedMemory>, size: usize) -> Self {
        let (states, pending) = (States::new(size), Pending::default());
        Self { memory, states, pending, has_initial: true, has_raw_bools: false }
    }

    /// # Safety
    /// See the parent module.
    pub(super) unsafe fn host(&mut self, owner: &Owner, bytes: Bytes, intent: Intent) -> Result<*mut u8> {
        if intent == Intent::Overwrite {
            let host = self.map(owner, Access::Write)?;
            self.states.set(bytes, State::HOST);
            return Ok(host);
        }
        self.initialize(owner)?;
        if self.has_raw_bools && !self.memory.is_always_mapped() {
            let host = self.map(owner, Access::Write)?;
            // A bad tag stays unchecked, and is reported below to those who ask for it.
            // SAFETY: a kernel wrote through a unique borrow, and no view was made since.
            let _ = unsafe { self.check(owner, host, &owner.all()) };
            self.has_raw_bools = false;
        }
        let host = self.map(owner, intent.access())?;
        if self.states.uniform(&bytes) != Some(&State::HOST) {
            self.refuse_lost(owner, &bytes)?;
            if self.has_raw_bools {
                self.map(owner, Access::Write)?;
            }
            // SAFETY: either no `bool` is left to write, or no command runs. No view has unchecked bytes.
            unsafe { self.check(owner, host, &bytes)? };
        }
        Ok(host)
    }

    /// # Safety
    /// `host` is mapped, and for writing if any unchecked `bool` is over 1.
    unsafe fn check(&mut self, owner: &Owner, host: *mut u8, bytes: &Bytes) -> Result<()> {
        let mut first = Ok(());
        for (run, state) in self.states.segments(bytes) {
            if state == (State::Host { checked: false }) {
                // SAFETY: the caller's promise.
                let outcome = unsafe { owner.sanitize(host, &run) };
                first = first.and(outcome.map(|()| self.states.set(run, State::HOST)));
            }
        }
        first
    }

    #[inline]
    fn initialize(&mut self, owner: &Owner) -> Result<()> {
        if self.has_initial {
            let host = self.map(owner, Access::Write)?;
            for (run, state) in self.states.segments(&owner.all()) {
                if state == State::NEW {
                    // SAFETY: no view and no kernel has had these bytes yet.
                    unsafe { owner.initialize(host, run.clone()) };
                    self.states.set(run, State::HOST);
                }
            }
            self.has_initial = false;
        }
        Ok(())
    }

    fn map(&mut self, owner: &Owner, access: Access) -> Result<*mut u8> {
        let after = self.pending.before(&owner.all(), access);
        match self.memory.map(access, owner.command(after)) {
            Ok(host) => {
                self.pending.retire(after);
                Ok(host.as_ptr())
            }
            Err(error) => {
                self.pending.drain(&*owner.accelerator, |written, cause| {
                    self.states.set(written, State::Lost(cause.clone()));
                });
                Err(self.refuse_lost(owner, &owner.all()).err().unwrap_or(error))
            }
        }
    }

    /// Lengths and padding are still in place, as commands leave them alone.
    fn refuse_lost(&mut self, owner: &Owner, bytes: &Bytes) -> Result<()> {
        let gaps = owner.refuse_lost(&self.states, bytes)?;
        gaps.into_iter().for_each(|gap| self.states.set(gap, State::HOST));
        Ok(())
    }

    /// Makes `bytes` ready for a command, and gives what that must follow.
    pub(super) fn device(
        &mut self,
        owner: &Owner,
        bytes: Bytes,
        intent: Intent,
        _why: &str,
    ) -> Result<Token> {
        self.refuse_lost(owner, &bytes)?;
        self.initialize(owner)?;
        let after = self.pending.before(&owner.all(), intent.access());
        let unmapped = self.memory.unmap(intent.access(), owner.command(after))?;
        // It is recorded as a write, as every later command must follow it.
        self.pending.record(owner.all(), Access::Write, unmapped);
        Ok(after.join(unmapped))
    }

    /// Notes a command that was queued after [`device`](Self::device).
    pub(super) fn used(&mut self, owner: &Owner, bytes: Bytes, access: Access, token: Token) {
        self.pending.record(bytes.clone(), access, token);
        if access == Access::Write && owner.is_constrained() {
            self.states.set(bytes, State::Host { checked: false });
            self.has_raw_bools = true;
        }
    }

    pub(super) fn get(&mut self, owner: &Owner, bytes: Bytes) -> Result<Token> {
        self.refuse_lost(owner, &bytes)?;
        Ok(self.pending.before(&owner.all(), Access::Read))
    }

    pub(super) fn in_flight(&self) -> Token {
        self.pending.all()
    }

    pub(super) fn free(self) -> Result<()> {
        self.memory.free()
    }
}
