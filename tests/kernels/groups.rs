//! Cells, atomics, work-group memory and barriers.

use crate::accelerators::each_accelerator;
use bufschema::prelude::*;

#[test]
fn atomics_lose_no_update() {
    #[kernel]
    fn count(
        item: Item,
        small: &[Shared<i32>; 8],
        large: &Shared<u64>,
        floats: &[Shared<f32>],
        double: &Shared<f64>,
    ) {
        let i = item.index() as i32;
        small[0].fetch_add(i);
        small[1].fetch_sub(1);
        small[2].fetch_min(-i);
        small[3].fetch_max(i % 77);
        small[4].fetch_or(1 << (i % 9));
        small[5].fetch_xor(i);
        small[6].fetch_add(i32::from(small[7].compare_and_swap(0, 5) == 0));
        large.fetch_add(1 << 33);
        floats[0].fetch_add(0.5);
        floats[1].fetch_max(i as f32);
        floats[2].fetch_add(floats[3].swap(1.0));
        double.fetch_sub(0.25);
    }
    for accelerator in each_accelerator() {
        let (mut small, mut floats) =
            (S32Array::create(&accelerator, 8).unwrap(), F32Array::create(&accelerator, 4).unwrap());
        let (mut large, mut double) =
            (Buffer::from_value(&accelerator, &0u64).unwrap(), F64Array::create(&accelerator, 1).unwrap());
        count::launch(&accelerator, 20_001, (&mut small, &mut large, &mut floats, &mut double)).unwrap();
        assert_eq!(small.to_vec().unwrap(), [200_010_000, -20_001, -20_000, 76, 511, 20_000, 1, 5]);
        assert_eq!(floats.to_vec().unwrap(), [10_000.5, 20_000.0, 20_000.0, 1.0]);
        assert_eq!((*large.read().unwrap(), double.to_vec().unwrap()[0]), (20_001 << 33, -5000.25));
    }
}

#[test]
fn records_are_appended_behind_a_counter() {
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Found {
        is_even: bool,
        place: Float3,
        index: u16,
    }
    #[device]
    fn found(index: usize) -> Found {
        Found { is_even: index.is_multiple_of(2), place: Float3::splat(index as f32), index: index as u16 }
    }
    #[kernel]
    fn select(item: Item, count: &Shared<u32>, out: &[Shared<Found>]) {
        if item.index().is_multiple_of(7) {
            let cell = &out[count.fetch_add(1) as usize];
            cell.set(Found { index: 0, ..found(item.index()) });
            cell.set(Found { index: item.index() as u16, ..cell.get() });
        }
    }
    for accelerator in each_accelerator() {
        let (mut count, mut out) = (
            U32Array::create(&accelerator, 1).unwrap(),
            Buffer::<Array<Found>>::create(&accelerator, 1000).unwrap(),
        );
        select::launch(&accelerator, 7000, (&mut count, &mut out)).unwrap();
        let mut out = out.to_vec().unwrap();
        out.sort_by_key(|it| it.index);
        assert_eq!(out, (0..7000).step_by(7).map(found).collect::<Vec<_>>());
    }
}

#[kernel(group = N)]
pub fn reduce<const N: usize>(
    item: Item,
    values: &[u32],
    #[local] sums: &[Shared<u32>; N],
    out: &[Shared<u32>],
) {
    let me = item.local_index();
    // It adds to the zeros that the memory starts with.
    sums[me].fetch_add(values.get(item.index()).copied().unwrap_or(0));
    let mut half = item.group_size() / 2;
    while half > 0 {
        item.barrier();
        if me < half {
            sums[me].set(sums[me].get() + sums[me + half].get());
        }
        half /= 2;
    }
    if me != 0 {
        return;
    }
    out[item.group_index()].set(sums[0].get());
}

#[test]
fn a_group_reduces_through_its_memory() {
    let values: Vec<u32> = (0..1000).collect();
    let expected: Vec<u32> = values.chunks(64).map(|chunk| chunk.iter().sum()).collect();
    for accelerator in each_accelerator() {
        let (values, mut out) = (
            U32Array::from_slice(&accelerator, &values).unwrap(),
            U32Array::create(&accelerator, 16).unwrap(),
        );
        reduce::launch::<64>(&accelerator, Grid::new(1000).round_up(), (&values, &mut out)).unwrap();
        assert_eq!(out.to_vec().unwrap(), expected);
        let error = reduce::launch::<64>(&accelerator, 1000, (&values, &mut out)).unwrap_err().to_string();
        assert!(error.contains("[1000, 1, 1] items do not divide into groups of [64, 1, 1]"), "{error}");
        assert!(reduce::launch::<2048>(&accelerator, 2048, (&values, &mut out)).is_err());
    }
}

#[test]
fn tiles_of_two_axes_are_turned() {
    #[kernel(group = [4, 3])]
    fn turn(item: Item, #[local] tile: &[[Shared<Uint2>; 4]; 3], #[each] out: &mut [u32; 4]) {
        tile[item.local_y()][item.local_x()].set(Uint2::new(item.x() as u32, item.y() as u32));
        item.barrier();
        let opposite = tile[2 - item.local_y()][3 - item.local_x()].get();
        *out = [
            opposite.x,
            opposite.y,
            (item.group_y() * 10 + item.group_x()) as u32,
            (item.group_count() * 100 + item.group_index()) as u32,
        ];
    }
    let at = |x: u32, y: u32| {
        [x / 4 * 4 + 3 - x % 4, y / 3 * 3 + 2 - y % 3, y / 3 * 10 + x / 4, 600 + y / 3 * 2 + x / 4]
    };
    for accelerator in each_accelerator() {
        let mut out = Buffer::<Array<[u32; 4]>>::create(&accelerator, 72).unwrap();
        turn::launch(&accelerator, [8, 9], &mut out).unwrap();
        assert_eq!(out.to_vec().unwrap(), (0..72).map(|i| at(i % 8, i / 8)).collect::<Vec<_>>());
    }
}

#[test]
fn a_barrier_can_depend_on_what_the_whole_group_computes() {
    #[kernel(group = 4)]
    fn rounds(item: Item, limits: ArrayRef<u32>, #[local] total: &Shared<u32>, #[each] out: &mut u32) {
        let mut rounds = 0;
        for k in 0..limits.array[item.group_x()] as usize {
            *out += limits.array[k + item.local_x()];
            rounds += 1;
        }
        for _ in 0..rounds {
            total.fetch_add(100);
            item.barrier();
        }
        *out += total.get();
    }
    for (_, out) in crate::agree::everywhere(&[2, 1, 3, 4, 5, 0, 0, 0], |on, limits, out| {
        rounds::launch(on, 8, (limits, out))
    }) {
        assert_eq!(out, [803, 804, 807, 809, 402, 401, 403, 404]);
    }
}

#[test]
fn a_barrier_that_only_some_items_reach_is_refused() {
    #[kernel(group = 4)]
    fn under_a_condition(item: Item) {
        let mut rounds = 1;
        if item.local_x() == 0 {
            rounds = 2;
        }
        for _ in 0..rounds {
            item.barrier();
        }
    }
    #[kernel(group = 4)]
    fn after_a_return(item: Item, #[local] flag: &Shared<u32>) {
        if flag.get() == 1 {
            return;
        }
        item.barrier();
    }
    #[kernel(group = 4)]
    fn before_a_break(item: Item) {
        for round in 0..4 {
            item.barrier();
            if round == item.x() {
                break;
            }
        }
    }
    for accelerator in each_accelerator() {
        for launch in [
            under_a_condition::launch(&accelerator, 4, ()),
            after_a_return::launch(&accelerator, 4, ()),
            before_a_break::launch(&accelerator, 4, ()),
        ] {
            let error = launch.unwrap_err().to_string();
            assert!(error.contains("only some items of a group may reach this barrier"), "{error}");
        }
    }
}

/// A GPU's hardware numbers no more than 65,535 groups along these axes.
#[test]
fn many_groups_along_the_later_axes_know_their_places() {
    #[kernel(group = [1, 1, 1])]
    fn place(item: Item, #[each] out: &mut u32) {
        *out += (1 + item.y() + item.z()) as u32;
    }
    const MANY: usize = 140_001;
    for accelerator in each_accelerator() {
        for items in [[1, MANY, 1], [1, 1, MANY]] {
            let mut out = U32Array::create(&accelerator, MANY).unwrap();
            place::launch(&accelerator, items, &mut out).unwrap();
            let wrong = (1..).zip(out.to_vec().unwrap()).find(|(expected, found)| expected != found);
            assert_eq!(wrong, None, "for {items:?} on {}", accelerator.name());
        }
    }
}
