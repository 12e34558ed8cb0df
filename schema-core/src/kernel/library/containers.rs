//! The methods of slices, ranges, shaped arrays and `Option`, and a few free functions.

use crate::Shaped;
use crate::kernel::Value;
use crate::kernel::number::Primitive;
use bufschema_derive::device;
use std::ops::{Range, RangeInclusive};

#[device(built_in, declare)]
impl<T: Value> SliceMethods<T> for [T] {
    #[intrinsic(Part(1))]
    fn len(&self) -> usize {
        self.len()
    }

    #[intrinsic(Unchecked)]
    unsafe fn get_unchecked(&self, index: usize) -> &T {
        // SAFETY: the caller's promise.
        unsafe { self.get_unchecked(index) }
    }

    #[intrinsic(Unchecked)]
    unsafe fn get_unchecked_mut(&mut self, index: usize) -> &mut T {
        // SAFETY: the caller's promise.
        unsafe { self.get_unchecked_mut(index) }
    }

    #[intrinsic(Inside)]
    unsafe fn __inside(&self, index: usize) -> &T {
        &self[index]
    }

    #[intrinsic(Inside)]
    unsafe fn __inside_mut(&mut self, index: usize) -> &mut T {
        &mut self[index]
    }

    #[intrinsic(RunInside)]
    unsafe fn __run_inside(&self, start: usize, len: usize) -> &[T] {
        // SAFETY: the caller's promise.
        unsafe { self.get_unchecked(start..start + len) }
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn get(&self, index: usize) -> Option<&T> {
        if index < self.len() { Some(unsafe { self.__inside(index) }) } else { None }
    }

    fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        if index < self.len() { Some(unsafe { self.__inside_mut(index) }) } else { None }
    }

    fn first(&self) -> Option<&T> {
        self.get(0)
    }

    fn last(&self) -> Option<&T> {
        self.get(self.len() - 1)
    }

    fn split_at(&self, middle: usize) -> (&[T], &[T]) {
        (&self[..middle], &self[middle..])
    }

    fn swap(&mut self, a: usize, b: usize)
    where
        T: Copy,
    {
        (self[a], self[b]) = (self[b], self[a]);
    }

    fn reverse(&mut self)
    where
        T: Copy,
    {
        for index in 0..self.len() / 2 {
            self.swap(index, self.len() - 1 - index);
        }
    }

    fn fill(&mut self, value: T)
    where
        T: Copy,
    {
        for element in self {
            *element = value;
        }
    }

    fn copy_from_slice(&mut self, source: &[T])
    where
        T: Copy,
    {
        assert!(self.len() == source.len(), "`copy_from_slice` got a slice of another length");
        for (element, value) in self.iter_mut().zip(source) {
            *element = *value;
        }
    }
}

#[device(built_in, declare)]
impl<T: Value, const N: usize> ArrayMethods<T, N> for [T; N] {
    fn as_slice(&self) -> &[T] {
        self
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }
}

#[device(built_in, declare)]
impl<T: Primitive> RangeMethods<T> for Range<T> {
    fn contains(&self, value: &T) -> bool {
        self.start <= *value && *value < self.end
    }

    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }

    fn len(&self) -> usize {
        if self.is_empty() { 0 } else { self.end.__as::<usize>() - self.start.__as::<usize>() }
    }
}

#[device(built_in, declare)]
impl<T: Primitive> InclusiveMethods<T> for RangeInclusive<T> {
    #[intrinsic(Part(0))]
    fn __start(&self) -> T {
        *self.start()
    }

    #[intrinsic(Part(1))]
    fn __end(&self) -> T {
        *self.end()
    }

    fn contains(&self, value: &T) -> bool {
        self.__start() <= *value && *value <= self.__end()
    }
}

#[device(built_in)]
impl<'a, T: Value, const N: usize> Shaped<&'a [T], N> {
    #[intrinsic(Part(0))]
    pub fn as_slice(&self) -> &'a [T] {
        self.into_slice()
    }

    #[intrinsic(Part(1))]
    pub fn shape(&self) -> [usize; N] {
        self.shape()
    }

    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    pub fn is_empty(&self) -> bool {
        self.as_slice().is_empty()
    }

    pub fn get(&self, index: [usize; N]) -> Option<&T> {
        for (index, len) in index.iter().zip(self.shape()) {
            if *index >= len {
                return None;
            }
        }
        Some(&self[index])
    }

    pub fn row(&self, row: usize) -> &'a [T] {
        let (shape, mut len) = (self.shape(), 1);
        assert!(row < shape[0], "an index is out of range");
        for axis in 1..N {
            len *= shape[axis];
        }
        // An item that has faulted may go on.
        let len = if row < shape[0] { len } else { 0 };
        // SAFETY: the elements fill the shape.
        unsafe { self.as_slice().__run_inside(row * len, len) }
    }
}

#[device(built_in, declare)]
impl<T: Value> OptionMethods<T> for Option<T> {
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }

    fn is_none(&self) -> bool {
        matches!(self, None)
    }

    fn as_ref(&self) -> Option<&T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn as_mut(&mut self) -> Option<&mut T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    fn unwrap(self) -> T {
        let Some(value) = self else { panic!("`unwrap` got `None`") };
        value
    }

    fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self { value } else { default }
    }

    fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self } else { other }
    }
}

#[device(built_in, declare)]
impl<T: Value + Copy> OptionRefMethods<T> for Option<&T> {
    fn copied(self) -> Option<T> {
        Some(*self?)
    }
}

#[device(built_in, declare)]
impl BoolMethods for bool {
    fn then_some<T: Value>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
}

/// Those of `std::mem` and `std::cmp`.
pub mod functions {
    use super::{Primitive, Value, device};

    #[device(built_in)]
    pub fn swap<T: Value + Copy>(a: &mut T, b: &mut T) {
        (*a, *b) = (*b, *a);
    }

    #[device(built_in)]
    pub fn replace<T: Value + Copy>(place: &mut T, value: T) -> T {
        let old = *place;
        *place = value;
        old
    }

    #[device(built_in)]
    pub fn min<T: Primitive>(a: T, b: T) -> T {
        a.min(b)
    }

    #[device(built_in)]
    pub fn max<T: Primitive>(a: T, b: T) -> T {
        a.max(b)
    }
}
