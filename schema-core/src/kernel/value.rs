//! The types that kernels can use.

use super::ir::{Shape, Type};
use super::number::Lanes;
use super::{Primitive, Shared};
use crate::reflect::{self, Kind, Member, Scalar};
use crate::{Element, Shaped};
use std::any::type_name;
use std::cell::RefCell;
use std::ops::{Range, RangeInclusive};

/// A type that a kernel can use.
///
/// Those are every [`Element`], `usize`, schemas' views and `#[device]` types, and references,
/// slices, arrays, tuples, ranges and `Option`s of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    note = "put `#[device]` on a struct or an enum of your own, and bound a type parameter by `Element`, `Number` or `Value`",
    note = "in place of a `Vec` use a fixed array or a slice, and in place of a `Result` an `Option`"
)]
pub trait Value {
    #[doc(hidden)]
    fn __type() -> Type;

    #[doc(hidden)]
    fn __constant(&self) -> Constant {
        Constant::Opaque
    }
}

/// The value of a constant. A reference is what it refers to.
#[derive(Clone, Debug)]
pub enum Constant {
    /// A scalar.
    Bits(u64),
    /// Fields, lanes or elements.
    Parts(Vec<Constant>),
    /// The variant with this index.
    Variant(usize, Vec<Constant>),
    /// Something that only a launch can make.
    Opaque,
}

impl Constant {
    /// The value of an element.
    pub fn stored<T: Element>(value: &T) -> Self {
        // SAFETY: it is a valid `T`.
        unsafe { Self::read(T::TYPE, std::ptr::from_ref(value).cast()) }
    }

    /// # Safety
    /// `at` points to a valid value of this type.
    unsafe fn read(ty: &reflect::Type, at: *const u8) -> Self {
        // SAFETY: the caller's promise, and every part is where its type says.
        unsafe {
            let bits = |scalar: Scalar| match scalar.size() {
                1 => at.read().into(),
                2 => at.cast::<u16>().read().into(),
                4 => at.cast::<u32>().read().into(),
                _ => at.cast::<u64>().read(),
            };
            let members =
                |all: &[Member]| all.iter().map(|it| Self::read(it.ty, at.add(it.offset))).collect();
            let elements = |ty: &reflect::Type, len| {
                (0..len).map(|index| Self::read(ty, at.add(index * ty.size))).collect()
            };
            match &ty.kind {
                Kind::Scalar(scalar) => Self::Bits(bits(*scalar)),
                Kind::Vector(scalar, lanes) => Self::Parts(elements(scalar.ty(), *lanes)),
                Kind::Array(element, len) => Self::Parts(elements(element, *len)),
                Kind::Record(_, all) => Self::Parts(members(all)),
                Kind::Union(_, all) => Self::Parts(members(&all[..1])),
                Kind::Enum(_, tag, variants) => {
                    let is_it =
                        |it: &reflect::Variant| (it.tag as u64 ^ bits(*tag)) << (64 - 8 * tag.size()) == 0;
                    let index = variants.iter().position(is_it).unwrap_or(0);
                    Self::Variant(index, members(variants[index].members))
                }
            }
        }
    }
}

/// Lets kernels use an [`Element`], which every one of them must allow.
#[doc(hidden)]
#[macro_export]
macro_rules! __element_value {
    ($(#[$attribute:meta])* [$($generics:tt)*] $ty:ty $(where $($bounds:tt)*)?) => {
        $(#[$attribute])*
        impl $($generics)* $crate::kernel::Value for $ty $(where $($bounds)*)? {
            fn __type() -> $crate::backend::ir::Type {
                $crate::backend::ir::Type::stored(<Self as $crate::Element>::TYPE)
            }

            fn __constant(&self) -> $crate::__private::kernel::Constant {
                $crate::__private::kernel::Constant::stored(self)
            }
        }
    };
}

macro_rules! values {
    ($([$($generics:tt)*] $ty:ty = $described:expr $(, |$this:ident| $constant:expr)?;)*) => {$(
        impl<$($generics)*> Value for $ty {
            fn __type() -> Type {
                $described
            }

            $(fn __constant(&self) -> Constant {
                let $this = self;
                $constant
            })?
        }
    )*};
}

fn parts<'a, T: Value + 'a>(values: impl IntoIterator<Item = &'a T>) -> Vec<Constant> {
    values.into_iter().map(T::__constant).collect()
}

/// The type behind a reference, which may be one that is still being described.
fn referent<T: Value>() -> Type {
    thread_local!(static OPEN: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });
    if OPEN.with_borrow(|open| open.contains(&type_name::<T>())) {
        return Type::cycle();
    }
    OPEN.with_borrow_mut(|open| open.push(type_name::<T>()));
    let ty = T::__type();
    OPEN.with_borrow_mut(Vec::pop);
    ty
}

values! {
    [] usize = Type::USIZE, |it| Constant::Bits(*it as u64);
    [] isize = Type::Scalar(Self::SCALAR), |it| Constant::Bits(*it as u64);
    [T: Value] &T = referent::<T>().reference(false), |it| T::__constant(it);
    [T: Value] &mut T = referent::<T>().reference(true);
    [T: Value] &[T] = referent::<T>().reference(false).slice(), |it| Constant::Parts(parts(*it));
    [T: Value] &mut [T] = referent::<T>().reference(true).slice();
    [T: Value, const N: usize] [T; N] = T::__type().array(N), |it| Constant::Parts(parts(it));
    [T: Value] Range<T> = T::__type().range(false), |it| Constant::Parts(parts([&it.start, &it.end]));
    [T: Value] RangeInclusive<T> = T::__type().range(true), |it| Constant::Parts(parts([it.start(), it.end()]));
    [T: Value, const N: usize] Shaped<&[T], N> = referent::<T>().shaped(N);
    [T: Element] Shared<T> = T::__type();
    [T: Value] Option<T> =
        Type::enumeration("Option", Scalar::U32, vec![("None", 0, Vec::new()), ("Some", 1, vec![("0", T::__type())])]),
        |it| Constant::Variant(it.is_some().into(), parts(it));
    [] super::Item = Type::structure("Item", Shape::Item, super::item::FIELDS.map(|name| (name, Type::USIZE)).into());
}

/// `#[device]` implements it, so that a type with `Drop` is an error that shows this name.
pub trait KernelsCannotRunDrop {}

#[allow(drop_bounds, reason = "each field's type is checked on its own")]
impl<T: Drop> KernelsCannotRunDrop for T {}

/// A type whose `==` compares its parts, so that a device can do the same.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use `==` or `!=` on `{Self}`",
    note = "compare the fields, use `matches!`, or put `#[device]` above the type's `#[derive(PartialEq)]`"
)]
pub trait Comparable {}

/// A type that a kernel can use `<` on.
#[diagnostic::on_unimplemented(
    message = "a kernel can only order numbers, not `{Self}`",
    note = "compare a field, or cast an enum with `as`"
)]
pub trait Ordered {}

impl<T: Comparable> Comparable for &T {}
impl<T: Comparable> Comparable for &mut T {}
impl<T: Comparable> Comparable for Option<T> {}
impl<T: Comparable, const N: usize> Comparable for [T; N] {}
impl<T: Ordered> Ordered for &T {}
impl<T: Ordered> Ordered for &mut T {}

macro_rules! tuples {
    ($($part:ident)*) => {
        impl<$($part: Value),*> Value for ($($part,)*) {
            fn __type() -> Type {
                Type::tuple([$($part::__type()),*])
            }

            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn __constant(&self) -> Constant {
                let ($($part,)*) = self;
                Constant::Parts(vec![$($part.__constant()),*])
            }
        }

        impl<$($part: Comparable),*> Comparable for ($($part,)*) {}
        tuples!(@shorter $($part)*);
    };
    (@shorter) => {};
    (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A B C D E F G H I J K L);

/// A type that `from` and `into` convert in a kernel.
pub trait Convertible: Value {}

impl<T: Lanes> Convertible for T {}
impl<T: Primitive, const N: usize> Convertible for [T; N] {}
