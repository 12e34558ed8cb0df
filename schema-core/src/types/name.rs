//! The name and identity of a derived type.

use super::Type;
use std::any::TypeId;
use std::fmt;

/// The name of a derived type. Two are equal only if they name one Rust type.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    /// The name, without module or generic arguments.
    pub ident: &'static str,
    /// The path of the module that defines it.
    pub module: &'static str,
    /// The generic arguments of this instance.
    pub arguments: &'static [GenericArgument],
    id: fn() -> TypeId,
    /// The fields that `rename` is on: each one's name here, and in Rust.
    renamed: &'static [(&'static str, &'static str)],
}

/// An argument of a generic type.
#[derive(Clone, Copy, Debug)]
pub enum GenericArgument {
    /// A type.
    Type(&'static Type),
    /// A constant.
    Const(i128),
}

impl Name {
    #[doc(hidden)]
    pub const fn of<T: 'static>(
        ident: &'static str,
        module: &'static str,
        arguments: &'static [GenericArgument],
    ) -> Self {
        Self { ident, module, arguments, id: TypeId::of::<T>, renamed: &[] }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn with_renamed(self, renamed: &'static [(&'static str, &'static str)]) -> Self {
        Self { renamed, ..self }
    }

    /// What Rust code calls one of the type's fields.
    pub(crate) fn in_rust(&self, field: &'static str) -> &'static str {
        self.renamed.iter().find(|(name, _)| *name == field).map_or(field, |(_, in_rust)| in_rust)
    }

    /// The identity of the Rust type.
    pub fn id(&self) -> TypeId {
        (self.id)()
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Name {}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.ident)?;
        for (index, argument) in self.arguments.iter().enumerate() {
            f.write_str(if index == 0 { "<" } else { ", " })?;
            match argument {
                GenericArgument::Type(ty) => write!(f, "{ty}")?,
                GenericArgument::Const(value) => write!(f, "{value}")?,
            }
        }
        f.write_str(if self.arguments.is_empty() { "" } else { ">" })
    }
}
