//! The types that routines store their numbers in.

use bufschema::kernel::Number;
use bufschema::{bf16, f16};

pub(crate) mod sealed {
    pub trait Sealed {
        /// The name that `float.cl` knows it by.
        const C_NAME: &'static str;
    }
}

/// `f32`, `f16` or `bf16`. Generic code gets `from_f32` and `to_f32` from [`Number`].
pub trait Float: Number + sealed::Sealed {}

macro_rules! floats {
    ($($ty:ident $c_name:literal)*) => {$(
        impl sealed::Sealed for $ty {
            const C_NAME: &'static str = $c_name;
        }

        impl Float for $ty {}
    )*};
}

floats!(f32 "float" f16 "f16" bf16 "bf16");
