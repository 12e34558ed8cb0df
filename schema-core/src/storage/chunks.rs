//! Cuts a launch into chunks, so that its uploads, its kernel and a later download overlap.
//!
//! Each chunk is queued right after its own upload: with all the uploads queued first, NVIDIA's
//! driver holds every download back until the last chunk ends. Nothing is downloaded here. A
//! download is cut where the chunks that wrote it end, so each piece follows only its own.

use super::submit::{INLINE, Region, Submission, admit, queue};
use super::{Sides, either};
use crate::backend::{Access, Token};
use crate::{Accelerator, Result};
use smallvec::SmallVec;
use std::ops::Range;

/// A chunk uploads at least this much, so that its commands cost little beside its bytes.
const LEAST_UPLOAD: usize = 2 << 20;
/// Only the first upload and the last download overlap with nothing, so more would gain little.
const MOST_CHUNKS: usize = 32;

/// A launch whose items each have their own bytes in some regions, one after another.
#[derive(Clone, Copy, Debug)]
pub struct Sweep<'a> {
    /// The number of items.
    pub items: usize,
    /// What a chunk's first item must be a multiple of. It is not 0.
    pub granule: usize,
    /// For each region, the bytes of one item, or `None` if any item may use all of it.
    pub strides: &'a [Option<usize>],
}

impl Sweep<'_> {
    fn swept<'r>(&self, regions: &'r [Region<'r>]) -> impl Iterator<Item = (&'r Region<'r>, usize)> + Clone {
        regions.iter().zip(self.strides).filter_map(|(region, stride)| Some((region, (*stride)?)))
    }

    /// The items in a chunk, if there is enough to upload for several.
    #[inline]
    fn chunk(&self, regions: &[Region<'_>]) -> Option<usize> {
        let swept = self.swept(regions).map(|(region, _)| region);
        if swept.clone().map(|region| region.bytes.len()).sum::<usize>() < 2 * LEAST_UPLOAD {
            return None;
        }
        let stale = swept.map(|region| match region.storage.lock().get() {
            Sides::Discrete(it) if it.allows_overlap => it.states.only_on_host(&region.bytes),
            _ => 0,
        });
        let chunks = (stale.sum::<usize>() / LEAST_UPLOAD).clamp(1, MOST_CHUNKS);
        Some(self.items.div_ceil(chunks).next_multiple_of(self.granule)).filter(|chunk| *chunk < self.items)
    }
}

/// As [`submit`](super::submit()), but `enqueue` may be called several times, each with some of
/// the items. The regions are borrowed throughout, so the result is that of one launch.
///
/// # Errors
/// As for `submit`. If some items had been queued by then, what they could write is lost.
///
/// # Safety
/// As for `submit`. Items keep to their own bytes, and each region has enough for all of them.
#[inline]
pub unsafe fn submit_in_chunks(
    accelerator: &dyn Accelerator,
    regions: &[Region<'_>],
    sweep: Sweep<'_>,
    mut enqueue: impl FnMut(&Submission<'_>, Range<usize>) -> Result<()>,
) -> Result<Token> {
    admit(accelerator, regions)?;
    // SAFETY: the caller's promise.
    unsafe {
        match sweep.chunk(regions) {
            None => queue(regions, |submission| enqueue(submission, 0..sweep.items)),
            Some(chunk) => overlap(regions, sweep, chunk, &mut enqueue),
        }
    }
}

/// # Safety
/// As for [`submit_in_chunks`].
unsafe fn overlap(
    regions: &[Region<'_>],
    sweep: Sweep<'_>,
    chunk: usize,
    enqueue: &mut dyn FnMut(&Submission<'_>, Range<usize>) -> Result<()>,
) -> Result<Token> {
    // Were a later chunk to find these, the outputs would be lost too.
    for Region { storage, bytes, .. } in regions {
        either!(storage.lock().get(), it => storage.owner.refuse_lost(&it.states, bytes))?;
    }
    let mut token = Token::DONE;
    for start in (0..sweep.items).step_by(chunk) {
        let items = start..sweep.items.min(start + chunk);
        let narrow = |(region, stride): (&Region<'_>, &Option<usize>)| {
            let byte = |item| region.bytes.start + item * stride.unwrap_or(0);
            stride.map_or(region.bytes(), |_| byte(items.start)..byte(items.end))
        };
        let parts = regions.iter().zip(sweep.strides).map(|it| Region { bytes: narrow(it), ..it.0.clone() });
        let parts: SmallVec<[_; INLINE]> = parts.collect();
        // SAFETY: the caller's promise.
        match unsafe { queue(&parts, |submission| enqueue(submission, items.clone())) } {
            Ok(queued) => token = token.join(queued),
            // `queue` knows whether this chunk ran, and no other has.
            Err(error) if start == 0 => return Err(error),
            Err(error) => {
                for region in regions.iter().filter(|region| region.access() == Access::Write) {
                    region.storage.lock().get_mut().lose(region.bytes(), &error);
                }
                return Err(error);
            }
        }
    }
    Ok(token)
}
