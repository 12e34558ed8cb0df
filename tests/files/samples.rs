//! Schemas with every kind of field, and files that are put together by hand.

use bufschema::prelude::*;
use bufschema::safetensors::Tensors;
use serde_json::{Value, json};

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Body {
    pub position: Float3,
    pub mass: f32,
    pub fixed: bool,
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Material {
    Plain,
    Metal { gloss: f32 },
    Glass(u8, f64),
}

#[derive(Schema, Clone, Debug, PartialEq)]
pub struct Csr {
    pub rows: u32,
    pub nnz: u32,
    #[schema(len = rows + 1)]
    pub row_start: Vec<u32>,
    #[schema(len = nnz)]
    pub column: Vec<u32>,
    #[schema(len = nnz)]
    pub value: Vec<bf16>,
}

#[derive(Schema, Clone, Debug, PartialEq)]
pub struct Scene {
    pub time: f64,
    pub sun: Body,
    #[schema(nested)]
    pub links: Csr,
    #[schema(soa)]
    pub bodies: Vec<Body>,
    pub materials: Vec<Material>,
    pub outline: Vec<Point>,
    pub nothing: Vec<f16>,
    #[schema(nested)]
    pub image: Array2<[i16; 2]>,
}

pub fn body(mass: f32) -> Body {
    Body { position: Float3::new(mass, 2.0 * mass, -1.0), mass, fixed: mass > 1.0 }
}

pub fn scene() -> Scene {
    let value = [1.0, -2.5, 3.0].map(bf16::from_f32).into();
    Scene {
        time: 0.125,
        sun: body(9.0),
        links: Csr { rows: 2, nnz: 3, row_start: vec![0, 1, 3], column: vec![1, 0, 1], value },
        bodies: vec![body(1.0), body(2.0)],
        materials: vec![Material::Plain, Material::Glass(1, 1.5), Material::Metal { gloss: 0.5 }],
        outline: vec![Point { x: 1.0, y: 2.0 }, Point { x: 3.0, y: 4.0 }],
        nothing: Vec::new(),
        image: Array2 { height: 2, width: 3, array: (0..6).map(|at| [at, -at]).collect() },
    }
}

pub fn saved<S: Schema>(value: &S) -> Vec<u8> {
    Buffer::from_value(&Host::new(), value).unwrap().to_safetensors().unwrap()
}

pub fn loaded<S: Schema>(file: &[u8]) -> bufschema::Result<S> {
    Tensors::from_bytes(file)?.load::<S>(&Host::new())?.to_value()
}

/// A file's header and its data.
pub fn split(file: &[u8]) -> (Value, Vec<u8>) {
    let (size, rest) = file.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*size) as usize);
    (serde_json::from_slice(header).unwrap(), data.into())
}

pub fn join(header: &Value, data: &[u8]) -> Vec<u8> {
    let text = header.to_string();
    [&(text.len() as u64).to_le_bytes(), text.as_bytes(), data].concat()
}

/// A file as another program would write it: each tensor's name, type, shape and bytes.
pub fn file(tensors: &[(&str, &str, &[u64], Vec<u8>)]) -> Vec<u8> {
    let (mut header, mut data) = (json!({}), Vec::new());
    for (name, dtype, shape, bytes) in tensors {
        header[name] =
            json!({ "dtype": dtype, "shape": shape, "data_offsets": [data.len(), data.len() + bytes.len()] });
        data.extend(bytes);
    }
    join(&header, &data)
}

pub fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

#[track_caller]
pub fn assert_says<T>(outcome: bufschema::Result<T>, parts: &[&str]) {
    let message = outcome.err().expect("it should be refused").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}
