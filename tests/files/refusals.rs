//! Each bad file gets an error that names its tensor, before a buffer is allocated.

use crate::samples::*;
use bufschema::opencl::MemoryPath;
use bufschema::prelude::*;
use bufschema::safetensors::Tensors;
use serde_json::{Value, json};

/// A dropped buffer stays in the pool, so an empty pool shows that none was made.
#[track_caller]
fn refused<S: Schema>(file: &[u8], parts: &[&str]) {
    let cl = crate::accelerators::open(MemoryPath::Discrete);
    assert_says(Tensors::from_bytes(file).and_then(|tensors| tensors.load::<S>(&cl)), parts);
    assert_eq!(cl.pooled_bytes(), 0);
}

fn edited(edit: impl FnOnce(&mut Value, &mut Vec<u8>)) -> Vec<u8> {
    let (mut header, mut data) = split(&saved(&scene()));
    edit(&mut header, &mut data);
    join(&header, &data)
}

fn start(header: &Value, name: &str) -> usize {
    header[name]["data_offsets"][0].as_u64().unwrap() as usize
}

#[test]
fn a_file_that_is_cut_anywhere() {
    let whole = saved(&scene());
    assert!((0..whole.len()).all(|len| loaded::<Scene>(&whole[..len]).is_err()));
    refused::<Scene>(&whole[..whole.len() - 1], &["`materials`", "truncated"]);
    refused::<Scene>(&[&whole[..], b"\n"].concat(), &["1 bytes after its last tensor"]);
}

#[test]
fn a_file_that_is_cut_after_it_was_opened() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, saved(&Array { length: 4 << 20, array: vec![1u8; 4 << 20] })).unwrap();
    let tensors = Tensors::open(&file).unwrap();
    file.as_file().set_len(3 << 20).unwrap();
    for accelerator in crate::accelerators::each_accelerator() {
        assert_says(tensors.load::<Array<u8>>(&accelerator), &["truncated while"]);
    }
}

#[test]
fn a_header_that_claims_terabytes() {
    refused::<Array<u8>>(&[&(1u64 << 42).to_le_bytes()[..], b"{}"].concat(), &["claims 4398046511104 bytes"]);
    let claim = |shape: Value, end: u64| {
        join(&json!({ "array": { "dtype": "F32", "shape": shape, "data_offsets": [0, end] } }), &[0; 4])
    };
    refused::<Array<f32>>(&claim(json!([1u64 << 40]), 1 << 42), &["`array`", "truncated"]);
    refused::<Array<f32>>(&claim(json!([1u64 << 40]), 4), &["`array` has 4 bytes"]);
    refused::<Array<f32>>(&claim(json!([(1u64 << 62) + 1]), 4), &["`array` has 4 bytes"]);
    refused::<Array<f32>>(&claim(json!([-1]), 4), &["`array` has an invalid entry"]);
    let length =
        file(&[("length", "U64", &[], (1u64 << 42).to_le_bytes().into()), ("array", "U8", &[1], vec![0])]);
    refused::<Array<u8>>(&length, &["`array` is U8 [1]", "length = 4398046511104 from `length`"]);
    refused::<Array2<u8>>(&file(&[("array", "U8", &[0, u64::MAX], vec![])]), &["`array`"]);
}

#[test]
fn tensors_that_overlap() {
    let twice = edited(|header, _| header["copy"] = header["time"].clone());
    refused::<Scene>(&twice, &["`time`", "must start at"]);
}

#[test]
fn a_wrong_type_or_rank() {
    refused::<Scene>(
        &edited(|header, _| header["links.value"]["dtype"] = json!("F16")),
        &["`links.value` is F16", "BF16"],
    );
    refused::<Scene>(
        &edited(|header, _| header["links.column"]["shape"] = json!([3, 1])),
        &["`links.column`", "rank 1"],
    );
    refused::<Scene>(
        &edited(|header, _| header["links.rows"]["dtype"] = json!("F32")),
        &["`links.rows`", "one integer"],
    );
}

#[test]
fn shapes_that_contradict_each_other() {
    let bytes = file(&[
        ("row_start", "U32", &[2], vec![0; 8]),
        ("column", "U32", &[2], vec![0; 8]),
        ("value", "BF16", &[3], vec![0; 6]),
    ]);
    refused::<Csr>(&bytes, &["`value` is BF16 [3]", "needs the shape [2]", "nnz = 2 from `column`"]);
    let rows = edited(|header, data| data[start(header, "links.rows")] = 5);
    refused::<Scene>(&rows, &["`links.row_start`", "links.rows = 5"]);
}

#[test]
fn an_invalid_enum() {
    let bytes = edited(|header, data| data[start(header, "materials") + 2 * size_of::<Material>()] = 7);
    refused::<Scene>(&bytes, &["`materials[2]` holds the tag 7"]);
}

#[test]
fn any_bool_but_zero_is_true() {
    let flags = loaded::<Array<bool>>(&file(&[("array", "BOOL", &[3], vec![0, 1, 200])])).unwrap().array;
    assert_eq!(flags.into_iter().map(u8::from).collect::<Vec<_>>(), [0, 1, 1]);
}

#[test]
fn a_record_of_another_layout() {
    #[derive(Schema, Clone, Copy)]
    #[repr(C)]
    struct Heavy {
        position: Float3,
        mass: u32,
        fixed: bool,
    }
    #[derive(Schema, Clone, Copy)]
    #[repr(C)]
    struct Swapped {
        y: f32,
        x: f32,
    }
    let bodies = saved(&Array { length: 1, array: vec![body(1.0)] });
    refused::<Array<Heavy>>(&bodies, &["`array`", "`Heavy.mass`", "F32", "U32"]);
    refused::<Array<Swapped>>(
        &saved(&Array { length: 1, array: vec![Point { x: 1.0, y: 2.0 }] }),
        &["another layout"],
    );
    refused::<Scene>(&edited(|header, _| header["__metadata__"] = Value::Null), &["`sun` has no layout"]);
}

#[test]
fn a_later_version() {
    refused::<Scene>(
        &edited(|header, _| header["__metadata__"]["bufschema.version"] = json!("2")),
        &["version 2"],
    );
}

#[test]
fn files_that_are_often_taken_for_weights() {
    refused::<Scene>(b"version https://git-lfs.github.com/spec/v1\n", &["git lfs pull"]);
    refused::<Scene>(b"PK\x03\x04\0\0\x08\x08\0\0", &["zip archive"]);
    refused::<Scene>(b"{\n  \"metadata\": {}, \"weight_map\": {}\n}", &["open_all"]);
    refused::<Scene>(b"", &["only 0 bytes"]);
}
