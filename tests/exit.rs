//! A process exits cleanly with work in flight. It has no harness, so as to own the main thread.

#[path = "support/accelerators.rs"]
mod accelerators;

use bufschema::prelude::*;
use std::process::Command;

const ENDING: &str = "BUFSCHEMA_TEST_ENDING";

fn leave_work_in_flight() {
    let source = "kernel void add(global uint *x) { x[get_global_id(0)] += 1; }";
    for cl in accelerators::each_opencl() {
        let add = cl.program(source).build().unwrap().kernel("add").unwrap();
        let mut x = U32Array::from_slice(&cl, &vec![1; 1 << 20]).unwrap();
        for group in 1..4 {
            // SAFETY: each item keeps to its own element.
            unsafe { add.launch(Grid::new(group << 10).group(group), &mut x) }.unwrap();
        }
        x.get().unwrap();
        std::mem::forget(x);
    }
}

fn main() {
    if let Ok(ending) = std::env::var(ENDING) {
        leave_work_in_flight();
        if ending == "exit" {
            std::process::exit(0);
        }
        return;
    }
    for (ending, cache) in [("exit", "off"), ("exit", ""), ("return", "off"), ("return", "")] {
        // With an empty cache, PoCL is still compiling for each group size when the process ends.
        let folder = tempfile::tempdir().unwrap();
        let empty = folder.path().to_str().unwrap();
        let variables = [(ENDING, ending), ("BUFSCHEMA_CACHE", cache), ("POCL_CACHE_DIR", empty)];
        let status = Command::new(std::env::current_exe().unwrap()).envs(variables).status().unwrap();
        assert!(status.success(), "with {variables:?} it ended with {status}");
    }
    println!("test a_process_exits_with_work_in_flight ... ok");
}
