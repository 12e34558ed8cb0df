//! Runs a Rust kernel on the host's threads.

mod frame;
mod group;

pub use frame::Frame;
pub use group::{Barrier, LocalMemory};

use super::fault::{Cause, Fault};
use super::launch::Launch;
use super::{Site, argument::Binding};
use crate::backend::Token;
use crate::storage::Intent;
use crate::{Accelerator, Completion, Result};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Shorter work stays on the caller's thread: waking others would take as long.
const WORTH_SHARING: Duration = Duration::from_micros(40);
/// So many pieces for each thread even out items of different lengths.
const PIECES_PER_THREAD: usize = 64;
/// A shorter piece would mostly be overhead.
const SHORTEST_PIECE: Duration = Duration::from_micros(8);

/// Runs the launch to its end. No lock is held meanwhile.
pub(crate) fn run(accelerator: &dyn Accelerator, launch: &Launch<'_>) -> Result<Completion> {
    let start = |argument: &Binding<'_>| {
        let Some(region) = argument.region() else { return Ok(std::ptr::null_mut()) };
        let intent = if region.intent == Intent::Read { Intent::Read } else { Intent::Write };
        // SAFETY: the region is borrowed as its intent needs.
        unsafe { region.storage.host(region.bytes(), intent) }
    };
    let mut starts: SmallVec<[_; 16]> = SmallVec::new();
    for argument in launch.arguments() {
        starts.push(start(argument)?);
    }
    accelerator.counters().launched();
    if let Err((reason, site)) = share(launch, &Frame::new(launch, &starts)) {
        let error = site.copied().unwrap_or(Site::NONE).fault(launch.module().name, reason);
        launch.outputs().for_each(|region| region.storage.spoil(region.bytes(), &error));
        return Err(error);
    }
    Ok(launch.completion(accelerator, Token::DONE, None))
}

/// The kernel's last launch tells how long this one may take. As its arguments can change that,
/// one that seemed short is shared after all if its first items were slow.
fn share(launch: &Launch<'_>, frame: &Frame<'_>) -> Result<(), Cause> {
    let code = launch.run;
    // SAFETY: the frame holds this kernel's arguments, and each item or group is run once.
    let run = |units: Range<usize>| unsafe { code(frame, units) }.map_err(Fault::cause);
    let (count, cost) = (frame.units(), &launch.prepared.cost);
    let note = |nanoseconds: u64, units: usize| {
        cost.store((nanoseconds.saturating_mul(16) / units as u64).clamp(1, u32::MAX.into()) as u32, Relaxed);
    };
    let units_in = |time: Duration| time.as_nanos() as usize * 16 / cost.load(Relaxed) as usize;
    let mut done = 0;
    if count == 1 || count <= units_in(WORTH_SHARING) {
        let began = Instant::now();
        done = if count < 128 { count.div_ceil(8) } else { (count / 8) & !15 };
        run(0..done)?;
        let first = began.elapsed();
        if done == count || first < WORTH_SHARING / 4 {
            run(done..count)?;
            note(began.elapsed().as_nanos() as u64, count);
            return Ok(());
        }
        note(first.as_nanos() as u64, done);
    }
    let (left, threads) = (count - done, rayon::current_num_threads());
    let shortest = units_in(SHORTEST_PIECE).min(left / (2 * threads));
    let len = (left / (threads * PIECES_PER_THREAD)).max(shortest).max(1);
    // Whole cache lines and vectors, where there are enough items.
    let len = if len > 64 { len & !63 } else { len };
    let spent = AtomicU64::new(0);
    (0..left.div_ceil(len)).into_par_iter().try_for_each(|piece| {
        let (start, began) = (done + piece * len, Instant::now());
        run(start..count.min(start + len))?;
        spent.fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
        Ok(())
    })?;
    note(spent.into_inner(), left);
    Ok(())
}
