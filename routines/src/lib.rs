//! Ready-made routines over `f32`, `f16` and `bf16`, for any accelerator of [`bufschema`].
//!
//! They are safe to call, accumulate in `f32`, and run on the accelerator that holds their
//! arguments. The same inputs on the same device give the same bits.

mod convert;
mod dot;
mod error;
mod float;
mod gemm;
mod scratch;
pub mod sparse;
mod totals;
mod tuned;

pub use convert::convert;
pub use dot::dot;
pub use error::{Error, Result};
pub use float::Float;
pub use gemm::{Matrix, MatrixMut, MatrixRef, gemm};
pub use totals::{Reduction, Summand, exclusive_scan, reduce};
