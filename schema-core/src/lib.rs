//! The core of `bufschema`: types, layouts, buffers and coherence. It knows no GPU API.
//!
//! Data flows one way: struct → [`reflect::Description`] → [`BoundSchema`] → [`Buffer`] →
//! [`Accelerator`]. Programs depend on the `bufschema` crate, which re-exports all of this.

// Lets the derive's absolute paths resolve inside this crate too.
extern crate self as bufschema;

mod accelerator;
mod buffer;
pub mod convert;
mod error;
mod host;
pub mod kernel;
mod launch;
mod neighbours;
mod parallel;
#[cfg(feature = "safetensors")]
pub mod safetensors;
mod schema;
mod storage;
mod table;
mod types;

pub use accelerator::{Accelerator, Batch, Completion, Operation, Profile, ProfileEntry, Transfers};
#[doc(no_inline)]
pub use buffer::stock::*;
pub use buffer::{Buffer, Part, PartMut, stock};
pub use error::{Error, Result};
pub use half::{bf16, f16};
pub use host::Host;
pub use launch::{Arg, Args, AssumeConst, Extent, Grid, Local, SameAs, assume_const};
pub use schema::{BoundSchema, Field, Schema, Shaped, ShapedMut, ShapedRef};
#[doc(no_inline)]
pub use types::vector::*;
pub use types::{Element, vector};

#[cfg(feature = "glam")]
pub use glam;
#[cfg(feature = "mint")]
pub use mint;
#[cfg(feature = "ndarray")]
pub use ndarray;
#[cfg(feature = "num-complex")]
pub use num_complex;
#[cfg(feature = "rayon")]
pub use rayon;

/// The kinds of field and of view. Generic code names them; other code seldom needs to.
pub mod view {
    pub use crate::schema::kind::*;
    pub use crate::schema::mode::{Mode, Read, ReadPart, Write, WritePart};
    pub use crate::types::{Integer, Record};
}

/// Types, fields and offsets, as values to walk at run time.
pub mod reflect {
    pub use crate::schema::description::{Description, FieldDescription, Form, Order, Role, Step};
    pub use crate::schema::layout::Layout;
    pub use crate::schema::leaf::Leaf;
    pub use crate::schema::length::{Expr, Operator};
    pub use crate::types::{GenericArgument, Kind, Member, Name, Scalar, Type, Variant};
}

/// What a backend implements and calls.
pub mod backend {
    pub use crate::accelerator::aligned::{AlignedBytes, alignment_for};
    pub use crate::accelerator::counters::Counters;
    pub use crate::accelerator::memory::{
        Access, Command, DeviceMemory, DiscreteMemory, HostMemory, Memory, Rows, SharedMemory,
    };
    pub use crate::accelerator::record::ProfileRecord;
    pub use crate::accelerator::token::{LANES, Token};
    pub use crate::kernel::argument::{Binding, Word};
    pub use crate::kernel::fault::Site;
    #[doc(inline)]
    pub use crate::kernel::ir;
    pub use crate::kernel::launch::Launch;
    pub use crate::launch::{Argument, Contents, Value};
    pub use crate::storage::doubts::{Doubt, Watches};
    pub use crate::storage::{Region, Submission, Sweep, submit, submit_in_chunks};
}

/// What generated code calls. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::convert::path::Path as ConversionPath;
    pub use crate::reflect::*;
    pub use crate::schema::cursor::Cursor;
    pub use crate::schema::owned::Source;
    pub use crate::schema::show::{Show, Shown};
    pub use crate::types::constant;
    pub use crate::view::*;
    pub use crate::{__element_value as element_value, Element, Field, Result, Schema, Shaped};

    pub mod kernel {
        pub use crate::kernel::argument::{Binding as Argument, Returns, Use, View, chunk};
        pub use crate::kernel::fault::{Fault, Outcome, Site, step};
        pub use crate::kernel::ir::{Binary, Compare, Parameter, Type};
        pub use crate::kernel::library::containers::functions;
        pub use crate::kernel::native::{Barrier, Frame, LocalMemory};
        pub use crate::kernel::number::{Lanes, Operand};
        pub use crate::kernel::operator::{Operator, Update, kinds};
        pub use crate::kernel::probe::*;
        pub use crate::kernel::syntax::*;
        pub use crate::kernel::value::{Comparable, Constant, KernelsCannotRunDrop};
        pub use crate::kernel::{Item, Value};
        pub use crate::reflect::Scalar;
        pub use std::option::Option::{None, Some};
        pub use std::result::Result::{Err, Ok};

        pub mod library {
            pub use crate::kernel::library::*;
        }
    }
}
