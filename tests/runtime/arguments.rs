//! Every launch is checked against the kernel's signature.

use crate::accelerators::{discrete, each_opencl};
use crate::kernels::{Basic, basic, counting, kernel};
use crate::messages::refused;
use bufschema::prelude::*;
use bufschema::{Arg, Error};

const SCALE: &str = "kernel void k(global float *x, float factor) { x[get_global_id(0)] *= factor; }";

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Span {
    start: f32,
    end: f32,
}

#[test]
fn a_wrong_argument_is_named_and_changes_nothing() {
    for cl in each_opencl() {
        let scale = kernel(&cl, SCALE);
        let mut x = F32Array::from_slice(&cl, &[1.0, 2.0]).unwrap();
        let mut integers = U32Array::create(&cl, 2).unwrap();
        unsafe {
            refused(scale.launch(2, (&mut x, 2.0f64)), &["`k`", "float factor", "f64", "f32"]);
            refused(scale.launch(2, (&mut x, 2u32)), &["float factor", "u32"]);
            refused(scale.launch(2, (7u64, 2.0f32)), &["global float *x", "u64", "a buffer"]);
            refused(scale.launch(2, (&mut x, &integers)), &["float factor", "pass a value"]);
            refused(scale.launch(2, (&mut integers, 2.0f32)), &["global float *x", "Array<u32>"]);
            refused(scale.launch(2, (&x, 2.0f32)), &["`const`", "&mut", "assume_const"]);
            refused(scale.launch(2, (Local::<f32>::new(2), 2.0f32)), &["Local<f32>"]);
            refused(scale.launch(2, (SameAs(1), 2.0f32)), &["SameAs(1)"]);
            refused(scale.launch(2, (SameAs(9), 2.0f32)), &["SameAs(9)"]);
            refused(scale.launch(2, (SameAs(0), 2.0f32)), &["SameAs"]);
            refused(scale.launch(2, &mut x), &["takes 2", "got 1"]);
            refused(scale.launch(0, (&mut x, 2.0f32, 1u8)), &["takes 2", "got 3"]);
        }
        assert_eq!((cl.transfers().launches, cl.transfers().uploads), (0, 0));
        unsafe { scale.launch(2, (&mut x, 3.0f32)) }.unwrap();
        assert_eq!(x.read().unwrap().array, [3.0, 6.0]);
    }
}

#[test]
fn a_buffer_of_another_accelerator_is_refused() {
    let (cl, other) = (discrete(), discrete());
    let kernels = basic(&cl);
    for owner in [other.handle(), Host::new().handle()] {
        let mut x = U32Array::from_slice(&owner, &[5]).unwrap().with_label("stray");
        for items in [0, 1] {
            let error = refused(unsafe { kernels.add(items, &mut x, 1) }, &["stray", "copy_to"]);
            assert!(matches!(error, Error::ForeignBuffer { .. }));
        }
        refused(cl.begin().put(&x).end(), &["stray"]);
        assert_eq!(x.read().unwrap().array, [5]);
    }
}

#[test]
fn a_record_is_told_from_another_of_its_size() {
    let source = "kernel void k(global Point *p, Point by) { p->x += by.x; p->y += by.y; }";
    for cl in each_opencl() {
        let shift = cl.program(source).declare::<Point>().build().unwrap().kernel("k").unwrap();
        let (point, span) = (Point { x: 1.0, y: 2.0 }, Span { start: 0.0, end: 1.0 });
        let mut points = Buffer::from_value(&cl, &point).unwrap();
        let mut spans = Buffer::from_value(&cl, &span).unwrap();
        refused(unsafe { shift.launch(1, (&mut spans, point)) }, &["Span", "Point"]);
        refused(unsafe { shift.launch(1, (&mut points, span)) }, &["Span", "Point"]);
        unsafe { shift.launch(1, (&mut points, point)) }.unwrap();
        assert_eq!(points.to_value().unwrap(), Point { x: 2.0, y: 4.0 });
    }
}

#[test]
fn every_kind_of_value_arrives() {
    let source = "kernel void k(global double *out, char a, uchar b, short c, unsigned short d, int e,
                                unsigned f, long g, unsigned long h, float3 i, double j) {
        double all[] = {a, b, c, d, e, f, g, h, i.z, j};
        for (int n = 0; n < 10; n++) out[n] = all[n];
    }";
    let cl = OpenCl::new().unwrap();
    let mut out = F64Array::create(&cl, 10).unwrap();
    let values =
        (&mut out, -1i8, 200u8, -3i16, 4u16, -5i32, 6u32, -7i64, 1u64 << 40, Float3::splat(9.0), 0.1f64);
    unsafe { kernel(&cl, source).launch(1, values) }.unwrap();
    let expected = [-1.0, 200.0, -3.0, 4.0, -5.0, 6.0, -7.0, (1u64 << 40) as f64, 9.0, 0.1];
    assert_eq!(out.read().unwrap().array, expected);
}

#[test]
fn forty_arguments_go_as_a_list() {
    let parameters: String = (0..40).map(|n| format!(", global const uint *x{n}")).collect();
    let terms: String = (0..40).map(|n| format!(" + x{n}[0]")).collect();
    let cl = discrete();
    let sum = kernel(&cl, &format!("kernel void k(global uint *out{parameters}) {{ *out = 0{terms}; }}"));
    let inputs: Vec<_> = (0..40).map(|n| U32Array::from_slice(&cl, &[n]).unwrap()).collect();
    let mut out = U32Array::create(&cl, 1).unwrap();
    let (mut first, mut rest): (_, Vec<_>) = (&mut out, inputs.iter().collect());
    let mut arguments: Vec<&mut dyn Arg> = vec![&mut first];
    arguments.extend(rest.iter_mut().map(|input| input as &mut dyn Arg));
    unsafe { sum.launch(1, &mut arguments[..]) }.unwrap();
    assert_eq!(out.read().unwrap().array, [780]);
}

#[test]
fn local_memory_reduces_a_group() {
    let source = "kernel void k(global const int *x, local int *sums, global int *out) {
        size_t id = get_local_id(0);
        sums[id] = x[id];
        for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (id < step) sums[id] += sums[id + step];
        }
        if (id == 0) *out = sums[0];
    }";
    for cl in each_opencl() {
        let (reduce, grid) = (kernel(&cl, source), Grid::new(64).group(64));
        let (ones, mut out) =
            (S32Array::from_slice(&cl, &[1; 64]).unwrap(), S32Array::create(&cl, 1).unwrap());
        let limit = cl.device().local_memory;
        unsafe {
            for len in [limit / 4 + 1, usize::MAX] {
                let outcome = reduce.launch(grid, (&ones, Local::<i32>::new(len), &mut out));
                refused(outcome, &["local memory", &limit.to_string()]);
            }
            refused(reduce.launch(grid, (&ones, Local::<f32>::new(64), &mut out)), &["local int *sums"]);
            refused(reduce.launch(grid, (&ones, &ones, &mut out)), &["Local::<T>::new"]);
            reduce.launch(grid, (&ones, Local::<i32>::new(64), &mut out)).unwrap();
        }
        assert_eq!(out.read().unwrap().array, [64]);
    }
}

#[test]
fn constant_memory_takes_a_small_part_of_a_large_buffer() {
    for cl in each_opencl() {
        let pick = kernel(&cl, "kernel void k(constant uint *table, global uint *out) { *out = table[3]; }");
        let mut table = U32Array::create(&cl, 16 << 20).unwrap();
        table.write_range(Array::ARRAY, 3..4).unwrap()[0] = 9;
        let mut out = U32Array::create(&cl, 1).unwrap();
        refused(unsafe { pick.launch(1, (&table, &mut out)) }, &["67108864 bytes", "global const"]);
        unsafe { pick.launch(1, (table.part().slice(..4).unwrap(), &mut out)) }.unwrap();
        assert_eq!(out.read().unwrap().array, [9]);
    }
}

#[derive(Schema, Clone, Debug, PartialEq)]
#[schema(layout = "c")]
struct Packed {
    tag: [u8; 3],
    count: u8,
    #[schema(len = count)]
    first: Vec<u32>,
    #[schema(len = count)]
    second: Vec<u32>,
}

#[test]
fn an_array_at_any_offset_goes_to_a_plain_pointer() {
    for cl in each_opencl() {
        let kernels = basic(&cl);
        let value = Packed { tag: [1, 2, 3], count: 3, first: vec![4, 5, 6], second: vec![0; 3] };
        let mut packed = Buffer::from_value(&cl, &value).unwrap();
        let parts = packed.parts_mut();
        unsafe { kernels.copy(3, parts.first.as_ref(), parts.second) }.unwrap();
        unsafe { kernels.add(2, packed.parts_mut().first.slice(1..).unwrap(), 10) }.unwrap();
        assert_eq!(
            packed.to_value().unwrap(),
            Packed { first: vec![4, 15, 16], second: vec![4, 5, 6], ..value }
        );
    }
}

#[test]
fn one_half_of_an_array_is_read_while_the_other_is_written() {
    for cl in each_opencl() {
        let kernels = basic(&cl);
        for half in [1, 3, 128, 1024, 1025] {
            let mut x = U32Array::from_slice(&cl, &counting(2 * half)).unwrap();
            let (front, back) = x.part_mut().split_at(half).unwrap();
            unsafe { kernels.copy(half, &front, back) }.unwrap();
            assert_eq!(x.to_vec().unwrap(), counting(half).repeat(2));
        }
    }
}

#[test]
fn a_view_stays_valid_while_a_kernel_reads_its_buffer_twice() {
    let source =
        "kernel void k(global const uint *a, global const uint *b, global uint *c) { *c = a[1] + b[2]; }";
    for cl in each_opencl() {
        let (x, mut out) =
            (U32Array::from_slice(&cl, &[1, 2, 3]).unwrap(), U32Array::create(&cl, 1).unwrap());
        let view = x.read().unwrap().array;
        unsafe { kernel(&cl, source).launch(1, (&x, &x, &mut out)) }.unwrap();
        assert_eq!((view, out.read().unwrap().array), (&[1, 2, 3][..], &[5][..]));
    }
}

#[test]
fn a_kernel_without_parameters_leaves_its_neighbours_checked() {
    let source = "typedef uint word; kernel void idle() {} kernel void k(global word *x) { *x = 1; }";
    let cl = OpenCl::new().unwrap();
    let (program, mut x) = (cl.program(source).build().unwrap(), U32Array::create(&cl, 1).unwrap());
    let [idle, k] = ["idle", "k"].map(|name| program.kernel(name).unwrap());
    refused(unsafe { idle.launch(1, 1) }, &["takes 0"]);
    refused(unsafe { k.launch(1, &mut F32Array::create(&cl, 1).unwrap()) }, &["global word *x", "u32"]);
    unsafe { idle.launch(1, ()).and(k.launch(1, &mut x)) }.unwrap();
    assert_eq!(x.to_vec().unwrap(), [1]);
}

#[test]
fn empty_arrays_and_empty_launches_work() {
    for cl in each_opencl() {
        let (kernels, mut empty) = (basic(&cl), U32Array::create(&cl, 0).unwrap());
        let ignore = kernel(&cl, "kernel void k(global uint *x, local uint *y) {}");
        unsafe {
            assert!(kernels.add(0, &mut empty, 1).unwrap().is_done().unwrap());
            kernels.add([5, 0], &mut empty, 1).unwrap().wait().unwrap();
            ignore.launch(1, (&mut empty, Local::<u32>::new(0))).unwrap().wait().unwrap();
            kernel(&cl, "kernel void k(void) {}").launch(3, ()).unwrap().wait().unwrap();
        }
        assert_eq!((empty.read().unwrap().array.len(), cl.transfers().launches), (0, 2));
    }
}

#[test]
fn a_schema_given_for_one_of_its_arrays_is_pointed_to_its_parts() {
    #[derive(Schema)]
    struct Signal {
        gain: f32,
        samples: Vec<f32>,
    }
    let cl = OpenCl::new().unwrap();
    let signal = Buffer::from_value(&cl, &Signal { gain: 1.0, samples: vec![1.0] }).unwrap();
    let read = kernel(&cl, "kernel void k(global const float *samples) {}");
    refused(unsafe { read.launch(1, &signal) }, &["`global Signal *`", "`parts()`"]);
}
