//! Keeps the memory of dropped buffers for reuse. The core zeroes it lazily, or overwrites it.

use super::Block;
use super::pinned::{Pinned, Slab};
use super::scratch::ScratchBlock;
use super::shared::Mapped;
use crate::context::Context;
use bufschema_core::Result;
use bufschema_core::backend::alignment_for;
use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Bounds the search, and the driver's objects that are held.
const MOST_ITEMS: usize = 1024;

pub(crate) struct Pools {
    pub(super) device: Pool<Block>,
    pub(super) scratch: Pool<ScratchBlock>,
    pub(super) shared: Pool<Mapped>,
    pub(super) pinned: Pool<Pinned>,
    /// What small pinned blocks are cut from, and how much of it is used.
    pub(super) slab: Mutex<Option<(Arc<Slab>, usize)>>,
}

impl Pools {
    pub(crate) fn new(cap: usize) -> Self {
        Self {
            device: Pool::new(cap - cap / 4),
            scratch: Pool::new(cap / 4),
            shared: Pool::new(cap),
            pinned: Pool::new(cap),
            slab: Mutex::new(None),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.device.lock().bytes
            + self.scratch.lock().bytes
            + self.shared.lock().bytes
            + self.pinned.lock().bytes
    }

    /// Frees everything, and says whether there was anything.
    pub(crate) fn clear(&self) -> bool {
        self.device.clear() | self.scratch.clear() | self.shared.clear() | self.pinned.clear()
    }
}

/// Items by size, the least recently used first.
pub(super) struct Pool<T> {
    cap: usize,
    idle: Mutex<Idle<T>>,
}

struct Idle<T> {
    items: VecDeque<(usize, T)>,
    bytes: usize,
}

impl<T> Pool<T> {
    fn new(cap: usize) -> Self {
        Self { cap, idle: Mutex::new(Idle { items: VecDeque::new(), bytes: 0 }) }
    }

    fn lock(&self) -> MutexGuard<'_, Idle<T>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, size: usize) -> Option<T> {
        let mut idle = self.lock();
        let index = idle.items.iter().rposition(|(other, _)| *other == size)?;
        idle.bytes -= size;
        idle.items.remove(index).map(|(_, item)| item)
    }

    fn give(&self, size: usize, item: T) {
        if size > self.cap {
            return;
        }
        // Declared first, so that the slow frees come after the lock is released.
        let mut evicted = Vec::new();
        let mut idle = self.lock();
        idle.items.push_back((size, item));
        idle.bytes += size;
        while (idle.bytes > self.cap || idle.items.len() > MOST_ITEMS)
            && let Some((size, item)) = idle.items.pop_front()
        {
            idle.bytes -= size;
            evicted.push(item);
        }
    }

    fn clear(&self) -> bool {
        let old = std::mem::replace(&mut *self.lock(), Idle { items: VecDeque::new(), bytes: 0 });
        !old.items.is_empty()
    }
}

/// Something that has a pool.
pub(super) trait Reusable: Sized {
    fn pool(pools: &Pools) -> &Pool<Self>;
    fn create(context: &Context, size: usize) -> Result<Self>;
}

/// An item that goes back to its pool when it is dropped. No command may use it by then.
pub(super) struct Pooled<T: Reusable> {
    item: Option<T>,
    size: usize,
    pub(super) context: Arc<Context>,
}

impl<T: Reusable> Pooled<T> {
    /// Sizes are rounded up by under 2%, so that similar ones match.
    pub(super) fn new(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        let step = (bytes.next_power_of_two() / 128).max(64);
        // An empty buffer can be of any alignment, which its size must then keep.
        let least = if bytes == 0 { alignment_for(0) } else { bytes };
        let size = Some(least.next_multiple_of(step)).filter(|&size| size <= context.device.largest_buffer);
        let size = size.unwrap_or(bytes);
        let item = T::pool(&context.pools).take(size).map_or_else(|| T::create(context, size), Ok)?;
        Ok(Self { item: Some(item), size, context: context.clone() })
    }

    /// Takes it out, so that it is freed and not reused.
    pub(super) fn into_inner(mut self) -> T {
        self.item.take().expect("only dropping empties it")
    }
}

impl<T: Reusable> Deref for Pooled<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.item.as_ref().expect("only dropping empties it")
    }
}

impl<T: Reusable> DerefMut for Pooled<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.item.as_mut().expect("only dropping empties it")
    }
}

impl<T: Reusable> Drop for Pooled<T> {
    fn drop(&mut self) {
        if let Some(item) = self.item.take() {
            T::pool(&self.context.pools).give(self.size, item);
        }
    }
}
