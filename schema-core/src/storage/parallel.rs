//! Copies on several threads.
//!
//! These run under a buffer's lock. A `rayon` worker that waits takes on other tasks, which could
//! need the same lock. So the pool is private, and a worker of any pool copies alone.

use crate::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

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

/// More threads than this gain nothing, as memory is then the limit.
static THREADS: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, |n| n.get().min(12)));

/// The caller's helpers. It is `None` if they could not be started.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let name = |index| format!("bufschema-copy-{index}");
    ThreadPoolBuilder::new().num_threads(*THREADS - 1).thread_name(name).build().ok()
});

/// How many threads are worth waking to copy this much.
fn threads_for(bytes: usize) -> usize {
    const SHARE: usize = 384 << 10;
    if bytes < 4 * SHARE || rayon::current_thread_index().is_some() {
        1
    } else {
        (bytes / SHARE).min(*THREADS)
    }
}

/// Calls `work` once with each number below `tasks`, which came from [`threads_for`].
fn run(tasks: usize, work: &(dyn Fn(usize) + Sync)) {
    match (tasks > 1).then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.in_place_scope(|scope| {
            (1..tasks).for_each(|task| scope.spawn(move |_| work(task)));
            work(0);
        }),
        None => (0..tasks).for_each(work),
    }
}

/// Shares out `len` elements of `size` bytes each.
pub(crate) fn split(len: usize, size: usize, work: impl Fn(Range<usize>) + Sync) {
    split_among(threads_for(len * size), len, work);
}

fn split_among(threads: usize, len: usize, work: impl Fn(Range<usize>) + Sync) {
    let share = len.div_ceil(threads);
    run(threads, &|task| work((task * share).min(len)..((task + 1) * share).min(len)));
}

/// Writes or reads one piece, given its bytes from the start of the transfer and their place in
/// memory. Several threads call it at once, each piece once.
pub(crate) type Piecewise<'a> = &'a (dyn Fn(Range<usize>, *mut u8) -> Result<()> + Sync);

/// Shares out some `bytes` of a transfer of `total`, which are at `start`, in multiples of `unit`.
pub(super) fn piecewise(
    total: usize,
    bytes: Range<usize>,
    unit: usize,
    start: *mut u8,
    work: Piecewise<'_>,
) -> Result<()> {
    // Threads that are awake already are worth a much smaller share.
    let threads = threads_for(total).min(bytes.len().div_ceil(64 << 10).max(1));
    let (start, failure) = (Pointer(start), OnceLock::new());
    split_among(threads, bytes.len() / unit, |share| {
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
