//! Code that is one step from making a check needless, or a variable fit 32 bits.

use crate::accelerators::each_opencl;
use bufschema::Error;
use bufschema::prelude::*;

const INPUTS: [usize; 10] = [0, 1, 2, 3, 4, 5, 255, 256, 1 << 32, usize::MAX];

type Launch = fn(&dyn Accelerator, (u32, usize, &mut U64Array)) -> bufschema::Result<Completion>;

/// Compares OpenCL with `Host`, which runs ordinary Rust. Gives how many inputs fault in each case.
fn faults(cases: u32, launch: Launch) -> Vec<usize> {
    let run = |on: &dyn Accelerator, case, input| {
        let mut out = U64Array::create(on, 1).unwrap();
        match launch(on, (case, input, &mut out)).and_then(|it| it.wait()) {
            Ok(_) => Some(out.to_vec().unwrap()[0]),
            Err(Error::Fault { .. }) => None,
            Err(other) => panic!("{other}"),
        }
    };
    let (host, devices) = (Host::new(), each_opencl());
    let count = |case| {
        let expected = INPUTS.map(|input| run(&host, case, input));
        for device in &devices {
            assert_eq!(INPUTS.map(|input| run(device, case, input)), expected, "in case {case}");
        }
        expected.iter().filter(|it| it.is_none()).count()
    };
    (0..cases).map(count).collect()
}

macro_rules! faults {
    ($kernel:ident, $cases:expr) => {
        faults($cases, |on, arguments| $kernel::launch(on, 1, arguments))
    };
}

fn assert_each_can_go_both_ways(faults: &[usize]) {
    assert!(faults.iter().all(|count| (1..INPUTS.len()).contains(count)), "{faults:?}");
}

#[test]
fn a_condition_proves_no_more_than_it_says() {
    #[kernel]
    #[expect(clippy::nonminimal_bool, clippy::manual_range_contains, reason = "each form takes its own path")]
    fn tested(case: u32, n: usize, #[each] out: &mut u64) {
        let (table, mut i) = ([10, 11, 12, 13], 0);
        i += n;
        #[rustfmt::skip]
        let found = match case {
            0 => if i < 5 { table[i] } else { 0 },
            1 => if i <= 4 { table[i] } else { 0 },
            2 => if i > 4 { 0 } else { table[i] },
            3 => if i > 0 && i < 4 { table[i - 2] } else { 0 },
            4 => if i < 1 || i > 3 { 0 } else { table[i - 2] },
            5 => if i != 1 && i < 4 { table[i - 2] } else { 0 },
            6 => if i >= 4 && n != 4 { 0 } else { table[i] },
            7 => if i < 4 || n == 4 { table[i] } else { 0 },
            8 => if !(i < 4) { table[i] } else { 0 },
            9 => if i + 2 < 4 { table[i] } else { 0 },
            10 => if i < 4 && i + 1 > 1 { table[i - 2] } else { 0 },
            11 => if (i as u8) < 4 { table[i] } else { 0 },
            _ => if (i as isize) < 4 { table[i] } else { 0 },
        };
        *out = found;
    }
    assert_each_can_go_both_ways(&faults!(tested, 13));
}

#[test]
fn a_change_undoes_what_was_known() {
    #[device]
    fn set(place: &mut usize, value: usize) {
        *place = value;
    }
    #[kernel]
    fn changed(case: u32, n: usize, #[each] out: &mut u64) {
        let (table, mut i) = ([10, 11, 12, 13], 0);
        i += n;
        match case {
            0 => {
                let fits = i < 4;
                for _ in 0..2 {
                    if fits {
                        *out += table[i];
                    }
                    i += 1;
                }
            }
            1 => {
                let fits = i < 4;
                i += 1;
                if fits {
                    *out = table[i];
                }
            }
            2 => {
                let mut lent = 0;
                lent += 1;
                set(&mut lent, n);
                *out = table[lent];
            }
            3 => {
                i = n % 4;
                *out = table[i - 1];
            }
            _ => {
                let mut byte = 255u8;
                byte += (n % 2) as u8;
                *out = table[byte as usize - 252];
            }
        }
    }
    assert_each_can_go_both_ways(&faults!(changed, 5));
}

#[test]
fn every_way_to_an_index_counts() {
    #[kernel]
    #[expect(clippy::needless_range_loop, reason = "the loop runs beyond the table")]
    fn reached(case: u32, n: usize, #[each] out: &mut u64) {
        let (table, mut i) = ([10, 11, 12, 13], 0);
        match case {
            0 => {
                'early: {
                    i = 4;
                    if n == 1 {
                        break 'early;
                    }
                    i = 1;
                }
                *out += table[i];
            }
            1 => {
                loop {
                    i = 4;
                    if n == 1 {
                        break;
                    }
                    i = 1;
                    if *out == 0 {
                        break;
                    }
                }
                *out += table[i];
            }
            2 => {
                if n == 1 {
                    i = 4;
                }
                *out += table[i];
            }
            3 => {
                i = 4;
                for _ in 0..n % 2 {
                    i = 1;
                }
                *out += table[i];
            }
            4 => {
                for round in 0..2 {
                    i = 4;
                    if round == n {
                        break;
                    }
                    i = 1;
                }
                *out += table[i];
            }
            5 => {
                for round in 0..2 {
                    *out += table[i];
                    i = 4;
                    if round == n {
                        continue;
                    }
                    i = 1;
                }
            }
            6 => {
                for _ in 0..n % 8 {
                    *out += table[i];
                    i += 1;
                }
            }
            _ => {
                for round in 0..5 {
                    *out += if round == n { table[round] } else { 0 };
                }
            }
        }
    }
    assert_each_can_go_both_ways(&faults!(reached, 8));
}

#[test]
fn a_variable_keeps_the_bits_that_it_needs() {
    #[kernel]
    fn grown(case: u32, n: usize, #[each] out: &mut u64) {
        let (mut edge, mut small, mut doubled) = (0u64, 0u64, 1u64);
        if n == 1 {
            (edge, small) = (1 << 32, u32::MAX as u64);
        }
        for _ in 0..n % 64 {
            doubled += doubled;
        }
        *out = [edge, small + 1, small << 8, !small, small * small, doubled][case as usize];
    }
    assert!(opencl::kernel_source(grown::kernel()).unwrap().contains("uint small"));
    assert_eq!(faults!(grown, 6), [0; 6]);
}

#[test]
fn a_counter_takes_its_own_steps() {
    #[kernel]
    fn stepped(case: u32, n: usize, #[each] out: &mut u64) {
        let mut note = 0;
        #[rustfmt::skip]
        match case {
            0 => for i in (0..n as u8).step_by(2) { note = note * 3 + i as u64 },
            1 => for i in (n as u8..254).step_by(3) { note = note * 3 + i as u64 },
            2 => for i in (n as u8..255).step_by(256) { note = note * 3 + i as u64 + 1 },
            3 => for i in (n - n % 8..n).step_by(4) { note = note * 3 + i as u64 },
            4 => for i in (n % 4..9).step_by(n | 1) { note = note * 3 + i as u64 },
            5 => for ref mut i in 0..=n % 8 { *i += 1; note = note * 3 + *i as u64 },
            _ => for ref mut i in 0..n % 8 { *i += 1; note = note * 3 + *i as u64 },
        };
        *out = note;
    }
    assert_eq!(faults!(stepped, 7), [0; 7]);
}

/// Each variable is used twice by the next, so a copy of the last one's value has 2⁴⁰ parts.
#[test]
fn an_index_from_a_long_chain_stays_in_its_loop() {
    macro_rules! mixing {
        ($($shift:literal)*) => {
            #[kernel]
            fn mixed(seed: usize, table: &[u64], #[each] out: &mut u64) {
                for i in (0..4).step_by(2) {
                    let (hash, far) = (seed, i);
                    $(let hash = hash ^ hash >> $shift; let far = far + far;)*
                    *out += table[hash] + table[far];
                }
            }
        };
    }
    mixing!(1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 7 8 9 1 2 3 4);
    let source = opencl::kernel_source(mixed::kernel()).unwrap();
    assert!(source.len() < 10_000, "{source}");
}
