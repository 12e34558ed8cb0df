//! Each kind of element, from a kernel and back.

use crate::{assert_edits, each_accelerator, each_opencl, kernel, offsets};
use bufschema::prelude::*;

#[test]
fn every_scalar() {
    #[derive(Schema, Clone, Copy, Debug, Default, PartialEq)]
    #[repr(C)]
    struct All(bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32);

    let body =
        "*m = (All){1, CHAR_MIN, UCHAR_MAX, SHRT_MIN, USHRT_MAX, INT_MIN, UINT_MAX, LONG_MIN, ULONG_MAX,
        float_to_f16(0.5f), float_to_bf16(-3.0f), FLT_MAX};";
    let (half, brain) = (f16::from_f32(0.5), bf16::from_f32(-3.0));
    let after = All(
        true,
        i8::MIN,
        255,
        i16::MIN,
        65535,
        i32::MIN,
        u32::MAX,
        i64::MIN,
        u64::MAX,
        half,
        brain,
        f32::MAX,
    );
    assert_edits("All", &All::default(), body, &after);
    assert_edits("double", &1.0f64, "*m /= 3;", &(1.0 / 3.0));
}

#[test]
fn halves_add_without_an_extension() {
    let (a, b) = (f16::from_f32(1.5), f16::from_f32(2.25));
    let body = "m[0] = float_to_f16(f16_to_float(m[0]) + f16_to_float(m[1]));";
    assert_edits("f16", &[a, b], body, &[f16::from_f32(3.75), b]);
}

#[test]
fn a_kernel_rounds_to_bf16_as_hipsparse_does() {
    let cases = [
        (0x3F80_8000, 0x3F80),
        (0x3F81_8000, 0x3F82),
        (0x7F7F_FFFF, 0x7F80),
        (0x7F80_0001, 0x7F81),
        (0x7FA0_0000, 0x7FA0),
        (0x7FC0_0001, 0x7FC1u32),
    ];
    let body = "for (int i = 0; i < 6; i++) m[i] = float_to_bf16(as_float(m[i]));";
    assert_edits("uint", &cases.map(|case| case.0), body, &cases.map(|case| case.1));
}

#[test]
fn any_bool_but_zero_is_true() {
    let source = "kernel void run(global uchar *flags) { flags[0] *= 2; flags[2] = 0x80; flags[3] = 0; }";
    for cl in each_opencl() {
        let run = kernel::<bool>(&cl, source);
        let written = || {
            let mut flags = BoolArray::from_slice(&cl, &[true, false, false, true]).unwrap();
            unsafe { run.launch(1, (&mut flags,)) }.unwrap();
            flags
        };
        let bytes = |flags: &[bool]| {
            flags.iter().map(|flag| unsafe { *(&raw const *flag).cast() }).collect::<Vec<u8>>()
        };
        assert_eq!(bytes(written().read().unwrap().array), [1, 0, 1, 0]);
        assert_eq!(bytes(written().write().unwrap().array), [1, 0, 1, 0]);
        assert_eq!(bytes(written().read_range(Array::ARRAY, 2..).unwrap()), [1, 0]);
        assert_eq!(bytes(&written().to_vec().unwrap()), [1, 0, 1, 0]);
        assert_eq!(bytes(written().copy_to(&Host::new()).unwrap().read().unwrap().array), [1, 0, 1, 0]);
    }
}

#[test]
fn enums_without_data() {
    const BASE: i64 = 1 << 40;

    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(i64)]
    enum Wide {
        Least = i64::MIN,
        Before = -1,
        Zero,
        Far = BASE,
        Further,
    }

    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    enum Side {
        Left,
        Right,
    }

    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(u32)]
    enum Mask {
        None,
        All = u32::MAX,
    }

    let body = "m[0] = Wide_Least; m[1] = Wide_Before; m[2] = Wide_Far; m[3] = Wide_Further;";
    assert_edits("Wide", &[Wide::Zero; 4], body, &[Wide::Least, Wide::Before, Wide::Far, Wide::Further]);
    assert_edits("Side", &Side::Left, "switch (*m) { case Side_Left: *m = Side_Right; }", &Side::Right);
    assert_edits("Mask", &Mask::None, "*m = Mask_All;", &Mask::All);
}

macro_rules! enum_with_data {
    ($test:ident, $size:literal, $($repr:tt)*) => {
        #[test]
        fn $test() {
            #[derive(Schema, Clone, Copy, Debug, PartialEq)]
            #[repr($($repr)*)]
            enum Shape {
                Empty,
                Dot(u8, bool),
                Ball { radius: f64, tag: u8 },
            }

            assert_eq!(size_of::<Shape>(), $size);
            let body = "m[0].tag = Shape_Ball; m[0].Ball.radius = m[1].Dot._0; m[0].Ball.tag_ = 4;
                m[1].Dot._1 = 9; m[2].tag = Shape_Empty;";
            let before = [Shape::Empty, Shape::Dot(7, false), Shape::Dot(1, true)];
            let after = [Shape::Ball { radius: 7.0, tag: 4 }, Shape::Dot(7, true), Shape::Empty];
            assert_edits("Shape", &before, body, &after);
        }
    };
}

enum_with_data!(an_enum_with_an_integer_repr, 24, u8);
enum_with_data!(an_enum_with_a_c_repr, 24, C);
enum_with_data!(an_enum_with_both_reprs, 24, C, u16);
enum_with_data!(an_aligned_enum, 64, u8, align(64));

#[test]
fn a_union_shows_one_member_through_another() {
    #[derive(Schema, Clone, Copy)]
    #[repr(C)]
    union Word {
        value: f32,
        bits: u32,
        bytes: Uchar4,
    }

    for cl in each_opencl() {
        let run = kernel::<Word>(&cl, "kernel void run(global Word *m) { m->bits |= 0x80000000; }");
        let mut word = Buffer::from_value(&cl, &Word { value: 1.0 }).unwrap();
        unsafe { run.launch(1, (&mut word,)) }.unwrap();
        let word = word.to_value().unwrap();
        assert_eq!(unsafe { (word.value, word.bytes.w) }, (-1.0, 0xbf));
    }
}

#[test]
fn newtypes_aliases_and_nested_arrays() {
    type Real = f32;
    type Count = u16;
    type Matrix = [[Real; 3]; 2];

    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(transparent)]
    struct Meters(Real);

    #[derive(Schema, Debug, PartialEq)]
    struct Frames {
        n: Count,
        size: Meters,
        #[schema(len = n)]
        matrices: Vec<Matrix>,
    }

    let before = Frames { n: 2, size: Meters(8.0), matrices: vec![[[0.0; 3]; 2]; 2] };
    let after = Frames { matrices: vec![[[0.0; 3]; 2], [[0.0; 3], [0.0, 0.0, 8.0]]], ..before };
    assert_edits("Frames", &before, "Frames_matrices_mut(m)[1][1][2] = m->size._0;", &after);
}

#[test]
fn a_tuple_struct_can_hold_runtime_arrays() {
    #[derive(Schema, Debug, PartialEq)]
    struct Tagged(u8, Vec<i32>);

    assert_eq!(Tagged::bind(TaggedDims { _1: 2 }).unwrap().offset(Tagged::_1), 512);
    assert_edits("Tagged", &Tagged(3, vec![0, 0]), "Tagged_1_mut(m)[1] = m->_0;", &Tagged(3, vec![0, 3]));
}

#[test]
fn a_field_may_be_sized_by_a_constant_of_its_struct() {
    #[derive(Schema, Clone, Copy)]
    #[repr(C)]
    struct Block([u8; Self::SIZE]);

    #[derive(Schema)]
    struct Blocks {
        #[schema(len = Self::COUNT)]
        all: Vec<[Block; Self::COUNT]>,
    }

    impl Block {
        const SIZE: usize = 5;
    }

    impl Blocks {
        const COUNT: usize = 2;
    }

    assert_eq!(offsets::<Blocks>(BlocksDims {}), (vec![0], 20));
}

#[test]
fn records_have_the_offsets_that_opencl_gives_them() {
    #[derive(Schema, Clone, Copy, Debug, Default, PartialEq)]
    #[repr(C)]
    struct Ray(Float3, Float3, f32);

    #[derive(Schema, Clone, Copy, Debug, Default, PartialEq)]
    #[repr(C)]
    struct Runs([u32; 2], f32, [u32; 3]);

    #[derive(Schema, Clone, Copy, Debug, Default, PartialEq)]
    #[repr(C, align(64))]
    struct Line(u8);

    assert_eq!(offsets::<Ray>(()), (vec![0, 16, 32], 48));
    assert_eq!(offsets::<Runs>(()), (vec![0, 8, 12], 24));
    assert_edits(
        "Ray",
        &Ray::default(),
        "m->_2 = sizeof(Ray);",
        &Ray(Float3::default(), Float3::default(), 48.0),
    );
    assert_edits("Runs", &Runs::default(), "m->_2[2] = sizeof(Runs);", &Runs([0; 2], 0.0, [0, 0, 24]));
    assert_edits("Line", &[Line(0); 2], "m[1]._0 = sizeof(Line);", &[Line(0), Line(64)]);
}

#[test]
fn a_new_buffer_holds_the_zero_of_each_type() {
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(u8)]
    enum Slot {
        Full(f32) = 1,
        Free(u8) = 0,
    }

    for accelerator in each_accelerator() {
        drop(Buffer::<Array<Slot>>::from_slice(&accelerator, &[Slot::Full(1.0); 3]).unwrap());
        assert_eq!(
            Buffer::<Array<Slot>>::create(&accelerator, 3).unwrap().to_vec().unwrap(),
            [Slot::Free(0); 3]
        );
    }
}
