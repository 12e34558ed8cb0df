//! Turns a grid into the driver's launches.
//!
//! OpenCL 1.2 needs the group size to divide the item count, so on a prime count a driver falls
//! back to groups of one. If the kernel cannot tell, the launch is cut in two along each such axis:
//! whole groups, then the few items that are left.

use crate::{Device, DeviceKind};
use bufschema_core::Grid;
use smallvec::SmallVec;

type Axes = [usize; 3];

/// What a kernel allows.
pub(super) struct Limits {
    /// What the driver promises to run. NVIDIA's runs larger groups too, so it binds only our choice.
    pub(super) largest_group: usize,
    pub(super) required_group: Option<Axes>,
    pub(super) ignores_groups: bool,
}

/// One call to the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Piece {
    pub(super) offset: Axes,
    pub(super) items: Axes,
    /// `None` leaves it to the driver.
    pub(super) group: Option<Axes>,
}

pub(super) type Pieces = SmallVec<[Piece; 8]>;

fn show(axes: Axes, rank: usize) -> String {
    axes[..rank].iter().map(usize::to_string).collect::<Vec<_>>().join("×")
}

fn product(axes: Axes) -> Option<usize> {
    axes.into_iter().try_fold(1, usize::checked_mul)
}

/// The launches that run exactly the grid's items, or else why it cannot be run.
pub(super) fn plan(grid: &Grid, limits: &Limits, device: &Device) -> Result<Pieces, String> {
    let (rank, offset, mut items) = (grid.rank(), grid.first_item(), grid.items());
    let given = grid.group_size().or(limits.required_group);
    if let Some(group) = given {
        check_group(group, rank, limits, device)?;
    }
    if items.contains(&0) {
        return Ok(Pieces::new());
    }
    let too_many = || {
        format!(
            "{} items from {} are more than the device can number",
            show(grid.items(), rank),
            show(offset, rank)
        )
    };
    let total = product(items).ok_or_else(too_many)?;
    let group = given.or_else(|| {
        (limits.ignores_groups || grid.rounds_up()).then(|| choose(items, total, limits, device))
    });
    for axis in 0..3 {
        if let Some(group) = group.filter(|_| grid.rounds_up()) {
            items[axis] = items[axis].checked_next_multiple_of(group[axis]).ok_or_else(too_many)?;
        }
        offset[axis].checked_add(items[axis]).filter(|&end| end <= device.largest_id).ok_or_else(too_many)?;
    }
    let mut pieces = Pieces::new();
    pieces.push(Piece { offset, items, group });
    let Some(group) = group else { return Ok(pieces) };
    for axis in (0..3).filter(|&axis| !items[axis].is_multiple_of(group[axis])) {
        if given.is_some() {
            let (items, group) = (show(items, rank), show(group, rank));
            return Err(format!(
                "{items} items do not divide into groups of {group}: change either, or use `Grid::round_up`"
            ));
        }
        cut_tail(&mut pieces, axis, items[axis] % group[axis]);
    }
    Ok(pieces)
}

/// Moves the last items along an axis into pieces of their own. Their groups are one item wide,
/// since PoCL compiles a kernel again for each group size.
fn cut_tail(pieces: &mut Pieces, axis: usize, left: usize) {
    for index in 0..pieces.len() {
        pieces[index].items[axis] -= left;
        let mut tail = pieces[index];
        tail.offset[axis] += tail.items[axis];
        tail.items[axis] = left;
        tail.group.iter_mut().for_each(|group| group[axis] = 1);
        pieces.push(tail);
    }
}

fn check_group(group: Axes, rank: usize, limits: &Limits, device: &Device) -> Result<(), String> {
    if let Some(required) = limits.required_group.filter(|&required| required != group) {
        return Err(format!("it requires groups of {}, not {}", show(required, 3), show(group, rank)));
    }
    let fits_axes = group.iter().zip(device.largest_group_axes).all(|(size, most)| (1..=most).contains(size));
    if !fits_axes || product(group).is_none_or(|size| size > device.largest_group) {
        let (group, most, axes) =
            (show(group, rank), device.largest_group, show(device.largest_group_axes, 3));
        return Err(format!(
            "groups of {group} do not fit the device, which takes 1 to {most} items within {axes}"
        ));
    }
    Ok(())
}

/// A group that is no larger than the grid along any axis, and leaves work for every compute unit.
fn choose(items: Axes, total: usize, limits: &Limits, device: &Device) -> Axes {
    let floor = |n: usize| 1 << n.max(1).ilog2();
    let is_cpu = device.kind == DeviceKind::Cpu;
    let wanted = if is_cpu {
        (total / (8 * device.compute_units)).min(4096)
    } else {
        (total / device.compute_units).clamp(64, 256)
    };
    let mut budget: usize = floor(wanted.min(limits.largest_group));
    std::array::from_fn(|axis| {
        // On a GPU a tile, not a strip, so that neighbours in both directions share a cache.
        let is_tiled = !is_cpu && axis == 0 && items[1] >= 8;
        let most = budget.min(device.largest_group_axes[axis]).min(if is_tiled { 32 } else { usize::MAX });
        let dividing = 1 << (items[axis] | floor(most)).trailing_zeros();
        let size = match items[axis] {
            all if all <= most && !is_cpu => all,
            // A somewhat smaller group saves a launch.
            _ if dividing * 2 >= most => dividing,
            all => floor(most.min(all)),
        };
        budget = floor(budget / size);
        size
    })
}
