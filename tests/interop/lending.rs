//! Our memory, under commands that the caller queues.

use crate::accelerators::{discrete, each_opencl};
use bufschema::opencl::RawMemory;
use bufschema::opencl::opencl3::command_queue::enqueue_copy_buffer;
use bufschema::opencl::opencl3::event::Event;
use bufschema::opencl::opencl3::types::cl_command_queue;
use bufschema::prelude::*;

fn copy(queue: cl_command_queue, memory: &[RawMemory]) {
    let [from, to] = memory else { panic!("two were lent") };
    let event = unsafe {
        enqueue_copy_buffer(queue, from.mem, to.mem, from.offset, to.offset, to.size, 0, std::ptr::null())
    };
    drop(Event::new(event.unwrap()));
}

#[test]
fn commands_see_host_writes_and_the_host_sees_theirs() {
    for cl in each_opencl() {
        for len in [5, 1 << 20] {
            let (mut from, mut to) =
                (U32Array::create(&cl, len).unwrap(), U32Array::create(&cl, len + 4).unwrap());
            for round in 1..4 {
                from.write().unwrap().array.fill(round);
                to.write().unwrap().array.fill(9);
                unsafe { cl.with_raw((&from, to.part_mut().slice(3..len + 3).unwrap()), copy) }.unwrap();
                assert!(to.read().unwrap().array == [&[9; 3][..], &vec![round; len], &[9]].concat());
            }
        }
    }
}

#[test]
fn what_was_queued_before_a_panic_is_still_seen() {
    let cl = discrete();
    let (from, mut to) =
        (U8Array::from_slice(&cl, &[1, 2]).unwrap(), U8Array::from_slice(&cl, &[0, 0]).unwrap());
    let panicked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| unsafe {
        cl.with_raw((&from, &mut to), |queue, memory| {
            copy(queue, memory);
            panic!("on purpose");
        })
    }));
    assert!(panicked.is_err());
    assert_eq!(to.to_vec().unwrap(), [1, 2]);
}

#[test]
fn only_this_accelerators_memory_can_be_lent() {
    let (cl, foreign) = (discrete(), U8Array::create(&discrete(), 1).unwrap());
    assert!(unsafe { cl.with_raw(&foreign, copy) }.unwrap_err().to_string().contains("another accelerator"));
    assert!(unsafe { cl.with_raw(1u32, copy) }.unwrap_err().to_string().contains("no buffer or part"));
}
