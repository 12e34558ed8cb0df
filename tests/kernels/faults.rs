//! What would panic comes back as an error, and spoils only what was computed from it.

use crate::accelerators::{each_accelerator, each_opencl};
use bufschema::prelude::*;
use bufschema::{Error, Result};

/// `Host` reports a fault at once, and a device when it is asked.
fn fault(launch: Result<Completion>) -> (&'static str, u32, &'static str) {
    match launch.and_then(|completion| completion.wait()) {
        Err(Error::Fault { kernel, file: file!(), line, reason }) => (kernel, line, reason),
        other => panic!("expected a fault, but got {other:?}"),
    }
}

#[device]
fn third(values: &[i32]) -> Option<&i32> {
    values.get(2)
}

#[kernel]
fn risky(which: u32, zero: i32, values: &[i32], #[each] out: &mut [i32; 2]) {
    let mut line = 0;
    let index = (zero + 2) as usize;
    match which {
        0 => (out[0], line) = (values[index], line!()),
        1 => (out[index], line) = (1, line!()),
        2 => (out[0], line) = (1 / zero, line!()),
        3 => (out[0], line) = (i32::MIN % (zero - 1), line!()),
        4 => (out[0], line) = (values[1..=index].len() as i32, line!()),
        5 => (out[0], line) = (*third(values).unwrap(), line!()),
        6 => (out[0], line) = (7i32.rem_euclid(zero), line!()),
        7 => (out[0], line) = (1.clamp(1, zero), line!()),
        8 => assert!(zero > 0, "it must be positive"),
        9 => unreachable!(),
        _ => for _ in (0..2).step_by(zero as usize) {},
    }
    out[1] = line as i32;
}

#[test]
fn each_kind_of_fault_names_its_kernel_and_line() {
    let reasons = [
        "index",
        "index",
        "division",
        "division",
        "range",
        "`None`",
        "division",
        "`clamp`",
        "it must be positive",
        "unreachable",
        "step",
    ];
    for accelerator in each_accelerator() {
        let (short, long) =
            (S32Array::create(&accelerator, 2).unwrap(), S32Array::create(&accelerator, 9).unwrap());
        let mut out = Buffer::<Array<[i32; 2]>>::create(&accelerator, 3).unwrap();
        risky::launch(&accelerator, 3, (0, 1, &long, &mut out)).unwrap();
        let first_line = out.to_vec().unwrap()[0][1] as u32;
        for (which, expected) in (0..).zip(reasons) {
            let (kernel, line, reason) = fault(risky::launch(&accelerator, 3, (which, 0, &short, &mut out)));
            assert!(
                (kernel, line) == ("risky", first_line + which) && reason.contains(expected),
                "{which}: {line}: {reason}"
            );
            out.fill([0; 2]).unwrap();
        }
    }
}

#[kernel]
fn gather(values: &[u32], #[each] index: u32, #[each] out: &mut u32) {
    *out = values[index as usize];
}

#[test]
fn an_output_is_lost_until_it_is_overwritten() {
    for accelerator in each_accelerator() {
        let (empty, indices) = (
            U32Array::create(&accelerator, 0).unwrap(),
            U32Array::from_slice(&accelerator, &[0, 1]).unwrap(),
        );
        let mut out = U32Array::from_slice(&accelerator, &[5; 3]).unwrap();
        let _ = gather::launch(&accelerator, 2, (&empty, &indices, &mut out));
        for error in [
            out.to_vec().unwrap_err(),
            out.read().unwrap_err(),
            out.copy_to(&Host::new()).unwrap_err(),
            out.write().unwrap_err(),
        ] {
            assert!(
                error.to_string().contains("kernel `gather` faulted at tests/kernels/faults.rs:"),
                "{error}"
            );
        }
        assert_eq!(out.read_range(Array::ARRAY, 2..).unwrap(), [5]);
        out.copy_from_slice(&[7; 3]).unwrap();
        gather::launch(&accelerator, 2, (&indices, &indices, &mut out)).unwrap();
        assert_eq!(out.to_vec().unwrap(), [0, 1, 7]);
    }
}

#[test]
fn a_fault_spoils_what_follows_from_it_and_nothing_else() {
    for cl in each_opencl() {
        let c = cl
            .program("kernel void copy(global const uint *a, global uint *b) { b[0] = a[0]; }")
            .build()
            .unwrap()
            .kernel("copy")
            .unwrap();
        let new = |value| U32Array::from_slice(&cl, &[value]).unwrap();
        let (good, bad) = (new(0), new(9));
        let [mut source, mut before, mut after, mut copied, mut by_c, mut apart] = [0; 6].map(new);
        gather::launch(&cl, 1, (&good, &good, &mut source)).unwrap();
        gather::launch(&cl, 1, (&source, &good, &mut before)).unwrap();
        gather::launch(&cl, 1, (&before, &bad, &mut source)).unwrap();
        gather::launch(&cl, 1, (&bad, &good, &mut apart)).unwrap();
        (0..100).for_each(|_| _ = gather::launch(&cl, 1, (&source, &good, &mut after)).unwrap());
        // SAFETY: both have one element.
        unsafe { c.launch(1, (&after, &mut by_c)).unwrap() };
        let copy = copied.copy_from(&by_c).and_then(|()| copied.to_vec());
        assert!(
            copy.is_err() && by_c.to_vec().is_err() && after.to_vec().is_err() && source.to_vec().is_err()
        );
        assert_eq!((before.to_vec().unwrap(), apart.to_vec().unwrap()), (vec![0], vec![9]));
        // The words of those faults are used again.
        drop((source, after, copied, by_c));
        for _ in 0..20 {
            gather::launch(&cl, 1, (&bad, &good, &mut apart)).unwrap().wait().unwrap();
            apart.fill(0).unwrap();
        }
    }
}

#[test]
fn a_fault_among_many_parts_is_kept() {
    for accelerator in each_accelerator() {
        let (values, mut out) =
            (U32Array::create(&accelerator, 1).unwrap(), U32Array::create(&accelerator, 300).unwrap());
        let indices =
            U32Array::from_slice(&accelerator, &(0..300).map(|i| u32::from(i == 3)).collect::<Vec<_>>())
                .unwrap();
        for i in 0..300 {
            let _ = gather::launch(
                &accelerator,
                1,
                (&values, indices.part().slice(i..).unwrap(), out.part_mut().slice(i..).unwrap()),
            );
        }
        let lost: Vec<_> = (0..300).filter(|&i| out.read_range(Array::ARRAY, i..=i).is_err()).collect();
        assert_eq!(lost, [3]);
    }
}

#[test]
fn a_loop_faults_exactly_when_one_of_its_indices_is_outside() {
    #[kernel]
    fn strided(first: usize, stride: isize, count: u32, values: &[u32], #[each] out: &mut u32) {
        for k in 0..count {
            *out += values[first + k as usize * stride as usize];
        }
    }
    for accelerator in each_accelerator() {
        let values = U32Array::from_slice(&accelerator, &(0..10).collect::<Vec<_>>()).unwrap();
        for first in [0, 3, 9, 10, usize::MAX] {
            for (stride, count) in [0, 1, 3, -1, -3, isize::MIN, 1 << 62]
                .into_iter()
                .flat_map(|it| [0, 1, 2, 4, 5].map(|count| (it, count)))
            {
                let indices =
                    (0..count as usize).map(|k| first.wrapping_add(k.wrapping_mul(stride as usize)));
                let expected: Option<u32> = indices.map(|index| (index < 10).then_some(index as u32)).sum();
                let mut out = U32Array::create(&accelerator, 1).unwrap();
                let found = strided::launch(&accelerator, 1, (first, stride, count, &values, &mut out))
                    .and_then(|_| out.to_vec());
                assert_eq!(found.ok().map(|it| it[0]), expected, "{count} from {first} by {stride}");
            }
        }
    }
}

#[test]
fn fast_math_checks_the_very_index_that_it_uses() {
    #[device]
    fn sum(values: &[f32], place: f32) -> f32 {
        let mut sum = 0.0;
        for k in 0..4 {
            sum += values[(place * 0.1 + 0.5) as usize + k];
        }
        sum
    }
    #[kernel]
    fn exact(values: &[f32], #[each] x: &mut f32) {
        *x = sum(values, *x);
    }
    #[kernel(fast_math)]
    fn fast(values: &[f32], #[each] x: &mut f32) {
        *x = sum(values, *x);
    }
    let copies = |kernel| opencl::kernel_source(kernel).unwrap().matches("place * 0.1f").count();
    assert!(copies(exact::kernel()) > 1, "the check should come before the loop");
    assert_eq!(copies(fast::kernel()), 1);
}

#[test]
fn unchecked_indexing_cannot_follow_a_failed_check() {
    #[kernel]
    fn gather(values: &[u32], #[each] index: u32, #[each] out: &mut u32) {
        assert!((index as usize) < values.len());
        // SAFETY: the assertion has checked it.
        *out = unsafe { *values.get_unchecked(index as usize) };
    }
    for accelerator in each_accelerator() {
        let (values, mut out) = (
            U32Array::from_slice(&accelerator, &[1, 0, u32::MAX]).unwrap(),
            U32Array::create(&accelerator, 3).unwrap(),
        );
        gather::launch(&accelerator, 2, (&values, &values, &mut out)).unwrap();
        assert_eq!(out.to_vec().unwrap(), [0, 1, 0]);
        assert_eq!(
            fault(gather::launch(&accelerator, 3, (&values, &values, &mut out))).2,
            "`assert!((index as usize) < values.len())` failed"
        );
    }
}
#[test]
fn loops_end_after_a_fault() {
    #[kernel(group = 8)]
    fn search(item: Item, start: usize, values: &[u32], #[each] out: &mut u32) {
        let mut together = start;
        while values[together] != 1 {
            together += 1;
            item.barrier();
        }
        for i in item.local_x()..usize::MAX {
            *out += values[i * i];
        }
        item.barrier();
        loop {
            *out += values[*out as usize + 100];
        }
    }
    for accelerator in each_accelerator() {
        let values = U32Array::from_slice(&accelerator, &[0, 1, 0, 0]).unwrap();
        let lines = [2, 0].map(|start| {
            fault(search::launch(
                &accelerator,
                16,
                (start, &values, &mut U32Array::create(&accelerator, 16).unwrap()),
            ))
            .1
        });
        assert_eq!(lines[1] - lines[0], 5);
    }
}

#[test]
fn loops_end_on_what_an_earlier_fault_has_left() {
    #[device]
    fn length(next: &[u32]) -> u32 {
        let (mut node, mut length) = (0, 0);
        while node != u32::MAX {
            (node, length) = (next[node as usize], length + 1);
        }
        length
    }
    #[kernel]
    fn alone(next: &[u32], #[each] out: &mut u32) {
        *out = length(next);
    }
    #[kernel(group = 2)]
    fn grouped(item: Item, next: &[u32], #[each] out: &mut u32) {
        *out = length(&next[item.local_x()..]);
        item.barrier();
    }
    for cl in each_opencl() {
        let links = U32Array::from_slice(&cl, &[u32::MAX]).unwrap();
        for (index, is_grouped) in [(0, false), (0, true), (1, false), (1, true)] {
            let indices = U32Array::from_slice(&cl, &[index; 2]).unwrap();
            let [mut next, mut out] = [2; 2].map(|len| U32Array::create(&cl, len).unwrap());
            // After a fault the links are still zeros, which make a ring.
            gather::launch(&cl, 2, (&links, &indices, &mut next)).unwrap();
            let launch = if is_grouped {
                grouped::launch(&cl, 2, (&next, &mut out))
            } else {
                alone::launch(&cl, 2, (&next, &mut out))
            };
            if index == 0 {
                assert_eq!(out.to_vec().unwrap(), [1, 1]);
            } else {
                assert_eq!(fault(launch).0, "gather");
            }
        }
    }
}

#[test]
fn only_an_index_that_may_be_outside_is_checked() {
    #[kernel(group = [4, 2])]
    fn inside(item: Item, table: &[u32; 256], rest: &[u32], #[each] x: &mut u32) {
        for i in 0..128 {
            *x += table[2 * i + item.local_y()] + table[*x as u8 as usize] + table[*x as usize % 256];
            *x += table[(*x >> 24) as usize] + table[(*x & 255) as usize] + rest.get(i).copied().unwrap_or(0);
        }
    }
    assert_eq!(inside::kernel().module().unwrap().faults, []);

    #[kernel(group = 2)]
    fn outside(item: Item, which: u32, table: &[u32; 256], #[each] x: &mut u32) {
        let (mut moved, byte) = (0, (*x + 255) as u8);
        moved += 256;
        for i in 0..128 {
            *x = match which {
                0 => table[2 * i + 1 + item.local_x()],
                1 => table[byte as i8 as usize],
                2 => table[(byte as usize + 1) % 257],
                3 => table[i - 1],
                _ => table[moved],
            };
        }
    }
    for accelerator in each_accelerator() {
        let table = Buffer::from_value(&accelerator, &[0; 256]).unwrap();
        for which in 0..5 {
            let launch = outside::launch(
                &accelerator,
                2,
                (which, &table, &mut U32Array::create(&accelerator, 2).unwrap()),
            );
            assert_eq!(fault(launch).2, "an index is out of range");
        }
    }
}

#[test]
fn a_stack_keeps_only_the_check_that_can_fail() {
    #[kernel]
    fn leaves(height: u32, #[each] count: &mut u32) {
        let (mut stack, mut depth) = ([height; 6], 1);
        while depth > 0 {
            depth -= 1;
            let Some(lower) = stack[depth].checked_sub(1) else {
                *count += 1;
                continue;
            };
            (stack[depth], stack[depth + 1]) = (lower, lower);
            depth += 2;
        }
    }
    let source = opencl::kernel_source(leaves::kernel()).unwrap();
    assert!(source.contains("uint depth") && source.matches("*fault = ").count() == 1, "{source}");
    for accelerator in each_accelerator() {
        let mut count = U32Array::create(&accelerator, 1).unwrap();
        leaves::launch(&accelerator, 1, (5, &mut count)).unwrap();
        assert_eq!(count.to_vec().unwrap(), [32]);
        assert!(fault(leaves::launch(&accelerator, 1, (6, &mut count))).2.contains("index"));
    }
}
