//! Vector types, with OpenCL's sizes and alignments. Three lanes take the room of four.

use super::{Element, Kind, Scalar, Type};
use half::{bf16, f16};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

macro_rules! operator {
    ($name:ident $ty:ident [$($lane:ident)*] $op:ident $method:ident $assign:ident $assign_method:ident) => {
        impl $op for $name {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                Self { $($lane: self.$lane.$method(other.$lane)),* }
            }
        }

        impl $op<$ty> for $name {
            type Output = Self;
            #[inline]
            fn $method(self, other: $ty) -> Self {
                self.$method(Self::splat(other))
            }
        }

        impl $op<$name> for $ty {
            type Output = $name;
            #[inline]
            fn $method(self, other: $name) -> $name {
                $name::splat(self).$method(other)
            }
        }

        impl<T> $assign<T> for $name where Self: $op<T, Output = Self> {
            #[inline]
            fn $assign_method(&mut self, other: T) {
                *self = self.$method(other);
            }
        }
    };
}

/// What only some kinds of lane support.
macro_rules! extras {
    (unsigned $($rest:tt)*) => {};
    (signed $name:ident $ty:ident [$($lane:ident)*]) => {
        impl Neg for $name {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                Self { $($lane: -self.$lane),* }
            }
        }
    };
    (float $name:ident $ty:ident [$($lane:ident)*]) => {
        extras!(signed $name $ty [$($lane)*]);

        impl $name {
            /// The Euclidean length.
            #[inline]
            pub fn length(self) -> $ty {
                self.dot(self).sqrt()
            }

            /// The Euclidean distance to `other`.
            #[inline]
            pub fn distance(self, other: Self) -> $ty {
                (self - other).length()
            }

            /// The same direction, with length 1. A zero vector stays zero, as in OpenCL C.
            #[inline]
            pub fn normalize(self) -> Self {
                let length = self.length();
                if length == 0.0 { self } else { self / length }
            }

            /// The magnitude of each lane.
            #[inline]
            pub fn abs(self) -> Self {
                Self { $($lane: self.$lane.abs()),* }
            }
        }
    };
}

macro_rules! vector {
    ($kind:ident $ty:ident $scalar:ident $name:ident $align:literal $lanes:literal [$first:ident $($rest:ident)*]) => {
        vector!(@ $kind $ty $scalar $name $align $lanes [$first $($rest)*]);

        impl $name {
            /// The sum of the lanes' products, added from the first lane to the last.
            #[inline]
            pub fn dot(self, other: Self) -> $ty {
                self.$first * other.$first $(+ self.$rest * other.$rest)*
            }
        }
    };
    (@ $kind:ident $ty:ident $scalar:ident $name:ident $align:literal $lanes:literal [$($lane:ident)*]) => {
        #[doc = concat!($lanes, " lanes of `", stringify!($ty), "`. Its size and alignment are ", $align, " bytes.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align($align))]
        pub struct $name {
            $(#[doc = "A lane."] pub $lane: $ty,)*
        }

        crate::kernel::library::vector::in_kernels!($name $ty $lanes [$($lane)*]);

        // SAFETY: the lanes are numbers, in order from offset 0.
        unsafe impl Element for $name {
            const TYPE: &'static Type = &Type::of::<Self>(Kind::Vector(Scalar::$scalar, $lanes));
        }

        impl $name {
            /// A vector of these lanes.
            #[inline]
            #[allow(clippy::too_many_arguments, reason = "one for each lane")]
            pub const fn new($($lane: $ty),*) -> Self {
                Self { $($lane),* }
            }

            /// A vector with `value` in every lane.
            #[inline]
            pub const fn splat(value: $ty) -> Self {
                Self { $($lane: value),* }
            }

            /// The lanes, in order.
            #[inline]
            pub const fn to_array(self) -> [$ty; $lanes] {
                [$(self.$lane),*]
            }

            /// The lesser of each pair of lanes.
            #[inline]
            pub fn min(self, other: Self) -> Self {
                Self { $($lane: self.$lane.min(other.$lane)),* }
            }

            /// The greater of each pair of lanes.
            #[inline]
            pub fn max(self, other: Self) -> Self {
                Self { $($lane: self.$lane.max(other.$lane)),* }
            }
        }

        impl From<[$ty; $lanes]> for $name {
            #[inline]
            fn from([$($lane),*]: [$ty; $lanes]) -> Self {
                Self { $($lane),* }
            }
        }

        impl From<$name> for [$ty; $lanes] {
            #[inline]
            fn from(vector: $name) -> Self {
                vector.to_array()
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.to_array().serialize(serializer)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <[$ty; $lanes]>::deserialize(deserializer).map(Self::from)
            }
        }

        operator!($name $ty [$($lane)*] Add add AddAssign add_assign);
        operator!($name $ty [$($lane)*] Sub sub SubAssign sub_assign);
        operator!($name $ty [$($lane)*] Mul mul MulAssign mul_assign);
        operator!($name $ty [$($lane)*] Div div DivAssign div_assign);
        extras!($kind $name $ty [$($lane)*]);
    };
}

/// The five widths of one scalar, each with its alignment.
macro_rules! family {
    ($kind:ident $ty:ident $scalar:ident: $v2:ident $a2:literal, $v3:ident $a3:literal,
     $v4:ident $a4:literal, $v8:ident $a8:literal, $v16:ident $a16:literal) => {
        vector!($kind $ty $scalar $v2 $a2 2 [x y]);
        vector!($kind $ty $scalar $v3 $a3 3 [x y z]);
        vector!($kind $ty $scalar $v4 $a4 4 [x y z w]);
        vector!($kind $ty $scalar $v8 $a8 8 [s0 s1 s2 s3 s4 s5 s6 s7]);
        vector!($kind $ty $scalar $v16 $a16 16 [s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 sa sb sc sd se sf]);
    };
}

family!(signed i8 I8: Char2 2, Char3 4, Char4 4, Char8 8, Char16 16);
family!(unsigned u8 U8: Uchar2 2, Uchar3 4, Uchar4 4, Uchar8 8, Uchar16 16);
family!(signed i16 I16: Short2 4, Short3 8, Short4 8, Short8 16, Short16 32);
family!(unsigned u16 U16: Ushort2 4, Ushort3 8, Ushort4 8, Ushort8 16, Ushort16 32);
family!(signed i32 I32: Int2 8, Int3 16, Int4 16, Int8 32, Int16 64);
family!(unsigned u32 U32: Uint2 8, Uint3 16, Uint4 16, Uint8 32, Uint16 64);
family!(signed i64 I64: Long2 16, Long3 32, Long4 32, Long8 64, Long16 128);
family!(unsigned u64 U64: Ulong2 16, Ulong3 32, Ulong4 32, Ulong8 64, Ulong16 128);
family!(signed f16 F16: Half2 4, Half3 8, Half4 8, Half8 16, Half16 32);
family!(signed bf16 Bf16: Bfloat2 4, Bfloat3 8, Bfloat4 8, Bfloat8 16, Bfloat16 32);
family!(float f32 F32: Float2 8, Float3 16, Float4 16, Float8 32, Float16 64);
family!(float f64 F64: Double2 16, Double3 32, Double4 32, Double8 64, Double16 128);

macro_rules! cross {
    // The function, and its twin for kernels.
    (@ $($block:tt)*) => {
        $($block)*
        #[bufschema_derive::device(built_in)]
        $($block)*
    };
    ($($name:ident $($w:ident)?,)*) => {$(
        cross!(@ impl $name {
            /// The cross product of the first three lanes. A fourth lane is 0.
            #[inline]
            pub fn cross(self, other: Self) -> Self {
                Self {
                    x: self.y * other.z - self.z * other.y,
                    y: self.z * other.x - self.x * other.z,
                    z: self.x * other.y - self.y * other.x,
                    $($w: 0.0,)?
                }
            }
        });
    )*};
}

cross!(Float3, Float4 w, Double3, Double4 w,);
