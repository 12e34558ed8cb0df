//! The calls that make, change and release objects.

use crate::fault::{misreported, refusable};
use crate::ledger::Object;
use crate::real::{Handle, export};
use crate::state;
use opencl3::error_codes::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_MISALIGNED_SUB_BUFFER_OFFSET};
use opencl3::types::cl_buffer_region;

fn refuse(code: i32, status: *mut i32) -> Handle {
    unsafe { status.write(code) };
    0
}

fn create(
    made_by: &'static str,
    object: Object,
    status: *mut i32,
    forward: impl FnOnce() -> Handle,
) -> Handle {
    if let Some(code) = state().faults.refusal(made_by) {
        return refuse(code, status);
    }
    let handle = forward();
    if handle != 0 {
        state().ledger.objects.insert(handle, Object { made_by, references: 1, ..object });
    }
    handle
}

fn retain(function: &'static str, handle: Handle, forward: impl FnOnce() -> i32) -> i32 {
    refusable(function, || {
        state().ledger.get(handle).references += 1;
        forward()
    })
}

fn release(function: &'static str, handle: Handle, forward: impl FnOnce() -> i32) -> i32 {
    state().ledger.release(handle);
    misreported(function, forward())
}

export! {
    clCreateContext(a: Handle, b: u32, c: Handle, d: Handle, e: Handle, status: *mut i32) -> Handle =
        |forward| create("clCreateContext", Object::default(), status, forward);
    clCreateCommandQueue(a: Handle, b: Handle, c: u64, status: *mut i32) -> Handle =
        |forward| create("clCreateCommandQueue", Object::default(), status, forward);
    clCreateProgramWithSource(a: Handle, b: u32, c: Handle, d: Handle, status: *mut i32) -> Handle =
        |forward| create("clCreateProgramWithSource", Object::default(), status, forward);
    clCreateProgramWithBinary(a: Handle, b: u32, c: Handle, d: Handle, e: Handle, f: Handle, status: *mut i32) -> Handle =
        |forward| create("clCreateProgramWithBinary", Object::default(), status, forward);
    clCreateKernel(parent: Handle, b: Handle, status: *mut i32) -> Handle =
        |forward| create("clCreateKernel", Object { parent, ..Object::default() }, status, forward);

    clCreateBuffer(a: Handle, b: u64, bytes: usize, d: Handle, status: *mut i32) -> Handle = |forward| {
        let fits = {
            let driver = state();
            driver.pose.memory.is_none_or(|memory| driver.ledger.bytes() + bytes <= memory)
        };
        if !fits {
            return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
        }
        create("clCreateBuffer", Object { bytes, ..Object::default() }, status, forward)
    };
    clCreateSubBuffer(parent: Handle, b: u64, c: u32, region: &cl_buffer_region, status: *mut i32) -> Handle = |forward| {
        if !region.origin.is_multiple_of(state().pose.sub_buffer_align.unwrap_or(1)) {
            return refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, status);
        }
        create("clCreateSubBuffer", Object { parent, ..Object::default() }, status, forward)
    };

    clBuildProgram(a: Handle, b: u32, c: Handle, d: Handle, e: Handle, f: Handle) -> i32 =
        |forward| refusable("clBuildProgram", forward);
    clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const Handle) -> i32 =
        |forward| refusable("clSetKernelArg", || {
            let ledger = &mut state().ledger;
            ledger.require(size > 0, "an argument has no size");
            let value = (size == size_of::<Handle>() && !value.is_null()).then(|| unsafe { value.read_unaligned() });
            if let Some(buffer) = value.filter(|value| ledger.objects.contains_key(value)) {
                ledger.get(kernel).arguments.insert(index, buffer);
            }
            forward()
        });

    clRetainContext(it: Handle) -> i32 = |forward| retain("clRetainContext", it, forward);
    clRetainEvent(it: Handle) -> i32 = |forward| retain("clRetainEvent", it, forward);
    clReleaseContext(it: Handle) -> i32 = |forward| release("clReleaseContext", it, forward);
    clReleaseCommandQueue(it: Handle) -> i32 = |forward| release("clReleaseCommandQueue", it, forward);
    clReleaseMemObject(it: Handle) -> i32 = |forward| release("clReleaseMemObject", it, forward);
    clReleaseProgram(it: Handle) -> i32 = |forward| release("clReleaseProgram", it, forward);
    clReleaseKernel(it: Handle) -> i32 = |forward| release("clReleaseKernel", it, forward);
    clReleaseEvent(it: Handle) -> i32 = |forward| release("clReleaseEvent", it, forward);
}
