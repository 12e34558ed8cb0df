//! Binding a schema does not allocate. It has a binary of its own, for the allocator.

use bufschema::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[derive(Schema)]
struct Csr {
    rows: u32,
    nnz: u32,
    #[schema(len = rows + 1)]
    row_start: Vec<u32>,
    #[schema(len = nnz)]
    column: Vec<u32>,
    #[schema(len = nnz)]
    value: Vec<bf16>,
}

#[test]
fn bind_does_not_allocate() {
    let before = ALLOCATIONS.get();
    let bound = Csr::bind(CsrDims { rows: 3, nnz: 5 }).unwrap();
    assert_eq!((bound.offset(Csr::VALUE), bound.dims().nnz, ALLOCATIONS.get()), (1536, 5, before));
    assert!(!bound.fields().is_empty() && ALLOCATIONS.get() > before, "the allocator should count");
}
