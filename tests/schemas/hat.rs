//! The layouts of HAT's buffers, with no manual padding.

use crate::{each_opencl, kernel, offsets};
use bufschema::prelude::*;

#[derive(Schema)]
#[schema(layout = "c")]
struct Row<T> {
    length: i32,
    #[schema(len = length)]
    array: Vec<T>,
}

#[test]
fn a_length_and_an_array() {
    #[derive(Schema)]
    #[schema(layout = "c")]
    struct Aligned {
        length: i32,
        #[schema(len = length, align = 16)]
        array: Vec<f32>,
    }

    #[derive(Schema, Clone, Copy)]
    #[repr(C)]
    struct Body(f32, f32, f32, f32, f32, f32);

    assert_eq!(offsets::<Row<f16>>(RowDims { length: 5 }), (vec![0, 4], 16));
    assert_eq!(offsets::<Aligned>(AlignedDims { length: 5 }), (vec![0, 16], 48));
    assert_eq!(offsets::<Row<Body>>(RowDims { length: 3 }), (vec![0, 4], 76));
}

#[test]
fn the_bytes_of_an_f16_array() {
    let value = Row { length: 3, array: [1.0, -2.0, 0.5].map(f16::from_f32).into() };
    let bytes = Buffer::from_value(&Host::new(), &value).unwrap().to_bytes().unwrap();
    assert_eq!(bytes, [3, 0, 0, 0, 0x00, 0x3c, 0x00, 0xc0, 0x00, 0x38, 0, 0]);
}

#[test]
fn images() {
    #[derive(Schema)]
    #[schema(layout = "c")]
    struct Image<T, const CHANNELS: usize> {
        width: i32,
        height: i32,
        #[schema(len = width * height * CHANNELS)]
        data: Vec<T>,
    }

    assert_eq!(offsets::<Image<i8, 3>>(ImageDims { width: 3, height: 3 }), (vec![0, 4, 8], 36));
    assert_eq!(offsets::<Image<f32, 1>>(ImageDims { width: 2, height: 7 }), (vec![0, 4, 8], 64));
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
union Target {
    feature: i32,
    value: f32,
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Link {
    has_value: bool,
    target: Target,
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Rect {
    x: i8,
    y: i8,
    width: i8,
    height: i8,
    weight: f32,
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Feature {
    id: i32,
    threshold: f32,
    left: Link,
    right: Link,
    rects: [Rect; 3],
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Stage {
    id: i32,
    threshold: f32,
    first_tree: i16,
    trees: i16,
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Tree {
    id: i32,
    first_feature: i16,
    features: i16,
}

#[derive(Schema)]
#[schema(layout = "c")]
struct Cascade {
    width: i32,
    height: i32,
    feature_count: i32,
    #[schema(len = feature_count)]
    features: Vec<Feature>,
    stage_count: i32,
    #[schema(len = stage_count)]
    stages: Vec<Stage>,
    tree_count: i32,
    #[schema(len = tree_count)]
    trees: Vec<Tree>,
}

#[test]
fn a_cascade_and_its_records() {
    let dims = CascadeDims { feature_count: 3, stage_count: 2, tree_count: 4 };
    assert_eq!(offsets::<Cascade>(dims), (vec![0, 4, 8, 12, 156, 160, 184, 188], 220));
    assert_eq!(offsets::<Feature>(()), (vec![0, 4, 8, 16, 24], 48));
    assert_eq!(offsets::<Link>(()), (vec![0, 4], 8));
    assert_eq!(offsets::<Rect>(()), (vec![0, 1, 2, 3, 4], 8));
    assert_eq!(offsets::<Stage>(()), (vec![0, 4, 8, 10], 12));
    assert_eq!(offsets::<Tree>(()), (vec![0, 4, 6], 8));
}

#[test]
fn one_program_serves_cascades_of_two_sizes() {
    let source = "kernel void run(global Cascade *m) {
        global Feature *last = Cascade_features_mut(m) + m->feature_count - 1;
        last->right.has_value = 1;
        last->right.target.value = last->rects[2].weight;
        Cascade_trees_mut(m)[*Cascade_tree_count(m) - 1].id = *Cascade_stage_count(m);
    }";
    for cl in each_opencl() {
        let run = kernel::<Cascade>(&cl, source);
        for (feature_count, stage_count, tree_count) in [(3, 2, 4), (101, 7, 1)] {
            let dims = CascadeDims { feature_count, stage_count, tree_count };
            let mut cascade = Cascade::bind(dims).unwrap().allocate(&cl).unwrap();
            cascade.write().unwrap().features[feature_count - 1].rects[2].weight = 2.5;
            unsafe { run.launch(1, (&mut cascade,)) }.unwrap();
            let view = cascade.read().unwrap();
            let link = view.features[feature_count - 1].right;
            assert_eq!((link.has_value, unsafe { link.target.value }), (true, 2.5));
            assert_eq!(view.trees[tree_count - 1].id, stage_count as i32);
        }
    }
}
