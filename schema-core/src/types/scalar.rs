//! The scalar types.

use super::{Element, Kind, Type};
use half::{bf16, f16};

macro_rules! scalars {
    ($($variant:ident $ty:ident $vector:literal,)*) => {
        /// A number type, or `bool`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Scalar {
            $(#[doc = concat!("`", stringify!($ty), "`.")] $variant,)*
        }

        impl Scalar {
            /// Every scalar.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in Rust.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($ty),)* }
            }

            /// The size in bytes.
            pub const fn size(self) -> usize {
                match self { $(Self::$variant => size_of::<$ty>(),)* }
            }

            /// Its full description.
            pub const fn ty(self) -> &'static Type {
                match self { $(Self::$variant => <$ty as Element>::TYPE,)* }
            }

            pub(super) const fn vector_name(self) -> &'static str {
                match self { $(Self::$variant => $vector,)* }
            }

            /// # Safety
            /// `at` points to a valid value of this type.
            pub(crate) unsafe fn as_debug<'a>(self, at: *const u8) -> &'a dyn std::fmt::Debug {
                // SAFETY: the caller's promise.
                unsafe { match self { $(Self::$variant => &*at.cast::<$ty>(),)* } }
            }
        }

        $(
            // SAFETY: zero is valid, and so is any bit pattern but those of `bool`, which
            // `Type::of` marks as constrained.
            unsafe impl Element for $ty {
                const TYPE: &'static Type = &Type::of::<Self>(Kind::Scalar(Scalar::$variant));
            }
        )*
    };
}

scalars! {
    Bool bool "Bool",
    I8 i8 "Char",
    U8 u8 "Uchar",
    I16 i16 "Short",
    U16 u16 "Ushort",
    I32 i32 "Int",
    U32 u32 "Uint",
    I64 i64 "Long",
    U64 u64 "Ulong",
    F16 f16 "Half",
    Bf16 bf16 "Bfloat",
    F32 f32 "Float",
    F64 f64 "Double",
}

impl Scalar {
    /// Whether it is an integer with a sign.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The largest value of an integer type.
    pub(crate) const fn max(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size() + self.is_signed() as usize)
    }

    /// The bytes of `value` as this integer type, at the front of the result.
    pub(crate) fn encode(self, value: usize) -> [u8; 8] {
        let unused = if cfg!(target_endian = "big") { 64 - 8 * self.size() } else { 0 };
        ((value as u64) << unused).to_ne_bytes()
    }

    /// The value of an integer of this type, whose bytes are `bytes`.
    pub(crate) fn decode(self, bytes: &[u8]) -> i128 {
        let (mut wide, unused) = ([0; 16], 128 - 8 * bytes.len());
        wide[..bytes.len()].copy_from_slice(bytes);
        let top = u128::from_ne_bytes(wide) << if cfg!(target_endian = "big") { 0 } else { unused };
        if self.is_signed() { top as i128 >> unused } else { (top >> unused) as i128 }
    }
}
