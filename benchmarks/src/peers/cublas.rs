//! cuBLAS, accumulating in `f32`.

use super::cuda::{self, DataType, Memory, call};
use anyhow::Result;
use std::ffi::c_void;
use std::ptr::null_mut;

pub struct Cublas {
    library: &'static libloading::Library,
    handle: *mut c_void,
}

impl Cublas {
    pub fn new() -> Result<Self> {
        let (library, mut handle) = (cuda::library("cublas")?, null_mut());
        call!(library, cublasCreate_v2(&mut handle => *mut *mut c_void))?;
        Ok(Self { library, handle })
    }

    /// Queues a row-major `c = a * b`, which is cuBLAS's column-major `b * a`.
    pub fn gemm<T: DataType>(&self, sides: [usize; 3], [a, b, c]: &[Memory<T>; 3]) -> Result<()> {
        const AS_IS: i32 = 0;
        const COMPUTE_32F: i32 = 68;
        const ANY_ALGORITHM: i32 = -1;
        let [m, n, k] = sides.map(|side| side as i32);
        call!(self.library, cublasGemmEx(
            self.handle => *mut c_void, AS_IS => i32, AS_IS => i32, n => i32, m => i32, k => i32,
            &1.0 => *const f32, b.pointer => *mut c_void, T::CODE => i32, n => i32,
            a.pointer => *mut c_void, T::CODE => i32, k => i32,
            &0.0 => *const f32, c.pointer => *mut c_void, T::CODE => i32, n => i32,
            COMPUTE_32F => i32, ANY_ALGORITHM => i32,
        ))
    }
}

impl Drop for Cublas {
    fn drop(&mut self) {
        let _ = call!(self.library, cublasDestroy_v2(self.handle => *mut c_void));
    }
}
