//! Raw handles in and out, and several accelerators at once.

#![allow(clippy::undocumented_unsafe_blocks, reason = "calls to OpenCL, beside their kernels")]

#[path = "../support/accelerators.rs"]
mod accelerators;
mod adopting;
mod clblast;
mod lending;
mod several;
