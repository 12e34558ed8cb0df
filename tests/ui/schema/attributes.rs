use bufschema::prelude::*;

#[derive(Schema)]
#[schema(layout = "std430", packed)]
struct Grid {
    #[schema(length = 3)]
    unknown: Vec<u8>,
    #[schema(align = 24)]
    uneven: Vec<u8>,
    #[schema(pad = 1, pad = 2)]
    twice: Vec<u8>,
    #[schema(soa)]
    weights: Vec<f32>,
    #[schema(nested)]
    meshes: Vec<Array<u8>>,
    #[schema(rename = "unknown")]
    renamed: u8,
}

#[derive(Schema, Clone, Copy)]
#[schema(align = 16)]
#[repr(C)]
struct Record {
    #[schema(align = 8)]
    a: u8,
    #[schema(pad = 3)]
    b: u8,
}

#[derive(Schema, Clone, Copy)]
#[repr(u8)]
enum Choice {
    #[schema(rename = "a")]
    A,
}

fn main() {}
