//! The same decisions from the pixels themselves, with no integral image and no device.

use crate::cascade::{Cascade, Link, Rect};
use bufschema::prelude::*;

struct Window<'a> {
    cascade: &'a Cascade,
    image: &'a Array2<u32>,
    x: usize,
    y: usize,
}

impl Window<'_> {
    fn sum(&self, [x, y, width, height]: [usize; 4]) -> f32 {
        let rows = self.image.array.chunks(self.image.width as usize).skip(self.y + y).take(height);
        rows.flat_map(|row| &row[self.x + x..][..width]).sum::<u32>() as f32
    }

    fn vote(&self, link: Link) -> f32 {
        let feature = match link {
            Link::Vote(vote) => return vote,
            Link::Feature(index) => self.cascade.features[index as usize],
        };
        let weighted = |it: &Rect| it.weight * self.sum([it.x, it.y, it.width, it.height].map(usize::from));
        let whole = self.sum([0, 0, self.cascade.width as usize, self.cascade.height as usize]);
        let is_below = feature.rects.iter().map(weighted).sum::<f32>() < feature.threshold * whole;
        self.vote(if is_below { feature.below } else { feature.above })
    }

    fn stages_passed(&self) -> u32 {
        let Cascade { stages, trees, .. } = self.cascade;
        let votes = |roots: &[u32]| roots.iter().map(|&root| self.vote(Link::Feature(root))).sum::<f32>();
        stages.iter().take_while(|stage| votes(&trees[stage.trees()]) >= stage.threshold).count() as u32
    }
}

pub fn stages_passed(cascade: &Cascade, image: &Array2<u32>) -> Vec<u32> {
    let corners = |len: u64, window: u32| 0..(len + 1).saturating_sub(window.into()) as usize;
    let row =
        |y| corners(image.width, cascade.width).map(move |x| Window { cascade, image, x, y }.stages_passed());
    corners(image.height, cascade.height).flat_map(row).collect()
}
