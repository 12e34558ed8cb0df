//! The schema language, on the host and through the device's compiler.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each launch stands beside its kernel's source")]

#[path = "../support/accelerators.rs"]
mod accelerators;
#[path = "../support/gcc.rs"]
mod gcc;

mod bad_input;
mod bind;
mod existing;
mod hat;
mod header;
mod layout;
mod names;
mod proof;
mod reflection;
mod resize;
mod shapes;
mod types;
mod vectors;
mod views;

use bufschema::opencl::Kernel;
use bufschema::prelude::*;
use std::sync::{Arc, LazyLock};

/// The device through each memory path. The tests share them, since a GPU's context is slow to make.
fn each_opencl() -> Vec<OpenCl> {
    static ALL: LazyLock<Vec<OpenCl>> = LazyLock::new(accelerators::each_opencl);
    ALL.clone()
}

fn device() -> OpenCl {
    each_opencl().remove(0)
}

fn each_accelerator() -> Vec<Arc<dyn Accelerator>> {
    each_opencl().iter().map(Accelerator::handle).chain([Host::new().handle()]).collect()
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Csr {
    rows: u32,
    nnz: u32,
    #[schema(len = rows + 1)]
    row_start: Vec<u32>,
    #[schema(len = nnz)]
    column: Vec<u32>,
    #[schema(len = nnz)]
    value: Vec<bf16>,
}

fn csr() -> Csr {
    let value = [1.0, 2.0, 3.0, 4.0, 5.0].map(bf16::from_f32).into();
    Csr { rows: 3, nnz: 5, row_start: vec![0, 2, 2, 5], column: vec![0, 2, 0, 1, 2], value }
}

/// The kernel `run`, with `S` declared. Any warning is an error.
fn kernel<S: Schema>(cl: &OpenCl, source: &str) -> Kernel {
    cl.program(source).declare::<S>().option("-Werror").build().unwrap().kernel("run").unwrap()
}

/// Runs `body` once, with `m` pointing to `before`, and expects `after`, on each memory path.
#[track_caller]
fn assert_edits<S: Schema + PartialEq + std::fmt::Debug>(c_name: &str, before: &S, body: &str, after: &S) {
    for cl in each_opencl() {
        let run = kernel::<S>(&cl, &format!("kernel void run(global {c_name} *m) {{\n{body}\n}}"));
        let mut buffer = Buffer::from_value(&cl, before).unwrap();
        unsafe { run.launch(1, (&mut buffer,)) }.unwrap();
        assert_eq!(&buffer.to_value().unwrap(), after);
    }
}

/// The offsets of the fields, as declared, and the size.
fn offsets<S: Schema>(dims: S::Dims) -> (Vec<usize>, usize) {
    let bound = S::bind(dims).unwrap();
    (bound.fields().iter().map(|leaf| leaf.offset).collect(), bound.size())
}

/// The message of an error.
#[track_caller]
fn refusal<T>(result: bufschema::Result<T>) -> String {
    result.err().expect("it should be refused").to_string()
}
