//! Operators and indexing as native code: they wrap, and fault where Rust would panic.

use super::fault::{Fault, INDEX, Outcome, RANGE};
use super::ir::Binary;
use super::number::{Lanes, Operand, Primitive, inlined};
use super::syntax::Function;
use crate::Shaped;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

/// The operator `K`, with an `R` on its right and an `O` as its result. A unary one has `()` there.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use this operator on `{Self}`",
    note = "put `#[device]` on the operator's `impl`, or bound a type parameter by `Number`"
)]
pub trait Operator<K, R, O> {
    /// Runs it.
    fn apply(self, kind: K, other: R) -> Outcome<O>;

    /// Its function, unless it is built in.
    fn describe() -> Option<Function> {
        None
    }
}

/// The assigning form of the operator `K`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use this operator on `{Self}`",
    note = "put `#[device]` on the operator's `impl`, or bound a type parameter by `Number`"
)]
pub trait Update<K, R> {
    /// Runs it.
    fn apply(&mut self, kind: K, other: R) -> Outcome<()>;

    /// Its function, unless it is built in.
    fn describe() -> Option<Function> {
        None
    }
}

impl<K, L: Lanes + Operator<K, R, L>, R> Update<K, R> for L {
    #[inline(always)]
    fn apply(&mut self, kind: K, other: R) -> Outcome<()> {
        *self = Operator::apply(*self, kind, other)?;
        Ok(())
    }
}

/// A type for each operator.
pub mod kinds {
    use super::{Binary, Lanes, Operand, Operator, Outcome, Primitive};

    macro_rules! kinds {
        ($($kind:ident [$($right:tt)*] |$a:ident, $b:ident, $index:ident| $lane:expr;)*) => {$(
            #[doc = concat!("The operator `", stringify!($kind), "`.")]
            pub struct $kind;

            impl<L: Operand, R: $($right)*, O: Lanes<Lane = L::Lane>> Operator<$kind, R, O> for L {
                #[inline(always)]
                fn apply(self, _: $kind, $b: R) -> Outcome<O> {
                    O::__of_lanes(#[inline(always)] |$index| {
                        let $a = self.__lane($index);
                        $lane
                    })
                }
            }
        )*};
        ($($kind:ident)*) => {
            kinds!($($kind [Operand<Lane = L::Lane>] |a, b, index| a.__binary(Binary::$kind, b.__lane(index));)*);
        };
    }

    kinds!(Add Sub Mul Div Rem BitAnd BitOr BitXor);
    kinds! {
        Shl [Operand] |a, b, index| a.__binary(Binary::Shl, Primitive::__narrow(b.__lane(index).__widen()));
        Shr [Operand] |a, b, index| a.__binary(Binary::Shr, Primitive::__narrow(b.__lane(index).__widen()));
        Neg [Sized] |a, _b, index| Ok(a.__negate());
        Not [Sized] |a, _b, index| Ok(a.__not());
    }
}

/// What indexes an `A` in a kernel.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot index `{A}` by `{Self}`",
    note = "index a slice or an array by a `usize` or a range, and a shaped array by `[usize; N]`"
)]
#[allow(missing_docs, reason = "they are those of `SliceIndex`")]
pub trait Position<A: ?Sized> {
    type Output: ?Sized;

    fn get(self, within: &A) -> Outcome<&Self::Output>;
    fn get_mut(self, within: &mut A) -> Outcome<&mut Self::Output>;
}

macro_rules! positions {
    ($($index:ty, $output:ty, $reason:expr;)*) => {$(
        positions!(@ [] [T], $index, $output, $reason);
        positions!(@ [const N: usize] [T; N], $index, $output, $reason);
    )*};
    (@ [$($generics:tt)*] $within:ty, $index:ty, $output:ty, $reason:expr) => {
        impl<T, $($generics)*> Position<$within> for $index {
            type Output = $output;
            inlined! {
                fn get(self, within: &$within) -> Outcome<&$output> {
                    within.get(self).ok_or_else(|| Fault::new($reason))
                }
                fn get_mut(self, within: &mut $within) -> Outcome<&mut $output> {
                    within.get_mut(self).ok_or_else(|| Fault::new($reason))
                }
            }
        }
    };
}

positions! {
    usize, T, INDEX;
    Range<usize>, [T], RANGE;
    RangeInclusive<usize>, [T], RANGE;
    RangeFrom<usize>, [T], RANGE;
    RangeTo<usize>, [T], RANGE;
    RangeToInclusive<usize>, [T], RANGE;
    RangeFull, [T], RANGE;
}

impl<T, const N: usize> Position<Shaped<&[T], N>> for [usize; N] {
    type Output = T;

    #[inline(always)]
    fn get<'a>(self, within: &'a Shaped<&[T], N>) -> Outcome<&'a T> {
        let (shape, mut position) = (within.shape(), 0);
        for axis in 0..N {
            if self[axis] >= shape[axis] {
                return Err(Fault::new(INDEX));
            }
            position = position * shape[axis] + self[axis];
        }
        // SAFETY: each index is inside its axis, and the elements fill the shape.
        Ok(unsafe { within.as_slice().get_unchecked(position) })
    }

    fn get_mut<'a>(self, _: &'a mut Shaped<&[T], N>) -> Outcome<&'a mut T> {
        Err(Fault::new(INDEX))
    }
}

/// Indexing as methods, so that references are looked through as `[]` does.
#[allow(missing_docs, reason = "the trait's text covers them")]
pub trait Indexed {
    inlined! {
        fn __at<I: Position<Self>>(&self, index: I) -> Outcome<&I::Output> { index.get(self) }
        fn __at_mut<I: Position<Self>>(&mut self, index: I) -> Outcome<&mut I::Output> { index.get_mut(self) }
        fn __check<I: Position<Self> + Clone>(&self, index: I) -> Outcome<I> { index.clone().get(self).map(|_| index) }
    }
}

impl<T> Indexed for [T] {}
impl<T, const N: usize> Indexed for [T; N] {}
impl<T, const N: usize> Indexed for Shaped<&[T], N> {}
