//! The methods of every scalar, and of integers.

use crate::kernel::ir::{Binary, Math};
use crate::kernel::number::{Number, Primitive, Whole};
use crate::kernel::value::Convertible;
use bufschema_derive::device;

#[device(built_in)]
pub trait ConvertMethods: Convertible + Sized {
    #[intrinsic(Convert)]
    fn from<S: Convertible>(value: S) -> Self
    where
        Self: From<S>,
    {
        value.into()
    }

    #[intrinsic(Convert)]
    fn into<U: Convertible>(self) -> U
    where
        Self: Into<U>,
    {
        Into::into(self)
    }
}

impl<T: Convertible> ConvertMethods for T {}

#[device(built_in)]
pub trait PrimitiveMethods: Primitive {
    #[intrinsic(Convert)]
    fn __as<U: Primitive>(self) -> U {
        U::__narrow(self.__widen())
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max, "`clamp` got a minimum over its maximum, or a NaN");
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }
}

impl<T: Primitive> PrimitiveMethods for T {}

#[device(built_in)]
pub trait NumberMethods: Number {
    #[intrinsic(Convert)]
    fn cast<U: Number>(self) -> U {
        self.cast()
    }

    #[intrinsic(Convert)]
    fn to_f32(self) -> f32 {
        self.cast()
    }

    #[intrinsic(Convert)]
    fn to_f64(self) -> f64 {
        self.cast()
    }

    #[intrinsic(Convert)]
    fn from_f32(value: f32) -> Self {
        value.cast()
    }
}

impl<T: Number> NumberMethods for T {}

#[device(built_in)]
pub trait WholeMethods: Whole {
    #[intrinsic(Math(Math::CountOnes))]
    fn __ones(self) -> Self {
        self.__count_ones()
    }

    #[intrinsic(Math(Math::LeadingZeros))]
    fn __leading(self) -> Self {
        self.__leading_zeros()
    }

    #[intrinsic(Math(Math::MulHigh))]
    fn __high(self, other: Self) -> Self {
        self.__mul_high(other)
    }

    #[intrinsic(Math(Math::RotateLeft))]
    fn __rotate(self, by: Self) -> Self {
        self.__rotate_left(by)
    }

    #[intrinsic(Math(Math::SaturatingAdd))]
    fn saturating_add(self, other: Self) -> Self {
        self.__saturating_add(other)
    }

    #[intrinsic(Math(Math::SaturatingSub))]
    fn saturating_sub(self, other: Self) -> Self {
        self.__saturating_sub(other)
    }

    #[intrinsic(Convert)]
    fn cast_signed(self) -> Self::Signed {
        Primitive::__narrow(self.__widen())
    }

    #[intrinsic(Convert)]
    fn cast_unsigned(self) -> Self::Unsigned {
        Primitive::__narrow(self.__widen())
    }

    #[intrinsic(Wrapping(Binary::Add))]
    fn wrapping_add(self, other: Self) -> Self {
        self.__binary(Binary::Add, other).unwrap_or(self)
    }

    #[intrinsic(Wrapping(Binary::Sub))]
    fn wrapping_sub(self, other: Self) -> Self {
        self.__binary(Binary::Sub, other).unwrap_or(self)
    }

    #[intrinsic(Wrapping(Binary::Mul))]
    fn wrapping_mul(self, other: Self) -> Self {
        self.__binary(Binary::Mul, other).unwrap_or(self)
    }

    fn wrapping_add_signed(self, other: Self::Signed) -> Self {
        self + other.__as::<Self>()
    }

    fn wrapping_neg(self) -> Self {
        Self::__ZERO - self
    }

    fn wrapping_abs(self) -> Self {
        self.abs()
    }

    fn wrapping_shl(self, by: u32) -> Self {
        self << by
    }

    fn wrapping_shr(self, by: u32) -> Self {
        self >> by
    }

    fn wrapping_pow(self, exponent: u32) -> Self {
        self.pow(exponent)
    }

    fn pow(self, mut exponent: u32) -> Self {
        let (mut base, mut power) = (self, Self::__ONE);
        while exponent != 0 {
            if exponent & 1 == 1 {
                power = power * base;
            }
            base = base * base;
            exponent >>= 1;
        }
        power
    }

    fn overflowing_add(self, other: Self) -> (Self, bool) {
        (self + other, (self + other < self) != (other < Self::__ZERO))
    }

    // LLVM 15 can drop a loop's exit that compares its counter with the saturating difference.
    fn overflowing_sub(self, other: Self) -> (Self, bool) {
        (self - other, (self - other > self) != (other < Self::__ZERO))
    }

    fn overflowing_mul(self, other: Self) -> (Self, bool) {
        let low = self * other;
        (low, self.__high(other) != if low < Self::__ZERO { !Self::__ZERO } else { Self::__ZERO })
    }

    fn checked_add(self, other: Self) -> Option<Self> {
        let (sum, overflows) = self.overflowing_add(other);
        if overflows { None } else { Some(sum) }
    }

    fn checked_sub(self, other: Self) -> Option<Self> {
        let (difference, overflows) = self.overflowing_sub(other);
        if overflows { None } else { Some(difference) }
    }

    fn checked_mul(self, other: Self) -> Option<Self> {
        let (product, overflows) = self.overflowing_mul(other);
        if overflows { None } else { Some(product) }
    }

    fn checked_div(self, other: Self) -> Option<Self> {
        let overflows = self < Self::__ZERO && self == Self::__MIN && other == !Self::__ZERO;
        if other == Self::__ZERO || overflows { None } else { Some(self / other) }
    }

    fn checked_rem(self, other: Self) -> Option<Self> {
        Some(self - self.checked_div(other)? * other)
    }

    fn saturating_mul(self, other: Self) -> Self {
        match self.checked_mul(other) {
            Some(product) => product,
            None if (self < Self::__ZERO) == (other < Self::__ZERO) => Self::__MAX,
            None => Self::__MIN,
        }
    }

    fn rem_euclid(self, other: Self) -> Self {
        let rest = self % other;
        if rest < Self::__ZERO { rest + other.abs() } else { rest }
    }

    fn div_euclid(self, other: Self) -> Self {
        if self % other < Self::__ZERO { self / other - other.signum() } else { self / other }
    }

    fn div_ceil(self, other: Self) -> Self {
        if self % other > Self::__ZERO { self / other + Self::__ONE } else { self / other }
    }

    fn next_multiple_of(self, other: Self) -> Self {
        self.div_ceil(other) * other
    }

    fn is_multiple_of(self, other: Self) -> bool {
        if other == Self::__ZERO { self == other } else { self % other == Self::__ZERO }
    }

    fn signum(self) -> Self {
        (self > Self::__ZERO).__as::<Self>() - (self < Self::__ZERO).__as::<Self>()
    }

    fn is_positive(self) -> bool {
        self > Self::__ZERO
    }

    fn is_negative(self) -> bool {
        self < Self::__ZERO
    }

    fn unsigned_abs(self) -> Self::Unsigned {
        self.abs().cast_unsigned()
    }

    fn abs_diff(self, other: Self) -> Self::Unsigned {
        (self.max(other) - self.min(other)).cast_unsigned()
    }

    fn count_ones(self) -> u32 {
        self.__ones().__as()
    }

    fn count_zeros(self) -> u32 {
        (!self).count_ones()
    }

    fn leading_zeros(self) -> u32 {
        self.__leading().__as()
    }

    fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }

    fn trailing_zeros(self) -> u32 {
        (!self & (self - Self::__ONE)).count_ones()
    }

    fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }

    fn rotate_left(self, by: u32) -> Self {
        self.__rotate((by % Self::__BITS).__as())
    }

    fn rotate_right(self, by: u32) -> Self {
        self.rotate_left(0 - by)
    }

    fn swap_bytes(self) -> Self {
        let mut swapped = 0u64;
        for byte in 0..Self::__BITS / 8 {
            swapped = (swapped << 8) | ((self >> (8 * byte)).__as::<u64>() & 0xff);
        }
        swapped.__as()
    }

    fn reverse_bits(self) -> Self {
        let mut bits: u64 = self.swap_bytes().__as();
        bits = ((bits >> 4) & 0x0f0f_0f0f_0f0f_0f0f) | ((bits & 0x0f0f_0f0f_0f0f_0f0f) << 4);
        bits = ((bits >> 2) & 0x3333_3333_3333_3333) | ((bits & 0x3333_3333_3333_3333) << 2);
        (((bits >> 1) & 0x5555_5555_5555_5555) | ((bits & 0x5555_5555_5555_5555) << 1)).__as()
    }

    fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }

    fn next_power_of_two(self) -> Self {
        if self <= Self::__ONE {
            Self::__ONE
        } else {
            (Self::__MAX >> (self - Self::__ONE).leading_zeros()) + Self::__ONE
        }
    }

    fn ilog2(self) -> u32 {
        assert!(self > Self::__ZERO, "`ilog2` got a number that is not positive");
        Self::__BITS - 1 - self.leading_zeros()
    }

    fn isqrt(self) -> Self {
        assert!(self >= Self::__ZERO, "`isqrt` got a negative number");
        let mut root = 0u64;
        for bit in (0..Self::__BITS / 2).rev() {
            let larger = root | (1 << bit);
            if larger * larger <= self.__as::<u64>() {
                root = larger;
            }
        }
        root.__as()
    }
}

impl<T: Whole> WholeMethods for T {}
