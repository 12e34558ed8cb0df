//! The sparse routines against sums in f64, on every accelerator.

#[path = "../../../tests/support/accelerators.rs"]
mod accelerators;
mod bad_input;
mod cases;
mod matrices;
mod prepared;
mod vectors;
