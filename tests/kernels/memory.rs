//! Safe code keeps to its own memory on a device, whether or not it faults. Oclgrind sees the most.

use crate::accelerators::each_accelerator;
use bufschema::opencl::DeviceKind;
use bufschema::prelude::*;
use bufschema::{Error, Result};

/// Runs a kernel of one item over `[1, 2, 3, 4]` on every accelerator, and gives its outputs.
fn outcomes(
    launch: impl Fn(&dyn Accelerator, &U32Array, &mut U32Array) -> Result<Completion>,
) -> Vec<Result<u32>> {
    let run = |accelerator: std::sync::Arc<dyn Accelerator>| {
        let values = U32Array::from_slice(&accelerator, &[1, 2, 3, 4])?;
        let mut out = U32Array::create(&accelerator, 1)?;
        launch(&accelerator, &values, &mut out)?.wait()?;
        Ok(out.to_vec()?[0])
    };
    each_accelerator().into_iter().map(run).collect()
}

macro_rules! expect {
    ($kernel:ident($n:expr) => $($expected:tt)*) => {
        for outcome in outcomes(|accelerator, values, out| $kernel::launch(accelerator, 1, ($n, values, out))) {
            assert!(matches!(&outcome, $($expected)*), "{outcome:?}");
        }
    };
}

#[test]
fn a_pattern_reads_nothing_through_an_absent_reference() {
    #[device]
    #[derive(Clone, Copy, PartialEq)]
    enum Axis {
        X,
        Y,
    }
    #[kernel]
    fn pick(n: usize, _values: &[u32], #[each] out: &mut u32) {
        let axes = [Axis::X, Axis::Y];
        *out = match axes.get(n) {
            Some(Axis::X) => 1,
            Some(Axis::Y) => 2,
            None => 3,
        };
    }
    expect!(pick(1) => Ok(2));
    expect!(pick(2) => Ok(3));
}

#[test]
fn a_fault_skips_no_condition_that_sets_a_reference() {
    #[kernel]
    fn last(n: usize, values: &[u32], #[each] out: &mut u32) {
        let (mut i, first) = (0, values[n]);
        let mut seen;
        while {
            seen = &values[i];
            *seen < 3
        } {
            i += 1;
        }
        *out = first + *seen;
    }
    expect!(last(0) => Ok(4));
    expect!(last(4) => Err(Error::Fault { .. }));
}

#[test]
fn a_fault_makes_no_enum_without_a_variant() {
    #[device]
    #[derive(Clone, Copy)]
    enum Side {
        Left = 1,
        Right = 2,
    }
    #[device]
    fn side(n: usize) -> Side {
        match n {
            7 => Side::Left,
            8 => Side::Right,
            _ => panic!(),
        }
    }
    #[kernel]
    fn choose(n: usize, values: &[u32], #[each] out: &mut u32) {
        *out = match (side(n), values.get(n)) {
            (Side::Left, None) => 1,
            (Side::Right, None) => 2,
            (_, Some(value)) => *value,
        };
    }
    expect!(choose(8) => Ok(2));
    expect!(choose(9) => Err(Error::Fault { .. }));
}

#[test]
fn an_index_behind_a_reborrow_is_checked_in_every_round() {
    #[device]
    fn walk(values: &[u32], at: &mut usize, step: usize) -> u32 {
        let mut sum = 0;
        for _ in 0..2 {
            let now = &*at;
            sum += values[*now];
            *at += step;
        }
        sum
    }
    #[kernel]
    fn stride(n: usize, values: &[u32], #[each] out: &mut u32) {
        *out = walk(values, &mut 0, n);
    }
    expect!(stride(3) => Ok(5));
    expect!(stride(4) => Err(Error::Fault { .. }));
}

#[test]
fn a_check_moves_out_of_nested_loops() {
    #[kernel]
    fn nested(n: usize, values: &[u32], #[each] out: &mut u32) {
        for _ in 0..n {
            for _ in 0..2 {
                *out += values[n];
            }
        }
    }
    expect!(nested(3) => Ok(24));
    expect!(nested(4) => Err(Error::Fault { .. }));
}

#[test]
fn a_check_of_a_range_moves_out_of_a_loop() {
    #[kernel]
    fn head(n: usize, values: &[u32], #[each] out: &mut u32) {
        for i in 0..n {
            *out += values[..=2][n - 1 - i];
        }
    }
    expect!(head(3) => Ok(6));
    expect!(head(4) => Err(Error::Fault { .. }));
}

#[test]
fn an_index_may_come_through_a_reference_to_a_variable_of_the_loop() {
    #[kernel]
    fn shifted(n: usize, values: &[u32], #[each] out: &mut u32) {
        for i in 0..2 {
            let first = n + 1;
            let first = &first;
            *out += values[*first + i];
        }
    }
    expect!(shifted(1) => Ok(7));
    expect!(shifted(2) => Err(Error::Fault { .. }));
}

#[test]
fn a_reference_never_outlives_a_temporary() {
    #[device]
    fn weights() -> &'static [f32] {
        const MOST: u32 = 3;
        &[1.0, MOST as f32]
    }
    #[kernel]
    fn computed(n: usize, _values: &[u32], #[each] out: &mut u32) {
        *out = (weights()[n] * 4.0) as u32;
    }
    expect!(computed(1) => Err(Error::Kernel { reason, .. }) if reason.contains("`const`"));

    #[device]
    fn set_rows(rows: &mut Option<&'static [&'static [u32]]>) {
        const ROWS: &[&[u32]] = &[&[1], &[2, 3]];
        *rows = Some(ROWS);
    }
    #[kernel]
    fn nested(n: usize, _values: &[u32], #[each] out: &mut u32) {
        let mut rows = None;
        set_rows(&mut rows);
        *out = rows.unwrap()[n][0];
    }
    expect!(nested(1) => Err(Error::Kernel { reason, .. }) if reason.contains("`const`"));

    #[device]
    fn named(n: usize, own: &[u32; 2]) -> (&u32, &'static [f32]) {
        const WEIGHTS: [f32; 2] = [1.0 / 4.0, 3.0 / 4.0];
        (&own[[n, n + 1].len() - 1], &WEIGHTS)
    }
    #[kernel]
    fn lasting(n: usize, values: &[u32], #[each] out: &mut u32) {
        let own = [values[0], values[1]];
        let (second, weights) = named(n, &own);
        *out = *second + (weights[n] * 4.0) as u32;
    }
    expect!(lasting(1) => Ok(5));
}

#[test]
fn a_type_in_the_body_does_not_change_the_parameters() {
    type Word = u32;
    #[kernel]
    fn shadowed(n: usize, values: &[Word], #[each] out: &mut u32) {
        type Word = u64;
        *out = (values[n] as Word + 1) as u32;
    }
    expect!(shadowed(3) => Ok(5));
}

#[test]
fn an_item_in_a_block_is_only_seen_there() {
    const STEP: u32 = 1;
    #[kernel]
    fn scoped(n: usize, values: &[u32], #[each] out: &mut u32) {
        *out = values[n] + STEP;
        if n > 0 {
            const STEP: u32 = 10;
            fn twice(x: u32) -> u32 {
                2 * x
            }
            *out += twice(STEP);
        }
        for _ in 0..n {
            const STEP: u32 = 100;
            *out += STEP;
        }
    }
    expect!(scoped(1) => Ok(123));
}

#[test]
fn an_empty_array_holds_no_leftovers_for_a_faulting_item() {
    #[derive(Schema, Clone, Copy)]
    #[repr(u32)]
    #[allow(dead_code, reason = "the array is empty")]
    enum Side {
        Left,
        Right,
    }
    #[kernel]
    fn scribble(cells: &[Shared<u32>]) {
        cells[0].set(u32::MAX);
    }
    #[kernel]
    fn choose(sides: &[Side], values: &[u32], #[each] out: &mut u32) {
        *out = match (sides[0], values.get(9)) {
            (Side::Left, None) => 1,
            (Side::Right, None) => 2,
            (_, Some(value)) => *value,
        };
    }
    for outcome in outcomes(|accelerator, values, out| {
        let _ = scribble::launch(accelerator, 1, &mut U32Array::create(accelerator, 0)?);
        choose::launch(accelerator, 1, (&Buffer::<Array<Side>>::create(accelerator, 0)?, values, out))
    }) {
        assert!(matches!(outcome, Err(Error::Fault { kernel: "choose", .. })), "{outcome:?}");
    }
}

#[test]
fn large_arrays_do_not_overflow_a_drivers_stack() {
    #[device]
    fn churn<const N: usize>(seed: u32) -> u32 {
        let mut table = [0; N];
        for i in 0..seed as usize {
            table[i * 7919 % N] += seed;
        }
        table[seed as usize * 7919 % N] + table[0]
    }
    #[kernel]
    fn free(#[each] x: &mut u32) {
        *x = churn::<8192>(*x);
    }
    #[kernel(group = 256)]
    fn grouped(#[each] x: &mut u32) {
        *x = churn::<65536>(*x);
    }
    let cl = OpenCl::new().unwrap();
    let mut x = U32Array::from_slice(&cl, &[3; 1024]).unwrap();
    free::launch(&cl, Grid::new(1024).group(1024), &mut x).unwrap();
    assert_eq!(x.to_vec().unwrap(), [churn::<8192>(3); 1024]);
    if cl.device().kind == DeviceKind::Cpu {
        let error = grouped::launch(&cl, 1024, &mut x).unwrap_err();
        assert!(error.to_string().contains("make the arrays or the group smaller"), "{error}");
    }
}

#[test]
fn a_row_far_outside_is_a_fault_before_a_barrier_too() {
    #[kernel(group = 2)]
    fn last(item: Item, grid: bufschema::Array2Ref<u32>, #[each] row: u64, #[each] out: &mut u32) {
        let row = grid.array.row(row as usize);
        item.barrier();
        *out = row[2];
    }
    for accelerator in each_accelerator() {
        let grid = Array2::from_slice(&accelerator, [2, 3], &[1, 2, 3, 4, 5, 6]).unwrap();
        let run = |rows: [u64; 2]| {
            let (rows, mut out) =
                (U64Array::from_slice(&accelerator, &rows)?, U32Array::create(&accelerator, 2)?);
            last::launch(&accelerator, 2, (&grid, &rows, &mut out)).and_then(|_| out.to_vec())
        };
        assert_eq!(run([1, 0]).unwrap(), [6, 3]);
        assert!(run([0, 1 << 40]).unwrap_err().to_string().contains("out of range"));
    }
}
