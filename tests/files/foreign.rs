//! Files of other programs: dims from shapes, names, shards and precision.

use crate::samples::*;
use bufschema::prelude::*;
use bufschema::safetensors::Tensors;

#[derive(Schema, Debug, PartialEq)]
struct Linear<T> {
    outputs: u32,
    inputs: u32,
    #[schema(rename = "proj.weight", shape = [outputs, inputs])]
    weight: Vec<T>,
    #[schema(rename = "proj.bias", len = outputs)]
    bias: Vec<T>,
}

#[test]
fn a_prefix_picks_one_layer_out_of_several_files() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["one", "two"].map(|name| folder.path().join(name));
    let shards = [
        file(&[
            ("layers.1.proj.weight", "F32", &[2, 3], floats([1.0, 2.0, 3.0, 4.0, 5.0, 6.0])),
            ("layers.10.proj.bias", "F32", &[1], floats([0.0])),
        ]),
        file(&[
            ("layers.1.proj.bias", "F32", &[2], floats([7.0, 8.0])),
            ("scales", "F8_E4M3", &[3], vec![0; 3]),
        ]),
    ];
    paths.iter().zip(shards).for_each(|(path, shard)| std::fs::write(path, shard).unwrap());
    let (host, model) = (Host::new(), Tensors::open_all(&paths).unwrap());
    let layer = model.prefix("layers.").prefix("1.");
    assert_eq!(layer.names().collect::<Vec<_>>(), ["proj.weight", "proj.bias"]);
    let expected =
        Linear { outputs: 2, inputs: 3, weight: vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], bias: vec![7.0, 8.0] };
    assert_eq!(layer.load::<Linear<f32>>(&host).unwrap().to_value().unwrap(), expected);
    let weight = layer.load_tensor::<Array2<f32>>(&host, "proj.weight").unwrap().to_value().unwrap();
    assert_eq!(weight, Array2 { height: 2, width: 3, array: expected.weight });

    assert_says(model.load::<Linear<f32>>(&host), &["`proj.weight` is missing", "`layers.1.proj.weight`"]);
    assert_says(model.load_tensor::<Array<u8>>(&host, "scales"), &["`scales` is F8_E4M3 [3]"]);
    assert_says(model.load_tensor::<Linear<f32>>(&host, "scales"), &["not one array"]);
    assert_says(Tensors::open_all([&paths[0], &paths[0]]), &["`layers.1.proj.weight` is in", "too"]);
}

#[test]
fn a_length_expression_is_inverted() {
    #[derive(Schema)]
    struct Packed {
        n: u32,
        cut: u32,
        width: u32,
        #[schema(len = n * width)]
        rows: Vec<u8>,
        #[schema(len = n * (n + 1) / 2)]
        triangle: Vec<u8>,
        #[schema(len = 10 - cut)]
        rest: Vec<u8>,
    }
    let packed = |triangle: u64| {
        let tensor = |name, len: u64| (name, "U8", [len], vec![0; len as usize]);
        let tensors = [tensor("rows", 12), tensor("triangle", triangle), tensor("rest", 3)];
        let bytes = file(
            &tensors.each_ref().map(|(name, dtype, shape, bytes)| (*name, *dtype, &shape[..], bytes.clone())),
        );
        Tensors::from_bytes(&bytes)?.load::<Packed>(&Host::new()).map(|buffer| buffer.dims())
    };
    assert_eq!(packed(10).unwrap(), PackedDims { n: 4, cut: 7, width: 3 });
    assert_says(packed(11), &["`triangle`", "no value of `Packed.n`"]);
}

#[test]
fn dims_that_no_shape_fixes_must_be_given() {
    #[derive(Schema)]
    struct Heads {
        heads: u32,
        size: u32,
        #[schema(len = heads * size)]
        bias: Vec<u8>,
    }
    let (host, bytes) = (Host::new(), file(&[("bias", "U8", &[6], vec![1; 6])]));
    let tensors = Tensors::from_bytes(&bytes).unwrap();
    assert_says(tensors.load::<Heads>(&host), &["`heads`", "load_with_dims"]);
    let given = |heads| tensors.load_with_dims::<Heads>(&host, HeadsDims { heads, size: 3 });
    assert_eq!(given(2).unwrap().read().unwrap().bias, [1; 6]);
    assert_says(given(3), &["`bias` is U8 [6]", "[9]"]);
}

fn converted<T: Element>(dtype: &str, shape: &[u64], bytes: Vec<u8>) -> bufschema::Result<Vec<T>> {
    let bytes = file(&[("array", dtype, shape, bytes)]);
    Tensors::from_bytes(&bytes)?.converting().load::<Array<T>>(&Host::new())?.to_vec()
}

#[test]
fn precision_changes_only_when_asked() {
    let values: Vec<f32> = (0..300_000).map(|at| at as f32 * 0.37).collect();
    let bytes = floats(values.iter().copied());
    let plain = file(&[("array", "F32", &[300_000], bytes.clone())]);
    assert_says(loaded::<Array<bf16>>(&plain), &["`array` is F32 [300000]", "BF16", "converting"]);
    let narrow: Vec<_> = values.iter().map(|&value| bf16::from_f32(value)).collect();
    assert!(converted::<bf16>("F32", &[300_000], bytes.clone()).unwrap() == narrow);
    let wide: Vec<_> =
        values.as_chunks().0.iter().map(|lanes: &[f32; 3]| Double3::from(lanes.map(f64::from))).collect();
    assert!(converted::<Double3>("F32", &[100_000, 3], bytes).unwrap() == wide);
    assert_eq!(converted::<f32>("F16", &[1], vec![0x00, 0x3E]).unwrap(), [1.5]);
    assert_eq!(converted::<f16>("BF16", &[1], vec![0xC0, 0x3F]).unwrap(), [f16::from_f32(1.5)]);
    assert_says(converted::<u32>("F32", &[1], floats([1.0])), &["`array` is F32", "U32"]);
}

#[test]
fn a_double_is_rounded_once() {
    let just_over_a_tie = 1.0 + 2f64.powi(-8) + 2f64.powi(-40);
    let rounded = converted::<bf16>("F64", &[1], just_over_a_tie.to_le_bytes().into()).unwrap();
    assert_eq!(rounded[0].to_f64(), 1.0 + 2f64.powi(-7));
}

#[test]
fn an_integer_is_narrowed_only_if_it_fits() {
    let longs = |values: [i64; 2]| values.into_iter().flat_map(i64::to_le_bytes).collect();
    assert_eq!(converted::<u32>("I64", &[2], longs([0, u32::MAX.into()])).unwrap(), [0, u32::MAX]);
    assert_eq!(converted::<i8>("I64", &[2], longs([-128, 127])).unwrap(), [-128, 127]);
    assert_says(converted::<u32>("I64", &[2], longs([0, -1])), &["`array` holds -1", "u32"]);
}

#[test]
fn a_record_of_one_scalar_changes_precision_and_keeps_its_names() {
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Wide {
        x: f64,
        y: f64,
    }
    let bytes = saved(&Array { length: 1, array: vec![Point { x: 1.0, y: 2.0 }] });
    let wide = Tensors::from_bytes(&bytes).unwrap().converting().load::<Array<Wide>>(&Host::new()).unwrap();
    assert_eq!(wide.to_vec().unwrap(), [Wide { x: 1.0, y: 2.0 }]);
}
