//! Sets the peers up on the device that bufschema chose.

pub mod clblast;
pub mod cublas;
pub mod cuda;
pub mod cusparse;
pub mod ocl;
pub mod opencl3;
