//! Wakes tasks when events end.
//!
//! A waker can run any code: it may poll its task, or drop one that owns a buffer. OpenCL forbids
//! waiting inside a callback, and PoCL hangs there. So a thread of ours does the waking.

use crate::driver::Event;
use opencl3::event::{CL_COMPLETE, set_event_callback};
use opencl3::types::{cl_event, cl_int};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::panic::catch_unwind;
use std::sync::mpsc::{Sender, channel};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::task::Waker;

/// How many of an event's latest wakers are searched for the task that polls again.
const RECENT: usize = 16;

/// The wakers of each event that has a callback, by its address. If a new event takes the address
/// of one that has just ended, its tasks are woken early and poll again.
fn waiting() -> MutexGuard<'static, BTreeMap<usize, Vec<Waker>>> {
    static WAITING: Mutex<BTreeMap<usize, Vec<Waker>>> = Mutex::new(BTreeMap::new());
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the addresses of events that have ended. It is `None` if its thread could not be started.
static ENDED: LazyLock<Option<Sender<usize>>> = LazyLock::new(|| {
    let (sender, ended) = channel();
    let thread = std::thread::Builder::new().name("bufschema-wake".into());
    thread.spawn(move || ended.into_iter().for_each(wake_all)).ok().map(|_| sender)
});

fn wake_all(event: usize) {
    let wakers = waiting().remove(&event);
    for waker in wakers.into_iter().flatten() {
        // One task's panic must not leave all others asleep.
        let _ = catch_unwind(|| waker.wake());
    }
}

extern "C" fn report(_: cl_event, _: cl_int, event: *mut c_void) {
    ENDED.iter().for_each(|ended| _ = ended.send(event.addr()));
}

/// Wakes `waker` once `event` has ended, or at once if that cannot be arranged.
pub(super) fn wake_after(event: &Event, waker: &Waker) {
    let (address, waker) = (event.raw().addr(), waker.clone());
    let is_first = {
        let mut waiting = waiting();
        let wakers = waiting.entry(address).or_default();
        if wakers.iter().rev().take(RECENT).any(|other| other.will_wake(&waker)) {
            return;
        }
        wakers.push(waker);
        wakers.len() == 1
    };
    let listen = || set_event_callback(event.raw(), CL_COMPLETE, report, event.raw());
    if is_first && (ENDED.is_none() || listen().is_err()) {
        wake_all(address);
    }
}
