//! Looks through offsets and indices on the accelerator that holds them. Only a few words come back.

use crate::Result;
use bufschema::prelude::*;

/// No position: sizes are below 2³¹.
const NONE: u32 = u32::MAX;

fn position(found: u32) -> Option<usize> {
    (found != NONE).then_some(found as usize)
}

/// Reads first, since most items would change nothing and atomics on one word take turns.
#[device]
fn lower(least: &Shared<u32>, value: u32) {
    if value < least.get() {
        least.fetch_min(value);
    }
}

pub(super) struct Offsets {
    pub(super) first: usize,
    pub(super) last: usize,
    /// The first row that ends before it starts.
    pub(super) first_decrease: Option<usize>,
    pub(super) longest_row: usize,
}

#[kernel]
fn survey_offsets(item: Item, row_start: &[u32], found: &[Shared<u32>; 4]) {
    let row = item.index();
    if row == 0 {
        found[0].set(row_start[0]);
    }
    if row + 1 == row_start.len() {
        found[1].set(row_start[row]);
    } else if row_start[row] > row_start[row + 1] {
        lower(&found[2], row as u32);
    } else {
        lower(&found[3], !(row_start[row + 1] - row_start[row]));
    }
}

pub(super) fn offsets(row_start: Part<'_, u32>) -> Result<Offsets> {
    let mut found = U32Array::from_slice(row_start.accelerator(), &[NONE; 4])?;
    survey_offsets::launch(row_start.accelerator(), row_start.len(), (row_start, &mut found))?;
    let found = found.read()?.array;
    Ok(Offsets {
        first: found[0] as usize,
        last: found[1] as usize,
        first_decrease: position(found[2]),
        longest_row: !found[3] as usize,
    })
}

pub(super) struct Indices {
    /// The first entry whose index is not below the limit.
    pub(super) first_outside: Option<usize>,
    /// Whether each is above the one before it.
    pub(super) rise: bool,
}

#[kernel]
fn survey_indices(item: Item, index: &[u32], limit: u32, found: &[Shared<u32>; 2]) {
    let entry = item.index();
    if index[entry] >= limit {
        lower(&found[0], entry as u32);
    }
    if entry > 0 && index[entry] <= index[entry - 1] {
        lower(&found[1], 0);
    }
}

pub(super) fn indices(index: Part<'_, u32>, limit: usize) -> Result<Indices> {
    let mut found = U32Array::from_slice(index.accelerator(), &[NONE; 2])?;
    survey_indices::launch(index.accelerator(), index.len(), (index, limit as u32, &mut found))?;
    let found = found.read()?.array;
    Ok(Indices { first_outside: position(found[0]), rise: found[1] == NONE })
}

pub(super) struct Repeats {
    /// The least index that comes twice.
    pub(super) least: Option<usize>,
}

#[kernel]
fn survey_repeats(#[each] index: u32, seen: &[Shared<u32>], least: &Shared<u32>) {
    let bit = 1 << (index % 32);
    if seen[index as usize / 32].fetch_or(bit) & bit != 0 {
        lower(least, index);
    }
}

/// The indices are below `limit`.
pub(super) fn repeats(index: Part<'_, u32>, limit: usize) -> Result<Repeats> {
    let accelerator = index.accelerator();
    let mut seen = U32Array::create(accelerator, limit.div_ceil(32))?;
    let mut least = U32Array::from_slice(accelerator, &[NONE])?;
    survey_repeats::launch(accelerator, index.len(), (index, &mut seen, &mut least))?;
    Ok(Repeats { least: position(least.part().value()?) })
}
