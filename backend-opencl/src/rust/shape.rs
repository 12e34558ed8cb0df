//! Chooses how a launch is laid over a device's work-items.

use crate::{Device, DeviceKind};
use bufschema_core::backend::ir::{Module, Parameter, Statement, Type};
use bufschema_core::backend::{Launch, Word};

/// A GPU reaches its bandwidth when each of its work-items moves this many bytes at once.
const WIDE_BYTES: usize = 16;
/// Fewer items don't fill a GPU, and are not worth another build.
const FEWEST_WIDE: usize = 1 << 18;
/// Short items in this many rows share the work that depends on their column alone.
const STEPS: usize = 4;

/// What the source of a kernel depends on, besides its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variant {
    pub(super) rank: usize,
    /// Whether every id and length fits 31 bits, and every index into a buffer fits 32.
    /// A GPU's 64-bit arithmetic takes twice as long.
    pub(super) is_narrow: bool,
    /// Whether the device runs work-items beyond the grid, which must do nothing.
    pub(super) has_tail: bool,
    /// How many neighbouring items of a row each work-item runs.
    pub(super) width: usize,
    /// For how many steps along the last axis each work-item runs, if that is not the first.
    pub(super) steps: usize,
    pub(super) ending: Ending,
    pub(super) has_ptx: bool,
    /// Whether the compiler must not know the arguments of float functions.
    pub(super) hides_floats: bool,
}

/// What an item does once it has faulted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// It goes on with zeros and leaves its loops, so that it reaches every barrier.
    CarryOn,
    /// It returns from each function. What follows a check can then count on it.
    Return,
    /// It ends its thread, which only inline PTX can. Unlike a return from deep in a loop, that
    /// leaves the places where a warp's other threads meet again as they are.
    Exit,
}

impl Variant {
    /// The one that suits any device and any grid.
    pub(super) fn general(module: &Module) -> Self {
        let ending = Traits::of(module).ending(false);
        Self {
            rank: 3,
            is_narrow: false,
            has_tail: true,
            width: 1,
            steps: 1,
            ending,
            has_ptx: false,
            hides_floats: false,
        }
    }

    /// How many items a work-item covers along an axis.
    pub(super) fn span(&self, axis: usize) -> usize {
        if axis == 0 {
            self.width
        } else if axis == self.rank - 1 {
            self.steps
        } else {
            1
        }
    }
}

/// What the shape of a module's launches depends on.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    /// How many items a GPU's work-item should run.
    width: usize,
    /// Whether an item may run for long, and for longer than its neighbours.
    pub(super) is_heavy: bool,
    has_arrays: bool,
    has_barriers: bool,
}

impl Traits {
    pub(super) fn of(module: &Module) -> Self {
        let parameters = module.parameters.iter().zip(&module.entry().variables);
        let size = |ty: &Type| if let Type::Scalar(scalar) = ty { scalar.size() } else { WIDE_BYTES };
        let sizes = parameters.filter_map(|(parameter, variable)| match (parameter, &variable.ty) {
            (Parameter::Each, Type::Pointer(pointer)) => Some(size(&pointer.to)),
            (Parameter::Each, ty) => Some(size(ty)),
            (_, ty) => ty.has_pointers().then_some(WIDE_BYTES),
        });
        let is_heavy = module.any_statement(|it| match it {
            Statement::For(it) => it.rounds().is_none_or(|rounds| rounds > 4),
            _ => matches!(it, Statement::Loop(..) | Statement::Print(_)),
        });
        let largest = sizes.max().filter(|_| !is_heavy && module.group.is_none());
        let has_arrays = super::stack::bytes_per_item(module) > 0;
        let has_barriers = module.any_statement(|it| matches!(it, Statement::Barrier(_)));
        Self { width: largest.map_or(1, |size| WIDE_BYTES / size), is_heavy, has_arrays, has_barriers }
    }

    fn ending(self, has_ptx: bool) -> Ending {
        match (self.has_barriers, has_ptx) {
            (true, _) => Ending::CarryOn,
            (false, false) => Ending::Return,
            (false, true) => Ending::Exit,
        }
    }
}

/// The variant to build, and its work-groups.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) variant: Variant,
    pub(super) group: [usize; 3],
}

impl Shape {
    pub(super) fn of(launch: &Launch<'_>, traits: Traits, device: &Device) -> Self {
        let (items, is_cpu) = (launch.items(), device.kind == DeviceKind::Cpu);
        let count: usize = items.iter().product();
        let (mut largest, mut offsets) = (count, 0);
        for argument in launch.arguments() {
            largest = largest.max(argument.region().map_or(0, |region| region.bytes().len() / 2));
            argument.words(&mut |word| match word {
                Word::Size(size) => largest = largest.max(size),
                Word::Pointer(offset) => offsets |= offset,
                Word::Value(..) | Word::Empty(_) => {}
            });
        }
        let is_wide =
            !is_cpu && launch.rank() == 1 && count >= FEWEST_WIDE && offsets.is_multiple_of(WIDE_BYTES);
        let is_tall = !is_cpu
            && !traits.is_heavy
            && launch.module().group.is_none()
            && launch.rank() > 1
            && count >= STEPS * FEWEST_WIDE
            && items[launch.rank() - 1] >= 16 * STEPS;
        let group = launch.group_size().unwrap_or_else(|| choose(items, count, traits, device));
        let divides = items.iter().zip(group).all(|(len, size)| len.is_multiple_of(size));
        let variant = Variant {
            rank: launch.rank(),
            is_narrow: !is_cpu && largest < (1 << 31) - (1 << 16),
            // The test costs a GPU nothing, and a second build would.
            has_tail: launch.module().group.is_none() && !(is_cpu && divides),
            width: if is_wide { traits.width } else { 1 },
            steps: if is_tall { STEPS } else { 1 },
            ending: traits.ending(device.takes_ptx()),
            has_ptx: device.takes_ptx(),
            hides_floats: device.misfolds_floats(),
        };
        Self { variant, group }
    }

    /// Halves a group that was only a preference until the build can run it.
    pub(super) fn within(mut self, largest: usize, device: &Device) -> Self {
        for (size, most) in self.group.iter_mut().zip(device.largest_group_axes) {
            *size = halved(*size, most);
        }
        for axis in (0..3).rev() {
            let others: usize =
                (0..3).filter(|other| *other != axis).map(|other| self.group[other]).product();
            self.group[axis] = halved(self.group[axis], largest / others);
        }
        self
    }
}

/// A divisor of `size`, so that what divided the items still does.
fn halved(mut size: usize, most: usize) -> usize {
    while size > most.max(1) {
        size = if size.is_multiple_of(2) { size / 2 } else { 1 };
    }
    size
}

fn choose(items: [usize; 3], count: usize, traits: Traits, device: &Device) -> [usize; 3] {
    let row = items[0].next_power_of_two();
    if device.kind == DeviceKind::Cpu {
        // PoCL compiles a kernel again for each size of group, so there are few. It may keep a
        // copy of a variable for each item of a group on a thread's stack.
        let most = (count / (32 * device.compute_units)).min(if traits.has_arrays { 64 } else { row });
        // Masked vectors beyond an array's end can each take as long as a thousand items.
        let wastes_little = |size: usize| size <= 512 || items[0].is_multiple_of(size) || count >= 1 << 24;
        let size = [4096, 512, 64, 8].into_iter().find(|size| *size <= most.min(row) && wastes_little(*size));
        return [size.unwrap_or(1), 1, 1];
    }
    // Long items end at different times, which wastes less of a small, square group.
    let (most, tile) = if traits.is_heavy && items[1] >= 8 { (128, 16) } else { (256, 32) };
    let size = (count / (2 * device.compute_units)).clamp(32, most).next_power_of_two();
    // A tile, not a strip, so that neighbours in both directions share a cache.
    let x = row.min(if items[1] >= 8 { tile.min(size) } else { size });
    let y = items[1].next_power_of_two().min(size / x);
    [x, y, items[2].next_power_of_two().min(size / x / y)]
}
