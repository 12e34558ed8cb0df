//! Memory stays flat. The `load` program of `benchmarks/` runs the heavy checks.

use crate::child;
use crate::kernels::{Basic, basic};
use bufschema::prelude::*;

/// Does `work` to warm up, and then asserts that doing it again takes almost no more memory.
fn assert_flat(mut work: impl FnMut()) {
    let [before, after] = [(); 2].map(|()| {
        work();
        memory_stats::memory_stats().unwrap().physical_mem
    });
    assert!(after < before + (4 << 20), "it grew from {before} to {after} bytes");
}

fn launches_take_no_memory(is_profiled: bool) {
    child::run(&[], || {
        let cl = OpenCl::builder().profiling(is_profiled).build().unwrap();
        let (kernels, mut x) = (basic(&cl), U32Array::create(&cl, 1).unwrap());
        assert_flat(|| (0..100_000).for_each(|_| _ = unsafe { kernels.add(1, &mut x, 1) }.unwrap()));
        assert_eq!(x.to_vec().unwrap(), [200_000]);
    });
}

#[test]
fn a_hundred_thousand_launches_take_no_memory() {
    launches_take_no_memory(false);
}

#[test]
fn a_hundred_thousand_profiled_launches_take_no_more_memory() {
    launches_take_no_memory(true);
}

#[test]
fn buffers_from_eight_threads_take_no_more_memory() {
    child::run(&[], || {
        let cl = OpenCl::new().unwrap();
        let kernels = basic(&cl);
        let churn = || {
            for value in 0..300 {
                let mut x = U32Array::from_slice(&cl, &[value; 4096]).unwrap();
                unsafe { kernels.add(1, &mut x, 1) }.unwrap();
                assert_eq!(x.read().unwrap().array[..2], [value + 1, value]);
            }
        };
        assert_flat(|| std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(churn))));
    });
}
