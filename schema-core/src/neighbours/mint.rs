//! `mint`'s types as elements. They are records, aligned as their scalars are.

use super::record::record;
use crate::vector::*;
use mint::*;

record!(Vector2<T> { x: T, y: T });
record!(Vector3<T> { x: T, y: T, z: T });
record!(Vector4<T> { x: T, y: T, z: T, w: T });
record!(Point2<T> { x: T, y: T });
record!(Point3<T> { x: T, y: T, z: T });
record!(Quaternion<T> { v: Vector3<T>, s: T });

macro_rules! matrices {
    ($($($name:ident)* : $line:ident $fields:tt,)*) => { $($(matrices!(@ $name $line $fields);)*)* };
    (@ $name:ident $line:ident [$($field:ident)*]) => { record!($name<T> { $($field: $line<T>),* }); };
}

matrices! {
    RowMatrix2 ColumnMatrix2: Vector2 [x y],
    RowMatrix2x3 ColumnMatrix3x2: Vector3 [x y],
    RowMatrix2x4 ColumnMatrix4x2: Vector4 [x y],
    RowMatrix3x2 ColumnMatrix2x3: Vector2 [x y z],
    RowMatrix3 ColumnMatrix3: Vector3 [x y z],
    RowMatrix3x4 ColumnMatrix4x3: Vector4 [x y z],
    RowMatrix4x2 ColumnMatrix2x4: Vector2 [x y z w],
    RowMatrix4x3 ColumnMatrix3x4: Vector3 [x y z w],
    RowMatrix4 ColumnMatrix4: Vector4 [x y z w],
}

macro_rules! conversions {
    ($($ty:ident: $two:ident $three:ident $four:ident,)*) => {$(
        super::record::convert!($two, Vector2<$ty>, [$ty; 2]);
        super::record::convert!($three, Vector3<$ty>, [$ty; 3]);
        super::record::convert!($four, Vector4<$ty>, [$ty; 4]);
    )*};
}

conversions! {
    i32: Int2 Int3 Int4,
    u32: Uint2 Uint3 Uint4,
    f32: Float2 Float3 Float4,
    f64: Double2 Double3 Double4,
}
