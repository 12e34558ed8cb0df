//! What `#[opencl::program]` does at compile time. `TRYBUILD=overwrite` records its messages anew.

use bufschema::prelude::*;

#[test]
fn each_mistake_gets_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/program/*.rs");
}

#[opencl::program(file = "tests/runtime/kernels/signal.cl", include_dir = "tests/runtime/kernels/include")]
#[allow(dead_code, reason = "only its files matter")]
trait Watched {}

#[test]
fn cargo_watches_the_file_and_what_it_includes() {
    let watched = std::fs::read_to_string(std::env::current_exe().unwrap().with_extension("d")).unwrap();
    assert!(watched.contains("signal.cl") && watched.contains("affine.h"), "{watched}");
}
