//! An `opencl3` program moves over, one buffer at a time.

use bufschema::opencl::opencl3::command_queue::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue};
use bufschema::opencl::opencl3::kernel::{ExecuteKernel, Kernel};
use bufschema::opencl::opencl3::memory::{self, CL_MEM_READ_WRITE, ClMem};
use bufschema::opencl::opencl3::types::CL_BLOCKING;
use bufschema::opencl::opencl3::{context::Context, device, program::Program};
use bufschema::opencl::{Device, MemoryPath, Raw};
use bufschema::prelude::*;

const SOURCE: &str = "kernel void add(global const int *x, global int *y) {
    y[get_global_id(0)] += x[get_global_id(0)];
}";
const LEN: usize = 1 << 20;

/// The program as it was.
struct Old {
    add: Kernel,
    queue: CommandQueue,
    context: Context,
}

impl Old {
    fn new(properties: u64) -> Self {
        let context = Context::from_device(&device::Device::new(Device::best().unwrap().raw())).unwrap();
        let queue = CommandQueue::create_default(&context, properties).unwrap();
        let program = Program::create_and_build_from_source(&context, SOURCE, "").unwrap();
        Self { add: Kernel::create(&program, "add").unwrap(), queue, context }
    }

    fn upload(&self, values: &[i32]) -> memory::Buffer<i32> {
        unsafe {
            let mut buffer =
                memory::Buffer::create(&self.context, CL_MEM_READ_WRITE, LEN, std::ptr::null_mut()).unwrap();
            self.queue.enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, values, &[]).unwrap();
            buffer
        }
    }

    fn add(&self, x: &impl ClMem, y: &impl ClMem) {
        let mut launch = ExecuteKernel::new(&self.add);
        unsafe {
            launch.set_arg(&x.get()).set_arg(&y.get()).set_global_work_size(LEN).enqueue_nd_range(&self.queue)
        }
        .unwrap();
    }

    fn download(&self, buffer: &memory::Buffer<i32>) -> Vec<i32> {
        let mut values = vec![0; LEN];
        unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut values, &[]) }.unwrap();
        values
    }
}

fn times(factor: i32) -> Vec<i32> {
    (0..LEN as i32).map(|at| at * factor).collect()
}

#[test]
fn each_step_of_the_move_gives_the_same_result() {
    for path in crate::accelerators::each_opencl().iter().map(OpenCl::memory_path) {
        let old = Old::new(0);
        let (old_x, old_y) = (old.upload(&times(1)), old.upload(&times(0)));
        old.add(&old_x, &old_y);

        // The kernel moves, and both buffers stay. Nothing waits: the queue keeps the order.
        let cl = unsafe { OpenCl::builder().memory_path(path).adopt(old.queue.get()) }.unwrap();
        assert_eq!((cl.raw_context().unwrap().get(), cl.raw_queue()), (old.context.get(), old.queue.get()));
        let add = cl.program(SOURCE).build().unwrap().kernel("add").unwrap();
        unsafe { add.launch(LEN, (Raw(old_x.get()), Raw(old_y.get()))) }.unwrap();

        // Then `x` moves, between launches of the old kind.
        let x = S32Array::from_slice(&cl, &times(1)).unwrap();
        unsafe { add.launch(LEN, (&x, Raw(old_y.get()))) }.unwrap();
        old.add(&old_x, &old_y);
        assert!(old.download(&old_y) == times(4));

        // Then `y` does, and the old program's objects can go.
        let mut y = S32Array::create(&cl, LEN).unwrap();
        unsafe { add.launch(LEN, (Raw(old_y.get()), &mut y)) }.unwrap();
        drop((old, old_x, old_y));
        unsafe { add.launch(LEN, (&x, &mut y)) }.unwrap();
        assert!(y.to_vec().unwrap() == times(5));
    }
}

#[test]
fn the_queue_outlives_the_accelerator() {
    let old = Old::new(0);
    drop(unsafe { OpenCl::builder().memory_path(MemoryPath::Discrete).adopt(old.queue.get()) }.unwrap());
    assert!(old.download(&old.upload(&times(2))) == times(2));
}

#[test]
fn an_unsuitable_queue_is_refused() {
    let unordered = Old::new(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    assert!(
        unsafe { OpenCl::builder().adopt(unordered.queue.get()) }
            .unwrap_err()
            .to_string()
            .contains("in-order")
    );
    let plain = Old::new(0);
    let profiled = unsafe { OpenCl::builder().profiling(true).adopt(plain.queue.get()) };
    assert!(profiled.unwrap_err().to_string().contains("CL_QUEUE_PROFILING_ENABLE"));
}
