//! What an accelerator needs when the process exits without dropping it: that its work ends, and
//! that its profile is printed for `BUFSCHEMA_PROFILE=1`.

use super::Queues;
use bufschema_core::backend::ProfileRecord;
use std::sync::{Arc, Mutex, Once, PoisonError, Weak};
use std::time::{Duration, Instant};

/// An exit waits this long for work in flight, so that a kernel that never ends cannot stop it.
const PATIENCE: Duration = Duration::from_secs(10);

static WATCHED: Mutex<Vec<Weak<Queues>>> = Mutex::new(Vec::new());

extern "C" fn at_exit() {
    let watched = std::mem::take(&mut *WATCHED.lock().unwrap_or_else(PoisonError::into_inner));
    let deadline = Instant::now() + PATIENCE;
    for queues in watched.iter().filter_map(Weak::upgrade) {
        let issued = Queues::read(&queues.issued);
        while queues.poll(issued, None).is_pending() {
            if Instant::now() > deadline {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        print_profile(&queues);
    }
}

/// Puts our handler ahead of all that the driver has registered so far. Its compiler registers
/// more as it goes, so this is repeated after each build.
pub(crate) fn go_first() {
    struct AtMainsEnd;
    impl Drop for AtMainsEnd {
        fn drop(&mut self) {
            at_exit();
        }
    }
    thread_local!(static GUARD: AtMainsEnd = const { AtMainsEnd });
    // The exiting thread's locals end before any handler runs, and the main thread's only then.
    if cfg!(target_os = "linux") && std::thread::current().name() == Some("main") {
        let _ = GUARD.try_with(|_| {});
    }
    // SAFETY: handlers run in reverse order, so this one runs before the loaded driver's own.
    unsafe { libc::atexit(at_exit) };
}

/// Has an exit wait for its work. A driver for the CPU compiles and runs kernels on threads of this
/// process, which crash if the exit destroys the compiler under them.
pub(crate) fn watch(queues: &Arc<Queues>, prints_profile: bool) {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(go_first);
    if let Some(recorder) = &mut queues.lock().recorder {
        recorder.prints = prints_profile;
    }
    let mut watched = WATCHED.lock().unwrap_or_else(PoisonError::into_inner);
    watched.retain(|queues| queues.strong_count() > 0);
    watched.push(Arc::downgrade(queues));
}

/// Prints the profile, if that was asked for and has not happened yet.
pub(crate) fn print_profile(queues: &Queues) {
    if queues.lock().recorder.as_mut().is_some_and(|recorder| std::mem::take(&mut recorder.prints)) {
        ProfileRecord::print(&queues.device_name, queues.take_profile());
    }
}
