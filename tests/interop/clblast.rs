//! CLBlast computes on our memory.

use bufschema::opencl::RawMemory;
use bufschema::opencl::opencl3::types::{cl_command_queue, cl_event, cl_mem};
use bufschema::prelude::*;
use libloading::{Library, library_filename};

/// `CLBlastSaxpy`: a count, a factor, and then each vector's memory, offset and stride in elements.
type Saxpy = unsafe extern "C" fn(
    usize,
    f32,
    cl_mem,
    usize,
    usize,
    cl_mem,
    usize,
    usize,
    *mut cl_command_queue,
    *mut cl_event,
) -> i32;

#[derive(Schema)]
#[schema(layout = "c")]
struct Model {
    bias: Vec<f32>,
    weights: Vec<f32>,
}

#[test]
fn saxpy_runs_between_our_kernels_and_our_views() {
    let library =
        unsafe { Library::new(library_filename("clblast")) }.expect("install CLBlast, as scripts/test does");
    // CLBlast keeps programs in statics, which must outlive the driver's threads.
    let library = std::mem::ManuallyDrop::new(library);
    let saxpy = *unsafe { library.get::<Saxpy>(b"CLBlastSaxpy") }.unwrap();
    let add_twice = |mut queue, memory: &[RawMemory]| {
        let [x, y] = [memory[0], memory[1]];
        unsafe {
            saxpy(
                x.size / 4,
                2.0,
                x.mem,
                x.offset / 4,
                1,
                y.mem,
                y.offset / 4,
                1,
                &raw mut queue,
                std::ptr::null_mut(),
            )
        }
    };
    for cl in crate::accelerators::each_opencl() {
        let source = "kernel void square(global float *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }";
        let square = cl.program(source).build().unwrap().kernel("square").unwrap();
        let mut x = F32Array::from_slice(&cl, &[1.0, 2.0, 3.0]).unwrap();
        let mut model = Buffer::from_value(&cl, &Model { bias: vec![7.0], weights: vec![1.0; 3] }).unwrap();
        unsafe {
            square.launch(3, &mut x).unwrap();
            assert_eq!(cl.with_raw((&x, model.parts_mut().weights), add_twice).unwrap(), 0);
            assert_eq!(model.read().unwrap().weights, [3.0, 9.0, 19.0]);
            model.write().unwrap().weights[0] = 0.0;
            assert_eq!(cl.with_raw((&x, model.parts_mut().weights), add_twice).unwrap(), 0);
            square.launch(3, model.parts_mut().weights).unwrap();
        }
        let view = model.read().unwrap();
        assert_eq!((view.bias, view.weights), (&[7.0][..], &[4.0, 289.0, 1369.0][..]));
    }
}
