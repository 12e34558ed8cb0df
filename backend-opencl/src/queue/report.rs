//! Prints the profile for `BUFSCHEMA_PROFILE=1`, once for each accelerator.

use super::Queues;
use std::io::Write;
use std::sync::{Arc, Mutex, Once, PoisonError, Weak};

static WATCHED: Mutex<Vec<Weak<Queues>>> = Mutex::new(Vec::new());

/// Has the profile printed when the accelerator is dropped, or else when the program exits.
pub(crate) fn print_at_end(queues: &Arc<Queues>) {
    extern "C" fn at_exit() {
        let watched = std::mem::take(&mut *WATCHED.lock().unwrap_or_else(PoisonError::into_inner));
        watched.iter().filter_map(Weak::upgrade).for_each(|queues| print_now(&queues));
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: handlers run in reverse order, so this one runs before the loaded driver's own.
    REGISTERED.call_once(|| _ = unsafe { libc::atexit(at_exit) });

    if let Some(recorder) = &mut queues.lock().recorder {
        recorder.prints = true;
    }
    let mut watched = WATCHED.lock().unwrap_or_else(PoisonError::into_inner);
    watched.retain(|queues| queues.strong_count() > 0);
    watched.push(Arc::downgrade(queues));
}

/// Prints the profile, if that was asked for and has not happened yet.
pub(crate) fn print_now(queues: &Queues) {
    if queues.lock().recorder.as_mut().is_some_and(|recorder| std::mem::take(&mut recorder.prints)) {
        let text =
            queues.take_profile().map_or_else(|error| error.to_string(), |profile| profile.to_string());
        let _ = writeln!(std::io::stderr(), "bufschema profile of {}: {text}", queues.device_name);
    }
}
