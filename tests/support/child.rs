//! Runs a test again in a process of its own, for what is decided once for each process.

#![allow(dead_code, reason = "each test binary uses some of them")]

use std::io::{Read, Seek};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

const ROLE: &str = "BUFSCHEMA_TEST_ROLE";
const PATIENCE: Duration = Duration::from_secs(600);

/// What the parent asked this process to do, if it is a child.
pub fn role() -> Option<String> {
    std::env::var(ROLE).ok()
}

/// A child that runs the calling test.
pub struct Running {
    child: Child,
    output: std::fs::File,
}

/// Starts the calling test in a child, with these environment variables.
pub fn start(role: &str, variables: &[(&str, &str)]) -> Running {
    // While another test starts the OpenCL loader, the environment is not fit to inherit.
    let _ = bufschema::opencl::devices();
    let output = tempfile::tempfile().unwrap();
    let child = Command::new(std::env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env(ROLE, role)
        .envs(variables.iter().copied())
        .stdout(output.try_clone().unwrap())
        .stderr(output.try_clone().unwrap())
        .spawn();
    Running { child: child.unwrap(), output }
}

impl Running {
    /// All that it printed. It must succeed, and not hang.
    pub fn finish(mut self) -> String {
        let started = Instant::now();
        while self.child.try_wait().unwrap().is_none() {
            if started.elapsed() > PATIENCE {
                self.child.kill().unwrap();
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        let (status, mut text) = (self.child.wait().unwrap(), String::new());
        self.output.rewind().unwrap();
        self.output.read_to_string(&mut text).unwrap();
        assert!(
            status.success() && text.contains("running 1 test"),
            "the child ended with {status}:\n{text}"
        );
        text
    }
}

/// Runs `test` in a child with these variables. Only the parent gets what it printed.
pub fn run(variables: &[(&str, &str)], test: impl FnOnce()) -> Option<String> {
    let wanted = format!("{variables:?}");
    match role() {
        None => return Some(start(&wanted, variables).finish()),
        Some(role) if role == wanted => test(),
        Some(_) => {}
    }
    None
}
