//! Checks arguments against a kernel's parameters. It refuses what is known to be wrong, and
//! never guesses from a name.

use crate::c::Item;
use crate::c::builtin::{Builtin, stored};
use crate::program::offer::Offer;
use crate::program::signature::{Parameter, Passing};
use bufschema_core::backend::{Access, Contents};
use bufschema_core::reflect::{Description, Form, Kind, Order, Scalar, Type};

/// What is known of a parameter's type, or of what it points to.
#[derive(Clone, Copy)]
enum Target {
    Builtin(Builtin),
    /// It was declared, or checked with `existing`.
    Known(Item),
    /// The source's own struct or union, of this size.
    Sized(usize),
    /// `void`, or a type that the compiler could not be asked about.
    Unknown,
}

/// How a buffer is passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    AsGiven,
    /// As the one array that it holds.
    SoleArray,
}

/// A parameter, with its type resolved.
pub(super) struct Checked {
    pub(super) parameter: Parameter,
    target: Target,
}

/// The scalar that a number, a vector, an array of them or an enum without data is made of.
fn lane_of(ty: &Type) -> Option<Scalar> {
    match ty.kind {
        Kind::Scalar(scalar) | Kind::Vector(scalar, _) => Some(scalar),
        Kind::Enum(_, tag, _) if tag.size() == ty.size => Some(tag),
        Kind::Array(element, _) => lane_of(element),
        _ => None,
    }
}

fn innermost(ty: &'static Type) -> &'static Type {
    if let Kind::Array(element, _) = ty.kind { innermost(element) } else { ty }
}

impl Target {
    /// Whether it is `ty`. Through a pointer, numbers may also be regrouped: `float4 *` for `f32`.
    #[inline]
    fn takes(self, ty: &'static Type, is_pointer: bool) -> bool {
        match self {
            Self::Builtin(builtin) => {
                let is_lane = |lane| {
                    builtin.scalar == lane
                        || builtin.scalar == stored(lane)
                        || (lane, builtin.scalar) == (Scalar::Bool, Scalar::I8)
                };
                // The fourth lane of a 3-vector is padding, which no other grouping has.
                let regroups = is_pointer && builtin.lanes != 3 && !ty.padded;
                let unit = if is_pointer { innermost(ty) } else { ty };
                lane_of(ty).is_some_and(is_lane)
                    && (builtin.size() == unit.size || builtin.size() == ty.size || regroups)
            }
            Self::Known(Item::Type(known)) => known == ty || is_pointer && innermost(known) == innermost(ty),
            Self::Known(Item::Schema(_)) => false,
            Self::Sized(size) => {
                size == ty.size
                    || is_pointer && lane_of(ty).is_some_and(|lane| size.is_multiple_of(lane.size()))
            }
            Self::Unknown => true,
        }
    }

    /// Whether a struct of the source may stand for the schema's lengths as well as for its elements.
    #[inline]
    fn could_be_header_of(self, description: &Description) -> bool {
        matches!((self, &description.form), (Self::Sized(_), Form::Fields(_, Order::Declared, _)))
    }

    #[inline]
    fn fit(self, contents: Contents) -> Option<Fit> {
        let item = match contents {
            Contents::Elements(ty) => Item::Type(ty),
            Contents::Schema(description) => Item::of(description),
        };
        match (item, self) {
            (Item::Type(ty), _) => self.takes(ty, true).then_some(Fit::AsGiven),
            (Item::Schema(_), Self::Known(known @ Item::Schema(_))) => {
                (known == item).then_some(Fit::AsGiven)
            }
            (Item::Schema(description), _) => match description.sole_array() {
                Some(_) if self.could_be_header_of(description) => None,
                Some((_, element)) => self.takes(element, true).then_some(Fit::SoleArray),
                None => match self {
                    Self::Sized(_) | Self::Unknown => Some(Fit::AsGiven),
                    Self::Builtin(builtin) => (builtin.size() == 1).then_some(Fit::AsGiven),
                    Self::Known(_) => None,
                },
            },
        }
    }
}

impl Checked {
    pub(super) fn new(parameter: &Parameter, names: &[(String, Item)]) -> Self {
        let name = parameter.type_name.as_str();
        let known = names.iter().find(|(other, item)| {
            // A declared struct has a tag of the same name.
            other == name
                || item.name().is_some() && name.split_once(' ').is_some_and(|(_, tag)| tag == other)
        });
        let alias = parameter.probed.as_ref().and_then(|probed| probed.builtin.as_deref());
        let target = match (known, Builtin::parse(alias.unwrap_or(name)), &parameter.probed) {
            (Some((_, item)), ..) => Target::Known(*item),
            (_, Some(builtin), _) => Target::Builtin(builtin),
            (.., Some(probed)) => Target::Sized(probed.size),
            _ => Target::Unknown,
        };
        Self { parameter: parameter.clone(), target }
    }

    /// Whether the kernel can write through it.
    pub(super) fn can_write(&self) -> bool {
        self.parameter.passing == Passing::Global
    }

    /// How to pass the argument, or else the rest of a sentence that says why not.
    #[inline]
    pub(super) fn accept(&self, offer: &Offer) -> Result<Fit, String> {
        let passing = self.parameter.passing;
        let is_buffer = matches!(passing, Passing::Global | Passing::GlobalConst | Passing::Constant);
        let fit = match *offer {
            Offer::Memory(contents, ..) if is_buffer => self.target.fit(contents),
            Offer::Value(ty) if passing == Passing::Value => {
                self.target.takes(ty, false).then_some(Fit::AsGiven)
            }
            Offer::Local(ty) if passing == Passing::Local => {
                self.target.takes(ty, true).then_some(Fit::AsGiven)
            }
            // A driver reports a typedef of `sampler_t` as it does any other.
            Offer::Raw
                if is_buffer
                    || passing == Passing::Handle
                    || passing == Passing::Value && matches!(self.target, Target::Unknown) =>
            {
                Some(Fit::AsGiven)
            }
            _ => return Err(self.wrong_kind(offer)),
        };
        match (fit, offer) {
            (None, _) => Err(self.wrong_type(offer)),
            (_, Offer::Memory(_, Access::Read, false)) if self.can_write() => Err(format!(
                "got {offer} that is only borrowed for reading: make the pointer `const`, pass it as `&mut`, or use `assume_const`"
            )),
            (Some(fit), _) => Ok(fit),
        }
    }

    #[cold]
    fn wrong_kind(&self, offer: &Offer) -> String {
        let wanted = match self.parameter.passing {
            Passing::Value => "a value",
            Passing::Global | Passing::GlobalConst | Passing::Constant => "a buffer or a part of one",
            Passing::Local => "`Local::<T>::new(len)`",
            Passing::Handle => "`Raw(handle)`",
        };
        format!("got {offer}: pass {wanted}")
    }

    #[cold]
    fn wrong_type(&self, offer: &Offer) -> String {
        let name = &self.parameter.type_name;
        if let Offer::Memory(Contents::Schema(schema), ..) = offer
            && self.target.could_be_header_of(schema)
        {
            return format!(
                "got {offer}: if `{name}` is the whole of it, say so with `existing`, and else pass its array as a part"
            );
        }
        if let Offer::Memory(Contents::Schema(schema), ..) = offer
            && matches!((Item::of(schema), schema.sole_array()), (Item::Schema(_), None))
            && matches!(self.target, Target::Builtin(_) | Target::Known(Item::Type(_)))
        {
            return format!(
                "got {offer}: take it as a `global {schema} *`, or pass one of its fields from `parts()` or `parts_mut()`"
            );
        }
        let wanted = match self.target {
            Target::Builtin(Builtin { scalar, lanes: 1 }) => format!("`{}`", scalar.name()),
            Target::Builtin(Builtin { scalar, lanes }) => format!("{lanes} lanes of `{}`", scalar.name()),
            Target::Known(item) => {
                item.name().map_or_else(|| format!("`{item}`"), |it| format!("`{}::{item}`", it.module))
            }
            Target::Sized(size) => format!("a type of {size} bytes"),
            Target::Unknown => "another type".into(),
        };
        format!("got {offer}: `{name}` is {wanted}")
    }
}
