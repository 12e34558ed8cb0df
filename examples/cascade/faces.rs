//! Drawn faces, and a cascade that finds them.

use crate::cascade::{Cascade, Feature, Link, Rect, Stage};
use bufschema::prelude::*;

const SIDE: usize = 24;

/// Parts of a face: x, y, width and height.
type Part = [u8; 4];
const LEFT_EYE: Part = [3, 6, 6, 4];
const RIGHT_EYE: Part = [15, 6, 6, 4];
const MOUTH: Part = [6, 17, 12, 3];

/// A test that `light` is brighter than `dark`, by `contrast` times the window's mean.
fn brighter(light: Part, dark: Part, contrast: f32, above: Link) -> Feature {
    let rect = |[x, y, width, height]: Part, sign: f32| Rect {
        x,
        y,
        width,
        height,
        weight: sign / f32::from(width * height),
    };
    let threshold = contrast / (SIDE * SIDE) as f32;
    Feature { rects: [rect(light, 1.0), rect(dark, -1.0)], threshold, below: Link::Vote(-1.0), above }
}

pub fn cascade() -> Cascade {
    let (yes, cheeks, nose, chin) = (Link::Vote(1.0), [3, 10, 18, 4], [9, 6, 6, 4], [6, 20, 12, 3]);
    let features = vec![
        brighter(cheeks, [3, 6, 18, 4], 0.3, yes),
        brighter(nose, LEFT_EYE, 0.8, Link::Feature(2)),
        brighter(nose, RIGHT_EYE, 0.8, yes),
        brighter(chin, MOUTH, 0.8, yes),
    ];
    let stage = |first_tree, tree_count, threshold| Stage { first_tree, tree_count, threshold };
    let stages = vec![stage(0, 1, 0.0), stage(1, 2, 1.5)];
    Cascade { width: SIDE as u32, height: SIDE as u32, features, stages, trees: vec![0, 1, 3] }
}

/// Grey noise, with a face at each of these corners.
pub fn crowd(width: usize, height: usize, corners: &[[usize; 2]]) -> Array2<u32> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut array: Vec<u32> = (0..width * height).map(|_| random.u32(..256)).collect();
    let parts = [([0, 0, SIDE as u8, SIDE as u8], 200), (LEFT_EYE, 30), (RIGHT_EYE, 30), (MOUTH, 30)];
    for [left, top] in corners {
        for (part, grey) in parts {
            let [x, y, columns, rows] = part.map(usize::from);
            for row in top + y..top + y + rows {
                array[row * width + left + x..][..columns].fill_with(|| grey + random.u32(..10));
            }
        }
    }
    Array2 { height: height as u64, width: width as u64, array }
}
