//! A function as the macros hand it over: its syntax as constants, and what rustc inferred.
//!
//! A `usize` in the tree is the index of a [`Fact`], of a local or of a label.

#![allow(missing_docs, reason = "each node is named after the syntax that it stands for")]

use super::Site;
use super::ir::{Atomic, Binary, Compare, Math, Query, Type};
use super::value::Constant;

pub struct Function {
    pub source: &'static Source,
    pub facts: Vec<Fact>,
}

pub struct Source {
    pub name: &'static str,
    /// Its file is empty for a built-in function, whose faults are blamed on its caller.
    pub site: Site,
    pub locals: &'static [&'static str],
    /// The first facts are the types of these, and the next is that of the result.
    pub parameters: &'static [Pattern],
    pub body: Expr,
}

/// What only rustc knows.
pub enum Fact {
    Type(fn() -> Type),
    Constant(fn() -> Type, Constant),
    Callee(fn() -> Function),
    /// The type of an operator's result, and its function unless it is built in.
    Operator(fn() -> Type, fn() -> Option<Function>),
}

type Inner = &'static Expr;

pub enum Expr {
    /// The expression is on this line.
    At(u32, Inner),
    Local(usize),
    Constant(usize),
    Tuple(&'static [Expr]),
    Array(usize, &'static [Expr]),
    Repeat(usize, Inner),
    /// A struct or a variant of this name, with its fields and the value that gives the others.
    Make(usize, &'static str, &'static [(&'static str, Expr)], Option<Inner>),
    Range(Option<Inner>, Option<Inner>, bool),
    Field(Inner, &'static str),
    Index(Inner, Inner),
    Deref(Inner),
    Borrow(Inner, bool),
    Cast(usize, Inner),
    Negate(usize, Inner),
    Not(usize, Inner),
    Binary(usize, Binary, Inner, Inner),
    Compare(Compare, Inner, Inner),
    And(Inner, Inner),
    Or(Inner, Inner),
    Assign(Inner, Inner),
    /// Where the order can show, the last fact says whether the place is evaluated before the value.
    Update(usize, Binary, Inner, Inner, Option<usize>),
    Call(usize, &'static [Expr]),
    /// A `let` statement, with the declared type, the value and the `else` block.
    Let(&'static Pattern, Option<usize>, Option<Inner>, Option<Inner>),
    /// A `let` in a condition.
    Matches(&'static Pattern, Inner),
    /// Statements, then the value.
    Block(&'static [Expr], Inner),
    Labelled(usize, Inner),
    /// The first arm whose conditions all hold. The last has none.
    If(&'static [(&'static [Expr], Expr)]),
    Match(Inner, &'static [(Pattern, &'static [Expr], Expr)]),
    /// A `while` with its conditions, or a `loop` with none.
    Loop(usize, &'static [Expr], Inner),
    For(usize, &'static Pattern, &'static Iterator, Inner),
    Break(usize, Inner),
    Continue(usize),
    Return(Inner),
    Try(Inner),
    Assert(Inner, &'static str),
    Panic(&'static str),
    Print(&'static [Piece]),
    Barrier,
    /// The whole body of a built-in function.
    Intrinsic(Intrinsic),
}

pub enum Piece {
    Text(&'static str),
    Value(Expr, Option<usize>),
}

pub enum Iterator {
    /// A range, an array, or a reference to an array or a slice.
    Over(Expr),
    Iter(Expr, bool),
    ChunksExact(Expr, Expr, bool),
    Windows(Expr, Expr),
    Rev(&'static Iterator),
    Copied(&'static Iterator),
    Enumerate(&'static Iterator),
    StepBy(&'static Iterator, Expr),
    Skip(&'static Iterator, Expr),
    Take(&'static Iterator, Expr),
    Zip(&'static Iterator, &'static Iterator),
}

pub enum Pattern {
    Wild,
    /// A local, and how it binds.
    Bind(usize, Binding, &'static Pattern),
    Integer(i128),
    /// A literal, as each type reads it.
    Float(f32, f64),
    Constant(usize),
    Range(Option<&'static Pattern>, Option<&'static Pattern>, bool),
    Deref(&'static Pattern),
    Or(&'static [Pattern]),
    /// A variant or a struct of this name, written with no brackets.
    Unit(&'static str),
    /// A struct or a variant of this name.
    Named(&'static str, &'static [(&'static str, Pattern)]),
    /// A tuple, an array, or a tuple struct or variant: the fields before `..` and after it.
    Positional(&'static str, &'static [Pattern], &'static [Pattern]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Value,
    Mutable,
    Ref,
    RefMut,
}

/// What a built-in function does with its arguments.
#[derive(Clone, Copy)]
pub enum Intrinsic {
    /// On each lane, if they are vectors.
    Math(Math),
    Wrapping(Binary),
    Convert,
    Bits,
    Zero,
    Make,
    Splat,
    Dot,
    Part(usize),
    Query(Query),
    /// An element whose index has just been tested.
    Inside,
    /// A slice that is known to be inside another, from its start and its length.
    RunInside,
    Unchecked,
    Load,
    Store,
    Atomic(Atomic),
}
