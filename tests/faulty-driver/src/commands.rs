//! The calls that queue commands and wait for them.
//!
//! A command that fails on the device does nothing. Its failure spreads as little as OpenCL allows:
//! to its event, and to commands that list that. With no event, it spreads to the rest of its queue.

use crate::fault::{misreported, refusable};
use crate::ledger::{Ledger, Object};
use crate::real::{Handle, export, real};
use crate::state;
use opencl3::error_codes::*;
use opencl3::event::{CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS};
use opencl3::memory::CL_MAP_READ;

/// The queue, the number of events to wait for, their list, and the place for its own event.
type Place = (Handle, u32, *const Handle, *mut Handle);

fn list<'a, T>(start: *const T, len: u32) -> &'a [T] {
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, len as usize) } }
}

/// `run` is told whether the command fails on the device.
fn enqueue_with(function: &'static str, place: Place, run: impl FnOnce(bool) -> i32) -> i32 {
    let (queue, count, waits, event) = place;
    refusable(function, || {
        let has_failed = {
            let driver = &mut *state();
            let waits =
                list(waits, count).iter().filter(|&&event| driver.ledger.depend_on(event, Some(queue)));
            (waits.count() > 0) | driver.ledger.get(queue).has_failed | driver.faults.aborts(function)
        };
        let code = run(has_failed);
        if code == CL_SUCCESS {
            let ledger = &mut state().ledger;
            let lane = ledger.get(queue);
            lane.position += 1;
            lane.has_failed |= has_failed && event.is_null();
            let position = lane.position;
            let object = Object {
                made_by: function,
                references: 1,
                parent: queue,
                position,
                has_failed,
                ..Object::default()
            };
            ledger.objects.extend(unsafe { event.as_ref() }.map(|&event| (event, object)));
        }
        code
    })
}

fn enqueue(
    function: &'static str,
    place: Place,
    check: impl FnOnce(&mut Ledger),
    forward: impl FnOnce() -> i32,
) -> i32 {
    let marker = real!(clEnqueueMarkerWithWaitList(Handle, u32, *const Handle, *mut Handle) -> i32);
    check(&mut state().ledger);
    enqueue_with(function, place, |has_failed| {
        if has_failed { unsafe { marker(place.0, place.1, place.2, place.3) } } else { forward() }
    })
}

fn copies(from: Handle, to: Handle) -> impl FnOnce(&mut Ledger) {
    move |ledger| {
        ledger.use_buffer(from, false);
        ledger.use_buffer(to, true);
    }
}

export! {
    clEnqueueWriteBuffer(
        queue: Handle, buffer: Handle, a: u32, b: usize, c: usize, d: Handle, n: u32, waits: *const Handle, event: *mut Handle,
    ) -> i32 = |forward| enqueue("clEnqueueWriteBuffer", (queue, n, waits, event), |it| it.use_buffer(buffer, true), forward);

    clEnqueueReadBuffer(
        queue: Handle, buffer: Handle, blocks: u32, b: usize, c: usize, d: Handle, n: u32, waits: *const Handle, event: *mut Handle,
    ) -> i32 = |forward| {
        let code = enqueue("clEnqueueReadBuffer", (queue, n, waits, event), |it| it.use_buffer(buffer, false), forward);
        if blocks != 0 && state().ledger.get(queue).has_failed { CL_OUT_OF_RESOURCES } else { code }
    };

    clEnqueueFillBuffer(
        queue: Handle, buffer: Handle, a: Handle, b: usize, c: usize, d: usize, n: u32, waits: *const Handle, event: *mut Handle,
    ) -> i32 = |forward| enqueue("clEnqueueFillBuffer", (queue, n, waits, event), |it| it.use_buffer(buffer, true), forward);

    clEnqueueCopyBuffer(
        queue: Handle, from: Handle, to: Handle, a: usize, b: usize, c: usize, n: u32, waits: *const Handle, event: *mut Handle,
    ) -> i32 = |forward| enqueue("clEnqueueCopyBuffer", (queue, n, waits, event), copies(from, to), forward);

    clEnqueueCopyBufferRect(
        queue: Handle, from: Handle, to: Handle, a: Handle, b: Handle, c: Handle, d: usize, e: usize, f: usize, g: usize,
        n: u32, waits: *const Handle, event: *mut Handle,
    ) -> i32 = |forward| enqueue("clEnqueueCopyBufferRect", (queue, n, waits, event), copies(from, to), forward);

    clEnqueueMarkerWithWaitList(queue: Handle, n: u32, waits: *const Handle, event: *mut Handle) -> i32 =
        |forward| enqueue("clEnqueueMarkerWithWaitList", (queue, n, waits, event), |_| {}, forward);

    clEnqueueNDRangeKernel(
        queue: Handle, kernel: Handle, rank: u32, a: Handle, items: *const usize, group: *const usize,
        n: u32, waits: *const Handle, event: *mut Handle,
    ) -> i32 = |forward| {
        let (items, group) = (list(items, rank), list(group, rank));
        if state().pose.kernel_group.is_some_and(|most| group.iter().product::<usize>() > most) {
            return CL_INVALID_WORK_GROUP_SIZE;
        }
        let check = |ledger: &mut Ledger| {
            ledger.use_kernel(kernel);
            ledger.require(!items.contains(&0), "a launch has no items");
            ledger.require(items.iter().zip(group).all(|(items, size)| items % size == 0), "a group is not whole");
        };
        enqueue("clEnqueueNDRangeKernel", (queue, n, waits, event), check, forward)
    };

    clEnqueueMapBuffer(
        queue: Handle, buffer: Handle, a: u32, flags: u64, b: usize, c: usize,
        n: u32, waits: *const Handle, event: *mut Handle, status: *mut i32,
    ) -> Handle = |forward| {
        let (mut start, writes) = (0, flags != CL_MAP_READ);
        let code = enqueue_with("clEnqueueMapBuffer", (queue, n, waits, event), |_| {
            start = forward();
            let ledger = &mut state().ledger;
            ledger.use_buffer(buffer, writes);
            ledger.get(buffer).mappings.push(writes);
            unsafe { *status }
        });
        unsafe { status.write(code) };
        start
    };

    clEnqueueUnmapMemObject(queue: Handle, buffer: Handle, a: Handle, n: u32, waits: *const Handle, event: *mut Handle) -> i32 =
        |forward| enqueue_with("clEnqueueUnmapMemObject", (queue, n, waits, event), |_| {
            state().ledger.get(buffer).mappings.pop();
            forward()
        });

    clFlush(queue: Handle) -> i32 = |forward| refusable("clFlush", || {
        state().ledger.flush(queue);
        forward()
    });

    clFinish(queue: Handle) -> i32 = |forward| {
        state().ledger.flush(queue);
        misreported("clFinish", forward())
    };

    clWaitForEvents(n: u32, events: *const Handle) -> i32 = |forward| refusable("clWaitForEvents", || {
        let code = forward();
        let has_failed = list(events, n).iter().any(|&event| state().ledger.get(event).has_failed);
        if has_failed { CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST } else { code }
    });

    clGetEventInfo(event: Handle, name: u32, size: usize, value: *mut i32, d: Handle) -> i32 =
        |forward| refusable("clGetEventInfo", || {
            let code = forward();
            if let Some(status) = unsafe { value.as_mut() }
                && (name, *status) == (CL_EVENT_COMMAND_EXECUTION_STATUS, CL_COMPLETE)
                && state().ledger.get(event).has_failed
            {
                *status = CL_OUT_OF_RESOURCES;
            }
            code
        });

    clSetEventCallback(event: Handle, a: i32, b: Handle, c: Handle) -> i32 =
        |forward| refusable("clSetEventCallback", || {
            state().ledger.depend_on(event, None);
            forward()
        });
}
