use bufschema::prelude::*;

#[derive(Schema, Clone, Copy)]
struct Body {
    mass: f32,
}

#[derive(Schema, Clone, Copy)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Empty;

#[derive(Schema, Clone, Copy)]
enum Untagged {
    A,
}

#[derive(Schema, Clone, Copy)]
#[repr(usize)]
enum Native {
    A,
}

#[derive(Schema, Clone, Copy)]
#[repr(u8)]
enum FromOne {
    A = 1,
    B,
}

#[derive(Schema)]
#[repr(u8)]
enum Growing {
    A(Vec<u8>),
}

// Uses of a failed derive add no errors.
#[derive(Schema)]
struct World {
    bodies: Vec<Body>,
}

#[derive(Schema, Clone, Copy)]
#[repr(C, r#packed)]
struct RawPacked(u8, u32);

fn main() {
    Body::bind(()).unwrap().offset(Body::MASS);
}
