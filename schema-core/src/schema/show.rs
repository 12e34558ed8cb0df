//! `Debug` for views. It works from the types' descriptions, and keeps long arrays short.

use super::Shaped;
use crate::types::bytes::Printer;
use crate::{Element, Part, PartMut};
use std::fmt::{Debug, Formatter, Result};
use std::ops::Deref;

/// Something that a view can hold.
pub trait Show {
    /// Prints it as `Debug` would.
    fn show(&self, f: &mut Formatter<'_>) -> Result;
}

/// Gives a [`Show`] its `Debug`.
pub struct Shown<'a>(pub &'a dyn Show);

impl Shown<'_> {
    /// Prints a struct.
    pub fn fields(f: &mut Formatter<'_>, name: &str, fields: &[(&str, &dyn Show)]) -> Result {
        let mut out = f.debug_struct(name);
        for (name, value) in fields {
            out.field(name, &Shown(*value));
        }
        out.finish()
    }
}

impl Debug for Shown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.0.show(f)
    }
}

impl<T: Element> Show for &T {
    fn show(&self, f: &mut Formatter<'_>) -> Result {
        // SAFETY: a reference points to a valid value.
        unsafe { Printer::new(T::TYPE, std::ptr::from_ref::<T>(self).cast(), None) }.fmt(f)
    }
}

impl<T: Element> Show for &[T] {
    fn show(&self, f: &mut Formatter<'_>) -> Result {
        // SAFETY: a slice holds valid values.
        unsafe { Printer::new(T::TYPE, self.as_ptr().cast(), Some(self.len())) }.fmt(f)
    }
}

impl<T: Element> Show for &mut T {
    fn show(&self, f: &mut Formatter<'_>) -> Result {
        Show::show(&&**self, f)
    }
}

impl<T: Element> Show for &mut [T] {
    fn show(&self, f: &mut Formatter<'_>) -> Result {
        Show::show(&&**self, f)
    }
}

impl<T: Element, S: Deref<Target = [T]>, const N: usize> Debug for Shaped<S, N> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{:?} of ", self.shape())?;
        self.as_slice().show(f)
    }
}

impl<T: Element, S: Deref<Target = [T]>, const N: usize> Show for Shaped<S, N> {
    fn show(&self, f: &mut Formatter<'_>) -> Result {
        self.fmt(f)
    }
}

impl<T: Element> Show for Part<'_, T> {
    fn show(&self, f: &mut Formatter<'_>) -> Result {
        self.fmt(f)
    }
}

impl<T: Element> Show for PartMut<'_, T> {
    fn show(&self, f: &mut Formatter<'_>) -> Result {
        self.fmt(f)
    }
}
