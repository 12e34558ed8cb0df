//! Sets the peers up on the device that bufschema chose.

pub mod ocl;
pub mod opencl3;
