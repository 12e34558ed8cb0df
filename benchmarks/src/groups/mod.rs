//! The benchmarks. Each checks its results before it reports their times.

mod conversions;
mod derive_time;
mod files;
mod gemm;
mod kernels;
mod launches;
mod one_shot;
mod scaling;
mod schemas;
mod sparse;
mod streams;
mod transfers;

use crate::harness::Table;

/// Rows that are run together.
pub struct Group {
    pub name: &'static str,
    pub about: &'static str,
    /// Whether it runs when no group is named.
    pub is_default: bool,
    pub run: fn(&mut Table) -> anyhow::Result<()>,
}

impl Group {
    const fn new(name: &'static str, about: &'static str, run: fn(&mut Table) -> anyhow::Result<()>) -> Self {
        Self { name, about, is_default: true, run }
    }

    /// For a group that is slow, or that needs more than a driver.
    const fn only_by_name(self) -> Self {
        Self { is_default: false, ..self }
    }
}

pub const GROUPS: &[Group] = &[
    Group::new("transfers", "round trips, slices, scattered changes and pools", transfers::run),
    Group::new("one-shot", "allocate, fill, run and read, once, in a new process", one_shot::run),
    Group::new("schemas", "the owned form, `bind` and loops over views", schemas::run),
    Group::new("derive-time", "the build time of 100 derived structs; needs cargo", derive_time::run)
        .only_by_name(),
    Group::new("launches", "the cost of a launch, prime counts and the program cache", launches::run),
    Group::new("kernels-light", "Rust kernels with short items, beside OpenCL C", kernels::device::run_light),
    Group::new("kernels-heavy", "Rust kernels with long loops, beside OpenCL C", kernels::device::run_heavy),
    Group::new(
        "kernels-host",
        "Rust kernels on `Host`, beside rayon; needs a CPU driver",
        kernels::host::run,
    ),
    Group::new("files", "loading 1 GiB of safetensors onto the device", files::run).only_by_name(),
    Group::new("conversions", "f32 to 16 bits and back, on the host", conversions::run),
    Group::new("streams", "convert, dot, reduce and scan on the device", streams::run),
    Group::new("gemm", "dense products; needs CLBlast, and cuBLAS on NVIDIA", gemm::run).only_by_name(),
    Group::new("spmv", "bf16 sparse matrix times vector, plain and prepared", sparse::spmv::run),
    Group::new(
        "spmv-others",
        "the same for small matrices, a long row and other types",
        sparse::spmv::run_others,
    ),
    Group::new("spmv-host", "the same on `Host`, beside sprs", sparse::host::run),
    Group::new("spmm", "spmm and sddmm", sparse::products::run),
    Group::new("sparse-vector", "axpby, gather, scatter and spvv", sparse::vectors::run),
    Group::new("scaling", "each kind of work at ten times its size", scaling::run).only_by_name(),
];
