//! Sets the peers up on the device that bufschema chose.

#[allow(dead_code)]
pub mod cuda;
pub mod ocl;
pub mod opencl3;
