//! Our own files come back as they went.

use crate::accelerators::{discrete, each_accelerator};
use crate::samples::*;
use bufschema::prelude::*;

#[test]
fn every_kind_of_field_comes_back_on_every_accelerator() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene \"é\".safetensors");
    for accelerator in each_accelerator() {
        Buffer::from_value(&accelerator, &scene()).unwrap().save(&path).unwrap();
        assert_eq!(Buffer::<Scene>::load(&accelerator, &path).unwrap().to_value().unwrap(), scene());
    }
}

#[test]
fn an_element_is_a_file_too() {
    assert_eq!(loaded::<Body>(&saved(&body(3.0))).unwrap(), body(3.0));
    assert_eq!(loaded::<Material>(&saved(&Material::Glass(2, 0.5))).unwrap(), Material::Glass(2, 0.5));
    assert_eq!(loaded::<[Float3; 2]>(&saved(&[Float3::splat(1.0); 2])).unwrap(), [Float3::splat(1.0); 2]);
}

#[test]
fn a_file_of_version_1_still_loads_and_is_what_we_write() {
    let stored = include_bytes!("version-1.safetensors");
    assert_eq!(loaded::<Scene>(stored).unwrap(), scene());
    assert_eq!(split(&saved(&scene())), split(stored));
}

#[test]
fn a_name_with_quotes_stays_text() {
    #[derive(Schema, Debug, PartialEq)]
    struct Odd {
        #[schema(rename = "a\"},\\\n é")]
        values: Vec<u8>,
    }
    let file = saved(&Odd { values: vec![1, 2] });
    assert_eq!(split(&file).0["a\"},\\\n é"]["shape"][0], 2);
    assert_eq!(loaded::<Odd>(&file).unwrap().values, [1, 2]);
}

#[derive(Schema, Debug, PartialEq)]
struct Large {
    plain: Vec<u32>,
    gapped: Vec<Short3>,
    odd: Vec<[u8; 7]>,
    tagged: Vec<Material>,
}

#[test]
fn arrays_of_many_pieces_come_back() {
    let large = Large {
        plain: (0..4_300_003).collect(),
        gapped: (0..150_001).map(|at| Short3::new(at as i16, (at >> 8) as i16, 7)).collect(),
        odd: (0..200_003u32).map(|at| [at as u8, 1, 2, 3, 4, (at >> 16) as u8, (at >> 8) as u8]).collect(),
        tagged: (0..70_001).map(|at| Material::Metal { gloss: at as f32 }).collect(),
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    for accelerator in each_accelerator() {
        Buffer::from_value(&accelerator, &large).unwrap().save(&file).unwrap();
        assert!(Buffer::<Large>::load(&accelerator, &file).unwrap().to_value().unwrap() == large);
    }
}

#[test]
fn a_large_file_needs_no_host_side_in_either_direction() {
    let (cl, file) = (discrete(), tempfile::NamedTempFile::new().unwrap());
    let mut buffer = F32Array::create(&cl, 2 << 20).unwrap();
    buffer.fill(1.5).unwrap();
    buffer.save(&file).unwrap();
    let back = F32Array::load(&cl, &file).unwrap();
    assert!(!buffer.has_host_memory() && !back.has_host_memory());
    assert!(back.to_vec().unwrap().iter().all(|&value| value == 1.5));
}

#[test]
fn plain_tensors_fill_the_gaps_and_lengths_between_them() {
    #[derive(Schema)]
    #[schema(layout = "c")]
    struct Plain {
        first: Vec<[u8; 3]>,
        empty: Vec<f32>,
        #[schema(pad = 70_000)]
        gain: f32,
        second: Vec<u64>,
    }
    let first = (0..400_001u32).map(|at| [at as u8, (at >> 8) as u8, 9]).collect();
    let plain = Plain { first, empty: Vec::new(), gain: 2.0, second: (0..150_000).collect() };
    let (file, expected) =
        (saved(&plain), Buffer::from_value(&Host::new(), &plain).unwrap().to_bytes().unwrap());
    let cl = discrete();
    let buffer = bufschema::safetensors::Tensors::from_bytes(&file).unwrap().load::<Plain>(&cl).unwrap();
    assert_eq!(cl.transfers().uploads, 1);
    let source = "kernel void copy(global const Plain *from, global uchar *to) {
        to[get_global_id(0)] = ((global const uchar *)from)[get_global_id(0)];
    }";
    let copy = cl.program(source).declare::<Plain>().build().unwrap().kernel("copy").unwrap();
    let mut seen = U8Array::create(&cl, expected.len()).unwrap();
    // SAFETY: both hold as many bytes as there are items.
    unsafe { copy.launch(expected.len(), (&buffer, &mut seen)) }.unwrap();
    assert!(seen.to_vec().unwrap() == expected);
}
