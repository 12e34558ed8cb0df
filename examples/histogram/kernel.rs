//! Counts how many pixels have each level of red, of green and of blue.

use bufschema::prelude::*;

pub const LEVELS: usize = 256;
/// The pixels of one work-group.
pub const BATCH: usize = 64 * LEVELS;

/// The items that count this many pixels.
pub fn items(pixels: usize) -> usize {
    pixels.div_ceil(BATCH) * LEVELS
}

/// A group counts in memory of its own, where atomics are cheap, and then adds that to `counts`.
#[kernel(group = LEVELS)]
pub fn histogram(
    item: Item,
    pixels: &[Uchar4],
    #[local] partial: &[[Shared<u32>; LEVELS]; 3],
    counts: &[Shared<u32>; 3 * LEVELS],
) {
    let (start, own) = (item.group_index() * BATCH, item.local_index());
    for index in (start + own..pixels.len().min(start + BATCH)).step_by(LEVELS) {
        let pixel = pixels[index];
        partial[0][pixel.x as usize].fetch_add(1);
        partial[1][pixel.y as usize].fetch_add(1);
        partial[2][pixel.z as usize].fetch_add(1);
    }
    item.barrier();
    for channel in 0..3 {
        counts[channel * LEVELS + own].fetch_add(partial[channel][own].get());
    }
}
