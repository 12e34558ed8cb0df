//! Which side of a buffer holds valid bytes, by range.

use super::Bytes;
use crate::Error;
use rangemap::{RangeMap, RangeSet};
use smallvec::SmallVec;
use std::sync::Arc;

/// Where some bytes are valid. `checked` says that their `bool`s and enums are known to be valid.
#[derive(Clone, Debug)]
pub(super) enum State {
    /// Still as in a new buffer, so either side can make them itself. One side may have done so.
    Initial {
        host: bool,
        device: bool,
    },
    Host {
        checked: bool,
    },
    Device,
    /// On the device, with a download in flight.
    Arriving,
    Both {
        checked: bool,
    },
    /// Nowhere, for this reason.
    Lost(Arc<Error>),
}

impl State {
    pub(super) const NEW: Self = Self::Initial { host: false, device: false };
    pub(super) const HOST: Self = Self::Host { checked: true };
    pub(super) const BOTH: Self = Self::Both { checked: true };

    pub(super) fn is_on_host(&self) -> bool {
        matches!(self, Self::Initial { host: true, .. } | Self::Host { .. } | Self::Both { .. })
    }

    fn is_on_device(&self) -> bool {
        matches!(self, Self::Initial { device: true, .. } | Self::Device | Self::Arriving | Self::Both { .. })
    }

    /// What is left once the device's bytes can't be trusted.
    pub(super) fn without_device(&self, cause: &Arc<Error>) -> Self {
        match *self {
            Self::Initial { host, .. } => Self::Initial { host, device: false },
            Self::Host { checked } | Self::Both { checked } => Self::Host { checked },
            Self::Device | Self::Arriving => Self::Lost(cause.clone()),
            Self::Lost(_) => self.clone(),
        }
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Initial { host: a, device: b }, Self::Initial { host, device }) => {
                (a, b) == (host, device)
            }
            (Self::Host { checked: a }, Self::Host { checked: b })
            | (Self::Both { checked: a }, Self::Both { checked: b }) => a == b,
            (Self::Device, Self::Device) | (Self::Arriving, Self::Arriving) => true,
            (Self::Lost(a), Self::Lost(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Eq for State {}

pub(super) type Segments = SmallVec<[(Bytes, State); 4]>;

/// The state of every byte.
///
/// Splitting and merging the map would be most of the cost of many small writes. So a small write
/// to bytes that are `Both` is only noted in `edits`, and they keep that state in the map although
/// the device is stale. Anything that changes the map folds the edits in first.
pub(super) struct States {
    map: RangeMap<usize, State>,
    /// The bytes whose state is not valid on the device. Scattered views cut the map into many
    /// runs, and with this a launch need not walk them all.
    off_device: RangeSet<usize>,
    /// Whether any bytes were ever lost.
    has_lost: bool,
    edits: Vec<Bytes>,
    /// It keeps them within a few percent of a large buffer's size.
    most_edits: usize,
    /// The run of the map that was last looked up, which is usually the next too.
    recent: (Bytes, State),
}

impl States {
    const LARGEST_EDIT: usize = 16 << 10;

    pub(super) fn new(size: usize) -> Self {
        let mut states = Self {
            map: RangeMap::new(),
            off_device: RangeSet::new(),
            has_lost: false,
            edits: Vec::new(),
            most_edits: (size >> 10).max(1 << 16),
            recent: (0..0, State::NEW),
        };
        states.set(0..size, State::NEW);
        states
    }

    /// The state of `bytes`, if they all have the same.
    #[inline]
    pub(super) fn uniform(&mut self, bytes: &Bytes) -> Option<&State> {
        if !self.recent.0.contains(&bytes.start) {
            let (run, state) = self.map.get_key_value(&bytes.start)?;
            self.recent = (run.clone(), state.clone());
        }
        (bytes.end <= self.recent.0.end).then_some(&self.recent.1)
    }

    fn insert(&mut self, bytes: Bytes, state: State) {
        self.recent.0 = 0..0;
        self.has_lost |= matches!(state, State::Lost(_));
        if state.is_on_device() {
            self.off_device.remove(bytes.clone());
        } else {
            self.off_device.insert(bytes.clone());
        }
        self.map.insert(bytes, state);
    }

    /// The runs of `bytes`, in order.
    pub(super) fn segments(&self, bytes: &Bytes) -> Segments {
        let clip = |run: &Bytes| run.start.max(bytes.start)..run.end.min(bytes.end);
        let runs = self.map.overlapping(bytes).map(|(run, state)| (clip(run), state.clone()));
        runs.filter(|(run, _)| !run.is_empty()).collect()
    }

    /// Those runs of `bytes` that are not valid on the device, in order. Edits are not among them.
    pub(super) fn off_device(&self, bytes: &Bytes) -> Segments {
        let clip = |gap: &Bytes| gap.start.max(bytes.start)..gap.end.min(bytes.end);
        self.off_device.overlapping(bytes).flat_map(|gap| self.segments(&clip(gap))).collect()
    }

    /// How many of `bytes` the device lacks, apart from small edits and those that it can make itself.
    pub(super) fn only_on_host(&self, bytes: &Bytes) -> usize {
        let runs = self.off_device(bytes).into_iter();
        runs.filter(|(_, state)| matches!(state, State::Host { .. })).map(|(run, _)| run.len()).sum()
    }

    /// The runs of `bytes` that are lost, each with its cause.
    #[inline]
    pub(super) fn losses(&self, bytes: &Bytes) -> Vec<(Bytes, Arc<Error>)> {
        if !self.has_lost {
            return Vec::new();
        }
        let lost = |(run, state)| if let State::Lost(cause) = state { Some((run, cause)) } else { None };
        self.off_device(bytes).into_iter().filter_map(lost).collect()
    }

    #[inline]
    pub(super) fn set(&mut self, bytes: Bytes, state: State) {
        self.fold_edits();
        if !bytes.is_empty() && self.uniform(&bytes) != Some(&state) {
            self.insert(bytes, state);
        }
    }

    /// Replaces each state in `bytes` by a function of it.
    pub(super) fn update(&mut self, bytes: &Bytes, change: impl Fn(&State) -> State) {
        self.fold_edits();
        for (run, state) in self.segments(bytes) {
            self.set(run, change(&state));
        }
    }

    /// Notes a write by the host the quick way, if `bytes` are all checked and on the host.
    #[inline]
    pub(super) fn try_edit(&mut self, bytes: &Bytes) -> bool {
        let is_small = (1..=Self::LARGEST_EDIT).contains(&bytes.len()) && self.edits.len() < self.most_edits;
        match self.uniform(bytes) {
            Some(State::Host { checked: true }) => true,
            Some(State::Both { checked: true }) if is_small => {
                self.edits.push(bytes.clone());
                true
            }
            _ => false,
        }
    }

    /// Whether the device has `bytes` already, as far as one look can tell.
    #[inline]
    pub(super) fn is_on_device(&mut self, bytes: &Bytes) -> bool {
        self.edits.is_empty() && self.uniform(bytes).is_some_and(State::is_on_device)
    }

    /// Takes the edits, if they are all inside `bytes`, and else folds them into the map. Either
    /// way the map is right about `bytes` once the result is uploaded.
    pub(super) fn take_edits(&mut self, bytes: &Bytes) -> Vec<Bytes> {
        if self.edits.iter().any(|edit| edit.start < bytes.start || edit.end > bytes.end) {
            self.fold_edits();
        }
        std::mem::take(&mut self.edits)
    }

    /// Puts back edits that were not uploaded after all.
    pub(super) fn restore_edits(&mut self, edits: Vec<Bytes>) {
        self.edits.extend(edits);
    }

    #[inline]
    pub(super) fn fold_edits(&mut self) {
        while let Some(edit) = self.edits.pop() {
            self.insert(edit, State::HOST);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_finds_what_is_stale_without_the_runs_that_are_not() {
        let mut states = States::new(4000);
        states.set(0..3990, State::Device);
        (0..3990).step_by(4).for_each(|start| states.set(start..start + 1, State::BOTH));
        states.set(10..14, State::HOST);
        assert_eq!(states.off_device(&(12..3995))[..], [(12..14, State::HOST), (3990..3995, State::NEW)]);
        assert_eq!(states.off_device(&(14..3990))[..], []);
    }
}
