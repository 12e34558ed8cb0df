//! A memo lasts until its elements are written, in whatever way.

#[path = "support/accelerators.rs"]
mod accelerators;

use accelerators::{each_accelerator, each_opencl};
use bufschema::prelude::*;

/// Whether the memo of the first eight elements had to be made.
fn is_made(buffer: &U32Array) -> bool {
    let mut made = false;
    let make = || {
        made = true;
        Ok::<_, ()>(())
    };
    buffer.part().slice(..8).unwrap().memo(make).unwrap();
    made
}

#[test]
fn each_kind_of_write_drops_it() {
    let writes: [fn(&mut U32Array); 8] = [
        |it| it.write().unwrap().array[7] = 1,
        |it| it.write_range(Array::ARRAY, 7..9).unwrap().fill(2),
        |it| it.overwrite_range(Array::ARRAY, 0..1).unwrap().fill(3),
        |it| it.fill(4).unwrap(),
        |it| it.copy_from_slice(&[5; 16]).unwrap(),
        |it| it.set(Array::ARRAY, vec![6; 16]).unwrap(),
        |it| it.copy_from(&U32Array::create(it.accelerator(), 16).unwrap()).unwrap(),
        |it| it.resize(ArrayDims { length: 20 }).unwrap(),
    ];
    for accelerator in each_accelerator() {
        let mut buffer = U32Array::create(&accelerator, 16).unwrap();
        assert!(is_made(&buffer));
        for (index, write) in writes.iter().enumerate() {
            buffer.read().unwrap();
            buffer.write_range(Array::ARRAY, 8..).unwrap().fill(9);
            assert!(!is_made(&buffer), "before write {index}");
            write(&mut buffer);
            assert!(is_made(&buffer), "after write {index}");
        }
    }
}

#[test]
fn only_a_kernel_that_can_write_drops_it() {
    let source = "kernel void copy(global const uint *from, global uint *to) { *to = *from; }";
    for cl in each_opencl() {
        let copy = cl.program(source).build().unwrap().kernel("copy").unwrap();
        let [from, mut to] = [(); 2].map(|()| U32Array::create(&cl, 16).unwrap());
        assert!(is_made(&from) && is_made(&to));
        // SAFETY: one item copies one element.
        unsafe { copy.launch(1, (&from, &mut to)) }.unwrap();
        assert!(!is_made(&from) && is_made(&to));
    }
}
