//! The types that routines store their numbers in.

use bufschema::{Element, bf16, convert, f16};

pub(crate) mod sealed {
    pub trait Sealed {
        /// The name that `float.cl` knows it by.
        const C_NAME: &'static str;
    }
}

/// `f32`, `f16` or `bf16`.
pub trait Float: Element + Default + PartialEq + std::fmt::Debug + sealed::Sealed {
    /// The nearest value, with ties to even.
    fn from_f32(value: f32) -> Self;

    /// The same value, exactly.
    fn to_f32(self) -> f32;
}

macro_rules! floats {
    ($($ty:ident $c_name:literal $narrow:expr, $widen:expr;)*) => {$(
        impl sealed::Sealed for $ty {
            const C_NAME: &'static str = $c_name;
        }

        impl Float for $ty {
            #[inline]
            fn from_f32(value: f32) -> Self {
                $narrow(value)
            }

            #[inline]
            fn to_f32(self) -> f32 {
                $widen(self)
            }
        }
    )*};
}

floats! {
    f32 "float" std::convert::identity, std::convert::identity;
    f16 "f16" f16::from_f32, f16::to_f32;
    bf16 "bf16" convert::narrow_bf16, convert::widen_bf16;
}
