//! Copies on several threads.

mod team;

pub(crate) use team::Team;

use crate::Result;
use std::ops::Range;
use std::sync::OnceLock;

/// A pointer that the threads of one copy share. Each touches different bytes.
#[derive(Clone, Copy)]
pub(crate) struct Pointer(pub(crate) *mut u8);

// SAFETY: it is only an address; each use is `unsafe` and says why it is free of races.
unsafe impl Sync for Pointer {}

impl Pointer {
    #[inline]
    pub(crate) fn at(self, offset: usize) -> *mut u8 {
        self.0.wrapping_add(offset)
    }
}

/// Shares out `len` elements of `size` bytes each.
pub(crate) fn split(len: usize, size: usize, work: impl Fn(Range<usize>) + Sync) {
    split_among(&mut Team::new(len * size), len, size, work);
}

/// Small shares even out threads that start late. Large ones keep first touches of a page apart.
fn split_among(team: &mut Team, len: usize, size: usize, work: impl Fn(Range<usize>) + Sync) {
    if team.is_alone() {
        return work(0..len);
    }
    let share = (len * size / 64).next_power_of_two().clamp(32 << 10, 4 << 20).div_ceil(size);
    team.run(len.div_ceil(share), &|task| work(task * share..len.min((task + 1) * share)));
}

/// Writes or reads one piece, given its bytes from the start of the transfer and their place in
/// memory. Several threads call it at once, each piece once.
pub(crate) type Piecewise<'a> = &'a (dyn Fn(Range<usize>, *mut u8) -> Result<()> + Sync);

/// Shares out some `bytes` of a transfer, which are at `start`, in multiples of `unit`.
pub(crate) fn piecewise(
    team: &mut Team,
    bytes: Range<usize>,
    unit: usize,
    start: *mut u8,
    work: Piecewise<'_>,
) -> Result<()> {
    let (start, failure) = (Pointer(start), OnceLock::new());
    split_among(team, bytes.len() / unit, unit, |share| {
        let (from, to) = (share.start * unit, share.end * unit);
        if let Err(error) = work(bytes.start + from..bytes.start + to, start.at(from)) {
            let _ = failure.set(error);
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// # Safety
/// As for [`std::ptr::write_bytes`].
pub(crate) unsafe fn zero(to: *mut u8, len: usize) {
    let to = Pointer(to);
    // SAFETY: the caller's promise, and the shares are apart.
    split(len, 1, |share| unsafe { to.at(share.start).write_bytes(0, share.len()) });
}

/// Copies `count` values of `size` bytes, on this thread. Each side is a start and a stride.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`], for each value.
pub(crate) unsafe fn copy_strided(from: (*mut u8, usize), to: (*mut u8, usize), size: usize, count: usize) {
    // A constant size turns each copy into one load and one store.
    macro_rules! by_size {
        ($($fixed:literal)*) => {
            match size {
                $($fixed => by_size!(@ $fixed),)*
                _ => by_size!(@ size),
            }
        };
        (@ $size:expr) => {
            for index in 0..count {
                // SAFETY: the caller's promise.
                unsafe { to.0.add(index * to.1).copy_from_nonoverlapping(from.0.add(index * from.1), $size) };
            }
        };
    }
    by_size!(1 2 4 8 12 16);
}
