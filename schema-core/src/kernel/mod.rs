//! Kernels written in Rust: the types and traits that their bodies use.
//!
//! `#[kernel]` keeps a function as it was written, and adds a native copy that wraps and reports
//! faults, and a description that becomes a device's code.

pub(crate) mod argument;
pub(crate) mod fault;
#[doc(hidden)]
pub mod ir;
mod item;
pub(crate) mod launch;
pub(crate) mod library;
mod lower;
pub(crate) mod native;
pub(crate) mod number;
pub(crate) mod operator;
pub(crate) mod probe;
pub(crate) mod shared;
pub(crate) mod syntax;
pub(crate) mod value;

pub use argument::{Input, Output, Pass};
pub(crate) use fault::Site;
pub use item::Item;
pub use launch::Kernel;
pub use library::float::Float;
pub use number::Number;
pub(crate) use number::Primitive;
pub use shared::{AtomicInteger, AtomicNumber, Shared};
pub use value::Value;
