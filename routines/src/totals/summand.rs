//! The types that can be totalled.

use bufschema::kernel::Number;
use bufschema::{bf16, f16};

/// An integer or a float.
pub trait Summand: Number {
    /// The type that totals are kept in: this one, or one of 32 bits if it is narrower.
    type Total: Total;
}

/// It cannot be named outside the crate, which seals [`Summand`].
pub trait Total: Number {
    const LEAST: Self;
    const GREATEST: Self;

    /// Adds as a kernel does, in a debug build too.
    fn plus(self, other: Self) -> Self;
}

macro_rules! totals {
    ($($total:ident of $($element:ident)*: $least:ident $greatest:ident $plus:path;)*) => {$(
        $(impl Summand for $element {
            type Total = $total;
        })*

        impl Total for $total {
            const LEAST: Self = Self::$least;
            const GREATEST: Self = Self::$greatest;

            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }
        }
    )*};
}

totals! {
    i32 of i8 i16 i32: MIN MAX Self::wrapping_add;
    u32 of u8 u16 u32: MIN MAX Self::wrapping_add;
    i64 of i64: MIN MAX Self::wrapping_add;
    u64 of u64: MIN MAX Self::wrapping_add;
    f32 of f16 bf16 f32: NEG_INFINITY INFINITY std::ops::Add::add;
    f64 of f64: NEG_INFINITY INFINITY std::ops::Add::add;
}
