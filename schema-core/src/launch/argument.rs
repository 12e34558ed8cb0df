//! The arguments of a kernel whose signature is only known at run time.

use crate::reflect::{Description, Type};
use crate::storage::{Intent, Region};
use crate::{Buffer, Element, Part, PartMut, Schema};
use std::marker::PhantomData;

/// Something that can be passed to a kernel.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    note = "pass `&buffer`, `&mut buffer`, a part, `Local::<T>::new(len)`, or a value of fixed size (`u32` or `u64`, not `usize`)"
)]
pub trait Arg {
    /// Describes it to a backend.
    fn argument(&mut self) -> Argument<'_>;
}

/// An argument, as a backend sees it.
#[derive(Debug)]
pub enum Argument<'a> {
    /// Bytes of a buffer.
    Memory {
        /// The bytes.
        region: Region<'a>,
        /// What they hold.
        contents: Contents,
        /// Whether the caller vouches that the kernel will not write them.
        assume_const: bool,
    },
    /// A value.
    Value(Value<'a>),
    /// Work-group memory for this many elements.
    Local(&'static Type, usize),
    /// The memory of the argument with this index.
    SameAs(usize),
    /// A handle of the backend's own, which is passed on unchecked.
    Raw(usize),
}

/// What the bytes of an argument hold.
#[derive(Clone, Copy, Debug)]
pub enum Contents {
    /// Elements of one type.
    Elements(&'static Type),
    /// A whole buffer.
    Schema(&'static Description),
}

/// A borrowed value of any element type.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    ty: &'static Type,
    start: *const u8,
    borrow: PhantomData<&'a ()>,
}

impl Value<'_> {
    /// Its type.
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// Its bytes, of which padding is uninitialised.
    pub fn as_ptr(&self) -> *const u8 {
        self.start
    }
}

impl<T: Element> Arg for T {
    fn argument(&mut self) -> Argument<'_> {
        Argument::Value(Value { ty: T::TYPE, start: std::ptr::from_ref(self).cast(), borrow: PhantomData })
    }
}

fn whole<S: Schema>(buffer: &Buffer<S>, intent: Intent) -> Argument<'_> {
    let region = Region { storage: buffer.storage(), bytes: 0..buffer.bound().size(), intent };
    Argument::Memory { region, contents: Contents::Schema(S::DESCRIPTION), assume_const: false }
}

fn elements<T: Element>(region: Region<'_>) -> Argument<'_> {
    Argument::Memory { region, contents: Contents::Elements(T::TYPE), assume_const: false }
}

impl<S: Schema> Arg for &Buffer<S> {
    fn argument(&mut self) -> Argument<'_> {
        whole(self, Intent::Read)
    }
}

impl<S: Schema> Arg for &mut Buffer<S> {
    fn argument(&mut self) -> Argument<'_> {
        whole(self, Intent::Write)
    }
}

impl<T: Element> Arg for Part<'_, T> {
    fn argument(&mut self) -> Argument<'_> {
        elements::<T>(self.region())
    }
}

impl<T: Element> Arg for PartMut<'_, T> {
    fn argument(&mut self) -> Argument<'_> {
        elements::<T>(self.region())
    }
}

impl<T: Element> Arg for &mut PartMut<'_, T> {
    fn argument(&mut self) -> Argument<'_> {
        elements::<T>(self.region())
    }
}

/// Work-group memory, for a `local T *`.
#[derive(Clone, Copy, Debug)]
pub struct Local<T> {
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Local<T> {
    /// `len` elements for each work-group.
    pub fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }
}

impl<T: Element> Arg for Local<T> {
    fn argument(&mut self) -> Argument<'_> {
        Argument::Local(T::TYPE, self.len)
    }
}

/// Passes the memory of the argument with this index again, as for a kernel that works in place.
#[derive(Clone, Copy, Debug)]
pub struct SameAs(pub usize);

impl Arg for SameAs {
    fn argument(&mut self) -> Argument<'_> {
        Argument::SameAs(self.0)
    }
}

/// See [`assume_const`].
#[derive(Clone, Copy, Debug)]
pub struct AssumeConst<A>(A);

/// Passes `&buffer` or a [`Part`] to a pointer that lacks `const`. The launch's `unsafe` then
/// also vouches that the kernel does not write through it.
pub fn assume_const<A: Arg>(input: A) -> AssumeConst<A> {
    AssumeConst(input)
}

impl<A: Arg> Arg for AssumeConst<A> {
    fn argument(&mut self) -> Argument<'_> {
        match self.0.argument() {
            Argument::Memory { region, contents, .. } => {
                Argument::Memory { region: region.read_only(), contents, assume_const: true }
            }
            other => other,
        }
    }
}

/// The arguments of a launch: a tuple of up to 24, a single one, or any number as a
/// `&mut [&mut dyn Arg]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the arguments of a kernel",
    note = "pass a tuple of `&buffer`, `&mut buffer`, parts, `Local::<T>::new(len)` and values of fixed size (`u32` or `u64`, not `usize`)"
)]
pub trait Args {
    /// Describes them to a backend.
    fn with_arguments<R>(self, launch: impl FnOnce(&[Argument<'_>]) -> R) -> R;
}

impl<A: Arg> Args for A {
    fn with_arguments<R>(self, launch: impl FnOnce(&[Argument<'_>]) -> R) -> R {
        (self,).with_arguments(launch)
    }
}

impl Args for &mut [&mut dyn Arg] {
    fn with_arguments<R>(self, launch: impl FnOnce(&[Argument<'_>]) -> R) -> R {
        launch(&self.iter_mut().map(|arg| arg.argument()).collect::<Vec<_>>())
    }
}

macro_rules! tuples {
    ($($arg:ident)*) => {
        impl<$($arg: Arg),*> Args for ($($arg,)*) {
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn with_arguments<Out>(self, launch: impl FnOnce(&[Argument<'_>]) -> Out) -> Out {
                let ($(mut $arg,)*) = self;
                launch(&[$($arg.argument()),*])
            }
        }
        tuples!(@shorter $($arg)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X);
