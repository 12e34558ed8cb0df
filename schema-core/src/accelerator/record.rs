//! What a backend keeps while profiling is on.

use super::{Profile, ProfileEntry};
use crate::Result;
use std::collections::VecDeque;
use std::io::Write;

/// The most commands that are kept. Older ones are dropped.
const MOST: usize = 1 << 16;

/// The latest commands that have ended.
#[derive(Debug, Default)]
pub struct ProfileRecord {
    entries: VecDeque<ProfileEntry>,
    dropped: u64,
}

impl ProfileRecord {
    /// Whether `BUFSCHEMA_PROFILE` asks for each accelerator to [`print`](Self::print) at its end.
    pub fn is_requested() -> bool {
        std::env::var_os("BUFSCHEMA_PROFILE").is_some_and(|value| !value.is_empty() && value != "0")
    }

    /// Writes a device's profile to standard error, or else why there is none.
    pub fn print(device: &str, profile: Result<Profile>) {
        let text = profile.map_or_else(|error| error.to_string(), |profile| profile.to_string());
        let _ = writeln!(std::io::stderr(), "bufschema profile of {device}: {text}");
    }

    /// Adds a command.
    pub fn push(&mut self, entry: ProfileEntry) {
        if self.entries.len() == MOST {
            self.entries.pop_front();
            self.skip();
        }
        self.entries.push_back(entry);
    }

    /// Counts a command that is not kept.
    pub fn skip(&mut self) {
        self.dropped += 1;
    }

    /// Empties it.
    pub fn take(&mut self) -> Profile {
        Profile { entries: self.entries.drain(..).collect(), dropped: std::mem::take(&mut self.dropped) }
    }
}
