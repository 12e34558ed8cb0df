//! What only rustc can see.

use bufschema::prelude::*;

type Index = usize;
type Real = f32;

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Edge {
    to: Index,
}

#[derive(Schema)]
struct Scaled {
    scale: Real,
    #[schema(len = scale)]
    values: Vec<u8>,
}

fn main() {}
