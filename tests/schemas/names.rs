//! C names: of generic instances, of namesakes, and of reserved words.

use crate::{assert_edits, device, each_opencl, refusal};
use bufschema::prelude::*;

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Pair<T = f32>(T, T);

#[test]
fn each_instance_of_a_generic_has_its_own_name() {
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Ring<T, const N: usize>([T; N])
    where
        T: Copy;

    let source = "kernel void run(global uint *sizes) {
        vstore4((uint4)(sizeof(Pair_f32), sizeof(Pair_f64), sizeof(Ring_Pair_f32_3), sizeof(Ring_u8_array5_2)), 0, sizes);
    }";
    for cl in each_opencl() {
        let program = cl
            .program(source)
            .declare::<Pair<f64>>()
            .declare::<Ring<Pair, 3>>()
            .declare::<Ring<[u8; 5], 2>>();
        let mut sizes = U32Array::create(&cl, 4).unwrap();
        unsafe { program.build().unwrap().kernel("run").unwrap().launch(1, (&mut sizes,)) }.unwrap();
        assert_eq!(sizes.to_vec().unwrap(), [8, 16, 24, 10]);
    }
}

#[test]
fn a_generic_schema_takes_lengths_columns_and_nested_schemas() {
    #[derive(Schema, Clone, Debug, PartialEq)]
    struct Table<Index, Row, T> {
        n: Index,
        #[schema(len = n, soa)]
        rows: Vec<Row>,
        #[schema(nested)]
        extra: Array<T>,
    }

    let before = Table { n: 1u8, rows: vec![Pair(1, 2)], extra: Array { length: 1, array: vec![5i16] } };
    let body = "Table_u8_Pair_i32_i16_rows_1_mut(m)[0] = *Array_i16_array(Table_u8_Pair_i32_i16_extra(m));";
    assert_edits("Table_u8_Pair_i32_i16", &before, body, &Table { rows: vec![Pair(1, 5)], ..before.clone() });
}

macro_rules! point_in {
    ($module:ident, $ty:ty) => {
        mod $module {
            #[derive(bufschema::Schema, Clone, Copy, Debug, PartialEq)]
            #[repr(C)]
            pub struct Point(pub $ty);
        }
    };
}

point_in!(screen, i32);
point_in!(world, f32);

#[test]
fn namesakes_are_never_confused() {
    let cl = device();
    let build =
        |source| cl.program(source).declare::<Pair<screen::Point>>().declare::<Pair<world::Point>>().build();
    let source = "kernel void run(global Pair_world_Point *to, screen_Point from) { to->_1._0 = from._0; }";
    let run = build(source).unwrap().kernel("run").unwrap();
    let mut pair = Buffer::from_value(&cl, &Pair(world::Point(0.0), world::Point(0.0))).unwrap();
    unsafe { run.launch(1, (&mut pair, screen::Point(3))) }.unwrap();
    assert_eq!(pair.to_value().unwrap().1, world::Point(3.0));

    assert!(refusal(unsafe { run.launch(1, (&mut pair, world::Point(3.0))) }).contains("screen::Point"));
    let bare = refusal(build("kernel void run(Point p) {}"));
    assert!(bare.contains("several types are named `Point`") && bare.contains("`world_Point`"), "{bare}");
}

#[test]
fn reserved_words_get_an_underscore() {
    #[derive(Schema, Clone, Debug, PartialEq)]
    struct Odd {
        kernel: u8,
        local: u8,
        half: u8,
        half_: u8,
        r#type: u8,
        größe: u8,
        #[schema(len = r#type)]
        global: Vec<u8>,
    }

    let before = Odd { kernel: 0, local: 1, half: 2, half_: 4, r#type: 1, größe: 8, global: vec![16] };
    let body =
        "m->kernel_ = m->local_ + 2 * m->half_ + m->half__ + m->type + m->gru00F6u00DFe + Odd_global(m)[0];";
    assert_edits("Odd", &before, body, &Odd { kernel: 34, ..before.clone() });
    assert_eq!(Odd::TYPE.to_string(), "Odd.type");
}

#[test]
fn a_struct_named_m_keeps_its_accessors() {
    #[derive(Schema, Debug, PartialEq)]
    struct M {
        rows: Vec<u8>,
    }

    assert_edits("M", &M { rows: vec![0] }, "M_rows_mut(m)[0] = M_rows_count(m);", &M { rows: vec![1] });
}

#[test]
fn rename_changes_the_name_in_c_alone() {
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[schema(rename = "body_t")]
    #[repr(C)]
    struct Body {
        #[schema(rename = "m")]
        mass: f32,
        #[schema(rename = "a; */ b")]
        text: f32,
    }

    assert_edits(
        "body_t",
        &Body { mass: 0.0, text: 2.0 },
        "m->m = m->a_____b;",
        &Body { mass: 2.0, text: 2.0 },
    );
    assert_eq!(Body::bind(()).unwrap().offset(Body::MASS), 0);
}
