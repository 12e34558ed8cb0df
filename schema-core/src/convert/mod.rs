//! Conversions between `f32` and the 16-bit floats.

mod rule;

pub use rule::{narrow_bf16, widen_bf16};
