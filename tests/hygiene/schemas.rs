//! Each form of the derive, with no prelude and with the usual names taken.

#![no_implicit_prelude]
#![forbid(unsafe_code)]

use ::core::clone::Clone;
use ::core::fmt::Debug;
use ::core::marker::Copy;
use ::core::primitive::{f32 as Real, u16 as Count, u32 as Bits};
use ::gpu::Schema;
use ::std::vec::Vec;

macro_rules! shadow {
    ($($name:ident)*) => {$(
        #[allow(dead_code, non_camel_case_types)]
        struct $name;
    )*};
}

shadow!(bool u8 u16 u32 u64 i32 i128 usize isize str core std bufschema gpu);
shadow!(Option Some None Result Ok Err Sized Send Sync Element Field Type f other cursor);

const EXTRA: Count = 1;

/// An enum without data.
#[derive(Schema, Clone, Copy, Debug)]
#[repr(C)]
pub enum Mode {
    /// Off.
    Off,
    /// On.
    On = 7,
}

/// An enum with data.
#[derive(Schema, Clone, Copy, Debug)]
#[repr(C, i16)]
pub enum Shape<T> {
    /// Nothing.
    Empty,
    /// Something.
    Full(T, Mode),
}

/// A union.
#[derive(Schema, Clone, Copy)]
#[repr(C)]
union Word {
    value: Real,
    bits: Bits,
}

/// A record with a private field of a private type.
#[derive(Schema, Clone, Copy)]
#[repr(C)]
#[allow(missing_debug_implementations)]
pub struct Record<T, const N: ::core::primitive::usize> {
    /// Some values.
    pub values: [T; N],
    word: Word,
}

/// Each kind of field.
#[derive(Schema)]
#[allow(missing_debug_implementations)]
pub struct All<T, const N: ::core::primitive::usize> {
    n: Count,
    word: Word,
    /// A flat array.
    #[schema(len = n + EXTRA, align = 16, pad = 1)]
    pub shapes: Vec<Shape<T>>,
    /// An array with two axes.
    #[schema(shape = [n, N + 1])]
    pub grid: Vec<Mode>,
    #[schema(soa)]
    records: Vec<Record<T, N>>,
    #[schema(nested)]
    inner: ::gpu::Array<T>,
}
