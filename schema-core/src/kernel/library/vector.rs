//! The methods of vectors, and those that scalars share with them.

use super::float::Float;
use crate::kernel::Site;
use crate::kernel::fault::Outcome;
use crate::kernel::ir::{Binary, Math};
use crate::kernel::number::{Lanes, Number, Operand, Primitive};
use crate::kernel::syntax::{Expr, Fact, Function, Intrinsic, Source};
use bufschema_derive::device;
use std::ops::{Div, Sub};

/// A vector.
pub trait Vector: Lanes + Sub<Output = Self> + Div<Self::Lane, Output = Self> {
    /// Its lanes as an array.
    type Array: From<Self> + crate::kernel::Value;
}

#[inline(always)]
fn of_lanes<T: Lanes>(lane: impl Fn(usize) -> T::Lane) -> T {
    T::__of_lanes(
        #[inline(always)]
        |index| Ok(lane(index)),
    )
    .unwrap_or_default()
}

#[device(built_in)]
pub trait LanesMethods: Lanes {
    #[intrinsic(Zero)]
    fn default() -> Self {
        Default::default()
    }

    #[intrinsic(Math(Math::Min))]
    fn min(self, other: Self) -> Self {
        of_lanes(|index| self.__lane(index).__min(other.__lane(index)))
    }

    #[intrinsic(Math(Math::Max))]
    fn max(self, other: Self) -> Self {
        of_lanes(|index| self.__lane(index).__max(other.__lane(index)))
    }

    #[intrinsic(Math(Math::Abs))]
    fn abs(self) -> Self {
        of_lanes(|index| self.__lane(index).__abs())
    }
}

impl<T: Lanes> LanesMethods for T {}

#[device(built_in)]
pub trait VectorMethods: Vector {
    #[intrinsic(Splat)]
    fn splat(value: Self::Lane) -> Self {
        of_lanes(|_| value)
    }

    #[intrinsic(Convert)]
    fn to_array(self) -> Self::Array {
        self.into()
    }

    #[intrinsic(Dot)]
    fn dot(self, other: Self) -> Self::Lane {
        let product =
            |index| self.__lane(index).__binary(Binary::Mul, other.__lane(index)).unwrap_or_default();
        (1..Self::__LANES)
            .fold(product(0), |sum, index| sum.__binary(Binary::Add, product(index)).unwrap_or_default())
    }
}

impl<T: Vector> VectorMethods for T {}

#[device(built_in)]
pub trait FloatVectorMethods: Vector + Operand<Lane: Float> {
    fn length(self) -> Self::Lane {
        self.dot(self).sqrt()
    }

    fn distance(self, other: Self) -> Self::Lane {
        (self - other).length()
    }

    fn normalize(self) -> Self {
        let length = self.length();
        if length == <Self::Lane as Number>::ZERO { self } else { self / length }
    }
}

impl<T: Vector<Lane: Float>> FloatVectorMethods for T {}

/// Lets kernels use one vector type.
macro_rules! in_kernels {
    ($name:ident $ty:ident $lanes:literal [$($lane:ident)*]) => {
        const _: () = {
            use crate::__private::kernel::{Call, Comparable, Function, Lanes, Operand, Outcome};
            use crate::kernel::library::vector::{Vector, describe_new};

            crate::__element_value!([] $name);
            impl Comparable for $name {}

            impl Vector for $name {
                type Array = [$ty; $lanes];
            }

            impl Operand for $name {
                type Lane = $ty;

                #[inline(always)]
                fn __lane(&self, index: usize) -> $ty {
                    self.to_array()[index]
                }
            }

            impl Lanes for $name {
                const __LANES: usize = $lanes;

                #[inline(always)]
                fn __of_lanes(lane: impl FnMut(usize) -> Outcome<$ty>) -> Outcome<Self> {
                    crate::kernel::library::vector::lanes(lane).map(Self::from)
                }
            }

            impl $name {
                #[doc(hidden)]
                #[inline(always)]
                #[allow(clippy::too_many_arguments, reason = "one for each lane")]
                pub fn new_marked_device($($lane: $ty),*) -> Call<Self, impl Fn() -> Function> {
                    Call::new(Ok(Self::new($($lane),*)), &describe_new::<Self>)
                }
            }
        };
    };
}
pub(crate) use in_kernels;

#[inline(always)]
pub(crate) fn lanes<T: Primitive, const N: usize>(
    mut lane: impl FnMut(usize) -> Outcome<T>,
) -> Outcome<[T; N]> {
    let mut lanes = [T::default(); N];
    for (index, place) in lanes.iter_mut().enumerate() {
        *place = lane(index)?;
    }
    Ok(lanes)
}

/// Describes `V::new`, which has a parameter for each lane.
pub(crate) fn describe_new<V: Vector>() -> Function {
    const SOURCE: Source = Source {
        name: "new",
        site: Site::NONE,
        locals: &[],
        parameters: &[],
        body: Expr::Intrinsic(Intrinsic::Make),
    };
    Function { source: &SOURCE, facts: vec![Fact::Type(V::__type)] }
}
