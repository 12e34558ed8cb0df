//! Lost contents stay an error until they are overwritten, and no longer.

use crate::accelerators::{discrete, each_accelerator, each_opencl};
use crate::kernels::kernel;
use crate::messages::refused;
use bufschema::backend::{self, Argument};
use bufschema::prelude::*;
use bufschema::{Arg, Error};

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Point {
    x: u8,
    y: u32,
}

#[derive(Schema, Debug, PartialEq)]
struct Plot {
    scale: u8,
    #[schema(soa)]
    points: Vec<Point>,
    #[schema(nested)]
    weights: Array<u16>,
}

fn plot(scale: u8) -> Plot {
    let weights = Array { length: 3, array: vec![scale.into(); 3] };
    Plot { scale, points: vec![Point { x: scale, y: 2 }; 2], weights }
}

#[bufschema::kernel]
fn gather(values: &[u32], #[each] index: &mut u32) {
    *index = values[*index as usize];
}

/// The output of a kernel that faulted, which a device has not been asked about yet.
fn spoiled(accelerator: &dyn Accelerator) -> U32Array {
    let [values, mut indices] = [(); 2].map(|()| U32Array::from_slice(accelerator, &[1, 9]).unwrap());
    let _ = gather::launch(accelerator, 2, (&values, &mut indices));
    indices
}

#[test]
fn an_overwrite_that_fails_does_not_hide_a_fault() {
    for cl in each_opencl() {
        for accelerator in each_accelerator() {
            let mut target = spoiled(&accelerator);
            assert!(target.copy_from(&spoiled(&cl)).is_err());
            refused(target.to_vec(), &["faulted"]);
        }
        let (mut target, mut source) = (spoiled(&cl), U32Array::create(&cl, 2).unwrap());
        fail_midway(&cl, &mut source);
        refused(target.copy_from(&source), &["midway"]);
        refused(target.to_vec(), &["faulted"]);
    }
}

#[test]
fn overwriting_each_field_undoes_a_fault_that_reached_the_whole_buffer() {
    for cl in each_opencl() {
        let touch = kernel(&cl, "kernel void k(global const uint *from, global uchar *to) {}");
        let mut buffer = Buffer::from_value(&cl, &plot(1)).unwrap();
        unsafe { touch.launch(1, (&spoiled(&cl), &mut buffer)) }.unwrap();
        check_recovery(&mut buffer, "faulted");
    }
}

#[test]
fn overwriting_each_field_undoes_a_launch_that_failed_midway() {
    for accelerator in each_accelerator() {
        let mut buffer = Buffer::from_value(&accelerator, &plot(1)).unwrap();
        fail_midway(&accelerator, &mut buffer);
        check_recovery(&mut buffer, "midway");
    }
}

#[test]
fn many_small_overwrites_after_a_kernel_that_can_fault_take_linear_time() {
    const LEN: usize = 200_000;
    for cl in each_opencl() {
        let (values, mut x) = (U32Array::from_slice(&cl, &[7]).unwrap(), U32Array::create(&cl, LEN).unwrap());
        gather::launch(&cl, LEN, (&values, &mut x)).unwrap();
        for index in (0..LEN).step_by(4) {
            x.overwrite_range(Array::ARRAY, index..=index).unwrap();
        }
        assert_eq!(x.read_range(Array::ARRAY, LEN - 5..).unwrap(), [7, 0, 7, 7, 7]);
    }
}

#[test]
fn a_lost_input_costs_a_launch_in_chunks_none_of_its_output() {
    #[bufschema::kernel]
    fn add(#[each] from: u32, #[each] to: &mut u32) {
        *to += from;
    }
    const LEN: usize = 2 << 20;
    let cl = discrete();
    let [mut from, mut to] = [(); 2].map(|()| U32Array::create(&cl, LEN).unwrap());
    to.write().unwrap().array.fill(1);
    fail_midway(&cl, from.part_mut().slice(LEN - 1..).unwrap());
    refused(add::launch(&cl, LEN, (&from, &mut to)), &["midway"]);
    assert!(to.read().unwrap().array.iter().all(|it| *it == 1));
}

/// As a backend does when one command of a launch runs at once, and the next is refused.
fn fail_midway(accelerator: &dyn Accelerator, mut output: impl Arg) {
    let Argument::Memory { region, .. } = output.argument() else { unreachable!("an output is memory") };
    let outcome = unsafe {
        backend::submit(accelerator, &[region], |submission| {
            submission.queued(submission.after());
            Err(Error::NoDevice { reason: "it failed midway".into() })
        })
    };
    assert!(outcome.is_err());
}

fn check_recovery(buffer: &mut Buffer<Plot>, cause: &str) {
    refused(buffer.read(), &[cause]);
    buffer.set(Plot::SCALE, 2).unwrap();
    buffer.parts_mut().points.x.fill(2).unwrap();
    buffer.parts_mut().weights.array.fill(2).unwrap();
    refused(buffer.read(), &[cause]);
    buffer.parts_mut().points.y.fill(2).unwrap();
    let copy = buffer.copy_to(buffer.accelerator()).unwrap();
    assert_eq!(buffer.read().unwrap().weights.array, [2; 3]);
    assert_eq!(copy.to_value().unwrap(), plot(2));
}

#[test]
fn a_batch_reports_the_fault_of_a_rust_kernel() {
    for accelerator in each_accelerator() {
        let values = U32Array::from_slice(&accelerator, &[0]).unwrap();
        let [mut bad, mut good] = [9, 0].map(|index| U32Array::from_slice(&accelerator, &[index]).unwrap());
        let mut batch = accelerator.begin().run(|| gather::launch(&accelerator, 1, (&values, &mut bad)));
        for _ in 0..3 {
            batch = batch.run(|| gather::launch(&accelerator, 1, (&values, &mut good)));
        }
        refused(batch.end(), &["`gather` faulted"]);
        accelerator.begin().run(|| gather::launch(&accelerator, 1, (&values, &mut good))).end().unwrap();
    }
}
