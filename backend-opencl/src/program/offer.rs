//! What a typed program or a launch offers to a kernel's parameter.

use crate::c::Item;
use bufschema_core::backend::{Access, Argument, Contents};
use bufschema_core::reflect::{Kind, Scalar, Type};
use bufschema_core::{Element, Schema};
use std::fmt;

/// The type of an argument, apart from its value.
#[derive(Clone, Copy, Debug)]
pub enum Offer {
    /// A buffer or a part, and whether the caller vouches that it is not written.
    Memory(Contents, Access, bool),
    /// A value.
    Value(&'static Type),
    /// Work-group memory.
    Local(&'static Type),
    /// Another argument's memory.
    SameAs,
    /// A handle.
    Raw,
}

impl Offer {
    /// `&Buffer<S>`, or `&mut Buffer<S>`.
    pub fn buffer<S: Schema>(is_mut: bool, assume_const: bool) -> Self {
        Self::Memory(
            Contents::Schema(S::DESCRIPTION),
            if is_mut { Access::Write } else { Access::Read },
            assume_const,
        )
    }

    /// `Part<T>`, or `PartMut<T>`.
    pub fn part<T: Element>(is_mut: bool, assume_const: bool) -> Self {
        Self::Memory(
            Contents::Elements(T::TYPE),
            if is_mut { Access::Write } else { Access::Read },
            assume_const,
        )
    }

    #[inline]
    pub(crate) fn of(argument: &Argument<'_>) -> Self {
        match argument {
            Argument::Memory { region, contents, assume_const } => {
                Self::Memory(*contents, region.access(), *assume_const)
            }
            Argument::Value(value) => Self::Value(value.ty()),
            Argument::Local(ty, _) => Self::Local(ty),
            Argument::SameAs(_) => Self::SameAs,
            Argument::Raw(_) => Self::Raw,
        }
    }

    /// Its type, unless OpenCL C has that built in.
    pub(crate) fn needs_declaration(&self) -> Option<Item> {
        let item = match *self {
            Self::Memory(Contents::Schema(description), ..) => Item::of(description),
            Self::Memory(Contents::Elements(ty), ..) | Self::Value(ty) | Self::Local(ty) => Item::Type(ty),
            Self::SameAs | Self::Raw => return None,
        };
        match item {
            Item::Type(Type { kind: Kind::Scalar(it) | Kind::Vector(it, _), .. })
                if !matches!(it, Scalar::F16 | Scalar::Bf16) =>
            {
                None
            }
            _ => Some(item),
        }
    }
}

impl fmt::Display for Offer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory(Contents::Schema(description), ..) => write!(f, "a `Buffer<{description}>`"),
            Self::Memory(Contents::Elements(ty), ..) => write!(f, "a part of `{ty}`"),
            Self::Value(ty) => write!(f, "a value of type `{ty}`"),
            Self::Local(ty) => write!(f, "`Local<{ty}>`"),
            Self::SameAs => f.write_str("`SameAs`"),
            Self::Raw => f.write_str("a raw handle"),
        }
    }
}
