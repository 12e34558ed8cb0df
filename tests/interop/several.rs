//! Several accelerators work at once, and buffers move between them.

use crate::accelerators::{discrete, each_accelerator};
use bufschema::opencl::devices;
use bufschema::prelude::*;

const STEP: &str =
    "kernel void advance(global uint *v, uint by) { v[get_global_id(0)] = v[get_global_id(0)] * 3 + by; }";

/// Every device of this machine, and the best one once more.
fn all() -> Vec<OpenCl> {
    let open = |device| OpenCl::builder().device(device).build().unwrap();
    devices().unwrap().into_iter().map(open).chain([discrete()]).collect()
}

#[test]
fn threads_pass_buffers_around_a_ring_of_devices() {
    let ring: Vec<_> = all()
        .into_iter()
        .map(|cl| (cl.program(STEP).build().unwrap().kernel("advance").unwrap(), cl))
        .collect();
    let travel = |first: usize, len: u32| {
        let mut expected: Vec<u32> = (0..len).collect();
        let mut buffer = U32Array::from_slice(&Host::new(), &expected).unwrap();
        for ((step, cl), by) in ring.iter().cycle().skip(first).zip(0..5u32) {
            buffer = buffer.copy_to(cl).unwrap();
            unsafe { step.launch(len as usize, (&mut buffer, by)) }.unwrap();
            expected.iter_mut().for_each(|value| *value = *value * 3 + by);
        }
        assert!(buffer.to_vec().unwrap() == expected);
    };
    std::thread::scope(|scope| {
        for (first, len) in [100, 1_200_000, 7, 300_000].into_iter().enumerate() {
            scope.spawn(move || travel(first, len));
        }
    });
}

#[test]
fn a_part_moves_between_any_two_accelerators() {
    let (sources, targets) = (each_accelerator(), each_accelerator());
    for (from, to) in sources.iter().flat_map(|from| targets.iter().map(move |to| (from, to))) {
        let (mut source, mut target) = (U8Array::create(from, 4).unwrap(), U8Array::create(to, 4).unwrap());
        source.fill(1).unwrap();
        target.fill(2).unwrap();
        target.part_mut().slice(1..3).unwrap().copy_from(source.part().slice(2..).unwrap()).unwrap();
        assert_eq!(target.to_vec().unwrap(), [2, 1, 1, 2]);
    }
}

#[test]
fn a_buffer_of_another_accelerator_is_refused_with_the_way_out() {
    let mut buffer = U32Array::create(&discrete(), 1).unwrap();
    let step = discrete().program(STEP).build().unwrap().kernel("advance").unwrap();
    assert!(unsafe { step.launch(1, (&mut buffer, 1u32)) }.unwrap_err().to_string().contains("copy_to"));
}
