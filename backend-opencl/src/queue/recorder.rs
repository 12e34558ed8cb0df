//! Collects the times of commands, while profiling is on.

use super::Work;
use crate::driver::Event;
use bufschema_core::backend::ProfileRecord;
use bufschema_core::{Profile, ProfileEntry};
use opencl3::event as cl;
use std::collections::VecDeque;
use std::time::Duration;

/// Events are large, so beyond this many they are read and released as soon as they end.
const MOST_EVENTS: usize = 256;

#[derive(Default)]
pub(super) struct Recorder {
    running: VecDeque<(Event, ProfileEntry)>,
    ended: ProfileRecord,
    /// When the first command was queued, in the device's nanoseconds.
    origin: Option<u64>,
    pub(super) prints: bool,
}

impl Recorder {
    pub(super) fn record(&mut self, work: &Work<'_>, lane: usize, event: &Event) {
        let (label, zero) = (work.label.into(), Duration::ZERO);
        let Work { operation, bytes, .. } = *work;
        let entry = ProfileEntry {
            operation,
            label,
            bytes,
            lane,
            queued: zero,
            submitted: zero,
            start: zero,
            end: zero,
        };
        match event.retain() {
            Ok(event) => self.running.push_back((event, entry)),
            Err(_) => self.ended.skip(),
        }
        self.collect(MOST_EVENTS);
    }

    /// Reads the times of commands that have ended, until only `keep` events are left.
    fn collect(&mut self, keep: usize) {
        while self.running.len() > keep && self.running[0].0.has_ended() {
            let Some((event, entry)) = self.running.pop_front() else { break };
            let mut time = |name| {
                let nanoseconds = u64::from(cl::get_event_profiling_info(event.raw(), name).ok()?);
                Some(Duration::from_nanos(
                    nanoseconds.saturating_sub(*self.origin.get_or_insert(nanoseconds)),
                ))
            };
            let names = [
                cl::CL_PROFILING_COMMAND_QUEUED,
                cl::CL_PROFILING_COMMAND_SUBMIT,
                cl::CL_PROFILING_COMMAND_START,
                cl::CL_PROFILING_COMMAND_END,
            ];
            let [queued, submitted, start, end] = names.map(|name| time(name).unwrap_or_default());
            self.ended.push(ProfileEntry { queued, submitted, start, end, ..entry });
        }
    }

    pub(super) fn take(&mut self) -> Profile {
        self.collect(0);
        self.ended.take()
    }
}
