//! The default layout, and the attributes that change it.

use crate::{Csr, CsrDims, assert_edits, each_accelerator, offsets};
use bufschema::prelude::*;

#[test]
fn arrays_start_on_512_bytes_which_the_size_ignores() {
    assert_eq!(offsets::<Csr>(CsrDims { rows: 3, nnz: 5 }), (vec![0, 4, 512, 1024, 1536], 1548));
    assert_eq!(Csr::bind(CsrDims { rows: 128, nnz: 1 }).unwrap().offset(Csr::COLUMN), 1536);
}

/// The same fields under each setting.
macro_rules! mixed {
    ($name:ident $($setting:tt)*) => {
        #[derive(Schema, Debug, PartialEq)]
        #[schema($($setting)*)]
        struct $name {
            n: u8,
            #[schema(len = n)]
            bytes: Vec<u8>,
            scale: f64,
            shorts: Vec<i16>,
        }
    };
}

mixed!(Plain);
mixed!(Close align = 16);
mixed!(InOrder layout = "c");
mixed!(Both layout = "c", align = 32);

#[test]
fn order_and_alignment_are_two_settings() {
    // The hidden length of `shorts` is listed just before it.
    assert_eq!(offsets::<Plain>(PlainDims { n: 3, shorts: 1 }), (vec![0, 512, 8, 16, 1024], 1032));
    assert_eq!(offsets::<Close>(CloseDims { n: 3, shorts: 1 }), (vec![0, 32, 8, 16, 48], 64));
    assert_eq!(offsets::<InOrder>(InOrderDims { n: 3, shorts: 1 }), (vec![0, 1, 8, 16, 24], 32));
    assert_eq!(offsets::<Both>(BothDims { n: 3, shorts: 1 }), (vec![0, 32, 40, 48, 64], 96));
}

#[test]
fn a_kernel_finds_fields_after_an_array() {
    let before = InOrder { n: 9, bytes: vec![1; 9], scale: 0.5, shorts: vec![3, 4] };
    let body = "*InOrder_scale_mut(m) *= InOrder_shorts(m)[*InOrder_shorts_len(m) - 1];";
    assert_edits(
        "InOrder",
        &before,
        body,
        &InOrder { scale: 2.0, bytes: vec![1; 9], shorts: vec![3, 4], n: 9 },
    );
}

#[derive(Schema, Clone, Debug, PartialEq)]
#[schema(layout = "c")]
struct Spaced {
    #[schema(pad = 2)]
    n: u8,
    #[schema(align = 8)]
    flag: bool,
    #[schema(len = n, pad = 4)]
    words: Vec<u32>,
    #[schema(pad = 1, align = 4)]
    last: u8,
}

#[test]
fn padding_comes_before_alignment() {
    assert_eq!(offsets::<Spaced>(SpacedDims { n: 2 }), (vec![2, 8, 16, 28], 32));
    let before = Spaced { n: 2, flag: false, words: vec![1, 2], last: 7 };
    let body = "m->flag = 1; Spaced_words_mut(m)[1] = *Spaced_last(m);";
    assert_edits("Spaced", &before, body, &Spaced { flag: true, words: vec![1, 7], ..before.clone() });
}

#[test]
fn a_view_is_aligned_even_for_the_strictest_type() {
    #[derive(Schema, Clone, Copy)]
    #[repr(C, align(4096))]
    struct Page(u8);

    for accelerator in each_accelerator() {
        let _neighbour = U8Array::from_slice(&accelerator, &[1]).unwrap();
        for len in [1, 3, 100] {
            let pages = Buffer::<Array<Page>>::create(&accelerator, len).unwrap();
            assert_eq!(pages.bound().size(), 4096 * (len + 1));
            assert_eq!(pages.read().unwrap().array.as_ptr().addr() % 4096, 0);
        }
    }
}

#[test]
fn exported_padding_is_zero() {
    #[derive(Schema, Clone, Copy)]
    #[repr(C)]
    struct Holes(u8, Short3, bool);

    for accelerator in each_accelerator() {
        // It leaves other bytes in the memory that the next buffer may reuse.
        drop(U8Array::from_slice(&accelerator, &[0xff; 24]).unwrap());
        let holes =
            Buffer::<Array<Holes>>::from_slice(&accelerator, &[Holes(1, Short3::splat(-1), true)]).unwrap();
        let mut expected = [0; 536];
        (expected[0], expected[512], expected[528]) = (1, 1, 1);
        expected[520..526].fill(0xff);
        assert_eq!(holes.to_bytes().unwrap(), expected);
    }
}

#[test]
fn a_layout_takes_no_memory_of_its_size() {
    let bound = Array::<f32>::bind(ArrayDims { length: 600_000_000 }).unwrap();
    assert_eq!(bound.size(), 2_400_000_512);
}

#[test]
fn a_long_array_of_enums_exports_each_variant() {
    #[derive(Schema, Clone, Copy)]
    #[repr(u8)]
    #[allow(dead_code, reason = "only the export reads it")]
    enum Cell {
        Narrow(u8),
        Wide(u16),
    }

    let cell = |index: u16| if index.is_multiple_of(3) { Cell::Narrow(7) } else { Cell::Wide(index) };
    let bytes = |index: u16| {
        if index.is_multiple_of(3) { [0, 7, 0, 0] } else { [1, 0, index as u8, (index >> 8) as u8] }
    };
    let cells =
        Buffer::<Array<Cell>>::from_slice(&Host::new(), &Vec::from_iter((0..10_000).map(cell))).unwrap();
    assert!(cells.to_bytes().unwrap()[512..] == Vec::from_iter((0..10_000).flat_map(bytes)));
}

#[test]
fn a_buffer_of_no_bytes_is_aligned_too() {
    #[derive(Schema, Clone, Copy)]
    #[repr(C, align(4096))]
    struct Wide(u8);

    #[derive(Schema)]
    struct Pages<const N: usize> {
        #[schema(len = N)]
        pages: Vec<Wide>,
    }

    let bound = Pages::<0>::bind(PagesDims {}).unwrap();
    assert_eq!(bound.size(), 0);
    for accelerator in each_accelerator() {
        let buffers = [(); 4].map(|()| bound.allocate(&accelerator).unwrap());
        assert!(buffers.iter().all(|buffer| buffer.read().unwrap().pages.as_ptr().is_aligned()));
    }
}
