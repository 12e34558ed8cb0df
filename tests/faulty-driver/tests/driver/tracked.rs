//! A buffer beside a model of what it must hold.

use bufschema::Result;
use bufschema::prelude::*;

/// A buffer, and what it holds if it is not lost.
pub struct Tracked<T: Element> {
    pub buffer: Buffer<Array<T>>,
    pub model: Vec<T>,
    /// Whether a step of several commands failed on it.
    may_be_lost: bool,
}

impl<T: Element + PartialEq> Tracked<T> {
    pub fn new(cl: &OpenCl, label: &str, len: usize, zero: T) -> Self {
        let buffer = Buffer::<Array<T>>::create(cl, len).unwrap().with_label(label);
        Self { buffer, model: vec![zero; len], may_be_lost: false }
    }

    /// One that holds these values on the host alone.
    pub fn written(cl: &OpenCl, label: &str, model: Vec<T>) -> Self {
        let mut this = Self::new(cl, label, model.len(), model[0]);
        this.buffer.write().unwrap().array.copy_from_slice(&model);
        Self { model, ..this }
    }

    /// A step that fails must leave the buffer as it was.
    pub fn step<R>(
        &mut self,
        act: impl FnOnce(&mut Buffer<Array<T>>) -> Result<R>,
        model: impl FnOnce(&mut Vec<T>),
    ) -> Result<()> {
        act(&mut self.buffer).map(|_| model(&mut self.model))
    }

    /// This step may also leave it lost.
    pub fn risk<R>(
        &mut self,
        act: impl FnOnce(&mut Buffer<Array<T>>) -> Result<R>,
        model: impl FnOnce(&mut Vec<T>),
    ) -> Result<()> {
        self.step(act, model).inspect_err(|_| self.may_be_lost = true)
    }

    #[track_caller]
    pub fn compare(&self, values: &[T]) {
        assert!(values == self.model, "`{}` has wrong values", self.buffer.label());
    }

    pub fn read(&self) -> Result<()> {
        self.buffer.read().map(|view| self.compare(view.array))
    }

    pub fn copy_out(&self) -> Result<()> {
        self.buffer.to_vec().map(|values| self.compare(&values))
    }

    /// With the driver well again: it is right, or else every read says that it is not.
    pub fn audit(&mut self, is_broken: bool) {
        let Err(error) = self.read() else { return self.copy_out().unwrap() };
        assert!(is_broken || self.may_be_lost, "{error}");
        assert!(self.read().is_err() && self.copy_out().is_err() && self.buffer.write().is_err());
        assert!(self.buffer.copy_to(&Host::new()).is_err());
        if !is_broken {
            self.buffer.copy_from_slice(&self.model).and_then(|()| self.read()).unwrap();
        }
    }
}
