//! What binding and launches take from the heap.

use crate::accelerators::each_opencl;
use crate::kernels::kernel;
use bufschema::prelude::*;
use bufschema_routines::sparse::{Csr, CsrDims};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn bind_does_not_allocate() {
    let before = ALLOCATIONS.get();
    let bound = Csr::<bf16>::bind(CsrDims { rows: 3, columns: 4, nnz: 5 }).unwrap();
    assert_eq!((bound.offset(Csr::VALUE), bound.dims().nnz, ALLOCATIONS.get()), (1536, 5, before));
    assert!(!bound.fields().is_empty() && ALLOCATIONS.get() > before, "the allocator should count");
}

#[test]
fn a_checked_launch_with_resident_arguments_allocates_nothing() {
    let source =
        "kernel void k(global const uint *a, global const uint *b, global uint *c, global uint *d, uint e) {
        size_t i = get_global_id(0);
        c[i] += a[i];
        d[i] += b[i] + e;
    }";
    for cl in each_opencl() {
        let sum = kernel(&cl, source);
        let [a, b, mut c, mut d] = [(); 4].map(|()| U32Array::from_slice(&cl, &[1; 67]).unwrap());
        let mut launch = || unsafe { sum.launch(67, (&a, b.part(), &mut c, d.part_mut(), 1u32)) }.unwrap();
        launch();
        let before = ALLOCATIONS.get();
        (0..5000).for_each(|_| _ = launch());
        launch().wait().unwrap();
        assert_eq!(ALLOCATIONS.get() - before, 0);
        assert_eq!((c.to_vec().unwrap(), d.to_vec().unwrap()), (vec![5003; 67], vec![10_005; 67]));
    }
}

#[test]
fn a_rust_kernel_that_can_fault_allocates_nothing_either() {
    #[bufschema::kernel]
    fn gather(values: &[u32], #[each] index: u32, #[each] sum: &mut u32) {
        *sum += values[index as usize];
    }
    for cl in each_opencl() {
        let [values, mut sums] = [(); 2].map(|()| U32Array::from_slice(&cl, &[1; 67]).unwrap());
        let mut launch = || gather::launch(&cl, 67, (&values, &values, &mut sums)).unwrap();
        launch();
        let before = ALLOCATIONS.get();
        (0..5000).for_each(|_| _ = launch());
        launch().wait().unwrap();
        assert_eq!(ALLOCATIONS.get() - before, 0);
        assert_eq!(sums.to_vec().unwrap(), [5003; 67]);
    }
}
