//! The methods of floats.

use crate::kernel::ir::Math;
use crate::kernel::number::{Fractional, Number, Whole};
use bufschema_derive::device;

#[device(built_in)]
pub trait FractionalMethods: Fractional {
    #[intrinsic(Bits)]
    fn to_bits(self) -> Self::Bits {
        self.__to_bits()
    }

    #[intrinsic(Bits)]
    fn from_bits(bits: Self::Bits) -> Self {
        Self::__from_bits(bits)
    }

    fn is_nan(self) -> bool {
        self.abs().to_bits() > Self::from_f32(f32::INFINITY).to_bits()
    }

    fn is_infinite(self) -> bool {
        self.abs().to_bits() == Self::from_f32(f32::INFINITY).to_bits()
    }

    fn is_finite(self) -> bool {
        self.abs().to_bits() < Self::from_f32(f32::INFINITY).to_bits()
    }

    fn is_sign_negative(self) -> bool {
        self.to_bits() > <Self::Bits as Whole>::__MAX >> 1u32
    }

    fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }

    fn signum(self) -> Self {
        let unit = if self.is_sign_negative() { -Self::ONE } else { Self::ONE };
        if self.is_nan() { self } else { unit }
    }
}

impl<T: Fractional> FractionalMethods for T {}

macro_rules! floats {
    (
        intrinsic { $($name:ident($($argument:ident)*) $math:ident,)* }
        derived { $($derived:ident($($parameter:ident: $ty:ty),*) -> $output:ty,)* }
        $($twin:item)*
    ) => {
        /// `f32` or `f64`. It is the bound for a kernel that is generic over them.
        pub trait Float: Number + Fractional {
            #[doc(hidden)]
            const __DEGREE: Self;
            #[doc(hidden)]
            const __RADIAN: Self;
            $(
                #[doc = concat!("[`f32::", stringify!($name), "`].")]
                #[must_use]
                fn $name(self $(, $argument: Self)*) -> Self;
            )*
            $(
                #[doc = concat!("[`f32::", stringify!($derived), "`].")]
                #[must_use]
                fn $derived(self $(, $parameter: $ty)*) -> $output;
            )*
        }

        floats!(@ f32 $($name($($argument: Self),*) -> Self,)* $($derived($($parameter: $ty),*) -> $output,)*);
        floats!(@ f64 $($name($($argument: Self),*) -> Self,)* $($derived($($parameter: $ty),*) -> $output,)*);

        #[device(built_in)]
        pub trait FloatMethods: Float {
            $(
                #[intrinsic(Math(Math::$math))]
                fn $name(self $(, $argument: Self)*) -> Self {
                    Float::$name(self $(, $argument)*)
                }
            )*
            $($twin)*
        }
    };
    (@ $float:ident $($name:ident($($parameter:ident: $ty:ty),*) -> $output:ty,)*) => {
        impl Float for $float {
            const __DEGREE: Self = (1.0 as Self).to_radians();
            const __RADIAN: Self = (1.0 as Self).to_degrees();
            $(
                #[inline(always)]
                fn $name(self $(, $parameter: $ty)*) -> $output {
                    Self::$name(self $(, $parameter)*)
                }
            )*
        }
    };
}

floats! {
    intrinsic {
        sqrt() Sqrt, cbrt() Cbrt, floor() Floor, ceil() Ceil, round() Round, round_ties_even() RoundTiesEven,
        trunc() Trunc, exp() Exp, exp2() Exp2, exp_m1() ExpM1, ln() Ln, log2() Log2, log10() Log10, ln_1p() Ln1p,
        sin() Sin, cos() Cos, tan() Tan, asin() Asin, acos() Acos, atan() Atan, sinh() Sinh, cosh() Cosh,
        tanh() Tanh, asinh() Asinh, acosh() Acosh, atanh() Atanh, powf(exponent) Powf, atan2(other) Atan2,
        hypot(other) Hypot, copysign(sign) Copysign, mul_add(factor addend) MulAdd,
    }
    derived {
        abs() -> Self, min(other: Self) -> Self, max(other: Self) -> Self, clamp(min: Self, max: Self) -> Self,
        signum() -> Self, recip() -> Self, fract() -> Self, powi(exponent: i32) -> Self, log(base: Self) -> Self,
        sin_cos() -> (Self, Self), rem_euclid(other: Self) -> Self, div_euclid(other: Self) -> Self,
        to_radians() -> Self, to_degrees() -> Self, is_nan() -> bool, is_finite() -> bool, is_infinite() -> bool,
    }

    fn recip(self) -> Self {
        Self::ONE / self
    }

    fn fract(self) -> Self {
        self - self.trunc()
    }

    fn powi(self, exponent: i32) -> Self {
        let (mut base, mut power, mut bits) = (self, Self::ONE, exponent.unsigned_abs());
        while bits != 0 {
            if bits & 1 == 1 {
                power *= base;
            }
            base *= base;
            bits >>= 1;
        }
        if exponent < 0 { Self::ONE / power } else { power }
    }

    fn log(self, base: Self) -> Self {
        self.ln() / base.ln()
    }

    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    fn rem_euclid(self, other: Self) -> Self {
        let rest = self % other;
        if rest < Self::ZERO { rest + other.abs() } else { rest }
    }

    fn div_euclid(self, other: Self) -> Self {
        let whole = (self / other).trunc();
        if self % other < Self::ZERO { whole - Self::ONE.copysign(other) } else { whole }
    }

    fn to_radians(self) -> Self {
        self * Self::__DEGREE
    }

    fn to_degrees(self) -> Self {
        self * Self::__RADIAN
    }
}

impl<T: Float> FloatMethods for T {}
