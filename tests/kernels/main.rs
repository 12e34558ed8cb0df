//! Kernels written in Rust, on `Host` and through each memory path of OpenCL.

#[path = "../support/accelerators.rs"]
mod accelerators;
#[macro_use]
mod agree;

mod arguments;
mod bounds;
mod chunks;
mod control;
mod faults;
mod functions;
mod groups;
mod memory;
mod numbers;
mod order;
mod refusals;
mod source;
mod types;
