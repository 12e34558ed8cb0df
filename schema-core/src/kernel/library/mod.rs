//! The methods of built-in types, as kernels call them.
//!
//! A kernel's `x.sqrt()` calls the twin `x.sqrt_marked_device()`. `#[device(built_in)]` makes only
//! twins, since the methods themselves exist already. Most are written in the kernel language, so
//! that the host and a device run one text. An `#[intrinsic]` has a native body, and a device
//! gets the operation that it names.

#![allow(missing_docs, reason = "each is documented with the method that it stands for")]

pub(crate) mod containers;
pub(super) mod float;
mod integer;
pub(crate) mod vector;

pub use super::operator::Indexed as _;
pub use containers::{
    ArrayMethods as _, BoolMethods as _, InclusiveMethods as _, OptionMethods as _, OptionRefMethods as _,
    RangeMethods as _, SliceMethods as _,
};
pub use float::{FloatMethods as _, FractionalMethods as _};
pub use integer::{ConvertMethods as _, NumberMethods as _, PrimitiveMethods as _, WholeMethods as _};
pub use vector::{FloatVectorMethods as _, LanesMethods as _, VectorMethods as _};
