//! Sparse vectors and matrices, and the routines on them.
//!
//! A routine checks offsets and indices where they are, on first use. The outcome, and what the
//! tuned kernels plan from it, are memos of those arrays: a write to them brings a new check.

mod blocks;
mod check;
mod flaw;
mod portable;
mod prepared;
mod program;
mod schemas;
mod sddmm;
mod slices;
mod spmm;
mod spmv;
mod survey;
mod tiles;
mod vector;

pub use flaw::Flaw;
pub use prepared::{Packing, PreparedCsr};
pub use schemas::*;
pub use sddmm::sddmm;
pub use spmm::spmm;
pub use spmv::spmv;
pub use vector::{axpby, gather, scatter, spvv};
