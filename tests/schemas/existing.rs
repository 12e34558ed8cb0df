//! `existing` checks a type that the source declares itself.

use crate::{Csr, device, refusal};
use bufschema::opencl::Program;
use bufschema::prelude::*;

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Corner {
    u: i8,
    v: u8,
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
union Word {
    bits: u32,
    value: f32,
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Body {
    position: Float3,
    #[schema(rename = "m")]
    mass: f32,
    weights: [f32; 2],
    word: Word,
    corners: [Corner; 2],
    alive: bool,
    _spare: u8,
    charge: f16,
}

const BODY: &str = "
    typedef struct { signed char u; uchar v; } corner_t;
    typedef struct body {
        float3 position; float m; float weights[2]; union { uint bits; float value; } word;
        corner_t corners[2]; char alive; short charge;
    } body_t;
    kernel void run(global body_t *b) { b->m = b->corners[1].v; }";

fn build<S: Schema>(source: &str, c_name: &str) -> bufschema::Result<Program> {
    device().program(source).existing::<S>(c_name).option("-Werror").build()
}

#[test]
fn a_matching_struct_is_accepted_and_known_at_launch() {
    for c_name in ["body_t", "struct body"] {
        let program = build::<Body>(BODY, c_name).unwrap();
        let (cl, run) = (program.accelerator(), program.kernel("run").unwrap());
        let mut bodies = Buffer::<Array<Body>>::create(cl, 1).unwrap();
        bodies.write().unwrap().array[0].corners[1].v = 7;
        unsafe { run.launch(1, (&mut bodies,)) }.unwrap();
        assert_eq!(bodies.read().unwrap().array[0].mass, 7.0);
    }
}

#[test]
fn each_difference_names_its_field() {
    let changes = [
        ("float3 position", "float4 position", "`Body.position` is a `Float3` at offset 0"),
        ("float m;", "int m;", "`Body.m` is a `f32` at offset 16"),
        ("float m; float weights[2];", "float weights[2]; float m;", "`Body.m`"),
        ("float weights[2]", "int weights[2]", "`Body.weights` is a `[f32; 2]`"),
        ("float weights[2]", "float weights[3]", "`Body.weights`"),
        ("float weights[2]", "float others[2]", "`Body.weights`"),
        ("float value", "int value", "`Body.word.value`"),
        ("signed char u; uchar v;", "uchar v; char u;", "`Body.corners[0].u`"),
        ("char alive", "short alive", "`Body.alive`"),
        ("short charge;", "short charge; float4 more;", "`Body` has 48 bytes"),
    ];
    for (from, to, expected) in changes {
        let error = refusal(build::<Body>(&BODY.replace(from, to), "body_t"));
        assert!(error.contains("disagrees with Rust") && error.contains(expected), "{to}: {error}");
    }
}

#[test]
fn a_missing_type_or_a_strange_name_is_refused() {
    assert!(refusal(build::<Body>(BODY, "planet_t")).contains("`planet_t` must exist"));
    assert!(refusal(build::<Body>(BODY, "int); x")).contains("is not the name of a C type"));
}

#[test]
fn an_error_in_the_source_is_not_blamed_on_the_layout() {
    let error = refusal(build::<Body>(&BODY.replace("b->m =", "b->m = = "), "body_t"));
    assert!(error.contains("does not build") && error.contains(":7:"), "{error}");
}

#[test]
fn a_typedef_of_a_number_and_the_header_of_a_schema_are_checked() {
    let source =
        "typedef float real; typedef struct { uint rows, nnz; } good; typedef struct { uint nnz, rows; } bad;
        kernel void run(int unused) {}";
    build::<f32>(source, "real").unwrap();
    build::<Csr>(source, "good").unwrap();
    assert!(refusal(build::<i32>(source, "real")).contains("`i32`"));
    assert!(refusal(build::<Csr>(source, "bad")).contains("`Csr.rows` is a `u32` at offset 0"));
}
