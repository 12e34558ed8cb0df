//! What only constant evaluation can see.

use bufschema::prelude::*;

#[derive(Schema, Clone, Copy)]
#[repr(C)]
union Short {
    byte: u8,
    word: u32,
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
union Punned {
    flag: bool,
    byte: u8,
}

const ONE: u8 = 1;

#[derive(Schema, Clone, Copy)]
#[repr(u8)]
enum NoZero {
    A = ONE,
}

#[allow(warnings)]
#[derive(Schema, Clone, Copy)]
#[repr(C)]
enum Huge {
    A,
    B = 1 << 40,
}

fn main() {}
