//! Numbers: their arithmetic as native code, and the traits that generic kernels are written over.

use super::fault::{DIVISION, Fault, Outcome};
use super::ir::Binary;
use super::value::{Comparable, Ordered, Value};
use crate::reflect::Scalar;
use crate::{Element, convert};
use half::{bf16, f16};
use std::ops::{
    Add, AddAssign, BitAnd, BitOr, BitXor, Div, DivAssign, Mul, MulAssign, Neg, Not, Rem, Shl, Shr, Sub,
    SubAssign,
};

/// A scalar, a vector or a reference to one, as an operand. A scalar is in every lane.
pub trait Operand {
    /// The type of a lane.
    type Lane: Primitive;

    /// The lane with this index.
    fn __lane(&self, index: usize) -> Self::Lane;
}

impl<T: Operand> Operand for &T {
    type Lane = T::Lane;

    #[inline(always)]
    fn __lane(&self, index: usize) -> T::Lane {
        T::__lane(self, index)
    }
}

/// A scalar or a vector.
pub trait Lanes: Operand + Value + Comparable + Copy + Default {
    /// The number of lanes.
    const __LANES: usize;

    /// One with these lanes.
    fn __of_lanes(lane: impl FnMut(usize) -> Outcome<Self::Lane>) -> Outcome<Self>;
}

/// A scalar as the widest of its kind, from which `as` gives the same as from the scalar itself.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "each is named after its type")]
pub enum Wide {
    Signed(i64),
    Unsigned(u64),
    F32(f32),
    F64(f64),
}

/// A scalar. Its methods are those of release-mode Rust, and only get operators that it has.
#[allow(missing_docs, reason = "each is named after its operator")]
pub trait Primitive: Lanes<Lane = Self> + Ordered + PartialOrd {
    const SCALAR: Scalar;

    fn __binary(self, operator: Binary, other: Self) -> Outcome<Self>;
    fn __negate(self) -> Self;
    fn __not(self) -> Self;
    fn __min(self, other: Self) -> Self;
    fn __max(self, other: Self) -> Self;
    fn __abs(self) -> Self;
    fn __widen(self) -> Wide;
    fn __narrow(wide: Wide) -> Self;
}

/// An integer of any width, `usize` included.
#[allow(missing_docs, reason = "each is named after the standard library's")]
pub trait Whole:
    Primitive
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    type Unsigned: Whole;
    type Signed: Whole;
    const __ZERO: Self;
    const __ONE: Self;
    const __MIN: Self;
    const __MAX: Self;
    const __BITS: u32;

    fn __count_ones(self) -> Self;
    fn __leading_zeros(self) -> Self;
    fn __mul_high(self, other: Self) -> Self;
    fn __rotate_left(self, by: Self) -> Self;
    fn __saturating_add(self, other: Self) -> Self;
    fn __saturating_sub(self, other: Self) -> Self;
}

/// A number that buffers can hold. It is the bound for a kernel that is generic over its numbers.
pub trait Number:
    Element
    + Primitive
    + std::fmt::Debug
    + std::fmt::Display
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;

    /// Converts as `as` does. A 16-bit float goes through `f32`.
    #[inline(always)]
    fn cast<U: Number>(self) -> U {
        U::__narrow(self.__widen())
    }

    /// [`cast`](Self::cast) to `f32`.
    #[inline(always)]
    fn to_f32(self) -> f32 {
        self.cast()
    }

    /// [`cast`](Self::cast) from `f32`.
    #[inline(always)]
    fn from_f32(value: f32) -> Self {
        value.cast()
    }
}

/// A float of any width.
#[allow(missing_docs, reason = "each is named after the standard library's")]
pub trait Fractional: Number + Neg<Output = Self> {
    type Bits: Whole;

    fn __to_bits(self) -> Self::Bits;
    fn __from_bits(bits: Self::Bits) -> Self;
}

macro_rules! inlined {
    ($($function:item)*) => {
        $(#[inline(always)] $function)*
    };
}
pub(super) use inlined;

macro_rules! scalar {
    ($ty:ident) => {
        impl Comparable for $ty {}
        impl Ordered for $ty {}

        impl Operand for $ty {
            type Lane = Self;
            inlined! { fn __lane(&self, _: usize) -> Self { *self } }
        }

        impl Lanes for $ty {
            const __LANES: usize = 1;
            inlined! { fn __of_lanes(mut lane: impl FnMut(usize) -> Outcome<Self>) -> Outcome<Self> { lane(0) } }
        }
    };
    ($ty:ident, $zero:expr, $one:expr) => {
        crate::__element_value!([] $ty);

        impl Number for $ty {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
        }
    };
}

macro_rules! narrow {
    () => {
        #[inline(always)]
        #[allow(clippy::unnecessary_cast, reason = "one of them is of the type itself")]
        fn __narrow(wide: Wide) -> Self {
            match wide {
                Wide::Signed(it) => it as Self,
                Wide::Unsigned(it) => it as Self,
                Wide::F32(it) => it as Self,
                Wide::F64(it) => it as Self,
            }
        }
    };
}

macro_rules! integers {
    ($($signed:ident $unsigned:ident $double:ident $unsigned_double:ident $a:expr, $b:expr;)*) => {$(
        integers!(@ $signed $signed $unsigned $double Signed $a);
        integers!(@ $unsigned $signed $unsigned $unsigned_double Unsigned $b);
    )*};
    (@ $ty:ident $signed:ident $unsigned:ident $double:ident $wide:ident $scalar:expr) => {
        scalar!($ty);

        impl Primitive for $ty {
            const SCALAR: Scalar = $scalar;
            narrow!();
            inlined! {
                fn __binary(self, operator: Binary, other: Self) -> Outcome<Self> {
                    Ok(match operator {
                        Binary::Add => self.wrapping_add(other),
                        Binary::Sub => self.wrapping_sub(other),
                        Binary::Mul => self.wrapping_mul(other),
                        Binary::Div => return self.checked_div(other).ok_or_else(|| Fault::new(DIVISION)),
                        Binary::Rem => return self.checked_rem(other).ok_or_else(|| Fault::new(DIVISION)),
                        Binary::BitAnd => self & other,
                        Binary::BitOr => self | other,
                        Binary::BitXor => self ^ other,
                        Binary::Shl => self.wrapping_shl(other as u32),
                        Binary::Shr => self.wrapping_shr(other as u32),
                    })
                }
                fn __negate(self) -> Self { self.wrapping_neg() }
                fn __not(self) -> Self { !self }
                fn __min(self, other: Self) -> Self { self.min(other) }
                fn __max(self, other: Self) -> Self { self.max(other) }
                fn __abs(self) -> Self { (self as $signed).wrapping_abs() as Self }
                fn __widen(self) -> Wide { Wide::$wide(self as _) }
            }
        }

        impl Whole for $ty {
            type Unsigned = $unsigned;
            type Signed = $signed;
            const __ZERO: Self = 0;
            const __ONE: Self = 1;
            const __MIN: Self = Self::MIN;
            const __MAX: Self = Self::MAX;
            const __BITS: u32 = Self::BITS;
            inlined! {
                fn __count_ones(self) -> Self { self.count_ones() as Self }
                fn __leading_zeros(self) -> Self { self.leading_zeros() as Self }
                fn __mul_high(self, other: Self) -> Self { ((self as $double * other as $double) >> Self::BITS) as Self }
                fn __rotate_left(self, by: Self) -> Self { self.rotate_left(by as u32) }
                fn __saturating_add(self, other: Self) -> Self { self.saturating_add(other) }
                fn __saturating_sub(self, other: Self) -> Self { self.saturating_sub(other) }
            }
        }
    };
}

const IS_64_BIT: bool = size_of::<usize>() == 8;

integers! {
    i8 u8 i16 u16 Scalar::I8, Scalar::U8;
    i16 u16 i32 u32 Scalar::I16, Scalar::U16;
    i32 u32 i64 u64 Scalar::I32, Scalar::U32;
    i64 u64 i128 u128 Scalar::I64, Scalar::U64;
    isize usize i128 u128 if IS_64_BIT { Scalar::I64 } else { Scalar::I32 }, if IS_64_BIT { Scalar::U64 } else { Scalar::U32 };
}

macro_rules! stored_integers {
    ($($ty:ident)*) => { $(scalar!($ty, 0, 1);)* };
}

stored_integers!(i8 u8 i16 u16 i32 u32 i64 u64);

macro_rules! floats {
    ($($ty:ident $scalar:ident $bits:ident $zero:expr, $one:expr, $wide:ident $up:expr, $down:expr, { $($narrow:tt)* })*) => {$(
        scalar!($ty);
        scalar!($ty, $zero, $one);

        impl Primitive for $ty {
            const SCALAR: Scalar = Scalar::$scalar;
            $($narrow)*
            inlined! {
                fn __binary(self, operator: Binary, other: Self) -> Outcome<Self> {
                    let (a, b) = ($up(self), $up(other));
                    Ok($down(match operator {
                        Binary::Add => a + b,
                        Binary::Sub => a - b,
                        Binary::Mul => a * b,
                        Binary::Div => a / b,
                        _ => a % b,
                    }))
                }
                fn __negate(self) -> Self { -self }
                fn __not(self) -> Self { self }
                fn __min(self, other: Self) -> Self { $down($up(self).min($up(other))) }
                fn __max(self, other: Self) -> Self { $down($up(self).max($up(other))) }
                fn __abs(self) -> Self { $down($up(self).abs()) }
                fn __widen(self) -> Wide { Wide::$wide($up(self)) }
            }
        }

        impl Fractional for $ty {
            type Bits = $bits;
            inlined! {
                fn __to_bits(self) -> $bits { self.to_bits() }
                fn __from_bits(bits: $bits) -> Self { Self::from_bits(bits) }
            }
        }
    )*};
}

floats! {
    f32 F32 u32 0.0, 1.0, F32 f32::from, f32::from, { narrow!(); }
    f64 F64 u64 0.0, 1.0, F64 f64::from, f64::from, { narrow!(); }
    f16 F16 u16 f16::ZERO, f16::ONE, F32 convert::widen_f16, convert::narrow_f16, {
        inlined! { fn __narrow(wide: Wide) -> Self { convert::narrow_f16(f32::__narrow(wide)) } }
    }
    bf16 Bf16 u16 bf16::ZERO, bf16::ONE, F32 convert::widen_bf16, convert::narrow_bf16, {
        inlined! { fn __narrow(wide: Wide) -> Self { convert::narrow_bf16(f32::__narrow(wide)) } }
    }
}

scalar!(bool);
crate::__element_value!([] bool);

impl Primitive for bool {
    const SCALAR: Scalar = Scalar::Bool;
    inlined! {
        fn __binary(self, operator: Binary, other: Self) -> Outcome<Self> {
            u8::from(self).__binary(operator, other.into()).map(|bits| bits != 0)
        }
        fn __negate(self) -> Self { self }
        fn __not(self) -> Self { !self }
        fn __min(self, other: Self) -> Self { self & other }
        fn __max(self, other: Self) -> Self { self | other }
        fn __abs(self) -> Self { self }
        fn __widen(self) -> Wide { Wide::Unsigned(self.into()) }
        fn __narrow(wide: Wide) -> Self { u64::__narrow(wide) != 0 }
    }
}
