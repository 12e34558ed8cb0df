//! cuSPARSE's generic interface. Each routine is set up once, with its workspace and preprocessing,
//! and gives a call that only queues the work. It always computes in `f32`.

use super::cuda::{self, DataType, Memory, call};
use anyhow::Result;
use bufschema_routines::sparse::{Csr, SparseVector};
use std::ffi::c_void;
use std::ptr::null_mut;

type Pointer = *mut c_void;

/// Queues a routine once.
pub type Call<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

/// `CUSPARSE_SPMV_CSR_ALG1` and `ALG2`.
pub const SPMV_ALGORITHMS: [i32; 2] = [2, 3];
/// `CUSPARSE_SPMM_CSR_ALG1`, `ALG2` and `ALG3`.
pub const SPMM_ALGORITHMS: [i32; 3] = [4, 6, 12];

const INDEX_32: i32 = 2;
const BASE_ZERO: i32 = 0;
const ROW_MAJOR: i32 = 2;
const AS_IS: i32 = 0;
const TRANSPOSED: i32 = 1;

/// A sparse matrix or vector on the device.
pub struct Sparse<T> {
    /// The rows and the columns. A vector is one row.
    shape: [i64; 2],
    row_start: Memory<u32>,
    index: Memory<u32>,
    pub value: Memory<T>,
}

impl<T: DataType> Sparse<T> {
    pub fn matrix(matrix: &Csr<T>) -> Result<Self> {
        Ok(Self {
            shape: [matrix.rows, matrix.columns].map(i64::from),
            row_start: Memory::from_slice(&matrix.row_start)?,
            index: Memory::from_slice(&matrix.column)?,
            value: Memory::from_slice(&matrix.value)?,
        })
    }

    pub fn vector(vector: &SparseVector<T>) -> Result<Self> {
        let (index, value) = (Memory::from_slice(&vector.index)?, Memory::from_slice(&vector.value)?);
        Ok(Self { shape: [1, vector.size.into()], row_start: Memory::zeros(0)?, index, value })
    }
}

/// A handle. It and its descriptors are small, and last as long as the process.
#[derive(Clone, Copy)]
pub struct Cusparse {
    library: &'static libloading::Library,
    handle: Pointer,
}

/// Sets up a routine that has `_bufferSize` and `_preprocess` functions with the same arguments.
macro_rules! preprocessed {
    ($self:ident, $size:ident, $preprocess:ident, $run:ident($($value:expr => $ty:ty),*)) => {{
        let (Cusparse { library, handle }, mut bytes) = ($self, 0);
        call!(library, $size(handle => Pointer, $($value => $ty,)* &mut bytes => *mut usize))?;
        let room = Memory::<u8>::zeros(bytes)?;
        // Only some algorithms have such a step.
        let _ = call!(library, $preprocess(handle => Pointer, $($value => $ty,)* room.pointer => Pointer));
        Ok(Box::new(move || {
            let room = &room;
            call!(library, $run(handle => Pointer, $($value => $ty,)* room.pointer => Pointer))
        }))
    }};
}

impl Cusparse {
    pub fn new() -> Result<Self> {
        let (library, mut handle) = (cuda::library("cusparse")?, null_mut());
        call!(library, cusparseCreate(&mut handle => *mut Pointer))?;
        Ok(Self { library, handle })
    }

    fn csr<T: DataType>(self, it: &Sparse<T>) -> Result<Pointer> {
        let mut made = null_mut();
        call!(self.library, cusparseCreateCsr(
            &mut made => *mut Pointer, it.shape[0] => i64, it.shape[1] => i64, it.value.len as i64 => i64,
            it.row_start.pointer => Pointer, it.index.pointer => Pointer, it.value.pointer => Pointer,
            INDEX_32 => i32, INDEX_32 => i32, BASE_ZERO => i32, T::CODE => i32,
        ))?;
        Ok(made)
    }

    fn sparse_vector<T: DataType>(self, it: &Sparse<T>) -> Result<Pointer> {
        let mut made = null_mut();
        call!(self.library, cusparseCreateSpVec(
            &mut made => *mut Pointer, it.shape[1] => i64, it.value.len as i64 => i64,
            it.index.pointer => Pointer, it.value.pointer => Pointer, INDEX_32 => i32, BASE_ZERO => i32, T::CODE => i32,
        ))?;
        Ok(made)
    }

    fn vector<T: DataType>(self, it: &Memory<T>) -> Result<Pointer> {
        let mut made = null_mut();
        call!(self.library, cusparseCreateDnVec(
            &mut made => *mut Pointer, it.len as i64 => i64, it.pointer => Pointer, T::CODE => i32,
        ))?;
        Ok(made)
    }

    fn dense<T: DataType>(self, it: &Memory<T>, height: i64) -> Result<Pointer> {
        let (mut made, width) = (null_mut(), it.len as i64 / height);
        call!(self.library, cusparseCreateDnMat(
            &mut made => *mut Pointer, height => i64, width => i64, width => i64,
            it.pointer => Pointer, T::CODE => i32, ROW_MAJOR => i32,
        ))?;
        Ok(made)
    }

    /// `y = a * x`.
    pub fn spmv<'a, T: DataType, O: DataType>(
        self,
        algorithm: i32,
        a: &'a Sparse<T>,
        x: &'a Memory<T>,
        y: &'a Memory<O>,
    ) -> Result<Call<'a>> {
        let (a, x, y) = (self.csr(a)?, self.vector(x)?, self.vector(y)?);
        preprocessed!(self, cusparseSpMV_bufferSize, cusparseSpMV_preprocess, cusparseSpMV(
            AS_IS => i32, &1.0 => *const f32, a => Pointer, x => Pointer, &0.0 => *const f32, y => Pointer,
            f32::CODE => i32, algorithm => i32
        ))
    }

    /// `c = a * b`.
    pub fn spmm<'a, T: DataType>(
        self,
        algorithm: i32,
        a: &'a Sparse<T>,
        b: &'a Memory<T>,
        c: &'a Memory<T>,
    ) -> Result<Call<'a>> {
        let (a, b, c) = (self.csr(a)?, self.dense(b, a.shape[1])?, self.dense(c, a.shape[0])?);
        preprocessed!(self, cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM(
            AS_IS => i32, AS_IS => i32, &1.0 => *const f32, a => Pointer, b => Pointer, &0.0 => *const f32,
            c => Pointer, f32::CODE => i32, algorithm => i32
        ))
    }

    /// `c = a * transpose(b)`, at the entries of `c`.
    pub fn sddmm<'a, T: DataType>(
        self,
        a: &'a Memory<T>,
        b: &'a Memory<T>,
        c: &'a Sparse<T>,
    ) -> Result<Call<'a>> {
        let (a, b, c) = (self.dense(a, c.shape[0])?, self.dense(b, c.shape[1])?, self.csr(c)?);
        preprocessed!(self, cusparseSDDMM_bufferSize, cusparseSDDMM_preprocess, cusparseSDDMM(
            AS_IS => i32, TRANSPOSED => i32, &1.0 => *const f32, a => Pointer, b => Pointer, &0.0 => *const f32,
            c => Pointer, f32::CODE => i32, 0 => i32
        ))
    }

    pub fn axpby<'a, T: DataType>(
        self,
        alpha: f32,
        x: &'a Sparse<T>,
        beta: f32,
        y: &'a Memory<T>,
    ) -> Result<Call<'a>> {
        let (x, y) = (self.sparse_vector(x)?, self.vector(y)?);
        Ok(Box::new(move || {
            call!(self.library, cusparseAxpby(
                self.handle => Pointer, &alpha => *const f32, x => Pointer, &beta => *const f32, y => Pointer,
            ))
        }))
    }

    pub fn gather<'a, T: DataType>(self, y: &'a Memory<T>, x: &'a Sparse<T>) -> Result<Call<'a>> {
        let (x, y) = (self.sparse_vector(x)?, self.vector(y)?);
        Ok(Box::new(
            move || call!(self.library, cusparseGather(self.handle => Pointer, y => Pointer, x => Pointer)),
        ))
    }

    pub fn scatter<'a, T: DataType>(self, x: &'a Sparse<T>, y: &'a Memory<T>) -> Result<Call<'a>> {
        let (x, y) = (self.sparse_vector(x)?, self.vector(y)?);
        Ok(Box::new(
            move || call!(self.library, cusparseScatter(self.handle => Pointer, x => Pointer, y => Pointer)),
        ))
    }

    /// The call waits, and leaves the dot product in `result`.
    pub fn spvv<'a, T: DataType>(
        self,
        x: &'a Sparse<T>,
        y: &'a Memory<T>,
        result: &'a mut f32,
    ) -> Result<Call<'a>> {
        let (x, y, mut bytes) = (self.sparse_vector(x)?, self.vector(y)?, 0);
        call!(self.library, cusparseSpVV_bufferSize(
            self.handle => Pointer, AS_IS => i32, x => Pointer, y => Pointer, result => *const f32, f32::CODE => i32,
            &mut bytes => *mut usize,
        ))?;
        let room = Memory::<u8>::zeros(bytes)?;
        Ok(Box::new(move || {
            let room = &room;
            call!(self.library, cusparseSpVV(
                self.handle => Pointer, AS_IS => i32, x => Pointer, y => Pointer, result => *mut f32, f32::CODE => i32,
                room.pointer => Pointer,
            ))
        }))
    }
}
