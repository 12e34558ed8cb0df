//! Memory that work-items share. On the host every access to it is a relaxed atomic.

use super::ir::Atomic;
use super::{Number, Value};
use crate::Element;
use crate::reflect::{Kind, Member, Type};
use bufschema_derive::device;
use std::cell::UnsafeCell;
use std::fmt;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

/// A value that any work-item may read and write.
///
/// Only a barrier, or the end of the launch, orders the accesses of two items. If they race on a
/// vector or a record, each lane or field comes from one of the writes. It cannot hold an enum with
/// data, which such a mix could make invalid.
#[repr(transparent)]
pub struct Shared<T>(UnsafeCell<T>);

// SAFETY: every access is atomic.
unsafe impl<T: Element> Sync for Shared<T> {}

const fn has_enum_data(ty: &Type) -> bool {
    match ty.kind {
        Kind::Array(element, _) => has_enum_data(element),
        Kind::Enum(_, tag, _) => ty.size > tag.size(),
        _ => {
            let mut members = ty.members();
            while let [Member { ty, .. }, rest @ ..] = members {
                if has_enum_data(ty) {
                    return true;
                }
                members = rest;
            }
            false
        }
    }
}

/// Copies a value word by word, and leaves out its padding. No scalar is split over two words.
///
/// # Safety
/// Both point to such a value. `to` is the cell if `STORES`, and else `from` is.
#[inline(always)]
unsafe fn copy<const STORES: bool>(ty: &Type, from: *mut u8, to: *mut u8) {
    let (size, len) = match ty.kind {
        Kind::Vector(scalar, 3) => (scalar.size(), 3 * scalar.size()),
        // SAFETY: the caller's promise.
        _ if ty.padded => return unsafe { copy_parts::<STORES>(ty, from, to) },
        _ => (ty.align.min(8), ty.size),
    };
    macro_rules! words {
        ($atomic:ident $word:ident) => {
            for index in 0..len / size {
                // SAFETY: the caller's promise. A type is always cut into the same words.
                unsafe {
                    let (from, to) = (from.cast::<$word>().add(index), to.cast::<$word>().add(index));
                    if STORES {
                        $atomic::from_ptr(to).store(from.read(), Relaxed);
                    } else {
                        to.write($atomic::from_ptr(from).load(Relaxed));
                    }
                }
            }
        };
    }
    match size {
        1 => words!(AtomicU8 u8),
        2 => words!(AtomicU16 u16),
        4 => words!(AtomicU32 u32),
        _ => words!(AtomicU64 u64),
    }
}

/// # Safety
/// As for [`copy`].
unsafe fn copy_parts<const STORES: bool>(ty: &Type, from: *mut u8, to: *mut u8) {
    // SAFETY: the caller's promise, and each part is where its type says.
    let part = |ty, offset| unsafe { copy::<STORES>(ty, from.add(offset), to.add(offset)) };
    if let Kind::Array(element, len) = ty.kind {
        (0..len).for_each(|index| part(element, index * element.size));
    }
    ty.members().iter().for_each(|member| part(member.ty, member.offset));
}

impl<T: Element> Shared<T> {
    const TYPE: &'static Type = {
        assert!(
            !has_enum_data(T::TYPE),
            "`Shared` cannot hold an enum with data: write it through `#[each]`"
        );
        T::TYPE
    };

    /// A cell with this value, for calling a kernel or a device function from ordinary Rust.
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// Reads it.
    #[inline(always)]
    pub fn get(&self) -> T {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: both are a `T`. Each scalar of the result comes whole from a valid value.
        unsafe {
            copy::<false>(Self::TYPE, self.0.get().cast(), value.as_mut_ptr().cast());
            value.assume_init()
        }
    }

    /// Writes it.
    #[inline(always)]
    pub fn set(&self, mut value: T) {
        // SAFETY: both are a `T`.
        unsafe { copy::<true>(Self::TYPE, (&raw mut value).cast(), self.0.get().cast()) }
    }
}

impl<T: Element + fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shared").field(&self.get()).finish()
    }
}

#[device(built_in)]
impl<T: Element> Shared<T> {
    #[intrinsic(Load)]
    pub fn get(&self) -> T {
        self.get()
    }

    #[intrinsic(Store)]
    pub fn set(&self, value: T) {
        self.set(value);
    }
}

/// A number that has atomic operations: `i32`, `u32`, `i64`, `u64`, `f32` or `f64`.
pub trait AtomicNumber: Number {
    #[doc(hidden)]
    fn __atomic(cell: &Shared<Self>, change: Atomic, value: Self, new: Self) -> Self;
}

/// An integer that has atomic operations.
pub trait AtomicInteger: AtomicNumber {}

macro_rules! atomic_integers {
    ($($ty:ident $atomic:ident)*) => {$(
        impl AtomicInteger for $ty {}

        impl AtomicNumber for $ty {
            #[inline(always)]
            fn __atomic(cell: &Shared<Self>, change: Atomic, value: Self, new: Self) -> Self {
                // SAFETY: the cell is aligned to its size, and `get` and `set` use the same width.
                let cell = unsafe { $atomic::from_ptr(cell.0.get()) };
                match change {
                    Atomic::Add => cell.fetch_add(value, Relaxed),
                    Atomic::Sub => cell.fetch_sub(value, Relaxed),
                    Atomic::Min => cell.fetch_min(value, Relaxed),
                    Atomic::Max => cell.fetch_max(value, Relaxed),
                    Atomic::And => cell.fetch_and(value, Relaxed),
                    Atomic::Or => cell.fetch_or(value, Relaxed),
                    Atomic::Xor => cell.fetch_xor(value, Relaxed),
                    Atomic::Swap => cell.swap(value, Relaxed),
                    Atomic::CompareExchange => cell.compare_exchange(value, new, Relaxed, Relaxed).unwrap_or_else(|old| old),
                }
            }
        }
    )*};
}

atomic_integers!(i32 AtomicI32 u32 AtomicU32 i64 AtomicI64 u64 AtomicU64);

macro_rules! atomic_floats {
    ($($ty:ident $atomic:ident)*) => {$(
        impl AtomicNumber for $ty {
            #[inline(always)]
            fn __atomic(cell: &Shared<Self>, change: Atomic, value: Self, _: Self) -> Self {
                // SAFETY: as for an integer.
                let cell = unsafe { $atomic::from_ptr(cell.0.get().cast()) };
                let changed = |old: Self| match change {
                    Atomic::Add => old + value,
                    Atomic::Sub => old - value,
                    Atomic::Min => old.min(value),
                    Atomic::Max => old.max(value),
                    _ => value,
                };
                let old = cell.fetch_update(Relaxed, Relaxed, |old| Some(changed(Self::from_bits(old)).to_bits()));
                Self::from_bits(old.unwrap_or_else(|old| old))
            }
        }
    )*};
}

atomic_floats!(f32 AtomicU32 f64 AtomicU64);

macro_rules! changes {
    ($bound:ident: $($(#[$doc:meta])* $name:ident($value:ident $(, $new:ident)?) $change:ident;)*) => {
        impl<T: $bound> Shared<T> {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name(&self, $value: T $(, $new: T)?) -> T {
                T::__atomic(self, Atomic::$change, $value, [$($new,)? $value][0])
            }
        )*}

        #[device(built_in)]
        impl<T: $bound> Shared<T> {$(
            #[intrinsic(Atomic(Atomic::$change))]
            pub fn $name(&self, $value: T $(, $new: T)?) -> T {
                self.$name($value $(, $new)?)
            }
        )*}
    };
}

changes! { AtomicNumber:
    /// Adds to it, and gives what it held. An integer wraps.
    fetch_add(value) Add;
    /// Subtracts from it, and gives what it held. An integer wraps.
    fetch_sub(value) Sub;
    /// Lowers it to `value`, and gives what it held.
    fetch_min(value) Min;
    /// Raises it to `value`, and gives what it held.
    fetch_max(value) Max;
    /// Replaces it, and gives what it held.
    swap(value) Swap;
}

changes! { AtomicInteger:
    /// Clears the bits that `value` lacks, and gives what it held.
    fetch_and(value) And;
    /// Sets the bits that `value` has, and gives what it held.
    fetch_or(value) Or;
    /// Flips the bits that `value` has, and gives what it held.
    fetch_xor(value) Xor;
    /// Replaces it if it holds `expected`. Either way, it gives what it held.
    compare_and_swap(expected, new) CompareExchange;
}

/// What a work-group can share: a [`Shared`], or arrays of them.
///
/// # Safety
/// All zeros is a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be `#[local]` memory",
    note = "write `&Shared<T>`, `&[Shared<T>; N]` or `&[[Shared<T>; N]; M]`"
)]
pub unsafe trait Cells: Value + 'static {}

// SAFETY: all zeros is a valid element.
unsafe impl<T: Element> Cells for Shared<T> {}
// SAFETY: an array is its elements.
unsafe impl<T: Cells, const N: usize> Cells for [T; N] {}
