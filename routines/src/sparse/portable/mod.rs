//! The version of each routine that runs anywhere, as Rust kernels. Their arguments have been checked.

mod matrix;
mod vector;

pub(super) use matrix::{sddmm, spmm};
pub(super) use vector::{axpby, gather, scatter, spvv};

use crate::Float;
use bufschema::device;

/// `alpha * sum + beta * old`, where a `beta` of 0 ignores `old`.
#[device]
fn blend<O: Float>(alpha: f32, sum: f32, beta: f32, old: O) -> O {
    O::from_f32(if beta == 0.0 { alpha * sum } else { alpha * sum + beta * old.to_f32() })
}
