//! Times contestants in turns, so that a change in the machine's speed meets them all.

use anyhow::Result;
use std::time::{Duration, Instant};

/// One contestant. A call does the work once, and returns when it has ended.
type Work<'a> = &'a mut dyn FnMut() -> Result<()>;

/// A sample repeats quick work for this long, so that cold caches and the clock cost little.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(2);
const TIME_FOR_EACH: Duration = Duration::from_millis(120);
const FEWEST_SAMPLES: usize = 5;

/// The median time of one call of each, after a warm-up.
pub fn race<const N: usize>(mut contestants: [Work<'_>; N]) -> Result<[Duration; N]> {
    let mut repeats = [1; N];
    for (work, repeats) in contestants.iter_mut().zip(&mut repeats) {
        // Twice, since work that only moves what has changed takes another path the first time.
        sample(work, 2)?;
        while sample(work, *repeats)? < SHORTEST_SAMPLE.as_secs_f64() / f64::from(*repeats) {
            *repeats *= 2;
        }
    }
    let mut samples: [Vec<f64>; N] = std::array::from_fn(|_| Vec::new());
    let start = Instant::now();
    while samples[0].len() < FEWEST_SAMPLES || start.elapsed() < TIME_FOR_EACH * N as u32 {
        for ((work, repeats), samples) in contestants.iter_mut().zip(repeats).zip(&mut samples) {
            samples.push(sample(work, repeats)?);
        }
    }
    Ok(samples.map(|samples| Duration::from_secs_f64(median(samples))))
}

fn sample(work: &mut Work<'_>, repeats: u32) -> Result<f64> {
    let start = Instant::now();
    (0..repeats).try_for_each(|_| work())?;
    Ok(start.elapsed().as_secs_f64() / f64::from(repeats))
}

/// The middle one of some samples.
pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
