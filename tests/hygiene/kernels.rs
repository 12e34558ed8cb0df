//! Each form of `#[kernel]` and `#[device]`, with no prelude and with the usual names taken.

#![no_implicit_prelude]
#![forbid(unsafe_code)]

use crate::schemas::Mode;
use ::core::primitive::{f32 as Real, u32 as Bits, usize as Size};
use ::gpu::kernel::{Item, Shared};
use ::gpu::{ArrayRef, device, kernel};

macro_rules! shadow {
    ($($name:ident)*) => {$(
        #[allow(dead_code, non_camel_case_types)]
        struct $name;
    )*};
}

shadow!(bool u32 u64 i64 i128 f32 f64 usize str core std bufschema gpu);
shadow!(Option Some None Result Ok Err Sized Fn Future Default Into Value Type Grid);

/// A plain struct.
#[device]
#[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::cmp::PartialEq)]
pub struct Gain(pub Real);

/// A trait.
#[device]
pub trait Scale {
    /// Scales a value.
    fn scale(&self, value: Real) -> Real;
}

#[device]
impl Scale for Gain {
    fn scale(&self, value: Real) -> Real {
        *self * value
    }
}

#[device]
impl ::core::ops::Mul<Real> for Gain {
    type Output = Real;

    fn mul(self, value: Real) -> Real {
        self.0 * value
    }
}

/// A function.
#[device]
#[must_use]
pub fn weigh(mode: Mode, values: &[Real], count: Size) -> Real {
    let mut sum = 0.0;
    for value in &values[..count] {
        sum += match mode {
            Mode::Off => 0.0,
            Mode::On => Gain(2.0).scale(value.abs()),
        };
    }
    sum
}

/// A kernel.
///
/// # Panics
/// Outside a launch.
#[kernel(group = 2)]
pub fn total(item: Item, values: ArrayRef<'_, Real>, #[local] items: &Shared<Bits>, #[each] out: &mut Real) {
    items.fetch_add(1);
    item.barrier();
    ::core::assert!(items.get() == 2);
    *out = weigh(Mode::On, values.array, item.index() + 1);
}
