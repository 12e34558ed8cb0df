//! A layout that the device's compiler does not share is an error, never a wrong result.

use crate::{device, refusal};
use bufschema::prelude::*;
use bufschema::reflect::{Kind, Member, Name, Type};

/// Implements `Element` by hand, since the derive refuses what C would lay out differently.
macro_rules! packed {
    ($name:ident { $($field:ident: $ty:ty),* }) => {
        #[derive(Clone, Copy)]
        #[repr(C, packed)]
        struct $name { $($field: $ty),* }

        bufschema::__private::element_value!([] $name);

        unsafe impl Element for $name {
            const TYPE: &'static Type = &Type::of::<Self>(Kind::Record(
                Name::of::<Self>(stringify!($name), module_path!(), &[]),
                &[$(Member { name: stringify!($field), ty: <$ty>::TYPE, offset: std::mem::offset_of!(Self, $field) }),*],
            ));
        }
    };
}

packed!(Shifted { flag: u8, error: f32 });
packed!(Cut { mass: f32, flag: u8 });

fn build<S: Schema>() -> String {
    let cl = device();
    let error = refusal(cl.program("kernel void run(int unused) {}").declare::<S>().build());
    assert!(error.contains(cl.name()), "{error}");
    error
}

#[test]
fn another_offset_names_the_field() {
    let error = build::<Array<Shifted>>();
    assert!(error.ends_with("disagrees with Rust, where `Shifted.error` is at offset 1"), "{error}");
}

#[test]
fn another_size_names_the_type() {
    let error = build::<Cut>();
    assert!(error.ends_with("`Cut` has 5 bytes and an alignment of 1"), "{error}");
}
