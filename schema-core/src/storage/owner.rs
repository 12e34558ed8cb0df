//! What never changes about a buffer, and what follows from its layout alone.

use super::states::States;
use super::{Bytes, overlap};
use crate::backend::{Command, Token};
use crate::parallel;
use crate::reflect::Layout;
use crate::{Accelerator, Error, Result};
use std::sync::Arc;

pub(crate) struct Owner {
    pub(crate) accelerator: Arc<dyn Accelerator>,
    pub(super) identity: usize,
    pub(crate) layout: Layout,
    pub(crate) label: String,
}

/// What tells an accelerator from every other that is alive.
#[inline]
pub(super) fn identity(accelerator: &dyn Accelerator) -> usize {
    std::ptr::from_ref(accelerator.counters()).addr()
}

impl Owner {
    pub(super) fn new(accelerator: &dyn Accelerator, layout: Layout) -> Self {
        let label = layout.description().to_string();
        Self { accelerator: accelerator.handle(), identity: identity(accelerator), layout, label }
    }

    pub(super) fn is_on(&self, accelerator: &dyn Accelerator) -> bool {
        self.identity == identity(accelerator)
    }

    /// Refuses any accelerator but the buffer's own.
    pub(crate) fn check(&self, accelerator: &dyn Accelerator) -> Result<()> {
        if self.is_on(accelerator) {
            return Ok(());
        }
        Err(Error::ForeignBuffer {
            buffer: self.label.clone(),
            owner: self.accelerator.name().into(),
            user: accelerator.name().into(),
        })
    }

    #[inline]
    pub(crate) fn all(&self) -> Bytes {
        0..self.layout.size()
    }

    pub(super) fn is_constrained(&self) -> bool {
        self.layout.description().constrained
    }

    pub(super) fn command(&self, after: Token) -> Command<'_> {
        Command { after, label: &self.label, bulk: false }
    }

    pub(super) fn lost(&self, cause: &Arc<Error>) -> Error {
        Error::Lost { buffer: self.label.clone(), cause: cause.clone() }
    }

    /// Whether `bytes` have more than lengths and padding, which no user can overwrite.
    pub(super) fn has_data(&self, bytes: &Bytes) -> bool {
        self.layout.leaves().iter().any(|leaf| leaf.dim.is_none() && overlap(&leaf.bytes(), bytes))
    }

    /// Refuses `bytes` if any of their data is lost. Else it gives those runs of them that are lost
    /// all the same, which the caller makes anew.
    #[inline]
    pub(super) fn refuse_lost(&self, states: &States, bytes: &Bytes) -> Result<Vec<Bytes>> {
        let check = |(run, cause)| if self.has_data(&run) { Err(self.lost(&cause)) } else { Ok(run) };
        states.losses(bytes).into_iter().map(check).collect()
    }

    /// Visits the place and the bytes of each length in `bytes` that is not zero.
    pub(crate) fn lengths(&self, bytes: &Bytes, mut visit: impl FnMut(Bytes, &[u8])) {
        self.layout.lengths(0, &mut |offset, scalar, value| {
            if value != 0 && bytes.contains(&offset) {
                visit(offset..offset + scalar.size(), &scalar.encode(value)[..scalar.size()]);
            }
        });
    }

    /// Writes what a new buffer holds in `bytes`: zeros, and its lengths.
    ///
    /// # Safety
    /// `host` is the start of the buffer, and nothing else uses `bytes`.
    pub(crate) unsafe fn initialize(&self, host: *mut u8, bytes: Bytes) {
        // SAFETY: the caller's promise. Ranges end on field boundaries, so a length is all inside.
        unsafe {
            parallel::zero(host.add(bytes.start), bytes.len());
            self.lengths(&bytes, |place, value| {
                host.add(place.start).copy_from_nonoverlapping(value.as_ptr(), value.len());
            });
        }
    }

    /// Makes the elements in `bytes` valid Rust values, or names the first that cannot be one.
    ///
    /// # Safety
    /// `host` is the start of the buffer, and `bytes` hold what a device left there.
    pub(super) unsafe fn sanitize(&self, host: *mut u8, bytes: &Bytes) -> Result<()> {
        let mut first = Ok(());
        for leaf in self.layout.leaves() {
            let inside = |byte: usize| byte.saturating_sub(leaf.offset).min(leaf.size());
            let (start, end) = (inside(bytes.start), inside(bytes.end));
            // SAFETY: the caller's promise; these elements are inside `bytes`.
            let outcome = unsafe { leaf.sanitize(start..end, host.add(leaf.offset + start)) };
            let place = || format!("{}.{}", self.layout.description(), leaf.path);
            first = first.and_then(|()| outcome.map_err(|bad| bad.into_error(&place())));
        }
        first
    }
}
