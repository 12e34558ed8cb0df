//! Work-groups on the host. One thread runs a group's items in turn, each up to its next barrier.

use super::frame::{Frame, widest};
use crate::kernel::Item;
use crate::kernel::fault::Outcome;
use crate::kernel::shared::Cells;
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

/// Lets the group's other items run, once.
#[derive(Default)]
pub struct Barrier(bool);

impl Future for Barrier {
    type Output = ();

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if std::mem::replace(&mut self.0, true) { Poll::Ready(()) } else { Poll::Pending }
    }
}

/// The memory of a `#[local]` parameter.
pub struct LocalMemory<T>(Box<MaybeUninit<UnsafeCell<T>>>);

impl<T: Cells> Default for LocalMemory<T> {
    fn default() -> Self {
        Self(Box::new_uninit())
    }
}

impl<T: Cells> LocalMemory<T> {
    /// Sets it to zeros.
    ///
    /// # Safety
    /// No reference from [`get`](Self::get) is in use.
    #[inline(always)]
    pub unsafe fn clear(&self) {
        // SAFETY: the caller's promise.
        unsafe { UnsafeCell::raw_get(self.0.as_ptr()).write_bytes(0, 1) }
    }

    /// # Safety
    /// It was cleared.
    #[inline(always)]
    pub unsafe fn get(&self) -> &T {
        // SAFETY: zeros are valid cells.
        unsafe { &*UnsafeCell::raw_get(self.0.as_ptr()) }
    }
}

impl Frame<'_> {
    /// Runs some groups. `begin` is called before each, while no item is alive.
    #[inline]
    pub fn groups<F: Future<Output = Outcome<()>>>(
        &self,
        range: Range<usize>,
        begin: impl Fn(),
        start: impl Fn(Item) -> F,
    ) -> Outcome<()> {
        let (items, size) = (self.launch.items(), self.launch.module().group.unwrap_or([1; 3]));
        let groups = std::array::from_fn(|axis| items[axis] / size[axis]);
        let mut running = Vec::with_capacity(size.iter().product());
        let mut context = Context::from_waker(Waker::noop());
        widest(
            #[inline(always)]
            move || {
                for group in range {
                    let group =
                        [group % groups[0], group / groups[0] % groups[1], group / groups[0] / groups[1]];
                    running.clear();
                    begin();
                    for (y, z) in (0..size[2]).flat_map(|z| (0..size[1]).map(move |y| (y, z))) {
                        running.extend(
                            (0..size[0]).map(|x| start(Item::new(items, groups, size, group, [x, y, z]))),
                        );
                    }
                    // Every item reaches the same barriers, so all end in the same round.
                    let mut has_ended = false;
                    while !has_ended {
                        for item in &mut running {
                            // SAFETY: from its first poll on, it stays in place until it is dropped.
                            has_ended |= unsafe { Pin::new_unchecked(item) }.poll(&mut context)?.is_ready();
                        }
                    }
                }
                Ok(())
            },
        )
    }
}
