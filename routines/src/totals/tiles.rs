//! Totals for GPUs: each work-group walks a span a tile at a time, with neighbouring items on
//! neighbouring elements.

#![allow(clippy::needless_range_loop, reason = "loops of a fixed count are unrolled")]

use super::{SUM, combine};
use crate::Result;
use crate::tuned::GROUP;
use bufschema::kernel::Number;
use bufschema::prelude::*;

/// The elements of a tile for each item. It is odd, so that items' runs start in different banks,
/// and a tile of 64-bit totals fits the local memory that can be counted on.
const EACH: usize = 13;
const TILE: usize = GROUP * EACH;

/// A total takes two tiles at a time, so that enough bytes of 16-bit elements are in flight.
const PAIR: usize = 2 * EACH;
pub(super) const STEP: usize = GROUP * PAIR;

/// A group's items form a square of this side.
const SIDE: usize = GROUP.isqrt();

/// A value for each item. A row's last cell is for its total, and spreads the rows over the banks.
type Square<A> = [[Shared<A>; SIDE + 1]; SIDE];

/// This item's `N` elements from `first` on, which are a group apart.
#[device]
fn load<T: Number, A: Number, const N: usize>(values: &[T], first: usize, id: usize, neutral: A) -> [A; N] {
    let mut own = [neutral; N];
    if first + GROUP * N <= values.len() {
        for turn in 0..N {
            // SAFETY: all of them are inside. With no branch between them, the loads overlap.
            own[turn] = unsafe { *values.get_unchecked(first + id % GROUP + turn * GROUP) }.cast();
        }
    } else {
        for turn in 0..N {
            if first + id + turn * GROUP < values.len() {
                // SAFETY: it was just checked.
                own[turn] = unsafe { *values.get_unchecked(first + id + turn * GROUP) }.cast();
            }
        }
    }
    own
}

/// This item's share of the total of the tiles that start from `first` and before `end`.
#[device]
fn share<T: Number, A: Number, const HOW: u8>(
    values: &[T],
    first: usize,
    end: usize,
    id: usize,
    neutral: A,
) -> A {
    let mut total = neutral;
    for tile in (first..end).step_by(STEP) {
        let mut of_tile = neutral;
        for value in load::<T, A, PAIR>(values, tile, id, neutral) {
            of_tile = combine::<A, HOW>(of_tile, value);
        }
        total = combine::<A, HOW>(total, of_tile);
    }
    total
}

/// Some items each turn a row into the totals of what comes before each of its cells.
#[device]
fn scan_rows<A: Number, const HOW: u8>(square: &Square<A>, id: usize, neutral: A) {
    if id < SIDE {
        let mut total = neutral;
        for column in 0..SIDE {
            let cell = &square[id % SIDE][column];
            let value = cell.get();
            cell.set(total);
            total = combine::<A, HOW>(total, value);
        }
        square[id % SIDE][SIDE].set(total);
    }
}

/// After [`scan_rows`], the totals of the rows above this one, and of all.
#[device]
fn total_rows<A: Number, const HOW: u8>(square: &Square<A>, own_row: usize, neutral: A) -> (A, A) {
    let (mut above, mut all) = (neutral, neutral);
    for row in 0..SIDE {
        above = if row == own_row { all } else { above };
        all = combine::<A, HOW>(all, square[row][SIDE].get());
    }
    (above, all)
}

#[kernel(group = GROUP)]
fn total_tiles<T: Number, A: Number, const HOW: u8>(
    item: Item,
    values: &[T],
    span: usize,
    neutral: A,
    totals: &[Shared<A>],
    #[local] square: &Square<A>,
) {
    let (id, group) = (item.local_index() % GROUP, item.group_index());
    let end = (group * span + span).min(values.len());
    square[id / SIDE % SIDE][id % SIDE].set(share::<T, A, HOW>(values, group * span, end, id, neutral));
    item.barrier();
    scan_rows::<A, HOW>(square, id, neutral);
    item.barrier();
    if id == 0 && group < totals.len() {
        // SAFETY: it was just checked. A kernel that cannot fault needs no verdict read back.
        unsafe { totals.get_unchecked(group) }.set(total_rows::<A, HOW>(square, 0, neutral).1);
    }
}

#[kernel(group = GROUP)]
fn scan_tiles<T: Number, A: Number>(
    item: Item,
    from: &[T],
    span: usize,
    totals: &[A],
    to: &[Shared<A>],
    #[local] tile: &[Shared<A>; TILE],
    #[local] square: &Square<A>,
) {
    let (id, group) = (item.local_index() % GROUP, item.group_index());
    let (row, column) = (id / SIDE % SIDE, id % SIDE);
    square[row][column].set(share::<A, A, SUM>(&totals[..group], 0, group, id, A::ZERO));
    item.barrier();
    scan_rows::<A, SUM>(square, id, A::ZERO);
    item.barrier();
    let start = total_rows::<A, SUM>(square, row, A::ZERO).1;
    let mut done = A::ZERO;

    for first in (group * span..(group * span + span).min(from.len())).step_by(TILE) {
        // The tile passes through local memory, so that each item gets a run of neighbours.
        let mut own = load::<T, A, EACH>(from, first, id, A::ZERO);
        for turn in 0..EACH {
            tile[turn * GROUP + id].set(own[turn]);
        }
        item.barrier();
        let mut sum = A::ZERO;
        for turn in 0..EACH {
            own[turn] = sum;
            sum += tile[id * EACH + turn].get();
        }
        square[row][column].set(sum);
        item.barrier();
        scan_rows::<A, SUM>(square, id, A::ZERO);
        item.barrier();
        let (above, all) = total_rows::<A, SUM>(square, row, A::ZERO);
        let before = done + (above + square[row][column].get());
        for turn in 0..EACH {
            tile[id * EACH + turn].set(start + (before + own[turn]));
        }
        done += all;
        item.barrier();
        for turn in 0..EACH {
            if first + turn * GROUP + id < to.len() {
                // SAFETY: it was just checked.
                unsafe { to.get_unchecked(first + turn * GROUP + id) }.set(tile[turn * GROUP + id].get());
            }
        }
    }
}

/// `span` is whole steps.
pub(super) fn total<T: Number, A: Number, const HOW: u8>(
    values: Part<'_, T>,
    span: usize,
    neutral: A,
    totals: PartMut<'_, A>,
) -> Result<()> {
    total_tiles::launch::<T, A, HOW>(
        values.accelerator(),
        totals.len() * GROUP,
        (values, span, neutral, totals),
    )?;
    Ok(())
}

pub(super) fn scan<T: Number, A: Number>(
    from: Part<'_, T>,
    span: usize,
    totals: Part<'_, A>,
    to: PartMut<'_, A>,
) -> Result<()> {
    scan_tiles::launch::<T, A>(
        from.accelerator(),
        from.len().div_ceil(span) * GROUP,
        (from, span, totals, to),
    )?;
    Ok(())
}
