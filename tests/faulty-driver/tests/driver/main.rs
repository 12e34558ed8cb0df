//! The backend under a driver that fails, and under drivers that are not at hand.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each launch stands beside its kernel's source")]

#[path = "../../../support/child.rs"]
mod child;
#[path = "../../../support/messages.rs"]
mod messages;

mod contracts;
mod faults;
mod job;
mod tracked;

/// Runs a test in a process of its own, which loads the faulty driver.
fn behind_the_faulty_driver(test: impl FnOnce()) {
    let path = faulty_driver::path();
    child::run(&[("OPENCL_DYLIB_PATH", path.to_str().unwrap())], test);
}
