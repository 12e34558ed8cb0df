//! The record of what a device did, as a table and as a trace.

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

/// Commands with their times, from [`Accelerator::profile_info`](crate::Accelerator::profile_info).
/// It prints as a table.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// The commands, in the order in which they were queued.
    pub entries: Vec<ProfileEntry>,
    /// How many older commands were dropped to keep the record bounded.
    pub dropped: u64,
}

/// One command. Its times count from the accelerator's first command, on the device's clock.
#[derive(Clone, Debug)]
pub struct ProfileEntry {
    /// What it did.
    pub operation: Operation,
    /// The name of the kernel, or the label of the buffer.
    pub label: String,
    /// The bytes moved, or the total size of a launch's buffer arguments.
    pub bytes: usize,
    /// The queue that it ran on.
    pub lane: usize,
    /// When the host queued it.
    pub queued: Duration,
    /// When the driver gave it to the device.
    pub submitted: Duration,
    /// When it started.
    pub start: Duration,
    /// When it ended.
    pub end: Duration,
}

/// What a command did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// A transfer to the device.
    Write,
    /// A kernel.
    Launch,
    /// A transfer to the host.
    Read,
    /// A fill on the device.
    Fill,
    /// A copy on the device.
    Copy,
    /// Shared memory was handed to the host.
    Map,
    /// Shared memory was handed to the device.
    Unmap,
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl ProfileEntry {
    /// How long it ran.
    pub fn duration(&self) -> Duration {
        self.end.saturating_sub(self.start)
    }

    /// Its bytes over its duration, in GB/s. There is none if nothing moved or no time passed.
    pub fn gigabytes_per_second(&self) -> Option<f64> {
        let moves = self.bytes > 0 && !matches!(self.operation, Operation::Map | Operation::Unmap);
        let nanoseconds = self.duration().as_nanos();
        (moves && nanoseconds > 0).then(|| self.bytes as f64 / nanoseconds as f64)
    }
}

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

/// The inside of a JSON string. A JSON library would add a tenth to every user's build.
fn json_text(text: &str) -> String {
    let escape = |letter| match letter {
        '"' | '\\' | ..' ' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}

impl Profile {
    /// Writes a trace in the JSON Trace Event format, which Perfetto opens.
    ///
    /// # Errors
    /// Writing failed.
    pub fn write_trace(&self, out: impl Write) -> io::Result<()> {
        let mut out = io::BufWriter::new(out);
        write!(out, r#"{{"traceEvents":["#)?;
        for (index, entry) in self.entries.iter().enumerate() {
            let ProfileEntry { operation, bytes, .. } = entry;
            let (comma, name, lane) =
                (if index == 0 { "" } else { "," }, json_text(&entry.label), entry.lane + 1);
            let [start, took, queued, submitted] =
                [entry.start, entry.duration(), entry.queued, entry.submitted].map(microseconds);
            write!(out, r#"{comma}{{"name":"{name}","cat":"{operation}","ph":"X","pid":1,"tid":{lane},"#)?;
            write!(out, r#""ts":{start},"dur":{took},"#)?;
            write!(out, r#""args":{{"bytes":{bytes},"queued_us":{queued},"submitted_us":{submitted}}}}}"#)?;
        }
        write!(out, "]}}")?;
        out.flush()
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = ["operation", "label", "bytes", "queued", "submitted", "start", "end", "took", "GB/s"];
        let time = |time| format!("{:.1}", microseconds(time));
        let mut rows = vec![heading.map(String::from)];
        rows.extend(self.entries.iter().map(|entry| {
            [
                entry.operation.to_string(),
                entry.label.clone(),
                entry.bytes.to_string(),
                time(entry.queued),
                time(entry.submitted),
                time(entry.start),
                time(entry.end),
                time(entry.duration()),
                entry.gigabytes_per_second().map_or("-".into(), |rate| format!("{rate:.2}")),
            ]
        }));
        write!(f, "{} commands, times in µs", self.entries.len())?;
        if self.dropped > 0 {
            write!(f, " ({} older ones were dropped)", self.dropped)?;
        }
        crate::table::write(f, &rows, 2)
    }
}
