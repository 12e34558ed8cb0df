//! Completion tokens.

/// How many in-order queues a backend can tell apart.
pub const LANES: usize = 3;

/// Stands for some queued commands. The core never looks inside.
///
/// A backend numbers the commands of each of its in-order queues, the lanes, from 1. A token holds
/// one such position for each lane, so making and joining tokens costs no call to a driver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Token([u64; LANES]);

impl Token {
    /// No command: it is always complete.
    pub const DONE: Self = Self([0; LANES]);

    /// The commands of `lane`, up to `position`.
    ///
    /// # Panics
    /// If `lane` is not below [`LANES`].
    #[inline]
    pub fn new(lane: usize, position: u64) -> Self {
        let mut token = Self::DONE;
        token.0[lane] = position;
        token
    }

    /// The last command of each lane, or 0 for none.
    #[inline]
    pub fn positions(self) -> [u64; LANES] {
        self.0
    }

    /// The commands of both.
    #[inline]
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].max(other.0[lane])))
    }

    /// Whether it includes every command of `other`.
    #[inline]
    pub fn covers(self, other: Self) -> bool {
        self.join(other) == self
    }
}
