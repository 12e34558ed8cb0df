//! A damaged file is refused or gives valid values. It never panics or allocates wildly.

#[path = "../support/damage.rs"]
mod damage;

use crate::samples::*;
use bufschema::prelude::*;
use bufschema::safetensors::Tensors;
use serde_json::json;

/// Whether it loads. What loads must survive a save unchanged.
fn survives(file: &[u8], seed: u64) -> bool {
    let Ok(buffer) = Tensors::from_bytes(file).and_then(|it| it.converting().load::<Scene>(&Host::new()))
    else {
        return false;
    };
    assert!(buffer.bound().size() < 16 << 10, "seed {seed}");
    let again = buffer.to_safetensors().unwrap();
    assert_eq!(saved(&loaded::<Scene>(&again).unwrap()), again, "seed {seed}");
    true
}

#[test]
fn damaged_bytes() {
    let whole = saved(&scene());
    let loads = (0..3000).filter(|&seed| survives(&damage::damaged(&whole, seed), seed)).count();
    assert!((30..2900).contains(&loads), "{loads} loaded, so one of the outcomes is hardly tested");
}

#[test]
fn well_formed_files_of_wrong_shapes_and_types() {
    let (original, data) = split(&saved(&scene()));
    let names: Vec<_> = original.as_object().unwrap().keys().filter(|name| *name != "__metadata__").collect();
    let types = [
        ("BOOL", 1),
        ("U8", 1),
        ("I16", 2),
        ("F16", 2),
        ("BF16", 2),
        ("I32", 4),
        ("F32", 4),
        ("I64", 8),
        ("F64", 8),
        ("C64", 8),
    ];
    let loads = (0..1500).filter(|&seed| {
        let (mut random, mut header, mut data) =
            (fastrand::Rng::with_seed(seed), original.clone(), data.clone());
        for name in random.choose_multiple(&names, 1 + seed as usize % 2) {
            let (dtype, size) = random.choice(types).unwrap();
            let mut shape: Vec<u64> = serde_json::from_value(header[name]["shape"].clone()).unwrap();
            match random.u8(..4) {
                0 => shape.push(random.u64(..4)),
                1 => {
                    shape =
                        vec![0, 1 << random.u8(..64), u64::MAX >> random.u8(..64)][..random.usize(..4)].into()
                }
                2 => shape.iter_mut().for_each(|axis| *axis = random.u64(..4)),
                _ => {}
            }
            // The old bytes keep their place under another name, so the data stays covered.
            header[format!("old {name}")] = header[name].clone();
            let (start, len) = (data.len(), shape.iter().product::<u64>() as usize * size);
            data.extend((0..len).map(|_| if random.bool() { 0 } else { random.u8(..) }));
            header[name] = json!({ "dtype": dtype, "shape": shape, "data_offsets": [start, data.len()] });
        }
        survives(&join(&header, &data), seed)
    });
    assert!((30..1400).contains(&loads.count()));
}
