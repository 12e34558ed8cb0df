//! The dense routines, against references in `f64`, on every accelerator.

#[path = "../../../tests/support/accelerators.rs"]
mod accelerators;
mod convert;
mod dot;
mod gemm;
mod totals;
mod values;
