//! Exchanges files with Python's `safetensors`.

use crate::samples::*;
use bufschema::prelude::*;
use bufschema::safetensors::Tensors;
use std::path::Path;
use std::process::Command;

fn python(verb: &str, file: &Path) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut command = Command::new(root.join("target/python/bin/python"));
    let output = command.arg(root.join("tests/files/exchange.py")).arg(verb).arg(file).output();
    let output = output.expect("run scripts/install-python first");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn python_reads_our_file_and_we_read_its_edit() {
    let (host, file) = (Host::new(), tempfile::NamedTempFile::new().unwrap());
    Buffer::from_value(&host, &scene()).unwrap().save(&file).unwrap();
    python("edit", file.path());
    let mut expected = scene();
    expected.links.value.iter_mut().for_each(|value| *value *= bf16::from_f32(2.0));
    expected.outline.truncate(1);
    expected.sun.mass = 10.0;
    assert_eq!(Buffer::<Scene>::load(&host, &file).unwrap().to_value().unwrap(), expected);
}

#[test]
fn we_read_every_type_that_python_writes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    python("write", file.path());
    let tensors = Tensors::open(&file).unwrap();
    macro_rules! check {
        ($($name:literal $ty:ty: $make:expr,)*) => {$(
            let found = tensors.load_tensor::<Array2<$ty>>(&Host::new(), $name).unwrap().to_value().unwrap();
            assert_eq!(found, Array2 { height: 2, width: 3, array: (0..6u8).map($make).collect() });
        )*};
    }
    check! {
        "bool" bool: |at| at != 0,
        "int8" i8: |at| at as i8,
        "uint8" u8: u8::from,
        "int16" i16: i16::from,
        "uint16" u16: u16::from,
        "int32" i32: i32::from,
        "uint32" u32: u32::from,
        "int64" i64: i64::from,
        "uint64" u64: u64::from,
        "float16" f16: f16::from,
        "bfloat16" bf16: bf16::from,
        "float32" f32: f32::from,
        "float64" f64: f64::from,
        "complex64" Float2: |at| Float2::new(at.into(), 0.0),
    }
}
