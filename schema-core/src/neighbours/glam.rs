//! `glam`'s types as elements. One is a vector only where it has OpenCL's size and alignment.

use super::record::{convert, record};
use crate::Element;
use crate::reflect::{Kind, Member, Name, Scalar, Type};
use crate::vector::*;
use glam::*;

macro_rules! vectors {
    ($($ty:ident: $two:ident $our_two:ident, $three:ident $our_three:ident, $four:ident $our_four:ident;)*) => {$(
        record!($two { x: $ty, y: $ty });
        record!($three { x: $ty, y: $ty, z: $ty });
        convert!($our_two, $two, [$ty; 2]);
        convert!($our_three, $three, [$ty; 3]);
        convert!($our_four, $four, [$ty; 4]);
    )*};
}

vectors! {
    i32: IVec2 Int2, IVec3 Int3, IVec4 Int4;
    u32: UVec2 Uint2, UVec3 Uint3, UVec4 Uint4;
    f32: Vec2 Float2, Vec3 Float3, Vec4 Float4;
    f64: DVec2 Double2, DVec3 Double3, DVec4 Double4;
}
convert!(Float3, Vec3A, [f32; 3]);

record!(IVec4 { x: i32, y: i32, z: i32, w: i32 });
record!(UVec4 { x: u32, y: u32, z: u32, w: u32 });
record!(DVec4 { x: f64, y: f64, z: f64, w: f64 });
record!(DQuat { x: f64, y: f64, z: f64, w: f64 });
record!(Mat3 { x_axis: Vec3, y_axis: Vec3, z_axis: Vec3 });
record!(Mat3A { x_axis: Vec3A, y_axis: Vec3A, z_axis: Vec3A });
record!(Mat4 { x_axis: Vec4, y_axis: Vec4, z_axis: Vec4, w_axis: Vec4 });
record!(DMat2 { x_axis: DVec2, y_axis: DVec2 });
record!(DMat3 { x_axis: DVec3, y_axis: DVec3, z_axis: DVec3 });
record!(DMat4 { x_axis: DVec4, y_axis: DVec4, z_axis: DVec4, w_axis: DVec4 });
record!(Affine3A { matrix3: Mat3A, translation: Vec3A });

const fn member<T: Element>(name: &'static str, index: usize) -> Member {
    Member { name, ty: T::TYPE, offset: index * size_of::<T>() }
}

const XYZW: &[Member] =
    &[member::<f32>("x", 0), member::<f32>("y", 1), member::<f32>("z", 2), member::<f32>("w", 3)];

/// Makes elements of the types that hide four `f32` in a SIMD register.
macro_rules! registers {
    ($($name:ident: $kind:expr,)*) => {$(
        crate::__element_value!([] $name);

        // SAFETY: it is four `f32` in order, as glam's own `AsRef<[f32; N]>` and `Pod` rely on.
        // The fourth lane of a `Vec3A` is initialised by everything that writes a buffer.
        unsafe impl Element for $name {
            const TYPE: &'static Type = {
                assert!(size_of::<Self>() == 16);
                &Type::of::<Self>($kind)
            };
        }
    )*};
}

const fn named<T: 'static>(name: &'static str, members: &'static [Member]) -> Kind {
    Kind::Record(Name::of::<T>(name, module_path!(), &[]), members)
}

registers! {
    Vec3A: { assert!(align_of::<Vec3A>() == 16); Kind::Vector(Scalar::F32, 3) },
    // glam's `scalar-math` lowers its alignment.
    Vec4: if align_of::<Vec4>() == 16 { Kind::Vector(Scalar::F32, 4) } else { named::<Vec4>("Vec4", XYZW) },
    // As vectors, these two would multiply lane by lane in a kernel.
    Quat: named::<Quat>("Quat", XYZW),
    Mat2: named::<Mat2>("Mat2", &const { [member::<Vec2>("x_axis", 0), member::<Vec2>("y_axis", 1)] }),
}
