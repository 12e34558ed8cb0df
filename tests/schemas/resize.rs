//! `resize` keeps each element at its indices.

use crate::accelerators::discrete;
use crate::{Csr, CsrDims, csr, each_accelerator, each_opencl, kernel, refusal};
use bufschema::prelude::*;

#[test]
fn each_array_keeps_its_start_and_grows_with_zeros() {
    for accelerator in each_accelerator() {
        let mut m = Buffer::from_value(&accelerator, &csr()).unwrap().with_label("links");
        m.resize(CsrDims { rows: 200, nnz: 2 }).unwrap();
        let mut expected = Csr { rows: 200, nnz: 2, ..csr() };
        expected.row_start.resize(201, 0);
        expected.column.truncate(2);
        expected.value.truncate(2);
        assert_eq!((m.to_value().unwrap(), m.label()), (expected, "links"));

        m.resize(CsrDims { rows: 0, nnz: 0 }).unwrap();
        m.resize(CsrDims { rows: 1, nnz: 2 }).unwrap();
        assert_eq!(m.read().unwrap().column, [0, 0]);
    }
}

#[test]
fn a_failed_resize_changes_nothing() {
    for accelerator in each_accelerator() {
        let mut m = Buffer::from_value(&accelerator, &csr()).unwrap();
        assert!(refusal(m.resize(CsrDims { rows: 1 << 32, nnz: 0 })).contains("`Csr.rows`"));
        assert_eq!(m.to_value().unwrap(), csr());
    }
}

#[test]
fn what_the_device_holds_stays_there() {
    let cl = discrete();
    let run =
        kernel::<i32>(&cl, "kernel void run(global int *a) { a[get_global_id(0)] = get_global_id(0) + 1; }");
    let mut matrix = Array2::<i32>::create(&cl, [300, 400]).unwrap();
    unsafe { run.launch(300 * 400, (&mut matrix,)) }.unwrap();
    let before = cl.transfers();
    matrix.resize(Array2Dims { height: 301, width: 500 }).unwrap();
    let moved = cl.transfers() - before;
    assert!(moved.downloads == 0 && moved.uploaded_bytes <= 512, "{moved:?}");
    assert!(!matrix.has_host_memory());
    let cells = matrix.read().unwrap().array;
    assert_eq!([[0, 0], [299, 399], [299, 400], [300, 0]].map(|at| cells[at]), [1, 120_000, 0, 0]);
}

#[derive(Schema, Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
struct Dot {
    on: bool,
    at: Short3,
}

#[derive(Schema, Clone, Debug, PartialEq)]
#[schema(layout = "c")]
struct World {
    a: u8,
    b: u8,
    c: u8,
    #[schema(shape = [a, b, c])]
    cells: Vec<u16>,
    time: f32,
    #[schema(soa, len = b)]
    dots: Vec<Dot>,
    #[schema(nested)]
    image: Array2<[u8; 3]>,
}

/// A world of this size. What lies within `kept` has a value that tells its indices.
fn world(size: [usize; 3], kept: [usize; 3]) -> World {
    let [a, b, c] = size;
    let mark = |at: [usize; 3]| {
        if at.iter().zip(kept).all(|(&index, len)| index < len) {
            1 + at[0] * 36 + at[1] * 6 + at[2]
        } else {
            0
        }
    };
    let dot =
        |j: usize| if j < kept[1] { Dot { on: true, at: Short3::splat(j as i16) } } else { Dot::default() };
    let pixel =
        |i: usize| [if i / a < kept[2] && i % a < kept[0] { (1 + i / a * 6 + i % a) as u8 } else { 0 }; 3];
    World {
        a: a as u8,
        b: b as u8,
        c: c as u8,
        cells: (0..a * b * c).map(|i| mark([i / (b * c), i / c % b, i % c]) as u16).collect(),
        time: 1.5,
        dots: (0..b).map(dot).collect(),
        image: Array2 { height: c as u64, width: a as u64, array: (0..c * a).map(pixel).collect() },
    }
}

#[test]
fn random_resizes_keep_the_common_elements_on_either_side() {
    let mut rng = fastrand::Rng::with_seed(3);
    for cl in each_opencl() {
        let touch = kernel::<World>(&cl, "kernel void run(global World *m) { *World_time_mut(m) = 1.5f; }");
        for _ in 0..60 {
            let mut kept = [(); 3].map(|()| rng.usize(..6));
            let mut buffer = Buffer::from_value(&cl, &world(kept, kept)).unwrap();
            for _ in 0..2 {
                if rng.bool() {
                    unsafe { touch.launch(1, (&mut buffer,)) }.unwrap();
                }
                let size @ [a, b, c] = kept.map(|old| if rng.u8(..3) == 0 { old } else { rng.usize(..6) });
                kept = std::array::from_fn(|axis| kept[axis].min(size[axis]));
                buffer.resize(WorldDims { a, b, c, image: Array2Dims { height: c, width: a } }).unwrap();
                assert_eq!(buffer.to_value().unwrap(), world(size, kept));
            }
        }
    }
}

#[test]
fn a_kernel_sees_the_new_lengths() {
    for cl in each_opencl() {
        let run =
            kernel::<Csr>(&cl, "kernel void run(global Csr *m) { Csr_column_mut(m)[m->nnz - 1] = m->rows; }");
        let mut m = Buffer::from_value(&cl, &csr()).unwrap();
        unsafe { run.launch(1, (&mut m,)) }.unwrap();
        m.resize(CsrDims { rows: 500, nnz: 6 }).unwrap();
        unsafe { run.launch(1, (&mut m,)) }.unwrap();
        assert_eq!(m.read().unwrap().column, [0, 2, 0, 1, 3, 500]);
    }
}
