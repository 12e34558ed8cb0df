//! What a save leaves on the disk.

use crate::accelerators::discrete;
use crate::samples::*;
use bufschema::prelude::*;
use std::fs;

#[test]
fn padding_is_saved_as_zeros() {
    let clean = Buffer::from_value(&Host::new(), &body(2.0)).unwrap().to_bytes().unwrap();
    let mut dirty = Array::<Body>::bind(ArrayDims { length: 1 })
        .unwrap()
        .allocate(&Host::new())
        .unwrap()
        .to_bytes()
        .unwrap();
    let record = dirty.last_chunk_mut::<32>().unwrap();
    record.copy_from_slice(&clean);
    record[12..16].fill(0xEE);
    record[21..].fill(0xEE);
    let buffer = Buffer::<Array<Body>>::from_bytes(&Host::new(), &dirty).unwrap();
    assert_eq!(split(&buffer.to_safetensors().unwrap()).1[8..], clean);
}

#[test]
#[allow(clippy::undocumented_unsafe_blocks, reason = "the launch stands beside its kernel's source")]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let (cl, folder) = (discrete(), tempfile::tempdir().unwrap());
    let path = folder.path().join("materials");
    let mut buffer = Buffer::<Array<Material>>::create(&cl, 2).unwrap();
    buffer.save(&path).unwrap();
    let old = fs::read(&path).unwrap();
    let program = cl.program("kernel void spoil(global Material *m) { m[1].tag = 9; }").declare::<Material>();
    unsafe { program.build().unwrap().kernel("spoil").unwrap().launch(1, &mut buffer) }.unwrap();
    assert_says(buffer.save(&path), &["tag 9"]);
    assert_eq!(fs::read(&path).unwrap(), old);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_reader_never_sees_half_a_file() {
    let (host, file) = (Host::new(), tempfile::NamedTempFile::new().unwrap());
    let save = |value| U8Array::from_slice(&host, &vec![value; 100_000]).unwrap().save(&file).unwrap();
    save(0);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (1..20).for_each(save));
        while !writer.is_finished() {
            let values = U8Array::load(&host, &file).unwrap().to_vec().unwrap();
            assert_eq!(values, vec![values[0]; 100_000]);
        }
    });
}

#[test]
fn a_bad_path_is_named() {
    let (buffer, folder) = (U8Array::create(&Host::new(), 1).unwrap(), tempfile::tempdir().unwrap());
    assert_says(buffer.save(folder.path().join("absent/file")), &["cannot write", "absent"]);
    assert_says(buffer.save(&folder), &["cannot write", "not a regular file"]);
    assert_says(U8Array::load(&Host::new(), folder.path().join("absent")), &["cannot read", "absent"]);
    assert_says(U8Array::load(&Host::new(), &folder), &["cannot read", "not a regular file"]);
}

#[test]
#[cfg(unix)]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (buffer, folder) = (U8Array::create(&Host::new(), 1).unwrap(), tempfile::tempdir().unwrap());
    let [plain, new, link] = ["plain", "new", "link"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    buffer.save(&new).unwrap();
    assert_eq!(mode(&new), mode(&plain));
    fs::set_permissions(&plain, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&plain, &link).unwrap();
    buffer.save(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!((mode(&plain), fs::read(&plain).unwrap()), (0o640, fs::read(&new).unwrap()));
}

#[test]
fn two_fields_cannot_share_a_tensor() {
    #[derive(Schema)]
    struct Clash {
        #[schema(rename = "inner.array")]
        first: Vec<u8>,
        #[schema(nested)]
        inner: Array<u8>,
    }
    let clash = Clash { first: vec![1], inner: Array { length: 1, array: vec![2] } };
    assert_says(
        Buffer::from_value(&Host::new(), &clash).unwrap().to_safetensors(),
        &["`inner.array`", "taken"],
    );
}

#[test]
#[cfg(unix)]
fn a_link_to_a_file_that_is_not_there_yet_is_followed() {
    let folder = tempfile::tempdir().unwrap();
    let [link, target, circle] = ["latest", "first", "circle"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("first", &link).unwrap();
    std::os::unix::fs::symlink("circle", &circle).unwrap();
    let buffer = U8Array::from_slice(&Host::new(), &[7]).unwrap();
    buffer.save(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(U8Array::load(&Host::new(), target).unwrap().to_vec().unwrap(), [7]);
    assert!(buffer.save(circle).unwrap_err().to_string().contains("loop"));
}
