//! Bytes that come from a Rust kernel which may have faulted, until the device is asked.
//!
//! Asking takes a transfer, so it waits until the host reads such bytes. Meanwhile whatever is
//! computed from them inherits the doubt. Launches that build on one another share a [`Watch`]:
//! one word on the device, which keeps the position of the first of them to fault. So a long loop
//! needs one word, and a fault is never blamed on bytes that were made before it or apart from it.

use super::{Bytes, Intent, Region, Storage, overlap};
use crate::backend::Token;
use crate::{Accelerator, Error, Result};
use smallvec::SmallVec;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A buffer with more doubts than this has them settled, so that memory stays bounded.
const MOST: usize = 64;

/// A chain of launches. Positions go on rising when its word is reused, so nothing has to clear it.
#[derive(Debug, Default)]
struct Watch {
    word: usize,
    first: AtomicU64,
    last: AtomicU64,
    /// No launch up to this position has faulted.
    cleared: AtomicU64,
}

/// An accelerator's words for faults.
#[derive(Debug, Default)]
pub struct Watches(Mutex<(Vec<Arc<Watch>>, usize)>);

/// A launch that may have faulted.
#[derive(Clone, Debug)]
pub struct Doubt {
    watch: Arc<Watch>,
    position: u64,
    token: Token,
}

impl Doubt {
    /// The index of its word on the device, which starts as 0.
    pub fn word(&self) -> usize {
        self.watch.word
    }

    /// The positions of the launches that it covers. The launch itself has the last. It notes that
    /// one in the word when it faults, unless the word holds one of these already.
    pub fn positions(&self) -> std::ops::RangeInclusive<u64> {
        self.watch.first.load(Relaxed)..=self.position
    }

    /// The commands that must end before the word tells.
    pub fn token(&self) -> Token {
        self.token
    }

    pub(crate) fn after(self, token: Token) -> Self {
        Self { token, ..self }
    }

    /// Whether a fault of the launches that `other` covers is one of those that this covers.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.watch, &other.watch) && other.position <= self.position
    }

    pub(crate) fn settle(&self, accelerator: &dyn Accelerator) -> Result<()> {
        if self.watch.cleared.load(Relaxed) < self.position {
            accelerator.verdict(self)?;
            self.watch.cleared.fetch_max(self.position, Relaxed);
        }
        Ok(())
    }
}

#[derive(Clone)]
enum Entry {
    Open(Doubt),
    Faulted(Arc<Error>),
}

type Entries = SmallVec<[(Bytes, Entry); 2]>;

/// The doubts about one buffer.
#[derive(Default)]
pub(super) struct Doubts {
    /// False if there are none. Whoever adds one has those bytes to itself.
    any: AtomicBool,
    entries: Mutex<Entries>,
}

impl Doubts {
    #[inline]
    fn lock(&self) -> Option<MutexGuard<'_, Entries>> {
        self.any.load(Relaxed).then(|| self.entries.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn add(&self, bytes: Bytes, entry: Entry) -> usize {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let is_covered =
            |old: &Entry| matches!((old, &entry), (Entry::Open(old), Entry::Open(new)) if new.covers(old));
        entries.retain(|(run, old)| !(bytes.start <= run.start && run.end <= bytes.end && is_covered(old)));
        entries.push((bytes, entry));
        self.any.store(true, Relaxed);
        entries.len()
    }
}

impl Storage {
    pub(crate) fn doubt(&self, bytes: Bytes, doubt: &Doubt) {
        if !bytes.is_empty() && self.doubts.add(bytes, Entry::Open(doubt.clone())) > MOST {
            // A fault is kept, for whoever reads those bytes.
            let _ = self.settle(&self.owner.all());
        }
    }

    /// For the outputs of a kernel that is known to have faulted.
    pub(crate) fn spoil(&self, bytes: Bytes, fault: &Error) {
        self.doubts.add(bytes, Entry::Faulted(Arc::new(fault.clone())));
    }

    /// Runs `write`, which replaces all of `bytes`. If it fails, the doubts about them stand.
    pub(super) fn overwrite(&self, bytes: &Bytes, write: impl FnOnce() -> Result<()>) -> Result<()> {
        self.memos.forget(bytes);
        let taken = self.take_doubts(bytes);
        write().inspect_err(|_| taken.into_iter().for_each(|(run, entry)| _ = self.doubts.add(run, entry)))
    }

    /// For bytes whose values no longer matter.
    pub(crate) fn discard(&self, bytes: &Bytes) {
        self.take_doubts(bytes);
    }

    /// Cuts `bytes` out of the doubts. A rest with no data goes too, as nothing could overwrite it.
    #[inline]
    fn take_doubts(&self, bytes: &Bytes) -> Entries {
        let mut taken = Entries::new();
        let Some(mut entries) = self.doubts.lock() else { return taken };
        for (run, entry) in std::mem::take(&mut *entries) {
            if !overlap(&run, bytes) {
                entries.push((run, entry));
                continue;
            }
            let rests = [run.start..bytes.start, bytes.end..run.end].into_iter();
            let rests = rests.filter(|rest| !rest.is_empty() && self.owner.has_data(rest));
            entries.extend(rests.map(|rest| (rest, entry.clone())));
            taken.push((run.start.max(bytes.start)..run.end.min(bytes.end), entry));
        }
        self.doubts.any.store(!entries.is_empty(), Relaxed);
        if entries.len() > MOST {
            drop(entries);
            let _ = self.settle(&self.owner.all());
        }
        taken
    }

    /// Comes before the host uses `bytes`.
    #[inline]
    pub(super) fn admit(&self, bytes: &Bytes, intent: Intent) -> Result<()> {
        if intent == Intent::Overwrite {
            self.take_doubts(bytes);
        }
        self.settle(bytes)
    }

    /// Waits for the verdict on `bytes`, and refuses them if a fault had a part in them. If the
    /// device gives none, the doubts stay open, and the next use asks again.
    #[inline]
    pub(super) fn settle(&self, bytes: &Bytes) -> Result<()> {
        let Some(mut entries) = self.doubts.lock() else { return Ok(()) };
        let (mut outcome, mut asked) = (Ok(()), Ok(()));
        entries.retain(|(run, entry)| {
            let cause = match entry {
                _ if !overlap(run, bytes) => return true,
                Entry::Faulted(cause) => cause.clone(),
                Entry::Open(_) if asked.is_err() => return true,
                Entry::Open(doubt) => match doubt.settle(&*self.owner.accelerator) {
                    Ok(()) => return false,
                    Err(fault @ Error::Fault { .. }) => Arc::new(fault),
                    Err(failure) => {
                        asked = Err(failure);
                        return true;
                    }
                },
            };
            outcome = outcome.clone().and(Err(self.owner.lost(&cause)));
            *entry = Entry::Faulted(cause);
            true
        });
        self.doubts.any.store(!entries.is_empty(), Relaxed);
        outcome.and(asked)
    }
}

/// Visits the entries about what a command reads.
fn entries<'a>(regions: impl Iterator<Item = &'a Region<'a>>, mut visit: impl FnMut(&Storage, &Entry)) {
    for region in regions.filter(|region| region.intent != Intent::Overwrite) {
        let Some(entries) = region.storage.doubts.lock() else { continue };
        entries
            .iter()
            .filter(|(run, _)| overlap(run, &region.bytes))
            .for_each(|(_, entry)| visit(region.storage, entry));
    }
}

/// Passes the doubts about a command's inputs on to its outputs.
#[inline]
pub(super) fn inherit(regions: &[Region<'_>]) -> Result<()> {
    if !regions.iter().any(|region| region.storage.doubts.any.load(Relaxed)) {
        return Ok(());
    }
    let (mut open, mut outcome) = (SmallVec::<[Doubt; 8]>::new(), Ok(()));
    entries(regions.iter(), |storage, entry| match entry {
        Entry::Faulted(cause) => outcome = Err(storage.owner.lost(cause)),
        Entry::Open(doubt) => match open.iter_mut().find(|other| Arc::ptr_eq(&other.watch, &doubt.watch)) {
            Some(other) if !other.covers(doubt) => other.clone_from(doubt),
            Some(_) => {}
            None => open.push(doubt.clone()),
        },
    });
    outcome?;
    for Region { storage, bytes, .. } in regions.iter().filter(|region| region.intent != Intent::Read) {
        open.iter().for_each(|doubt| storage.doubt(bytes.clone(), doubt));
    }
    Ok(())
}

/// The doubt for a launch on these regions. It goes on a chain whose end it builds on, if any.
pub(crate) fn next<'a>(regions: impl Iterator<Item = &'a Region<'a>>, watches: &Watches) -> Doubt {
    let mut found = None;
    entries(regions, |_, entry| {
        if let (Entry::Open(Doubt { watch, position, .. }), None) = (entry, &found)
            && watch.last.compare_exchange(*position, position + 1, Relaxed, Relaxed).is_ok()
        {
            found = Some(Doubt { watch: watch.clone(), position: position + 1, token: Token::DONE });
        }
    });
    found.unwrap_or_else(|| {
        let (all, cursor) = &mut *watches.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut candidates = (*cursor..*cursor + all.len().min(16)).map(|word| word % all.len());
        let word = candidates.find(|word| Arc::strong_count(&all[*word]) == 1).unwrap_or(all.len());
        if word == all.len() {
            all.push(Arc::new(Watch { word, ..Watch::default() }));
            *cursor += 16;
        } else {
            *cursor = word;
        }
        let position = all[word].last.fetch_add(1, Relaxed) + 1;
        all[word].first.store(position, Relaxed);
        Doubt { watch: all[word].clone(), position, token: Token::DONE }
    })
}
