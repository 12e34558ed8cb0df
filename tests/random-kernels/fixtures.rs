//! The types and functions that every random kernel can use, and their inputs.

use bufschema::prelude::*;
use fastrand::Rng;

/// Where a case notes the values that it computes. Its result goes first.
pub type Trace = [u64; 32];

#[device]
#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Body {
    pub id: u8,
    pub place: Float3,
    pub history: [i16; 3],
    pub alive: bool,
}

#[device]
#[derive(Clone, Copy, PartialEq)]
pub struct Plain {
    pub count: usize,
    pub best: Option<i32>,
    pub sum: f64,
}

#[device]
#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Shape {
    Empty,
    Round(f32),
    Block { sides: u32, depth: f64 },
}

#[device]
impl Shape {
    pub fn digest(self) -> u64 {
        match self {
            Self::Empty => 1,
            Self::Round(radius) => bits_f32(radius) as u64 + 2,
            Self::Block { sides, depth } => bits_f64(depth) ^ (sides as u64 + 3),
        }
    }
}

macro_rules! bits {
    ($($name:ident $float:ident $bits:ident,)*) => {$(
        /// The bits of a float. All NaNs count as one.
        #[device]
        pub fn $name(value: $float) -> $bits {
            if value.is_nan() { $bits::MAX } else { value.to_bits() }
        }
    )*};
}

bits!(bits_f16 f16 u16, bits_bf16 bf16 u16, bits_f32 f32 u32, bits_f64 f64 u64,);

#[derive(Schema, Clone, Copy, Debug)]
#[repr(C)]
pub struct Input {
    pub i8s: [i8; 4],
    pub u8s: [u8; 4],
    pub i16s: [i16; 4],
    pub u16s: [u16; 4],
    pub i32s: [i32; 4],
    pub u32s: [u32; 4],
    pub i64s: [i64; 4],
    pub u64s: [u64; 4],
    pub f32s: [f32; 4],
    pub f64s: [f64; 4],
    pub f16s: [f16; 4],
    pub bf16s: [bf16; 4],
    pub bools: [bool; 4],
    pub body: Body,
    pub shape: Shape,
}

/// A random value, often at an edge of its type.
pub trait Draw {
    fn draw(rng: &mut Rng) -> Self;
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Draw for $ty {
            fn draw(rng: &mut Rng) -> Self {
                match rng.u8(..8) {
                    0 | 1 => [Self::MIN, Self::MIN + 1, Self::MAX - 1, Self::MAX, !0, 0][rng.usize(..6)],
                    2 => (1 as Self).rotate_left(rng.u32(..)).wrapping_sub(rng.$ty(0..2)),
                    3..=5 => rng.i8(-4..12) as Self,
                    _ => rng.$ty(..),
                }
            }
        }
    )*};
}

integers!(i8 u8 i16 u16 i32 u32 i64 u64);

macro_rules! floats {
    ($($ty:ident $bits:ident $narrow:expr,)*) => {$(
        impl Draw for $ty {
            fn draw(rng: &mut Rng) -> Self {
                let narrow: fn(f64) -> Self = $narrow;
                let size = match rng.u8(..8) {
                    0 | 1 => {
                        let subnormal = Self::from_bits(rng.$bits(1..100));
                        [narrow(0.0), subnormal, Self::MIN_POSITIVE, Self::MAX, Self::INFINITY, Self::NAN][rng.usize(..6)]
                    }
                    // Where a cast to an integer starts to saturate.
                    2 => {
                        let limit = narrow(2f64.powi([7, 8, 15, 16, 31, 32, 63, 64][rng.usize(..8)]));
                        Self::from_bits(limit.to_bits() - rng.$bits(0..2))
                    }
                    3 | 4 => narrow(f64::from(rng.u8(..20)) / 2.0),
                    5 | 6 => narrow(rng.f64() * 300.0),
                    // Rust leaves open what `min` makes of a signalling NaN.
                    _ => Some(Self::from_bits(rng.$bits(..))).filter(|it| !it.is_nan()).unwrap_or(Self::NAN),
                };
                if rng.bool() { size } else { -size }
            }
        }
    )*};
}

floats!(f16 u16 f16::from_f64, bf16 u16 bf16::from_f64, f32 u32 |it| it as f32, f64 u64 |it| it,);

impl Draw for bool {
    fn draw(rng: &mut Rng) -> Self {
        rng.bool()
    }
}

impl<T: Draw, const N: usize> Draw for [T; N] {
    fn draw(rng: &mut Rng) -> Self {
        std::array::from_fn(|_| T::draw(rng))
    }
}

impl Draw for Float3 {
    fn draw(rng: &mut Rng) -> Self {
        <[f32; 3]>::draw(rng).into()
    }
}

impl Draw for Shape {
    fn draw(rng: &mut Rng) -> Self {
        match rng.u8(..3) {
            0 => Self::Empty,
            1 => Self::Round(Draw::draw(rng)),
            _ => Self::Block { sides: Draw::draw(rng), depth: Draw::draw(rng) },
        }
    }
}

macro_rules! records {
    ($($name:ident { $($field:ident)* })*) => {$(
        impl Draw for $name {
            fn draw(rng: &mut Rng) -> Self {
                Self { $($field: Draw::draw(rng)),* }
            }
        }
    )*};
}

records! {
    Body { id place history alive }
    Input { i8s u8s i16s u16s i32s u32s i64s u64s f32s f64s f16s bf16s bools body shape }
}
