//! Prints results as Markdown, a row at a time.

use std::fmt;
use std::time::Duration;

/// A cost. Less is better.
#[derive(Clone, Copy)]
pub enum Amount {
    Seconds(f64),
    Bytes(usize),
}

impl From<Duration> for Amount {
    fn from(time: Duration) -> Self {
        Self::Seconds(time.as_secs_f64())
    }
}

impl Amount {
    fn value(self) -> f64 {
        match self {
            Self::Seconds(seconds) => seconds,
            Self::Bytes(bytes) => bytes as f64,
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units: &[_] = match self {
            Self::Seconds(_) => &[(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
            Self::Bytes(_) => &[(1024.0 * 1024.0, "MiB"), (1024.0, "KiB"), (1.0, "B")],
        };
        let (scale, unit) =
            units.iter().find(|(scale, _)| self.value() >= *scale).unwrap_or(&units[units.len() - 1]);
        write!(f, "{} {unit}", three_digits(self.value() / scale))
    }
}

fn three_digits(value: f64) -> String {
    format!("{value:.0$}", usize::from(value < 99.95) + usize::from(value < 9.995))
}

/// A number of bytes, for the name of a row.
pub fn size(bytes: usize) -> String {
    let unit = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|(shift, _)| bytes.is_multiple_of(1 << shift));
    unit.map_or_else(
        || Amount::Bytes(bytes).to_string(),
        |(shift, unit)| format!("{} {unit}", bytes >> shift),
    )
}

struct Rival {
    name: String,
    cost: Amount,
    target: Option<f64>,
}

/// Our cost for some work, beside its rivals'. A ratio is their cost over ours, so more is better,
/// and a target is the least ratio that we aim for.
#[must_use]
pub struct Row {
    work: String,
    ours: Amount,
    peer: Option<Rival>,
    limit: Option<Rival>,
}

impl Row {
    pub fn new(work: impl Into<String>, ours: impl Into<Amount>) -> Self {
        Self { work: work.into(), ours: ours.into(), peer: None, limit: None }
    }

    /// What a user would otherwise pick.
    pub fn peer(self, name: &str, cost: impl Into<Amount>, target: impl Into<Option<f64>>) -> Self {
        Self { peer: Some(Rival { name: name.into(), cost: cost.into(), target: target.into() }), ..self }
    }

    /// The best that is known to be possible.
    pub fn limit(self, name: &str, cost: impl Into<Amount>, target: impl Into<Option<f64>>) -> Self {
        Self { limit: Some(Rival { name: name.into(), cost: cost.into(), target: target.into() }), ..self }
    }

    fn cells(&self, rival: Option<&Rival>) -> String {
        let Some(Rival { name, cost, target }) = rival else { return "| |".into() };
        let ratio = cost.value() / self.ours.value();
        let verdict = match *target {
            Some(target) if ratio < target => format!(" (**misses** {target}×)"),
            Some(target) => format!(" (≥ {target}×)"),
            None => String::new(),
        };
        format!("{name}: {cost} | {}×{verdict} |", three_digits(ratio))
    }
}

/// The results of one group.
pub struct Table {
    group: &'static str,
    device: Option<String>,
}

impl Table {
    pub fn new(group: &'static str) -> Self {
        Self { group, device: None }
    }

    /// Prints a row that was measured on this device.
    pub fn add(&mut self, device: &str, row: Row) {
        if self.device.replace(device.into()).is_none_or(|last| last != device) {
            println!("\n#### `{}` on {device}\n", self.group);
            println!("| Work | bufschema | Peer | Ratio | Limit | Ratio |\n|---|--:|---|---|---|---|");
        }
        let (peer, limit) = (row.cells(row.peer.as_ref()), row.cells(row.limit.as_ref()));
        println!("| {} | {} | {peer} {limit}", row.work, row.ours);
    }
}
