//! Threads share accelerators, kernels and buffers.

use crate::accelerators::each_opencl;
use crate::kernels::{Basic, basic, counting, kernel};
use bufschema::opencl::{Kernel, Program};
use bufschema::prelude::*;

const _: fn() = || {
    fn is_shared<T: Send + Sync>() {}
    is_shared::<(OpenCl, Program, Kernel, U32Array, Completion, bufschema::Batch, bufschema::Error)>();
};

fn on_eight_threads(work: impl Fn(u32) + Sync) {
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let work = &work;
            scope.spawn(move || work(thread));
        }
    });
}

#[test]
fn eight_threads_share_a_kernel_and_each_gets_its_own_results() {
    for cl in each_opencl() {
        let kernels = basic(&cl);
        on_eight_threads(|thread| {
            let mut x = U32Array::create(&cl, 16).unwrap();
            (0..1000).for_each(|_| _ = unsafe { kernels.add(16, &mut x, thread) }.unwrap());
            assert_eq!(x.read().unwrap().array, [1000 * thread; 16]);
        });
    }
}

#[test]
fn eight_threads_read_one_buffer_on_both_sides_at_once() {
    for cl in each_opencl() {
        let (kernels, mut shared) = (basic(&cl), U32Array::from_slice(&cl, &counting(1024)).unwrap());
        for round in 1..=20 {
            unsafe { kernels.add(1024, &mut shared, 1) }.unwrap();
            on_eight_threads(|thread| {
                let (start, mut out) = (thread as usize * 64, U32Array::create(&cl, 16).unwrap());
                let view = shared.read_range(Array::ARRAY, start..start + 16).unwrap();
                unsafe { kernels.copy(16, shared.part().slice(start..).unwrap(), &mut out) }.unwrap();
                assert_eq!([out.read().unwrap().array, view], [&counting(1024)[start + round..][..16]; 2]);
            });
        }
    }
}

#[test]
fn eight_threads_write_their_own_parts_of_one_buffer() {
    for cl in each_opencl() {
        let (kernels, mut whole) = (basic(&cl), U32Array::create(&cl, 8 * 192).unwrap());
        std::thread::scope(|scope| {
            let mut rest = whole.part_mut();
            for thread in 0..8 {
                let (kernels, mut own) = (&kernels, rest);
                (own, rest) = own.split_at(192).unwrap();
                scope.spawn(move || {
                    for _ in 0..20 {
                        own.copy_from_slice(&[thread; 192]).unwrap();
                        unsafe { kernels.add(192, &mut own, 1) }.unwrap();
                        assert_eq!(own.as_ref().to_vec().unwrap(), [thread + 1; 192]);
                    }
                });
            }
        });
        assert_eq!(whole.to_vec().unwrap(), Vec::from_iter((0..8 * 192).map(|index| index / 192 + 1)));
    }
}

/// PoCL has one build of a kernel for launches with an offset, and one for those without.
#[test]
fn accelerators_run_one_program_at_once_over_different_grids() {
    let source = "kernel void k(global uint *x) {
        for (uint spin = 0; spin < 1000000; spin++) atomic_inc(x);
    }";
    crate::child::run(&[("POCL_MAX_PTHREAD_COUNT", "8")], || {
        let mut all = [0, 0, 0, 0, 1].map(|first| {
            let cl = OpenCl::new().unwrap();
            (kernel(&cl, source), Grid::new(1).offset(first), U32Array::create(&cl, 1).unwrap())
        });
        for round in 1..=5 {
            all.iter_mut()
                .for_each(|(count, grid, x)| _ = unsafe { count.launch(*grid, x) }.unwrap().is_done());
            assert!(all.iter().all(|(.., x)| x.to_vec().unwrap() == [round * 1_000_000]));
        }
    });
}
