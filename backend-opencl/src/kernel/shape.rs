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
    // Left to itself, the driver might make more groups than it can number.
    let is_ours = limits.ignores_groups || grid.rounds_up() || items[0] > device.largest_offset;
    let group = given.or_else(|| is_ours.then(|| choose(items, total, limits, device)));
    for axis in 0..3 {
        if let Some(group) = group.filter(|_| grid.rounds_up()) {
            items[axis] = items[axis].checked_next_multiple_of(group[axis]).ok_or_else(too_many)?;
        }
        offset[axis].checked_add(items[axis]).filter(|&end| end <= device.largest_id).ok_or_else(too_many)?;
    }
    check_offsets(Piece { offset, items, group }, device.largest_offset)?;
    let mut pieces = Pieces::new();
    pieces.push(Piece { offset, items, group });
    let Some(group) = group else { return Ok(pieces) };
    for axis in (0..3).filter(|&axis| !items[axis].is_multiple_of(group[axis])) {
        if given.is_some() || !limits.ignores_groups {
            let (items, group) = (show(items, rank), show(group, rank));
            return Err(format!(
                "{items} items do not divide into groups of {group}: change either, or use `Grid::round_up`"
            ));
        }
        let is_at_end = offset[axis] + items[axis] <= device.largest_offset;
        cut(&mut pieces, axis, items[axis] % group[axis], is_at_end);
    }
    Ok(pieces)
}

/// Moves the last items along an axis, or the first, into pieces of their own. Their groups are one
/// item wide, since PoCL compiles a kernel again for each group size.
fn cut(pieces: &mut Pieces, axis: usize, left: usize, is_at_end: bool) {
    for index in 0..pieces.len() {
        pieces[index].items[axis] -= left;
        let mut tail = pieces[index];
        if is_at_end {
            tail.offset[axis] += tail.items[axis];
        } else {
            pieces[index].offset[axis] += left;
        }
        tail.items[axis] = left;
        tail.group.iter_mut().for_each(|group| group[axis] = 1);
        pieces.push(tail);
    }
}

/// Refuses a launch that needs a larger offset than `most`. A driver also uses offsets to cut up a
/// launch of more groups than the hardware takes, and only the first axis takes many.
fn check_offsets(Piece { offset, items, group }: Piece, most: usize) -> Result<(), String> {
    let width = group.map_or(1, |group| group[0]);
    let is_fine = |axis: usize| {
        offset[axis] + items[axis] <= most
            || axis == 0 && offset[0].saturating_add(width) <= most && items[0] / width <= most
    };
    (0..3).find(|&axis| !is_fine(axis)).map_or(Ok(()), |axis| {
        Err(format!(
            "{} items from {} along axis {axis} would get wrong ids, as the device keeps offsets and group \
             numbers only up to {most}: pass the offset as an argument, or use larger groups",
            items[axis], offset[axis]
        ))
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    fn gpu() -> Device {
        let mut device = Device::best().unwrap();
        (device.kind, device.compute_units) = (DeviceKind::Gpu, 132);
        (device.largest_group_axes, device.largest_offset) = ([1024, 1024, 64], (1 << 31) - 1024);
        device
    }

    fn limits(ignores_groups: bool) -> Limits {
        Limits { largest_group: 256, required_group: None, ignores_groups }
    }

    #[test]
    fn the_pieces_of_any_grid_are_whole_groups_that_tile_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for device in [gpu(), Device::best().unwrap()] {
            for _ in 0..5000 {
                let [items, offset] = [1, 0].map(|least| {
                    [35, 14, 14].map(|bits| least + (random.usize(..1 << bits) >> random.u32(..bits)))
                });
                let offset = offset.map(|first| first % 1000);
                let pieces = plan(&Grid::new(items).offset(offset), &limits(true), &device).unwrap();
                let span =
                    |piece: &Piece, axis: usize| piece.offset[axis]..piece.offset[axis] + piece.items[axis];
                for (index, piece) in pieces.iter().enumerate() {
                    let group = piece.group.unwrap();
                    assert!(product(group) <= Some(256), "{piece:?}");
                    for axis in 0..3 {
                        assert!(piece.items[axis] > 0 && piece.items[axis] % group[axis] == 0, "{piece:?}");
                        assert!(
                            (offset[axis]..=device.largest_offset).contains(&piece.offset[axis]),
                            "{piece:?}"
                        );
                        assert!(span(piece, axis).end <= offset[axis] + items[axis], "{piece:?}");
                    }
                    let is_apart = |other| {
                        (0..3)
                            .map(|axis| [span(piece, axis), span(other, axis)])
                            .any(|[a, b]| a.end <= b.start || b.end <= a.start)
                    };
                    assert!(pieces[..index].iter().all(is_apart), "{pieces:?}");
                }
                assert_eq!(
                    pieces.iter().map(|piece| product(piece.items)).sum::<Option<usize>>(),
                    product(items)
                );
            }
        }
    }

    #[test]
    fn what_would_overflow_a_narrow_offset_is_refused() {
        let refusal = |grid| plan(&grid, &limits(false), &gpu()).err().unwrap_or_default();
        assert!(refusal(Grid::new(8).offset(1 << 31)).contains("wrong ids"));
        assert!(refusal(Grid::new(1).group(64).offset(usize::MAX - 1)).contains("wrong ids"));
        assert!(refusal(Grid::new(1 << 32).group(1)).contains("wrong ids"));
        assert!(refusal(Grid::new([1, 1 << 32])).contains("wrong ids"));
        assert!(refusal(Grid::new((1 << 32) + 15)).contains("round_up"));
        assert_eq!(refusal(Grid::new(5 << 30).offset(7)), "");
    }
}
