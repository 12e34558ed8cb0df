//! Views, parts and the owned form.

use crate::{Csr, CsrDims, CsrMut, assert_edits, csr, device, each_accelerator, each_opencl, kernel};
use bufschema::prelude::*;

#[test]
fn a_new_buffer_is_zeroed_with_its_lengths_filled_in() {
    for accelerator in each_accelerator() {
        drop(Buffer::from_value(&accelerator, &csr()).unwrap());
        let buffer = Csr::bind(CsrDims { rows: 3, nnz: 5 }).unwrap().allocate(&accelerator).unwrap();
        let zeros = Csr { row_start: vec![0; 4], column: vec![0; 5], value: vec![bf16::ZERO; 5], ..csr() };
        assert_eq!(buffer.to_value().unwrap(), zeros);
    }
}

#[test]
fn every_way_to_write_shows_in_every_way_to_read() {
    for accelerator in each_accelerator() {
        let mut m = Buffer::from_value(&accelerator, &csr()).unwrap();
        let CsrMut { nnz, column, row_start, .. } = m.write().unwrap();
        (column[0], row_start[0]) = (nnz, 1);
        m.write_field(Csr::COLUMN).unwrap()[1] = 6;
        m.write_range(Csr::COLUMN, 2..=2).unwrap()[0] += 7;
        m.overwrite_range(Csr::COLUMN, 3..).unwrap()[0] = 8;

        let expected = [5, 6, 7, 8, 0];
        assert_eq!(m.read().unwrap().column, expected);
        assert_eq!(m.read_field(Csr::COLUMN).unwrap(), expected);
        assert_eq!(m.read_range(Csr::COLUMN, 1..3).unwrap(), [6, 7]);
        assert_eq!(m.parts().column.to_vec().unwrap(), expected);
        assert_eq!(m.read_field(Csr::NNZ).unwrap(), 5);
        m.set_value(&csr()).unwrap();
        assert_eq!(m.to_value().unwrap(), csr());
    }
}

#[test]
fn a_record_is_a_schema() {
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Body {
        position: Float3,
        mass: f32,
    }

    for accelerator in each_accelerator() {
        let mut body =
            Buffer::from_value(&accelerator, &Body { position: Float3::splat(1.0), mass: 2.0 }).unwrap();
        body.write().unwrap().position.y = 3.0;
        *body.write_field(Body::MASS).unwrap() *= 2.0;
        assert_eq!(*body.read().unwrap(), Body { position: Float3::new(1.0, 3.0, 1.0), mass: 4.0 });
        body.set(Body::MASS, 9.0).unwrap();
        assert_eq!(body.read_field(Body::MASS).unwrap(), &9.0);
    }
}

#[derive(Schema, Clone, Debug, PartialEq)]
#[schema(layout = "c")]
struct Two {
    first: Vec<u8>,
    second: Vec<u8>,
}

#[test]
fn a_kernel_sees_two_arrays_in_one_argument() {
    let before = Two { first: vec![1, 2, 3], second: vec![4, 5, 6, 7, 8] };
    let body = "Two_first_mut(m)[Two_first_count(m) - 1] = Two_second(m)[Two_second_count(m) - 1];";
    assert_edits("Two", &before, body, &Two { first: vec![1, 2, 8], ..before.clone() });
}

#[test]
fn an_array_after_three_bytes_goes_to_a_plain_pointer() {
    #[derive(Schema, Debug, PartialEq)]
    #[schema(layout = "c")]
    struct Odd {
        head: [u8; 3],
        #[schema(len = 4)]
        tail: Vec<u8>,
    }

    for cl in each_opencl() {
        let run = kernel::<u8>(&cl, "kernel void run(global uchar *a) { a[get_global_id(0)] *= 2; }");
        let mut odd = Buffer::from_value(&cl, &Odd { head: [9; 3], tail: vec![1, 2, 3, 4] }).unwrap();
        unsafe { run.launch(4, (odd.parts_mut().tail,)) }.unwrap();
        assert_eq!(odd.to_bytes().unwrap(), [9, 9, 9, 2, 4, 6, 8]);
    }
}

#[test]
fn empty_arrays_and_empty_launches_work() {
    #[derive(Schema, Debug, PartialEq)]
    struct Nothing {
        #[schema(len = 0)]
        none: Vec<f32>,
    }

    let empty = Two { first: vec![], second: vec![] };
    assert_edits("Two", &empty, "", &empty);
    assert_edits("Nothing", &Nothing { none: vec![] }, "", &Nothing { none: vec![] });
    for cl in each_opencl() {
        let mut array = F32Array::create(&cl, 0).unwrap();
        unsafe {
            kernel::<f32>(&cl, "kernel void run(global float *a) { a[0] = 1; }").launch(0, (&mut array,))
        }
        .unwrap();
        assert_eq!(array.read().unwrap().array, [0.0; 0]);
    }
}

#[test]
fn a_const_pointer_cannot_use_a_mutable_accessor() {
    let source = "kernel void run(global const Csr *m) {\n Csr_column_mut(m)[0] = 1; }";
    let error = crate::refusal(device().program(source).declare::<Csr>().build());
    assert!(error.contains(":2:") && (error.contains("read-only") || error.contains("const")), "{error}");
}
