//! Reductions and scans. Both cut their input into spans, and total each span first.

mod runs;
mod summand;
mod tiles;

pub use summand::Summand;

use crate::error::same_size;
use crate::{Result, scratch, tuned};
use bufschema::kernel::Number;
use bufschema::{Accelerator, Part, PartMut, device};
use summand::Total;

/// How [`reduce`] makes one value of many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// The sum. Integers wrap.
    Sum,
    /// The least that is not a NaN. With none, the greatest value of the type.
    Min,
    /// The greatest that is not a NaN. With none, the least value of the type.
    Max,
}

const SUM: u8 = Reduction::Sum as u8;
const MIN: u8 = Reduction::Min as u8;
const MAX: u8 = Reduction::Max as u8;

/// A NaN as `value` changes no minimum or maximum.
#[device]
fn combine<A: Number, const HOW: u8>(total: A, value: A) -> A {
    if HOW == SUM {
        total + value
    } else if if HOW == MIN { value < total } else { value > total } {
        value
    } else {
        total
    }
}

/// The total of the elements. It waits for the result.
///
/// # Errors
/// The accelerator failed.
pub fn reduce<'a, T: Summand>(how: Reduction, values: impl Into<Part<'a, T>>) -> Result<T::Total> {
    let values = values.into();
    Cut::best(values.accelerator()).reduce(how, values)
}

/// Sets each `to[i]` to the sum of `from[..i]`. Integers wrap.
///
/// # Errors
/// The lengths differ, or the accelerators do.
pub fn exclusive_scan<'a, 'b, T: Summand>(
    from: impl Into<Part<'a, T>>,
    to: impl Into<PartMut<'b, T::Total>>,
) -> Result<()> {
    let (from, to) = (from.into(), to.into());
    same_size("exclusive_scan", ("the length of `to`", to.len()), ("`from`", from.len()))?;
    Cut::best(from.accelerator()).scan(from, to)
}

/// Who takes a span.
#[derive(Clone, Copy, Debug)]
enum Cut {
    /// One item, as suits a CPU.
    Runs,
    /// A work-group, as suits a GPU. There are at most this many.
    Tiles { groups: usize },
}

impl Cut {
    fn best(accelerator: &dyn Accelerator) -> Self {
        tuned::gpu(accelerator)
            .map_or(Self::Runs, |cl| Self::Tiles { groups: 32 * cl.device().compute_units })
    }

    fn span(self, len: usize) -> usize {
        match self {
            Self::Runs => runs::SPAN,
            Self::Tiles { groups } => len.div_ceil(groups).max(1).next_multiple_of(tiles::STEP),
        }
    }

    /// Lends `work` the total of each span.
    fn with_totals<T: Number, A: Number, const HOW: u8, R>(
        self,
        values: Part<'_, T>,
        neutral: A,
        work: impl FnOnce(Part<'_, A>) -> Result<R>,
    ) -> Result<R> {
        let span = self.span(values.len());
        scratch::with(values.accelerator(), values.len().div_ceil(span), |mut totals| {
            match self {
                Self::Runs => runs::total::<T, A, HOW>(values, neutral, totals.as_mut())?,
                Self::Tiles { .. } => tiles::total::<T, A, HOW>(values, span, neutral, totals.as_mut())?,
            }
            work(totals.as_ref())
        })
    }

    fn reduce<T: Summand>(self, how: Reduction, values: Part<'_, T>) -> Result<T::Total> {
        match how {
            Reduction::Sum => self.fold::<T, _, SUM>(values, Number::ZERO, Total::plus),
            Reduction::Min => self.fold::<T, _, MIN>(values, Total::GREATEST, combine::<_, MIN>),
            Reduction::Max => self.fold::<T, _, MAX>(values, Total::LEAST, combine::<_, MAX>),
        }
    }

    fn fold<T: Number, A: Number, const HOW: u8>(
        self,
        values: Part<'_, T>,
        neutral: A,
        join: impl Fn(A, A) -> A,
    ) -> Result<A> {
        let mut totals = self.with_totals::<T, A, HOW, _>(values, neutral, |totals| Ok(totals.to_vec()?))?;
        // By halves, so that rounding errors grow with the logarithm of the length.
        while totals.len() > 1 {
            let kept = totals.len().div_ceil(2);
            let (front, back) = totals.split_at_mut(kept);
            front.iter_mut().zip(back).for_each(|(total, other)| *total = join(*total, *other));
            totals.truncate(kept);
        }
        Ok(totals.pop().unwrap_or(neutral))
    }

    fn scan<T: Number, A: Number>(self, from: Part<'_, T>, to: PartMut<'_, A>) -> Result<()> {
        let span = self.span(from.len());
        // Nothing comes before a lone span.
        let summed = if from.len() > span { from } else { from.slice(..0)? };
        self.with_totals::<T, A, SUM, _>(summed, A::ZERO, |totals| match self {
            Self::Runs => runs::scan(from, totals, to),
            Self::Tiles { .. } => tiles::scan(from, span, totals, to),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Cut, Reduction};
    use bufschema::prelude::*;

    /// Only a GPU chooses tiles, so no other test reaches them without one.
    #[test]
    fn tiles_give_exact_totals() {
        let (rng, cut) = (&mut fastrand::Rng::with_seed(1), Cut::Tiles { groups: 5 });
        for accelerator in [OpenCl::new().unwrap().handle(), Host::new().handle()] {
            for len in [0, 1, 257, super::tiles::STEP, super::tiles::STEP + 1, 50_001] {
                let values: Vec<_> = (0..len).map(|_| rng.i16(..)).collect();
                let (from, wide) = (
                    S16Array::from_slice(&accelerator, &values).unwrap(),
                    values.iter().map(|&it| i32::from(it)),
                );
                let mut to = S32Array::create(&accelerator, len).unwrap();
                cut.scan(from.part(), to.part_mut()).unwrap();
                let sums = wide.clone().scan(0, |sum, it| Some(std::mem::replace(sum, *sum + it)));
                assert!(to.to_vec().unwrap().into_iter().eq(sums), "{accelerator:?}, {len}");
                assert_eq!(cut.reduce(Reduction::Sum, from.part()).unwrap(), wide.clone().sum::<i32>());
                assert_eq!(cut.reduce(Reduction::Max, from.part()).unwrap(), wide.fold(i32::MIN, i32::max));
            }
        }
    }
}
