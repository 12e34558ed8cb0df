//! Walking a schema at run time, and printing it.

use crate::{Csr, CsrDims, csr, each_accelerator};
use bufschema::prelude::*;
use bufschema::reflect::{Kind, Scalar};

#[derive(Schema, Clone, Copy)]
#[repr(u8)]
#[allow(dead_code, reason = "only reflection reads it")]
enum Paint {
    Clear,
    Grey(f32),
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Dot {
    at: Int2,
    paint: Paint,
}

#[derive(Schema)]
#[schema(layout = "c")]
struct Drawing {
    #[schema(soa)]
    dots: Vec<Dot>,
    #[schema(nested)]
    mask: Array2<bool>,
}

fn drawing() -> Drawing {
    let dots = vec![
        Dot { at: Int2::new(1, 2), paint: Paint::Clear },
        Dot { at: Int2::new(3, 4), paint: Paint::Grey(0.5) },
    ];
    Drawing { dots, mask: Array2 { height: 1, width: 2, array: vec![true, false] } }
}

#[test]
fn a_bound_schema_prints_as_a_table() {
    let table = "\
Csr: 1548 bytes
  field      type  count  offset  size  padding
  rows       u32       1       0     4        0
  nnz        u32       1       4     4      504
  row_start  u32       4     512    16      496
  column     u32       5    1024    20      492
  value      bf16      5    1536    10        2";
    assert_eq!(Csr::bind(CsrDims { rows: 3, nnz: 5 }).unwrap().to_string(), table);
}

#[test]
fn fields_give_their_paths_types_shapes_and_bytes() {
    let fields = Buffer::from_value(&Host::new(), &drawing()).unwrap().bound().fields();
    let lines: Vec<_> = fields
        .iter()
        .map(|it| format!("{} {} {:?} {:?} {:?}", it.path, it.ty, it.shape, it.bytes(), it.dim))
        .collect();
    let expected = [
        "dots_len u64 [] 0..8 Some(2)",
        "dots.at Int2 [2] 8..24 None",
        "dots.paint Paint [2] 24..40 None",
        "mask.height u64 [] 512..520 Some(1)",
        "mask.width u64 [] 520..528 Some(2)",
        "mask.array bool [1, 2] 1024..1026 None",
    ];
    assert_eq!(lines, expected);

    let Kind::Enum(name, Scalar::U8, [_, grey]) = &fields[2].ty.kind else { panic!("{:?}", fields[2].ty) };
    assert_eq!((name.ident, grey.name, grey.tag, grey.members[0].offset), ("Paint", "Grey", 1, 4));
}

#[test]
fn views_print_although_their_elements_have_no_debug() {
    let mut buffer = Buffer::from_value(&Host::new(), &drawing()).unwrap();
    let expected = "Drawing { dots: Dot { at: [[1, 2], [3, 4]], paint: [Clear, Grey(0.5)] }, \
        mask: Array2 { height: 1, width: 2, array: [1, 2] of [true, false] } }";
    assert_eq!(format!("{:?}", buffer.read().unwrap()), expected);
    assert_eq!(format!("{:?}", buffer.write().unwrap()), expected);
}

#[test]
fn long_arrays_are_cut_short() {
    for accelerator in each_accelerator() {
        let buffer = S32Array::from_slice(&accelerator, &Vec::from_iter(0..1000)).unwrap();
        let contents = "Array { length: 1000, array: [0, 1, 2, 3, .. 992 more .., 996, 997, 998, 999] }";
        assert_eq!(
            format!("{buffer:?}"),
            format!("Buffer {{ accelerator: {:?}, contents: {contents} }}", accelerator.name())
        );
    }
}

#[test]
fn dims_fields_and_parts_print_too() {
    let buffer = Buffer::from_value(&Host::new(), &csr()).unwrap();
    assert_eq!(format!("{:?}", buffer.bound()), "BoundSchema<Csr>(CsrDims { rows: 3, nnz: 5 }, 1548 bytes)");
    assert_eq!(
        format!("{:?} {:?}", Csr::VALUE, buffer.parts().value),
        "Csr.value [bf16; 5] at byte 1536 of `Csr`"
    );
}
