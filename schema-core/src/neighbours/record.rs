//! Describes the structs of other crates.

/// Makes an element of a `repr(C)` struct whose fields are public. It fails to compile if the
/// struct gains a field.
macro_rules! record {
    ($name:ident $(<$t:ident>)? { $($field:ident: $ty:ty),* }) => {
        // SAFETY: the compiler checks each field's name and type, and gives its offset. The
        // fields are public, so any values of them make a valid struct.
        unsafe impl $(<$t: $crate::Element>)? $crate::Element for $name $(<$t>)? {
            const TYPE: &'static $crate::reflect::Type = {
                use $crate::reflect::{Kind, Member, Name, Type};
                let _ = |$($field: $ty),*| Self { $($field),* };
                &Type::of::<Self>(Kind::Record(
                    Name::of::<Self>(
                        stringify!($name),
                        module_path!(),
                        &[$($crate::reflect::GenericArgument::Type($t::TYPE))?],
                    ),
                    &[$(Member {
                        name: stringify!($field),
                        ty: <$ty as $crate::Element>::TYPE,
                        offset: std::mem::offset_of!(Self, $field),
                    }),*],
                ))
            };
        }

        $crate::__element_value!([$(<$t: $crate::Element>)?] $name $(<$t>)?);
    };
}
pub(super) use record;

/// Converts between one of our vectors and one of theirs, through an array.
#[cfg(any(feature = "glam", feature = "mint"))]
macro_rules! convert {
    ($ours:ty, $theirs:ty, $array:ty) => {
        impl From<$theirs> for $ours {
            #[inline]
            fn from(vector: $theirs) -> Self {
                Into::<$array>::into(vector).into()
            }
        }

        impl From<$ours> for $theirs {
            #[inline]
            fn from(vector: $ours) -> Self {
                vector.to_array().into()
            }
        }
    };
}
#[cfg(any(feature = "glam", feature = "mint"))]
pub(super) use convert;
