//! The trait's methods, as kernels.

use crate::errors::Errors;
use crate::syntax::{bare, segment, type_argument};
use syn::{FnArg, Ident, Pat, ReturnType, TraitItem, Type};

pub(super) struct Method<'a> {
    pub(super) node: &'a syn::TraitItemFn,
    pub(super) parameters: Vec<Parameter<'a>>,
}

pub(super) struct Parameter<'a> {
    pub(super) name: &'a Ident,
    pub(super) kind: Kind<'a>,
    pub(super) assume_const: bool,
}

pub(super) enum Kind<'a> {
    Buffer { schema: &'a Type, is_mut: bool },
    Part { element: &'a Type, is_mut: bool },
    Local(&'a Type),
    SameAs,
    Raw,
    Value(&'a Type),
}

pub(super) fn methods<'a>(node: &'a syn::ItemTrait, errors: &mut Errors) -> Vec<Method<'a>> {
    if !node.generics.params.is_empty() {
        errors.at(
            &node.generics,
            "a program cannot be generic: write one trait for each type, each with its `define`",
        );
    }
    let mut methods = Vec::new();
    for item in &node.items {
        match item {
            TraitItem::Fn(node) => methods.push(Method::parse(node, errors)),
            other => errors.at(other, "a program holds only kernels: write `fn name(parameters);`"),
        }
    }
    methods
}

impl<'a> Method<'a> {
    fn parse(node: &'a syn::TraitItemFn, errors: &mut Errors) -> Self {
        if let Some(body) = &node.default {
            errors.at(body, "a kernel's body is in the OpenCL C: end the method with `;`");
        }
        if let ReturnType::Type(_, ty) = &node.sig.output {
            errors.at(ty, "a kernel returns nothing: remove the type, and the method will return a `Result<Completion>`");
        }
        if ["bind", "bind_with", "program"].iter().any(|taken| node.sig.ident == taken) {
            errors.at(&node.sig.ident, "the program has a method of this name itself: rename the kernel, or get it with `.program().kernel(name)`");
        }
        if !node.sig.generics.params.is_empty() {
            errors.at(&node.sig.generics, "a kernel cannot be generic: name the types");
        }
        Self {
            node,
            parameters: node.sig.inputs.iter().filter_map(|input| Parameter::parse(input, errors)).collect(),
        }
    }
}

impl<'a> Parameter<'a> {
    fn parse(input: &'a FnArg, errors: &mut Errors) -> Option<Self> {
        let FnArg::Typed(typed) = input else {
            errors.at(input, "list only the kernel's parameters: `&self` and the grid are added for you");
            return None;
        };
        let Pat::Ident(pattern) = &*typed.pat else {
            errors.at(&typed.pat, "give the parameter a plain name");
            return None;
        };
        let kind = Kind::of(&typed.ty);
        let is_input = matches!(kind, Kind::Buffer { is_mut: false, .. } | Kind::Part { is_mut: false, .. });
        for attr in typed.attrs.iter().filter(|attr| !(attr.path().is_ident("assume_const") && is_input)) {
            errors.at(attr, "the only attribute of a parameter is `#[assume_const]`, on a `&` one");
        }
        Some(Self { name: &pattern.ident, kind, assume_const: !typed.attrs.is_empty() })
    }
}

impl<'a> Kind<'a> {
    fn of(ty: &'a Type) -> Self {
        if let Type::Reference(reference) = bare(ty) {
            let is_mut = reference.mutability.is_some();
            return match bare(&reference.elem) {
                Type::Slice(slice) => Self::Part { element: &slice.elem, is_mut },
                schema => Self::Buffer { schema: type_argument(schema, "Buffer").unwrap_or(schema), is_mut },
            };
        }
        match segment(ty) {
            Some(segment) if segment.ident == "SameAs" => Self::SameAs,
            Some(segment) if segment.ident == "Raw" => Self::Raw,
            _ => type_argument(ty, "Local").map_or(Self::Value(ty), Self::Local),
        }
    }
}
