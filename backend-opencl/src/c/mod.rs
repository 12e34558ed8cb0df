//! C declarations of schemas: typedefs, accessors, and claims that prove them on the device.

mod accessors;
pub(crate) mod builtin;
pub(crate) mod claims;
pub(crate) mod identifier;
mod names;
mod types;

pub(crate) use identifier::{is_identifier, quoted};

use crate::Device;
use bufschema_core::reflect::{Description, Form, GenericArgument, Kind, Name, Role, Scalar, Type};
use bufschema_core::{Result, Schema};
use claims::Claims;
use names::Names;

/// Something that has a C name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    Type(&'static Type),
    /// A schema with runtime arrays.
    Schema(&'static Description),
}

impl Item {
    pub(crate) fn of(description: &'static Description) -> Self {
        match description.form {
            Form::Element(ty) => Self::Type(ty),
            Form::Fields(..) => Self::Schema(description),
        }
    }

    pub(crate) fn name(self) -> Option<&'static Name> {
        match self {
            Self::Type(ty) => ty.name(),
            Self::Schema(description) => description.name(),
        }
    }

    /// What it is made of, each with the name of the field.
    fn parts(self) -> Vec<(&'static str, Self)> {
        match self {
            Self::Type(ty) => {
                let members = match &ty.kind {
                    Kind::Scalar(_) | Kind::Vector(..) => Vec::new(),
                    Kind::Array(element, _) => return vec![("", Self::Type(element))],
                    Kind::Record(_, members) | Kind::Union(_, members) => members.to_vec(),
                    Kind::Enum(_, _, variants) => {
                        variants.iter().flat_map(|variant| variant.members).copied().collect()
                    }
                };
                members.iter().map(|member| (member.name, Self::Type(member.ty))).collect()
            }
            Self::Schema(description) => (description.fields().iter())
                .map(|field| match field.role {
                    Role::Length(scalar) => (field.name, Self::Type(scalar.ty())),
                    Role::Fixed(ty) | Role::Array(ty, _) | Role::Columns(ty, _) => {
                        (field.name, Self::Type(ty))
                    }
                    Role::Nested(inner) => (field.name, Self::of(inner)),
                })
                .collect(),
        }
    }

    /// The scalar that it holds directly.
    fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Type(&Type {
                kind: Kind::Scalar(scalar) | Kind::Vector(scalar, _) | Kind::Enum(_, scalar, _),
                ..
            }) => Some(scalar),
            Self::Type(Type { kind: Kind::Array(element, _), .. }) => Self::Type(element).scalar(),
            _ => None,
        }
    }
}

impl std::fmt::Display for Item {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Type(ty) => ty.fmt(f),
            Self::Schema(description) => description.fmt(f),
        }
    }
}

/// A set of schemas, with all that they contain, to write out as C.
///
/// [`ProgramBuilder::declare`](crate::ProgramBuilder::declare) uses one. Use it directly to see
/// what a kernel gets, or to share the layouts with C code on the host.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    /// Each comes after what it contains.
    items: Vec<Item>,
}

/// The C text of some declarations, and what is needed to check programs that use it.
pub(crate) struct Rendered {
    pub(crate) text: String,
    pub(crate) names: Names,
    pub(crate) claims: Claims,
}

impl Declarations {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a schema or an element type.
    #[must_use]
    pub fn declare<S: Schema>(self) -> Self {
        self.with(S::DESCRIPTION)
    }

    /// Adds a schema by its description.
    #[must_use]
    pub fn with(self, description: &'static Description) -> Self {
        self.with_item(Item::of(description))
    }

    pub(crate) fn with_item(mut self, item: Item) -> Self {
        self.add(item);
        self
    }

    fn add(&mut self, item: Item) {
        if self.items.contains(&item) {
            return;
        }
        for argument in item.name().map_or(&[][..], |name| name.arguments) {
            if let GenericArgument::Type(ty) = argument {
                self.add(Item::Type(ty));
            }
        }
        item.parts().into_iter().for_each(|(_, part)| self.add(part));
        self.items.push(item);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The OpenCL C that a program gets ahead of its source.
    pub fn to_opencl_c(&self) -> String {
        self.render(false).text
    }

    /// The same as a header file, which gcc and clang accept on the host too.
    pub fn to_header(&self) -> String {
        let text = self.render(true).text;
        let guard = format!("BUFSCHEMA_{:016X}_H", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        format!("#ifndef {guard}\n#define {guard}\n\n{}\n{text}\n#endif\n", include_str!("host.h"))
    }

    /// `portable` avoids `char` and `long`, which mean other things on some hosts.
    pub(crate) fn render(&self, portable: bool) -> Rendered {
        let names = Names::assign(&self.items, portable);
        let mut out = Rendered { text: include_str!("prelude.cl").into(), names, claims: Claims::default() };
        for &item in &self.items {
            match item {
                Item::Type(ty) => out.define_type(ty),
                Item::Schema(description) => out.define_schema(description),
            }
        }
        out
    }

    /// Refuses a device that would read one of the types wrongly.
    pub(crate) fn check_device(&self, device: &Device) -> Result<()> {
        for &item in self.items.iter().rev() {
            for (field, part) in item.parts().into_iter().filter(|(field, _)| !field.is_empty()) {
                part.scalar()
                    .map_or(Ok(()), |scalar| device.check_holds(scalar, &format!("{item}.{field}")))?;
            }
        }
        let mut scalars = self.items.iter().filter_map(|item| Some((item, item.scalar()?)));
        scalars.try_for_each(|(item, scalar)| device.check_holds(scalar, &item.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use bufschema_core::{Array, Array2, Double2};

    fn verdict<S: Schema>(change: fn(&mut Device)) -> Result<(), String> {
        let mut device = Device::best().unwrap();
        change(&mut device);
        Declarations::new().declare::<S>().check_device(&device).map_err(|error| error.to_string())
    }

    #[test]
    fn a_device_without_double_refuses_only_what_holds_one() {
        let change = |device: &mut Device| device.has_f64 = false;
        assert!(
            verdict::<Array2<[Double2; 2]>>(change)
                .unwrap_err()
                .contains("has no `double`, which `Array2<[Double2; 2]>.array` needs")
        );
        assert!(verdict::<f64>(change).unwrap_err().contains("`f64` needs"));
        assert_eq!(verdict::<Array<u64>>(change), Ok(()));
    }

    #[test]
    fn a_device_of_the_other_byte_order_takes_only_bytes() {
        let change = |device: &mut Device| device.is_little_endian ^= true;
        assert!(
            verdict::<Array<u8>>(change)
                .unwrap_err()
                .contains("-endian and the host is not, so it would misread `Array<u8>.length`")
        );
        assert_eq!(verdict::<[bool; 3]>(change), Ok(()));
    }
}
