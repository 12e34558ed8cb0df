//! Kernels that were written for other hosts run unchanged.

use crate::accelerators::each_opencl;
use crate::kernels::{counting, kernel};
use crate::messages::refused;
use bufschema::Error;
use bufschema::opencl::Raw;
use bufschema::opencl::opencl3::memory::{self as cl3, ClMem, Image, Sampler};
use bufschema::prelude::*;

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Body {
    position: Float3,
    mass: f32,
    id: i32,
}

fn with_members(members: &str) -> String {
    format!(
        "typedef struct {{ {members} }} body_t;\nkernel void k(global body_t *b, body_t other) {{ *b = other; }}"
    )
}

#[test]
fn a_struct_of_the_source_is_checked_against_ours() {
    let cl = OpenCl::new().unwrap();
    let build = |members| cl.program(with_members(members)).existing::<Body>("body_t").build();
    let assign = build("float3 position; float mass; int id;").unwrap().kernel("k").unwrap();
    let body = Body { position: Float3::splat(1.0), mass: 2.0, id: 3 };
    let mut bodies = Buffer::<Array<Body>>::create(&cl, 1).unwrap();
    unsafe { assign.launch(1, (&mut bodies, body)) }.unwrap();
    assert_eq!(bodies.to_vec().unwrap(), [body]);

    for (members, word) in [
        ("float3 position; int id; float mass;", "Body.mass"),
        ("float3 position; int mass; int id;", "Body.mass"),
        ("float3 position; float weight; int id;", "rename"),
        ("float3 position; float mass; int id; float4 more;", "32 bytes"),
    ] {
        let error = refused(build(members), &[word, "body_t"]);
        assert!(matches!(error, Error::LayoutMismatch { .. }), "{error}");
    }
    refused(cl.program("kernel void k(void) {}").existing::<Body>("body_t").build(), &["must exist"]);
    refused(cl.program("").existing::<Body>("x); y(").build(), &["not the name of a C type"]);
}

#[test]
fn a_struct_that_was_not_announced_is_checked_by_its_size() {
    let cl = OpenCl::new().unwrap();
    let source = "struct Point { float x, y; }; typedef struct Point Point;
        kernel void k(global Point *a, global const struct Point *b) { a->x = b->y; }";
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Pair(f32, f32);
    let (assign, bodies) = (kernel(&cl, source), Buffer::<Array<Body>>::create(&cl, 1).unwrap());
    let [mut a, b] = [Pair(1.0, 2.0), Pair(3.0, 4.0)].map(|it| Buffer::from_value(&cl, &it).unwrap());
    refused(unsafe { assign.launch(1, (&mut a, &bodies)) }, &["struct Point", "8 bytes"]);
    unsafe { assign.launch(1, (&mut a, &b)) }.unwrap();
    assert_eq!(a.to_value().unwrap(), Pair(4.0, 2.0));
}

#[test]
fn a_struct_that_could_be_a_header_or_an_element_must_be_announced() {
    #[derive(Schema)]
    #[schema(layout = "c")]
    struct Floats {
        length: i32,
        #[schema(len = length)]
        array: Vec<f32>,
    }
    let source = "typedef struct { int length; float array[1]; } floats_t;
        kernel void k(global const floats_t *in, global float *out) { *out = in->length + in->array[0]; }";
    let cl = OpenCl::new().unwrap();
    let floats = Buffer::from_value(&cl, &Floats { length: 2, array: vec![0.5, 1.5] }).unwrap();
    let mut out = F32Array::create(&cl, 1).unwrap();
    refused(unsafe { kernel(&cl, source).launch(1, (&floats, &mut out)) }, &["floats_t", "`existing`"]);
    let program = cl.program(source).existing::<Floats>("floats_t").build().unwrap();
    unsafe { program.kernel("k").unwrap().launch(1, (&floats, &mut out)) }.unwrap();
    assert_eq!(out.to_vec().unwrap(), [2.5]);
}

#[test]
fn a_typedef_is_what_the_compiler_says_and_not_what_its_name_suggests() {
    let source = "typedef ulong index_t; typedef int float_like; typedef float4 quad_t; typedef global quad_t *quads;
        struct opaque;
        kernel void k(global index_t *out, index_t index, float_like n, quads q, global struct opaque *o, global void *v) {
            *out = index + n + (int)q->w;
        }";
    let cl = OpenCl::new().unwrap();
    let (sum, mut out) = (kernel(&cl, source), U64Array::create(&cl, 1).unwrap());
    let mut quad = F32Array::from_slice(&cl, &[0.0, 0.0, 0.0, 30.0]).unwrap();
    unsafe {
        let outcome = sum.launch(1, (&mut out, 1i64, 2i32, &mut quad, SameAs(0), SameAs(3)));
        refused(outcome, &["index_t", "u64", "i64"]);
        let outcome = sum.launch(1, (&mut out, 1u64, 2f32, &mut quad, SameAs(0), SameAs(3)));
        refused(outcome, &["float_like", "i32", "f32"]);
        sum.launch(1, (&mut out, 1u64, 2i32, &mut quad, SameAs(0), SameAs(3))).unwrap();
    }
    assert_eq!(out.to_vec().unwrap(), [33]);
}

#[test]
fn the_macros_of_a_source_do_not_change_what_is_asked_about_its_types() {
    let cl = OpenCl::new().unwrap();
    let mut out = F32Array::create(&cl, 1).unwrap();
    let macros = ["float int", "real int", "ulong uchar", "sizeof(x) (*(volatile global int *)8 = 1)"];
    for definition in macros {
        let source = format!(
            "typedef float real; kernel void k(global real *out, real x) {{ *out = x; }}\n#define {definition}"
        );
        let set = kernel(&cl, &source);
        refused(unsafe { set.launch(1, (&mut out, 1i32)) }, &["`real` is `f32`"]);
        unsafe { set.launch(1, (&mut out, 1f32)) }.unwrap();
    }
}

const ADD: &str = "__kernel void k(__global uint *a, __global uint *b, __global uint *c) {
    c[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
}";

#[test]
fn an_input_without_const_is_not_downloaded_again() {
    for cl in each_opencl() {
        let (x, mut y) = (U32Array::from_slice(&cl, &[1, 2]).unwrap(), U32Array::create(&cl, 2).unwrap());
        unsafe { kernel(&cl, ADD).launch(2, (assume_const(&x), assume_const(x.part()), &mut y)) }.unwrap();
        assert_eq!((x.to_vec().unwrap(), cl.transfers().downloads), (vec![1, 2], 0));
        assert_eq!(y.to_vec().unwrap(), [2, 4]);
    }
}

#[test]
fn one_buffer_is_passed_several_times() {
    for cl in each_opencl() {
        let (add, mut x) = (kernel(&cl, ADD), U32Array::from_slice(&cl, &counting(4)).unwrap());
        let in_place = kernel(&cl, "kernel void k(global const uint *a, global uint *b) { b[0] = a[1]; }");
        unsafe {
            add.launch(4, (&mut x, SameAs(0), SameAs(0))).unwrap();
            add.launch(2, (SameAs(2), SameAs(2), x.part_mut().slice(1..3).unwrap())).unwrap();
            refused(in_place.launch(1, (&x, SameAs(0))), &["argument 1", "only borrowed for reading"]);
            in_place.launch(1, (&mut x, SameAs(0))).unwrap();
        }
        assert_eq!(x.to_vec().unwrap(), [4, 4, 8, 6]);
    }
}

#[test]
fn an_image_and_a_sampler_go_as_raw_arguments() {
    let source = "kernel void k(read_only image2d_t image, sampler_t sampler, global uint *out) {
        *out = read_imageui(image, sampler, (int2)(5, 1)).y;
    }";
    let cl = OpenCl::new().unwrap();
    let mut pixels: Vec<u8> = (0..16).collect();
    let format = cl3::cl_image_format {
        image_channel_order: cl3::CL_RGBA,
        image_channel_data_type: cl3::CL_UNSIGNED_INT8,
    };
    let mut out = U32Array::create(&cl, 1).unwrap();
    unsafe {
        let shape = cl3::cl_image_desc {
            image_type: cl3::CL_MEM_OBJECT_IMAGE2D,
            image_width: 2,
            image_height: 2,
            ..std::mem::zeroed()
        };
        let (flags, pixels) = (cl3::CL_MEM_READ_ONLY | cl3::CL_MEM_COPY_HOST_PTR, pixels.as_mut_ptr().cast());
        let context = cl.raw_context().unwrap();
        let image = Image::create(&context, flags, &format, &shape, pixels).unwrap();
        let clamp =
            Sampler::create(&context, 0, cl3::CL_ADDRESS_CLAMP_TO_EDGE, cl3::CL_FILTER_NEAREST).unwrap();
        let renamed = format!("typedef sampler_t picker;\n{}", source.replace("sampler_t", "picker"));
        let pick = kernel(&cl, source);
        for pick in [&pick, &kernel(&cl, &renamed)] {
            refused(pick.launch(1, (1u64, Raw(clamp.get()), &mut out)), &["image", "Raw(handle)"]);
            refused(pick.launch(1, (Raw(image.get()), 1u64, &mut out)), &["sampler", "Raw(handle)"]);
        }
        pick.launch(1, (Raw(image.get()), Raw(clamp.get()), &mut out)).unwrap();
        assert_eq!(out.to_vec().unwrap(), [13]);
    }
}
