//! CLBlast, as it is shipped. It is loaded at run time, so building does not need it.

use super::cuda::call;
use super::opencl3::Expert;
use anyhow::{Context, Result};
use libloading::Library;
use opencl3::memory::{Buffer, ClMem};
use opencl3::types::{CL_BLOCKING, cl_command_queue, cl_event, cl_mem};
use std::ptr::null_mut;
use std::sync::LazyLock;

const ROW_MAJOR: i32 = 101;
const AS_IS: i32 = 111;

fn library() -> Result<&'static Library> {
    static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
        let names = ["libclblast.so.1".into(), libloading::library_filename("clblast")];
        names.iter().find_map(|name| unsafe { Library::new(name) }.ok())
    });
    LIBRARY.as_ref().context("CLBlast was not found: on Debian, `apt install libclblast1`")
}

/// A row-major product in `f32`. Its temporary memory is made once, ahead of time.
pub struct Gemm<'a> {
    expert: &'a Expert,
    sides: [usize; 3],
    /// The operands, the result and the temporary memory.
    buffers: [Buffer<f32>; 4],
}

impl<'a> Gemm<'a> {
    pub fn new(expert: &'a Expert, sides @ [m, n, k]: [usize; 3], a: &[f32], b: &[f32]) -> Result<Self> {
        let (library, mut queue, mut bytes) = (library()?, expert.queue.get(), 0_usize);
        call!(library, CLBlastSGemmTempBufferSize(
            ROW_MAJOR => i32, AS_IS => i32, AS_IS => i32, m => usize, n => usize, k => usize,
            0 => usize, k => usize, 0 => usize, n => usize, 0 => usize, n => usize,
            &mut queue => *mut cl_command_queue, &mut bytes => *mut usize,
        ))?;
        let upload = |values: &[f32]| -> Result<_> {
            let mut buffer = expert.buffer(values.len())?;
            unsafe { expert.queue.enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, values, &[])? };
            Ok(buffer)
        };
        let buffers = [upload(a)?, upload(b)?, upload(&vec![0.0; m * n])?, expert.buffer(bytes / 4 + 1)?];
        Ok(Self { expert, sides, buffers })
    }

    pub fn enqueue(&self) -> Result<()> {
        let (library, mut queue, [m, n, k]) = (library()?, self.expert.queue.get(), self.sides);
        let [a, b, c, temporary] = self.buffers.each_ref().map(ClMem::get);
        call!(library, CLBlastSgemmWithTempBuffer(
            ROW_MAJOR => i32, AS_IS => i32, AS_IS => i32, m => usize, n => usize, k => usize, 1.0 => f32,
            a => cl_mem, 0 => usize, k => usize, b => cl_mem, 0 => usize, n => usize, 0.0 => f32,
            c => cl_mem, 0 => usize, n => usize,
            &mut queue => *mut cl_command_queue, null_mut() => *mut cl_event, temporary => cl_mem,
        ))
    }

    pub fn result(&self) -> Result<Vec<f32>> {
        let mut values = vec![0.0; self.sides[0] * self.sides[1]];
        unsafe { self.expert.queue.enqueue_read_buffer(&self.buffers[2], CL_BLOCKING, 0, &mut values, &[])? };
        Ok(values)
    }
}
