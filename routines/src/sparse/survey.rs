//! Looks through offsets and indices.

use crate::Result;
use bufschema::Part;

pub(super) struct Offsets {
    pub(super) first: usize,
    pub(super) last: usize,
    /// The first row that ends before it starts.
    pub(super) first_decrease: Option<usize>,
    pub(super) longest_row: usize,
}

pub(super) fn offsets(row_start: Part<'_, u32>) -> Result<Offsets> {
    let all = row_start.to_vec()?;
    Ok(Offsets {
        first: all[0] as usize,
        last: all[all.len() - 1] as usize,
        first_decrease: all.windows(2).position(|ends| ends[0] > ends[1]),
        longest_row: all.windows(2).map(|ends| ends[1].saturating_sub(ends[0]) as usize).max().unwrap_or(0),
    })
}

pub(super) struct Indices {
    /// The first entry whose index is not below the limit.
    pub(super) first_outside: Option<usize>,
    /// Whether each is above the one before it.
    pub(super) rise: bool,
}

pub(super) fn indices(index: Part<'_, u32>, limit: usize) -> Result<Indices> {
    let all = index.to_vec()?;
    Ok(Indices {
        first_outside: all.iter().position(|&it| it as usize >= limit),
        rise: all.is_sorted_by(|a, b| a < b),
    })
}

pub(super) struct Repeats {
    /// The least index that comes twice.
    pub(super) least: Option<usize>,
}

/// The indices are below `limit`.
pub(super) fn repeats(index: Part<'_, u32>, _limit: usize) -> Result<Repeats> {
    let mut all = index.to_vec()?;
    all.sort_unstable();
    Ok(Repeats { least: all.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0] as usize) })
}
