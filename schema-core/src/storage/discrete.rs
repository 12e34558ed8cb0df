//! Coherence for a device with memory of its own. Only stale bytes move.

use super::owner::Owner;
use super::pending::Pending;
use super::states::{State, States};
use super::{Bytes, Intent};
use crate::backend::{Access, Command, DiscreteMemory, HostMemory, Token};
use crate::{Error, Result};

/// Pieces up to this size are packed into one transfer, if there are at least `FEWEST_PACKED`.
const LARGEST_PACKED: usize = 16 << 10;
const FEWEST_PACKED: usize = 4;
/// The most bytes in one packed transfer, which bounds its scratch memory.
const LARGEST_PACK: usize = 8 << 20;

pub(super) struct Discrete {
    pub(super) memory: Box<dyn DiscreteMemory>,
    pub(super) allows_overlap: bool,
    /// Made when the host first touches the buffer.
    host: Option<Box<dyn HostMemory>>,
    pub(super) states: States,
    on_device: Pending,
    on_host: Pending,
}

impl Discrete {
    pub(super) fn new(memory: Box<dyn DiscreteMemory>, size: usize) -> Self {
        let (on_device, on_host) = Default::default();
        Self {
            allows_overlap: memory.allows_overlap(),
            memory,
            host: None,
            states: States::new(size),
            on_device,
            on_host,
        }
    }

    pub(super) fn has_host_side(&self) -> bool {
        self.host.is_some()
    }

    #[inline]
    fn host_side(&mut self, owner: &Owner) -> Result<*mut u8> {
        let host = match &self.host {
            Some(host) => host,
            None => self.host.insert(self.memory.allocate_host(owner.layout.size())?),
        };
        Ok(host.start().as_ptr())
    }

    /// What a command with this access to the device's `bytes` must follow.
    #[inline]
    pub(super) fn before(&self, owner: &Owner, bytes: &Bytes, access: Access) -> Token {
        let all = owner.all();
        self.on_device.before(if self.allows_overlap { bytes } else { &all }, access)
    }

    pub(super) fn refuse_lost(&mut self, owner: &Owner, bytes: &Bytes) -> Result<()> {
        for gap in owner.refuse_lost(&self.states, bytes)? {
            // A download from before the loss may still be writing there.
            let _ = self.await_transfers(owner, self.on_host.before(&gap, Access::Write));
            self.states.set(gap, State::NEW);
        }
        Ok(())
    }

    /// # Safety
    /// See the parent module.
    #[inline]
    pub(super) unsafe fn host(&mut self, owner: &Owner, bytes: Bytes, intent: Intent) -> Result<*mut u8> {
        let host = self.host_side(owner)?;
        if intent != Intent::Read && self.on_host.is_empty() && self.states.try_edit(&bytes) {
            return Ok(host);
        }
        if intent != Intent::Overwrite {
            // SAFETY: the caller's promise.
            unsafe { self.fetch(owner, host, &bytes)? };
        }
        if intent != Intent::Read {
            // What failed here is being replaced, and others who depend on it fail themselves.
            let transfers = self.on_host.before(&bytes, Access::Write);
            let _ = self.await_transfers(owner, transfers);
            if !self.states.try_edit(&bytes) {
                self.states.set(bytes, State::HOST);
            }
        }
        Ok(host)
    }

    /// Makes `bytes` valid and checked on the host.
    ///
    /// # Safety
    /// See the parent module.
    unsafe fn fetch(&mut self, owner: &Owner, host: *mut u8, bytes: &Bytes) -> Result<()> {
        let downloads = self.start_downloads(owner, bytes, "the host uses bytes that the device wrote")?;
        let segments = self.states.segments(bytes);
        if segments.iter().any(|(_, state)| *state == State::Arriving)
            && let Err(error) = self.await_transfers(owner, downloads)
        {
            return Err(self.blame(owner, bytes, error));
        }
        for (run, state) in segments {
            match state {
                State::Initial { host: false, device } => {
                    // SAFETY: no view and no transfer has had these bytes of the host yet.
                    unsafe { owner.initialize(host, run.clone()) };
                    self.states
                        .set(run, if device { State::BOTH } else { State::Initial { host: true, device } });
                }
                State::Arriving | State::Both { checked: false } | State::Host { checked: false } => {
                    let is_on_device = !matches!(state, State::Host { .. });
                    let outcome =
                        // SAFETY: no view has these bytes until they are checked.
                        if owner.is_constrained() { unsafe { owner.sanitize(host, &run) } } else { Ok(()) };
                    let checked = outcome.is_ok();
                    self.states.set(
                        run,
                        if is_on_device { State::Both { checked } } else { State::Host { checked } },
                    );
                    outcome?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Starts to download what only the device has, and gives what the host must wait for.
    fn start_downloads(&mut self, owner: &Owner, bytes: &Bytes, why: &str) -> Result<Token> {
        self.refuse_lost(owner, bytes)?;
        for (run, state) in self.states.segments(bytes) {
            if state == State::Device {
                let mut start = run.start;
                for end in self.on_device.seams(&run) {
                    self.download(owner, std::mem::replace(&mut start, end)..end)?;
                }
                owner.accelerator.counters().downloaded(&owner.label, run.len(), why);
            }
        }
        Ok(self.on_host.before(bytes, Access::Read))
    }

    fn download(&mut self, owner: &Owner, bytes: Bytes) -> Result<()> {
        let to = self.host_side(owner)?.wrapping_add(bytes.start);
        let after = self.before(owner, &bytes, Access::Read).join(self.on_host.before(&bytes, Access::Write));
        // SAFETY: stale bytes are in no view, and both sides live until `in_flight` ends.
        let token = unsafe { self.memory.download(bytes.clone(), to, owner.command(after))? };
        self.on_device.record(bytes.clone(), Access::Read, token);
        self.on_host.record(bytes.clone(), Access::Write, token);
        self.states.set(bytes, State::Arriving);
        Ok(())
    }

    /// After a failure no download in flight is trusted, and no upload is either.
    fn await_transfers(&mut self, owner: &Owner, transfers: Token) -> Result<()> {
        if transfers == Token::DONE {
            return Ok(());
        }
        let outcome = owner.accelerator.wait(transfers);
        self.on_host.retire(transfers);
        if outcome.is_err() {
            self.states.update(&owner.all(), |state| match *state {
                State::Arriving => State::Device,
                State::Both { checked } => State::Host { checked },
                _ => state.clone(),
            });
        }
        outcome
    }

    /// Explains a failed transfer. If a command that wrote to the device failed, its bytes are lost.
    pub(super) fn blame(&mut self, owner: &Owner, bytes: &Bytes, error: Error) -> Error {
        self.on_device.drain(&*owner.accelerator, |written, cause| {
            self.states.update(&written, |state| state.without_device(cause));
        });
        self.refuse_lost(owner, bytes).err().unwrap_or(error)
    }

    pub(super) fn get(&mut self, owner: &Owner, bytes: Bytes) -> Result<Token> {
        self.start_downloads(owner, &bytes, "`get` was called")
    }

    /// Makes `bytes` ready for a command, and gives what that must follow.
    #[inline]
    pub(super) fn device(&mut self, owner: &Owner, bytes: Bytes, intent: Intent, why: &str) -> Result<Token> {
        if intent != Intent::Overwrite && !bytes.is_empty() && !self.states.is_on_device(&bytes) {
            let edits = self.states.take_edits(&bytes);
            let outcome = self.refresh(owner, &bytes, edits.clone(), why);
            outcome.inspect_err(|_| self.states.restore_edits(edits))?;
        }
        Ok(self.before(owner, &bytes, intent.access()))
    }

    fn refresh(&mut self, owner: &Owner, bytes: &Bytes, mut stale: Vec<Bytes>, why: &str) -> Result<()> {
        self.refuse_lost(owner, bytes)?;
        let segments = self.states.off_device(bytes);
        for adjacent in segments.chunk_by(|(run, _), (next, _)| run.end == next.start) {
            self.initialize(owner, adjacent)?;
        }
        let on_host = segments.iter().filter(|(_, state)| matches!(state, State::Host { .. }));
        stale.extend(on_host.map(|(run, _)| run.clone()));
        stale.sort_unstable_by_key(|run| run.start);
        stale.dedup_by(|next, run| {
            let touches = next.start <= run.end;
            run.end = if touches { run.end.max(next.end) } else { run.end };
            touches
        });
        self.upload(owner, stale, why)?;
        for (run, state) in segments {
            let uploaded = match state {
                State::Initial { host: true, .. } => State::BOTH,
                State::Initial { host, .. } => State::Initial { host, device: true },
                State::Host { checked } => State::Both { checked },
                other => other,
            };
            self.states.set(run, uploaded);
        }
        Ok(())
    }

    /// Gives the device the initial bytes that it lacks. One fill runs on over the small pieces
    /// between them that are about to be uploaded.
    fn initialize(&mut self, owner: &Owner, segments: &[(Bytes, State)]) -> Result<()> {
        let is_initial = |state: &State| matches!(state, State::Initial { device: false, .. });
        let may_fill = |(run, state): &(Bytes, State)| {
            is_initial(state) || matches!(state, State::Host { .. }) && run.len() <= LARGEST_PACKED
        };
        for group in segments.split(|segment| !may_fill(segment)) {
            let mut initial = group.iter().filter(|(_, state)| is_initial(state)).map(|(run, _)| run);
            let Some(first) = initial.next() else { continue };
            let zeros = first.start..initial.next_back().unwrap_or(first).end;
            let mut outcome = self.fill(owner, zeros.clone(), &[0]);
            owner.lengths(&zeros, |place, value| {
                outcome = outcome.clone().and_then(|()| self.fill(owner, place, value));
            });
            outcome?;
        }
        Ok(())
    }

    fn fill(&mut self, owner: &Owner, bytes: Bytes, pattern: &[u8]) -> Result<()> {
        // SAFETY: the bytes are stale on the device, and a length is aligned to its size.
        self.write_device(owner, bytes.clone(), |memory, command| unsafe {
            memory.fill(bytes, pattern, command)
        })
        .map(drop)
    }

    fn upload(&mut self, owner: &Owner, mut stale: Vec<Bytes>, why: &str) -> Result<()> {
        if stale.is_empty() {
            return Ok(());
        }
        let (host, counters) = (self.host_side(owner)?, owner.accelerator.counters());
        let is_small = |run: &Bytes| run.len() <= LARGEST_PACKED;
        let packs = stale.iter().filter(|run| is_small(run)).count() >= FEWEST_PACKED;
        let alone: Vec<_> = stale.extract_if(.., |run| !(packs && is_small(run))).collect();
        for run in alone {
            let from = host.wrapping_add(run.start);
            // SAFETY: the host's bytes are valid, and `on_host` keeps writers and `Drop` waiting.
            let token = self.write_device(owner, run.clone(), |memory, command| unsafe {
                memory.upload(run.clone(), from, command)
            })?;
            counters.uploaded(&owner.label, run.len(), why);
            self.on_host.record(run, Access::Read, token);
        }
        let mut rest = &stale[..];
        while !rest.is_empty() {
            let mut total = 0;
            let fits = |run: &&Bytes| {
                total + run.len() <= LARGEST_PACK && {
                    total += run.len();
                    true
                }
            };
            let pack;
            (pack, rest) = rest.split_at(rest.iter().take_while(fits).count());
            let hull = pack[0].start..pack[pack.len() - 1].end;
            // SAFETY: the host's bytes are valid, and are read before it returns.
            self.write_device(owner, hull, |memory, command| unsafe { memory.scatter(pack, host, command) })?;
            counters.uploaded(&owner.label, total, why);
        }
        Ok(())
    }

    /// Queues a command that writes within the device's `bytes`.
    fn write_device(
        &mut self,
        owner: &Owner,
        bytes: Bytes,
        enqueue: impl FnOnce(&dyn DiscreteMemory, Command<'_>) -> Result<Token>,
    ) -> Result<Token> {
        let token = enqueue(&*self.memory, owner.command(self.before(owner, &bytes, Access::Write)))?;
        self.on_device.record(bytes, Access::Write, token);
        Ok(token)
    }

    /// Notes a command that was queued after [`device`](Self::device).
    #[inline]
    pub(super) fn used(&mut self, _: &Owner, bytes: Bytes, access: Access, token: Token) {
        self.on_device.record(bytes.clone(), access, token);
        if access == Access::Write {
            self.states.set(bytes, State::Device);
        }
    }

    pub(super) fn in_flight(&self) -> Token {
        self.on_device.all().join(self.on_host.all())
    }

    pub(super) fn free(self) -> Result<()> {
        self.memory.free().and(self.host.map_or(Ok(()), |host| host.free()))
    }
}
