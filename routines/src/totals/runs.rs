//! Totals for CPUs: each item walks a span from its start to its end.

use super::combine;
use crate::{Result, scratch};
use bufschema::kernel::Number;
use bufschema::prelude::*;

pub(super) const SPAN: usize = 1 << 14;

/// So many totals are kept apart, which makes vectors of them.
const LANES: usize = 32;

/// A scan's running sum starts afresh this often, which keeps rounding errors small.
const BLOCK: usize = 128;

#[kernel]
fn total_runs<T: Number, A: Number, const HOW: u8>(
    item: Item,
    values: &[T],
    neutral: A,
    #[each] total: &mut A,
) {
    let first = item.index() * SPAN;
    let run = &values[first..(first + SPAN).min(values.len())];
    let mut lanes = [neutral; LANES];
    for row in 0..run.len() / LANES {
        let row = &run[row * LANES..row * LANES + LANES];
        for lane in 0..LANES {
            lanes[lane] = combine::<A, HOW>(lanes[lane], row[lane].cast());
        }
    }
    let mut all = neutral;
    for value in &run[run.len() / LANES * LANES..] {
        all = combine::<A, HOW>(all, (*value).cast());
    }
    for lane in lanes {
        all = combine::<A, HOW>(all, lane);
    }
    *total = all;
}

/// `starts` has the sum of all that comes before each span.
#[kernel]
fn scan_runs<T: Number, A: Number>(item: Item, from: &[T], span: usize, starts: &[A], to: &[Shared<A>]) {
    let first = item.index() * span;
    let end = (first + span).min(from.len());
    let mut before = if first == 0 { A::ZERO } else { starts[item.index()] };
    for block in (first..end).step_by(BLOCK) {
        let mut sum = A::ZERO;
        for index in block..(block + BLOCK).min(end) {
            to[index].set(before + sum);
            sum += from[index].cast();
        }
        before += sum;
    }
}

pub(super) fn total<T: Number, A: Number, const HOW: u8>(
    values: Part<'_, T>,
    neutral: A,
    totals: PartMut<'_, A>,
) -> Result<()> {
    let grid = Grid::new(totals.len()).group(1);
    total_runs::launch::<T, A, HOW>(values.accelerator(), grid, (values, neutral, totals))?;
    Ok(())
}

pub(super) fn scan<T: Number, A: Number>(
    from: Part<'_, T>,
    totals: Part<'_, A>,
    to: PartMut<'_, A>,
) -> Result<()> {
    let (accelerator, grid) = (from.accelerator(), Grid::new(from.len().div_ceil(SPAN)).group(1));
    scratch::with(accelerator, totals.len(), |mut starts| {
        let items = totals.len().min(1);
        scan_runs::launch::<A, A>(accelerator, items, (totals, totals.len(), totals, starts.as_mut()))?;
        scan_runs::launch::<T, A>(accelerator, grid, (from, SPAN, starts.as_ref(), to))?;
        Ok(())
    })
}
