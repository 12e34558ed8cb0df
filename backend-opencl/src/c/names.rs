//! Gives each type its C name. No two Rust types share one.

use super::Item;
use super::builtin::Builtin;
use super::identifier::Scope;
use bufschema_core::reflect::{GenericArgument, Kind, Name, Scalar, Type};

pub(crate) struct Names {
    assigned: Vec<(Item, String)>,
    /// Says which names were shared, and what took their place.
    pub(crate) notes: Vec<String>,
    pub(super) scope: Scope,
    portable: bool,
}

/// Whether two different types would get one name.
fn clash(a: &Name, b: &Name) -> bool {
    let same = |pair: (&GenericArgument, &GenericArgument)| match pair {
        (GenericArgument::Type(a), GenericArgument::Type(b)) => a == b,
        (GenericArgument::Const(a), GenericArgument::Const(b)) => a == b,
        _ => false,
    };
    a != b
        && a.ident == b.ident
        && a.arguments.len() == b.arguments.len()
        && a.arguments.iter().zip(b.arguments).all(same)
}

/// The last `count` segments of a module's path.
fn module_tail(name: &Name, count: usize) -> String {
    let segments: Vec<_> = name.module.split("::").collect();
    segments[segments.len().saturating_sub(count)..].join("_")
}

impl Names {
    pub(super) fn assign(items: &[Item], portable: bool) -> Self {
        let mut names = Self { assigned: Vec::new(), notes: Vec::new(), scope: Scope::default(), portable };
        for &item in items {
            let rivals =
                |name| items.iter().filter_map(|other| other.name()).filter(move |other| clash(name, other));
            let wanted = match (item, item.name()) {
                (_, Some(name)) if rivals(name).next().is_some() => {
                    let is_enough = |&count: &usize| {
                        rivals(name).all(|other| module_tail(other, count) != module_tail(name, count))
                    };
                    let count = (1..=name.module.split("::").count()).find(is_enough).unwrap_or(1);
                    format!("{}_{}", module_tail(name, count), names.instance(name))
                }
                (_, Some(name)) => names.instance(name),
                (Item::Type(ty @ Type { kind: Kind::Array(..), .. }), None) => names.fragment(ty),
                _ => continue,
            };
            let given = names.scope.add(&wanted);
            if let Some(name) = item.name().filter(|name| rivals(name).next().is_some()) {
                names.notes.push(format!(
                    "several types are named `{name}`, so `{}::{name}` is `{given}`",
                    name.module
                ));
            }
            names.assigned.push((item, given));
        }
        names
    }

    /// The name with its generic arguments: `Pair_f32`.
    fn instance(&self, name: &Name) -> String {
        name.arguments.iter().fold(name.ident.into(), |all, argument| match argument {
            GenericArgument::Type(ty) => format!("{all}_{}", self.fragment(ty)),
            GenericArgument::Const(value) => format!("{all}_{}", value.to_string().replace('-', "minus")),
        })
    }

    /// A type as part of another name.
    fn fragment(&self, ty: &'static Type) -> String {
        match ty.kind {
            Kind::Scalar(_) | Kind::Vector(..) => ty.to_string(),
            Kind::Array(element, len) => format!("{}_array{len}", self.fragment(element)),
            _ => self.of_type(ty),
        }
    }

    pub(crate) fn of(&self, item: Item) -> String {
        match item {
            Item::Type(&Type { kind: Kind::Scalar(scalar @ (Scalar::F16 | Scalar::Bf16)), .. }) => {
                scalar.name().into()
            }
            Item::Type(&Type { kind: Kind::Scalar(Scalar::I8), .. }) if self.portable => {
                "bufschema_char".into()
            }
            Item::Type(&Type { kind: Kind::Scalar(Scalar::I64), .. }) if self.portable => {
                "bufschema_long".into()
            }
            Item::Type(ty @ Type { kind: Kind::Scalar(_) | Kind::Vector(..), .. }) => {
                Builtin::storing(ty).map(|builtin| builtin.to_string()).unwrap_or_default()
            }
            _ => self.assigned.iter().find(|(other, _)| *other == item).expect("it was declared").1.clone(),
        }
    }

    pub(crate) fn of_type(&self, ty: &'static Type) -> String {
        self.of(Item::Type(ty))
    }

    /// The function that finds a schema's offsets. Its prefix is reserved, so nothing else has it.
    pub(super) fn locator(&self, schema: Item) -> String {
        format!("bufschema_{}_offset", self.of(schema))
    }

    /// Every name that the declarations define, with what it stands for.
    pub(crate) fn defined(&self) -> impl Iterator<Item = (String, Item)> {
        let halves =
            [Scalar::F16, Scalar::Bf16].map(|scalar| (scalar.name().into(), Item::Type(scalar.ty())));
        self.assigned.iter().map(|(item, name)| (name.clone(), *item)).chain(halves)
    }
}
