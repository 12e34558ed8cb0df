//! Things end in any order, and at any time.

use crate::accelerators::each_opencl;
use crate::kernels::{Basic, basic};
use bufschema::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[test]
fn buffers_kernels_and_completions_outlive_their_accelerator() {
    for cl in each_opencl() {
        let (add, mut x) = (basic(&cl).program().kernel("add").unwrap(), U32Array::create(&cl, 4).unwrap());
        drop(cl);
        let launch = unsafe { add.launch(4, (&mut x, 3u32)) }.unwrap();
        drop(add);
        assert_eq!(x.read().unwrap().array, [3; 4]);
        x.dispose().unwrap();
        launch.wait().unwrap();
    }
}

#[test]
fn a_panic_while_a_view_is_held_keeps_what_was_written() {
    for cl in each_opencl() {
        let (kernels, mut x) = (basic(&cl), U32Array::create(&cl, 2).unwrap());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut doomed = U32Array::create(&cl, 1).unwrap();
            unsafe { kernels.spin(1, &mut doomed, 1 << 16) }.unwrap();
            let view = x.write().unwrap().array;
            view[0] = 5;
            std::panic::resume_unwind(Box::new(()));
        }));
        assert!(outcome.is_err());
        unsafe { kernels.add(2, &mut x, 1) }.unwrap();
        assert_eq!(x.read().unwrap().array, [6, 1]);
    }
}

#[test]
fn a_forgotten_buffer_breaks_nothing() {
    for cl in each_opencl() {
        let (kernels, mut x) = (basic(&cl), U32Array::from_slice(&cl, &[1; 64]).unwrap());
        unsafe { kernels.add(64, &mut x, 1) }.unwrap();
        std::mem::forget((x.get().unwrap(), x));
        assert_eq!(U32Array::create(&cl, 64).unwrap().to_vec().unwrap(), [0; 64]);
        cl.finish().unwrap();
    }
}
