//! What a launch is made of, on any backend: a grid and arguments.

mod argument;
mod grid;

pub use argument::{Arg, Args, Argument, AssumeConst, Contents, Local, SameAs, Value, assume_const};
pub use grid::{Extent, Grid};
