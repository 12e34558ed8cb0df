//! Asks rustc for the types in a function.
//!
//! The macros put a copy of the body where it can never run, and pass its values through the
//! functions here. Each ties a type to a [`Probe`], off which a [`Fact`] is then read. The borrow
//! checker skips code that cannot run, so those types may hold any lifetimes.

#![allow(missing_docs, reason = "the module's text covers them")]

use super::fault::Outcome;
use super::operator::{Operator, Update};
use super::syntax::{Fact, Function};
use super::value::{Comparable, Ordered, Value};
use std::marker::PhantomData;
use std::ptr::NonNull;

pub struct Probe<T>(PhantomData<T>);

impl<T> Clone for Probe<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Probe<T> {}

/// What the twin of a device function returns: its outcome, and in `F` the way to describe it.
pub struct Call<R, F>(pub Outcome<R>, PhantomData<F>);

impl<R, F: Fn() -> Function> Call<R, F> {
    #[inline(always)]
    pub fn new(outcome: Outcome<R>, _: &F) -> Self {
        Self(outcome, PhantomData)
    }
}

fn describe<F: Fn() -> Function>() -> Function {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: the macros only give `Call::new` closures that capture nothing, and so have no bytes.
    unsafe { NonNull::<F>::dangling().as_ref()() }
}

pub fn probe<T>() -> Probe<T> {
    Probe(PhantomData)
}

pub fn any<T>(_: Probe<T>) -> T {
    unreachable!("probes never run")
}

pub fn of<T>(_: Probe<T>, value: T) -> T {
    value
}

pub fn returns<T>(_: Probe<T>, _: impl FnOnce() -> T) {}

pub fn called<R, F>(probe: Probe<(R, F)>, _: Call<R, F>) -> R {
    any(probe).0
}

pub fn left<L, R, O>(_: Probe<(L, R, O)>, left: L) -> L {
    left
}

pub fn place<L, R, O>(_: Probe<(L, R, O)>, left: &mut L) -> &mut L {
    left
}

pub fn right<L, R, O>(_: Probe<(L, R, O)>, right: R) -> R {
    right
}

pub fn output<L, R, O>(_: Probe<(L, R, O)>, output: O) -> O {
    output
}

pub fn equatable<T: Comparable>(value: T) -> T {
    value
}

pub fn ordered<T: Ordered>(value: T) -> T {
    value
}

/// The facts of one function, in the order of their indices.
#[derive(Default)]
pub struct Facts(pub Vec<Fact>);

impl Facts {
    pub fn ty<T: Value>(&mut self, _: Probe<T>) {
        self.0.push(Fact::Type(T::__type));
    }

    pub fn constant<T: Value>(&mut self, _: Probe<T>, value: &T) {
        self.0.push(Fact::Constant(T::__type, value.__constant()));
    }

    pub fn callee<R, F: Fn() -> Function>(&mut self, _: Probe<(R, F)>) {
        self.0.push(Fact::Callee(describe::<F>));
    }

    pub fn operator<K, L: Operator<K, R, O>, R, O: Value>(&mut self, _: Probe<(L, R, O)>, _: K) {
        self.0.push(Fact::Operator(O::__type, L::describe));
    }

    pub fn unary<K, L: Operator<K, (), O>, O: Value>(&mut self, probe: Probe<(L, (), O)>, kind: K) {
        self.operator(probe, kind);
    }

    pub fn update<K, L: Update<K, R>, R>(&mut self, _: Probe<(L, R, ())>, _: K) {
        self.0.push(Fact::Operator(<()>::__type, L::describe));
    }
}
