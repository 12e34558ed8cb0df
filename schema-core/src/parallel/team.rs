//! Threads that help with the steps of one large copy.
//!
//! Waking a thread can take longer than a step. So the helpers stay awake between steps, and the
//! caller never waits for one that has not started: it takes that share itself. Nor does it take
//! other work while it waits, as a `rayon` join could: it holds a buffer's lock.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

/// More threads than this gain nothing, as memory is then the limit.
static THREADS: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, |n| n.get().min(14)));

/// It is `None` if its threads could not be started.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let name = |index| format!("bufschema-copy-{index}");
    ThreadPoolBuilder::new().num_threads(*THREADS - 1).thread_name(name).build().ok()
});

/// A helper that has had nothing to do for this long goes back to sleep.
const PATIENCE: Duration = Duration::from_millis(5);

struct Step<'a> {
    first_task: usize,
    work: &'a (dyn Fn(usize) + Sync),
}

/// Tasks are numbered on from step to step, and `finished <= claimed <= posted`.
#[derive(Default)]
struct Board {
    step: AtomicPtr<Step<'static>>,
    posted: AtomicUsize,
    claimed: AtomicUsize,
    finished: AtomicUsize,
    /// How many helpers are still to be woken.
    wanted: AtomicUsize,
    is_over: AtomicBool,
}

impl Board {
    /// Does one task, and says whether there was one. It is `extern "C"` so that a panic aborts,
    /// since unwinding would free a step that other threads still use.
    extern "C" fn work(&self) -> bool {
        let claim = |task| (task < self.posted.load(Acquire)).then_some(task + 1);
        let Ok(task) = self.claimed.fetch_update(AcqRel, Acquire, claim) else { return false };
        // SAFETY: `Team::run` posts a step before its tasks, and keeps it until they have finished.
        let step = unsafe { &*self.step.load(Relaxed) };
        (step.work)(task - step.first_task);
        self.finished.fetch_add(1, Release);
        true
    }

    /// Each helper wakes the next few, so that the caller pays for only the first.
    fn wake(self: &Arc<Self>) {
        for _ in 0..4 {
            let is_wanted = self.wanted.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok();
            let Some(pool) = is_wanted.then(|| POOL.as_ref()).flatten() else { return };
            let board = self.clone();
            pool.spawn(move || board.help());
        }
    }

    fn help(self: Arc<Self>) {
        self.wake();
        let mut last_task = Instant::now();
        while !self.is_over.load(Relaxed) && last_task.elapsed() < PATIENCE {
            if self.work() { last_task = Instant::now() } else { std::thread::yield_now() }
        }
    }
}

/// The caller and its helpers. They leave when it is dropped.
pub(crate) struct Team(Option<Arc<Board>>);

impl Team {
    /// As many threads as are worth waking to copy this much in all.
    pub(crate) fn new(bytes: usize) -> Self {
        const SHARE: usize = 128 << 10;
        let threads = if bytes < 9 * SHARE { 1 } else { (bytes / SHARE).min(*THREADS) };
        let board =
            (threads > 1).then(|| Arc::new(Board { wanted: (threads - 1).into(), ..Board::default() }));
        Self(board.inspect(Board::wake))
    }

    pub(super) fn is_alone(&self) -> bool {
        self.0.is_none()
    }

    /// Calls `work` once with each number below `tasks`.
    pub(super) fn run(&mut self, tasks: usize, work: &(dyn Fn(usize) + Sync)) {
        let Some(board) = &self.0 else { return (0..tasks).for_each(work) };
        let step = Step { first_task: board.posted.load(Relaxed), work };
        board.step.store(std::ptr::from_ref(&step).cast_mut().cast(), Relaxed);
        board.posted.store(step.first_task + tasks, Release);
        while board.finished.load(Acquire) < step.first_task + tasks {
            if !board.work() {
                std::thread::yield_now();
            }
        }
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        if let Some(board) = &self.0 {
            board.wanted.store(0, Relaxed);
            board.is_over.store(true, Relaxed);
        }
    }
}
