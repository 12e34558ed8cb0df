//! An OpenCL library that stands in front of the real one. `OPENCL_DYLIB_PATH` has it loaded.
//!
//! It fails calls on demand, counts handles, poses as other devices, and notes each call that
//! OpenCL 1.2 forbids but a lenient driver takes. It has no function that is newer than 1.2.

#![allow(non_snake_case, reason = "OpenCL's names")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "each call passes its caller's promises on")]

mod commands;
mod fault;
mod ledger;
mod objects;
mod pose;
mod real;

pub use fault::{Fault, Faults};
pub use ledger::Ledger;
pub use pose::{Platform, Pose};

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard};

/// The settings of the library, and what it has seen.
#[derive(Default)]
pub struct Driver {
    /// Which calls fail.
    pub faults: Faults,
    /// What it claims to be. Devices are listed once, so most of it is set before the first call.
    pub pose: Pose,
    /// The live objects.
    pub ledger: Ledger,
}

static DRIVER: LazyLock<Mutex<Driver>> = LazyLock::new(Mutex::default);

fn state() -> MutexGuard<'static, Driver> {
    DRIVER.lock().unwrap()
}

#[unsafe(no_mangle)]
fn faulty_driver_state() -> &'static Mutex<Driver> {
    &DRIVER
}

/// The shared library, which cargo builds beside the tests.
pub fn path() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(libloading::library_filename("faulty_driver"))
}

/// For a test: the state of the shared library, and not of the copy that the test links.
pub fn driver() -> MutexGuard<'static, Driver> {
    static LOADED: LazyLock<libloading::Library> =
        LazyLock::new(|| unsafe { libloading::Library::new(path()) }.unwrap());
    unsafe { LOADED.get::<fn() -> &'static Mutex<Driver>>(b"faulty_driver_state") }.unwrap()().lock().unwrap()
}
