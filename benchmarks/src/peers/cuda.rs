//! The CUDA runtime, on its first device. It is loaded at run time, so building needs no toolkit.

use anyhow::{Context, Result};
use bufschema::opencl::Device;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::LazyLock;

/// Calls a function that returns 0 on success: `call!(library, name(value => type, ...))`.
macro_rules! call {
    ($library:expr, $name:ident($($value:expr => $ty:ty),* $(,)?)) => {
        (|| -> anyhow::Result<()> {
            type Function = unsafe extern "C" fn($($ty),*) -> i32;
            // Each call site looks its function up once, so that the peer is not timed on that.
            static FUNCTION: std::sync::OnceLock<Function> = std::sync::OnceLock::new();
            let function = match FUNCTION.get() {
                Some(function) => *function,
                None => {
                    let found = *unsafe { $library.get::<Function>(stringify!($name).as_bytes())? };
                    *FUNCTION.get_or_init(|| found)
                }
            };
            let code = unsafe { function($($value),*) };
            anyhow::ensure!(code == 0, "{} failed with {code}", stringify!($name));
            Ok(())
        })()
    };
}
pub(crate) use call;

/// Loads one of CUDA's libraries, such as `cublas`, for good.
pub fn library(name: &str) -> Result<&'static libloading::Library> {
    let home = std::env::var("CUDA_HOME").unwrap_or_else(|_| "/usr/local/cuda".into());
    let files = ["", ".13", ".12"].map(|version| format!("lib{name}.so{version}"));
    let mut paths = files.iter().flat_map(|file| [format!("{home}/lib64/{file}"), file.clone()]);
    let library = paths.find_map(|path| unsafe { libloading::Library::new(path) }.ok());
    let library =
        library.with_context(|| format!("lib{name} was not found: install CUDA, or set CUDA_HOME"))?;
    Ok(Box::leak(Box::new(library)))
}

/// Whether CUDA's libraries can be compared with bufschema on this device.
pub fn runs_on(device: &Device) -> bool {
    device.has_extension("cl_nv_device_attribute_query")
}

fn runtime() -> Result<&'static libloading::Library> {
    static RUNTIME: LazyLock<Result<&libloading::Library>> = LazyLock::new(|| library("cudart"));
    RUNTIME.as_ref().copied().map_err(|error| anyhow::anyhow!("{error}"))
}

/// Waits for all work on the device.
pub fn synchronize() -> Result<()> {
    let runtime = runtime()?;
    call!(runtime, cudaDeviceSynchronize())
}

/// The `cudaDataType` of a number.
pub trait DataType: Copy + Default {
    const CODE: i32;
}

impl DataType for f32 {
    const CODE: i32 = 0;
}

impl DataType for bufschema::f16 {
    const CODE: i32 = 2;
}

impl DataType for bufschema::bf16 {
    const CODE: i32 = 14;
}

/// An array on the device.
pub struct Memory<T> {
    pub pointer: *mut c_void,
    pub len: usize,
    element: PhantomData<T>,
}

impl<T: Copy + Default> Memory<T> {
    pub fn zeros(len: usize) -> Result<Self> {
        let (runtime, mut pointer, bytes) = (runtime()?, null_mut(), (len * size_of::<T>()).max(1));
        call!(runtime, cudaMalloc(&mut pointer => *mut *mut c_void, bytes => usize))?;
        let memory = Self { pointer, len, element: PhantomData };
        call!(runtime, cudaMemset(pointer => *mut c_void, 0 => i32, bytes => usize))?;
        Ok(memory)
    }

    pub fn from_slice(values: &[T]) -> Result<Self> {
        let memory = Self::zeros(values.len())?;
        memory.copy(values.as_ptr().cast(), memory.pointer)?;
        Ok(memory)
    }

    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = vec![T::default(); self.len];
        self.copy(self.pointer, values.as_mut_ptr().cast())?;
        Ok(values)
    }

    fn copy(&self, from: *const c_void, to: *mut c_void) -> Result<()> {
        const BY_ADDRESS: i32 = 4;
        let (runtime, bytes) = (runtime()?, self.len * size_of::<T>());
        call!(runtime, cudaMemcpy(to => *mut c_void, from => *const c_void, bytes => usize, BY_ADDRESS => i32))
    }
}

impl<T> Drop for Memory<T> {
    fn drop(&mut self) {
        let _ = runtime().and_then(|runtime| call!(runtime, cudaFree(self.pointer => *mut c_void)));
    }
}
