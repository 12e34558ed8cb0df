//! The OpenCL C that kernels become, and what they print.

use crate::accelerators::each_accelerator;
use bufschema::prelude::*;
use std::process::Command;

/// `BUFSCHEMA_BLESS=1` rewrites the file.
fn assert_snapshot(kernel: bufschema::kernel::Kernel, name: &str, expected: &str) {
    let source = opencl::kernel_source(kernel).unwrap();
    if std::env::var_os("BUFSCHEMA_BLESS").is_some() {
        return std::fs::write(format!("{}/tests/kernels/{name}", env!("CARGO_MANIFEST_DIR")), source)
            .unwrap();
    }
    assert!(source == expected.replace('\r', ""), "{name} has changed, to:\n{source}");
}

#[test]
fn the_source_is_as_it_was_reviewed() {
    assert_snapshot(crate::arguments::spmv::kernel(), "spmv.cl", include_str!("spmv.cl"));
    assert_snapshot(crate::groups::reduce::kernel::<64>(), "reduce.cl", include_str!("reduce.cl"));
}

/// A driver prints past the harness's capture, so the test runs itself again and reads that.
#[test]
fn a_kernel_prints_its_values() {
    #[kernel]
    fn report(count: i8, #[each] x: &f32) {
        println!("\"{count}\" is 5% of {{{}}}: {x:.2}, {:?} {}", u64::MAX, *x > 1.0, count > 0);
    }
    const INSIDE: &str = "BUFSCHEMA_TEST_PRINTS";
    if std::env::var_os(INSIDE).is_some() {
        for accelerator in each_accelerator() {
            report::launch(&accelerator, 1, (-3, &F32Array::from_slice(&accelerator, &[1.5]).unwrap()))
                .unwrap()
                .wait()
                .unwrap();
        }
        return;
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    let output = again.args(["a_kernel_prints_its_values", "--nocapture"]).env(INSIDE, "1").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let lines = printed.matches("\"-3\" is 5% of {18446744073709551615}: 1.50, true false\n").count();
    assert_eq!(lines, each_accelerator().len(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
}
