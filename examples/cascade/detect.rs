//! The kernels: an integral image, and the cascade over each window of it.

use crate::cascade::{Cascade, CascadeRef, Link};
use bufschema::prelude::*;

/// Writes the running sums of each column as a row, after a zero. Twice makes an integral image.
/// The sums wrap, which cancels out in the sum of a rectangle.
#[kernel]
fn sum_columns(item: Item, image: Array2Ref<u32>, len: u32, #[each(chunk = len)] sums: &mut [u32]) {
    sums[0] = 0;
    for y in 0..len as usize - 1 {
        sums[y + 1] = sums[y].wrapping_add(image.array[[y, item.index()]]);
    }
}

#[device]
fn area(integral: Array2Ref<u32>, x: usize, y: usize, width: usize, height: usize) -> f32 {
    let above = integral.array[[y, x + width]].wrapping_sub(integral.array[[y, x]]);
    let down_to_bottom =
        integral.array[[y + height, x + width]].wrapping_sub(integral.array[[y + height, x]]);
    down_to_bottom.wrapping_sub(above) as f32
}

#[kernel]
fn classify(item: Item, cascade: CascadeRef, integral: Array2Ref<u32>, #[each] passed: &mut u32) {
    let (x, y) = (item.x(), item.y());
    let window = area(integral, x, y, *cascade.width as usize, *cascade.height as usize);
    *passed = 0;
    for stage in cascade.stages {
        let mut votes = 0.0;
        for tree in stage.first_tree..stage.first_tree + stage.tree_count {
            let mut link = Link::Feature(cascade.trees[tree as usize]);
            votes += loop {
                let feature = match link {
                    Link::Vote(vote) => break vote,
                    Link::Feature(index) => cascade.features[index as usize],
                };
                let mut sum = 0.0;
                for rect in feature.rects {
                    let (left, top) = (x + rect.x as usize, y + rect.y as usize);
                    sum += rect.weight * area(integral, left, top, rect.width as usize, rect.height as usize);
                }
                link = if sum < feature.threshold * window { feature.below } else { feature.above };
            };
        }
        if votes < stage.threshold {
            return;
        }
        *passed += 1;
    }
}

fn summed(image: &Buffer<Array2<u32>>) -> bufschema::Result<Buffer<Array2<u32>>> {
    let (accelerator, Array2Dims { height, width }) = (image.accelerator(), image.dims());
    let mut sums = Array2::create(accelerator, [width, height + 1])?;
    sum_columns::launch(accelerator, width, (image, height as u32 + 1, &mut sums))?;
    Ok(sums)
}

/// How many stages each window of a grey image passes, by its top left corner.
pub fn stages_passed(
    cascade: &Buffer<Cascade>,
    image: &Buffer<Array2<u32>>,
) -> bufschema::Result<Buffer<Array2<u32>>> {
    let (window, dims) = (cascade.read()?, image.dims());
    let columns = (dims.width + 1).saturating_sub(*window.width as usize);
    let rows = (dims.height + 1).saturating_sub(*window.height as usize);
    let integral = summed(&summed(image)?)?;
    let mut passed = Array2::create(image.accelerator(), [rows, columns])?;
    classify::launch(image.accelerator(), [columns, rows], (cascade, &integral, &mut passed))?;
    Ok(passed)
}
