//! The arguments and the items of a launch, as a kernel's native code gets them.

use crate::Schema;
use crate::kernel::Item;
use crate::kernel::argument::{Bound, Plain, Use, View};
use crate::kernel::fault::Outcome;
use crate::kernel::launch::Launch;
use crate::schema::cursor::Cursor;
use std::ops::Range;
use std::ptr;

/// A launch whose arguments are ready on the host.
///
/// Each `unsafe fn` here needs the index of an argument of the kind and type that it gives.
pub struct Frame<'a> {
    pub(super) launch: &'a Launch<'a>,
    /// The start of each argument's buffer.
    starts: &'a [*mut u8],
}

// SAFETY: items only share what they read and what is in cells, and all of that is `Sync`.
unsafe impl Sync for Frame<'_> {}

/// A parameter that is neither a reference nor `#[each]`. `K` tells a value from a view.
pub trait Received<K> {
    /// The same type, with a lifetime that ends with the launch whatever the parameter claims.
    type Lent<'a>;

    /// # Safety
    /// See [`Frame`].
    unsafe fn receive<'a>(frame: &Frame<'a>, index: usize) -> Self::Lent<'a>;
}

impl<T: Plain> Received<()> for T {
    type Lent<'a> = T;

    #[inline]
    unsafe fn receive<'a>(frame: &Frame<'a>, index: usize) -> Self::Lent<'a> {
        let Bound::Value(start, ..) = frame.launch.arguments()[index].0 else {
            unreachable!("it is a value")
        };
        // SAFETY: the caller's promise.
        unsafe { start.cast::<T>().read() }
    }
}

impl<V: View> Received<V> for V {
    type Lent<'a> = <V::Schema as Schema>::Ref<'a>;

    #[inline]
    unsafe fn receive<'a>(frame: &Frame<'a>, index: usize) -> Self::Lent<'a> {
        let Bound::View(region) = &frame.launch.arguments()[index].0 else { unreachable!("it is a view") };
        let cursor = Cursor {
            storage: region.storage,
            layout: &region.storage.owner.layout,
            base: 0,
            host: frame.starts[index],
        };
        // SAFETY: the whole buffer is borrowed and ready.
        unsafe { V::Schema::__view(cursor) }
    }
}

/// An `#[each]` argument.
pub struct Each<T> {
    start: *mut T,
    chunk: usize,
}

impl<T> Each<T> {
    /// The item's element.
    ///
    /// # Safety
    /// The item is of this launch.
    #[inline(always)]
    pub unsafe fn element(&self, item: Item) -> *mut T {
        // SAFETY: the launch has checked that there is one for each item.
        unsafe { self.start.add(item.index()) }
    }

    /// The item's elements.
    ///
    /// # Safety
    /// The item is of this launch.
    #[inline(always)]
    pub unsafe fn chunk(&self, item: Item) -> *mut [T] {
        // SAFETY: the launch has checked that there is one for each item.
        ptr::slice_from_raw_parts_mut(unsafe { self.start.add(item.index() * self.chunk) }, self.chunk)
    }
}

#[allow(clippy::missing_safety_doc, reason = "the promise is stated once, above")]
impl<'a> Frame<'a> {
    pub(super) fn new(launch: &'a Launch<'a>, starts: &'a [*mut u8]) -> Self {
        Self { launch, starts }
    }

    /// The number of groups, or of items if the kernel has no groups.
    pub(super) fn units(&self) -> usize {
        let volume = |sizes: [usize; 3]| sizes.iter().product::<usize>();
        self.launch
            .module()
            .group
            .map_or(volume(self.launch.items()), |group| volume(self.launch.items()) / volume(group))
    }

    /// A value or a view.
    #[inline]
    pub unsafe fn passed<P: Received<K>, K>(&self, index: usize) -> P::Lent<'a> {
        // SAFETY: the caller's promise.
        unsafe { P::receive(self, index) }
    }

    #[inline]
    fn array<T>(&self, index: usize) -> (*mut T, usize, Use) {
        let Bound::Array(region, _, how) = &self.launch.arguments()[index].0 else {
            unreachable!("it is an array")
        };
        (
            self.starts[index].wrapping_add(region.bytes.start).cast(),
            region.bytes.len() / size_of::<T>(),
            *how,
        )
    }

    /// An array of elements, or of cells.
    #[inline]
    pub unsafe fn slice<T>(&self, index: usize) -> &'a [T] {
        let (start, len, _) = self.array(index);
        // SAFETY: the caller's promise, and a cell has the layout of what it holds.
        unsafe { std::slice::from_raw_parts(start, len) }
    }

    /// An element or a cell, or a fixed array of cells.
    #[inline]
    pub unsafe fn reference<T>(&self, index: usize) -> &'a T {
        // SAFETY: the caller's promise, and the launch has checked the length.
        unsafe { &*self.array::<u8>(index).0.cast() }
    }

    /// An `#[each]` array.
    #[inline]
    pub unsafe fn each<T>(&self, index: usize) -> Each<T> {
        let (start, _, how) = self.array(index);
        Each { start, chunk: if let Use::Chunks(len) = how { len } else { 1 } }
    }

    /// Runs some items, with the widest vector instructions that this processor has.
    #[inline]
    pub fn items(&self, range: Range<usize>, run: impl Fn(Item) -> Outcome<()>) -> Outcome<()> {
        let items = self.launch.items();
        widest(
            #[inline(always)]
            move || {
                let [width, height, _] = items;
                let (mut next, mut row) =
                    (range.start, if range.start < width { 0 } else { range.start / width });
                while next < range.end {
                    let (y, z) = if row < height { (row, 0) } else { (row % height, row / height) };
                    let end = range.end.min((row + 1) * width);
                    for x in next - row * width..end - row * width {
                        run(Item::new(items, items, [1; 3], [x, y, z], [0; 3]))?;
                    }
                    (next, row) = (end, row + 1);
                }
                Ok(())
            },
        )
    }
}

/// Calls `work`, which is inlined into a copy for each set of instructions.
#[inline(always)]
pub(super) fn widest<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! with {
            ($($feature:tt)*) => {
                if $(std::arch::is_x86_feature_detected!($feature))&&* {
                    $(#[target_feature(enable = $feature)])*
                    fn run<R>(work: impl FnOnce() -> R) -> R {
                        work()
                    }
                    // SAFETY: the processor has these instructions.
                    return unsafe { run(work) };
                }
            };
        }
        // Without optimisation a copy is no faster, and only takes time to build.
        if !cfg!(debug_assertions) {
            with!("avx512f" "avx512bw" "avx512dq" "avx512vl" "bmi1" "bmi2" "lzcnt" "popcnt");
            with!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt");
        }
    }
    work()
}
