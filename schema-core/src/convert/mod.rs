//! Conversions between `f32` and the 16-bit floats.
//!
//! They round to nearest, with ties to even, and keep subnormals. They use the widest vector
//! instructions that the CPU has, and threads for large slices. Every CPU gives the same bits.
//!
//! ```
//! # extern crate bufschema_core as bufschema;
//! use bufschema::{bf16, convert};
//!
//! let mut narrow = [bf16::ZERO; 2];
//! convert::f32_to_bf16(&[1.0, 3.141_592_7], &mut narrow)?;
//! assert_eq!(narrow.map(f32::from), [1.0, 3.140_625]);
//! # Ok::<(), bufschema::Error>(())
//! ```

pub(crate) mod path;
mod rule;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use rule::{narrow_bf16, widen_bf16};
pub(crate) use rule::{narrow_f16, widen_f16};

use crate::{Element, Result};
use half::{bf16, f16};
use path::{Loops, Path};

/// `f16` or `bf16`.
pub trait Float16: Element + sealed::Sealed {}

impl Float16 for f16 {}
impl Float16 for bf16 {}

pub(crate) mod sealed {
    use super::{Loops, Path, bf16, f16};

    pub trait Sealed: Sized {
        fn loops(path: &Path) -> &Loops<Self>;
    }

    impl Sealed for f16 {
        fn loops(path: &Path) -> &Loops<Self> {
            &path.f16
        }
    }

    impl Sealed for bf16 {
        fn loops(path: &Path) -> &Loops<Self> {
            &path.bf16
        }
    }
}

/// Rounds each value as [`narrow_bf16`] does.
///
/// # Errors
/// The lengths differ.
pub fn f32_to_bf16(source: &[f32], destination: &mut [bf16]) -> Result<()> {
    Path::best().narrow(source, destination)
}

/// Widens each value as [`widen_bf16`] does.
///
/// # Errors
/// The lengths differ.
pub fn bf16_to_f32(source: &[bf16], destination: &mut [f32]) -> Result<()> {
    Path::best().widen(source, destination)
}

/// Rounds each value as `f16::from_f32` does. A NaN keeps its leading bits and becomes quiet.
///
/// # Errors
/// The lengths differ.
pub fn f32_to_f16(source: &[f32], destination: &mut [f16]) -> Result<()> {
    Path::best().narrow(source, destination)
}

/// Widens each value as `f16::to_f32` does. A NaN keeps its bits and becomes quiet.
///
/// # Errors
/// The lengths differ.
pub fn f16_to_f32(source: &[f16], destination: &mut [f32]) -> Result<()> {
    Path::best().widen(source, destination)
}
