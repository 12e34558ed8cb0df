//! The derive's input, with its attributes parsed and each field's role decided.

use super::attr::{FieldAttrs, Repr, TypeAttrs};
use super::length::Length;
use crate::errors::Errors;
use crate::syntax::{mentions, replace, type_argument};
use proc_macro2::Span;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{DeriveInput, Ident, Member, Type};

pub(super) struct Input<'a> {
    pub(super) node: &'a DeriveInput,
    pub(super) attrs: TypeAttrs,
    pub(super) repr: Repr,
    pub(super) body: Body<'a>,
}

pub(super) enum Body<'a> {
    /// A struct of fixed size.
    Record(Vec<Field<'a>>),
    /// A struct with runtime arrays or nested schemas.
    Runtime(Vec<Field<'a>>),
    Union(Vec<Field<'a>>),
    Enum(Vec<Variant<'a>>),
}

pub(super) struct Variant<'a> {
    pub(super) node: &'a syn::Variant,
    pub(super) fields: Vec<Field<'a>>,
}

pub(super) struct Field<'a> {
    pub(super) node: &'a syn::Field,
    pub(super) member: Member,
    pub(super) attrs: FieldAttrs,
    pub(super) role: Role,
    /// The element type of a `Vec`, or else the field's own type.
    pub(super) ty: &'a Type,
    /// The lengths that were given, one for each axis.
    pub(super) axes: Vec<Length>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Length,
    Fixed,
    Flat,
    Shaped,
    Soa,
    Nested,
}

impl Role {
    pub(super) fn is_array(self) -> bool {
        matches!(self, Self::Flat | Self::Shaped | Self::Soa)
    }

    pub(super) fn is_runtime(self) -> bool {
        self.is_array() || self == Self::Nested
    }
}

impl<'a> Input<'a> {
    pub(super) fn parse(node: &'a DeriveInput, errors: &mut Errors) -> Self {
        let attrs = TypeAttrs::parse(&node.attrs, errors);
        let body = match &node.data {
            syn::Data::Struct(data) => match fields(data.fields.iter(), errors) {
                fields if fields.iter().any(|field| field.role.is_runtime()) => Body::Runtime(fields),
                fields => Body::Record(fields),
            },
            syn::Data::Union(data) => Body::Union(fields(data.fields.named.iter(), errors)),
            syn::Data::Enum(data) => {
                let variant =
                    |node: &'a syn::Variant| Variant { node, fields: fields(node.fields.iter(), errors) };
                Body::Enum(data.variants.iter().map(variant).collect())
            }
        };
        Self { node, attrs, repr: Repr::parse(&node.attrs), body }
    }
}

/// Replaces `Self` in the types of fields, as in `[f32; Self::N]`: in a view it would mean the view.
pub(super) fn spell_out_self(node: &mut DeriveInput) {
    let syn::Data::Struct(data) = &mut node.data else { return };
    let this = Ident::new("Self", Span::call_site());
    for field in data.fields.iter_mut().filter(|field| mentions(field.ty.to_token_stream(), &this)) {
        if let Ok(ty) = syn::parse2(replace(field.ty.to_token_stream(), &this, &node.ident)) {
            field.ty = ty;
        }
    }
}

fn fields<'a>(nodes: impl Iterator<Item = &'a syn::Field> + Clone, errors: &mut Errors) -> Vec<Field<'a>> {
    let is_field =
        |name: &Ident| nodes.clone().any(|node| node.ident.as_ref().map(Ident::unraw) == Some(name.unraw()));
    let parse = |(index, node)| Field::parse(index, node, &is_field, errors);
    let mut fields: Vec<_> = nodes.clone().enumerate().map(parse).collect();
    let named: Vec<Ident> =
        fields.iter().flat_map(|field| &field.axes).flat_map(Length::fields).cloned().collect();
    let has_dims = fields.iter().any(|field| field.role.is_runtime());
    for field in &mut fields {
        let is_dim = has_dims && field.attrs.dim.is_some() || named.iter().any(|name| field.is_called(name));
        if field.role == Role::Fixed && is_dim {
            field.role = Role::Length;
        }
    }
    fields
}

impl<'a> Field<'a> {
    fn parse(
        index: usize,
        node: &'a syn::Field,
        is_field: &dyn Fn(&Ident) -> bool,
        errors: &mut Errors,
    ) -> Self {
        let attrs = FieldAttrs::parse(&node.attrs, errors);
        let element = type_argument(&node.ty, "Vec");
        let role = match element {
            Some(_) if attrs.soa.is_some() => Role::Soa,
            Some(_) if attrs.shape.is_some() => Role::Shaped,
            Some(_) => Role::Flat,
            None if attrs.nested.is_some() => Role::Nested,
            None => Role::Fixed,
        };
        let given =
            (attrs.len.iter().map(|len| &len.value)).chain(attrs.shape.iter().flat_map(|shape| &shape.value));
        let axes = given.filter_map(|expr| Length::parse(expr, is_field, errors)).collect();
        let member = node.ident.clone().map_or_else(|| index.into(), Member::Named);
        Self { node, member, attrs, role, ty: element.unwrap_or(&node.ty), axes }
    }

    /// Its name in Rust, without `r#`.
    pub(super) fn rust_name(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }

    /// Its name in descriptions.
    pub(super) fn name(&self) -> String {
        self.attrs.rename.as_ref().map_or_else(|| self.rust_name(), |rename| rename.value.clone())
    }

    pub(super) fn is_called(&self, name: &Ident) -> bool {
        name.unraw() == self.rust_name()
    }

    pub(super) fn has_hidden_length(&self) -> bool {
        self.role.is_array() && self.attrs.len.is_none() && self.attrs.shape.is_none()
    }
}
