use bufschema::prelude::*;

#[derive(Schema)]
struct Mesh {
    count: usize,
    offset: [isize; 2],
    next: *const u8,
    boxed: Box<f32>,
    name: String,
    letter: char,
    wide: u128,
    maybe: Option<u32>,
    pair: (u32, f32),
    faces: Vec<Vec<u32>>,
    layers: [Vec<u32>; 2],
}

#[derive(Schema)]
struct Borrowed<'a> {
    values: Vec<&'a f32>,
}

// Uses of a failed derive add no errors.
fn main() {
    let mesh = Mesh::bind(MeshDims { faces: 1 }).unwrap().allocate(&Host::new()).unwrap();
    mesh.bound().offset(Mesh::FACES);
    mesh.read().unwrap().faces.len();
}
