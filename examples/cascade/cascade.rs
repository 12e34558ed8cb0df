//! The cascade's schema.

use bufschema::prelude::*;
use std::ops::Range;

/// Stages that a window must pass in turn. Most windows fail an early one.
#[derive(Schema)]
pub struct Cascade {
    /// The size of a window.
    pub width: u32,
    pub height: u32,
    pub features: Vec<Feature>,
    pub stages: Vec<Stage>,
    /// The feature at the root of each tree.
    pub trees: Vec<u32>,
}

/// A window passes if the votes of some trees add up to `threshold`.
#[derive(Schema, Clone, Copy)]
#[repr(C)]
pub struct Stage {
    pub first_tree: u16,
    pub tree_count: u16,
    pub threshold: f32,
}

impl Stage {
    pub fn trees(&self) -> Range<usize> {
        self.first_tree.into()..(self.first_tree + self.tree_count).into()
    }
}

/// Compares a weighted sum of rectangles with `threshold` times the sum of the whole window, so
/// that the exposure does not matter.
#[derive(Schema, Clone, Copy)]
#[repr(C)]
pub struct Feature {
    pub rects: [Rect; 2],
    pub threshold: f32,
    pub below: Link,
    pub above: Link,
}

/// Where a tree goes on from a feature.
#[derive(Schema, Clone, Copy)]
#[repr(u8)]
pub enum Link {
    Vote(f32),
    Feature(u32),
}

/// A part of a window.
#[derive(Schema, Clone, Copy)]
#[repr(C)]
pub struct Rect {
    pub x: u8,
    pub y: u8,
    pub width: u8,
    pub height: u8,
    pub weight: f32,
}
