//! The dims of a schema: one `usize` for each length, in the order of the description.

use super::{Context, identifier, parameter_name, view};
use crate::schema::ast::{Field, Role};
use crate::syntax::mentions;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Generics, Ident};

/// Only the parameters that nested schemas use, since a struct cannot have idle ones.
fn generics(context: &Context<'_>, fields: &[Field<'_>]) -> Generics {
    let nested: TokenStream =
        fields.iter().filter(|it| it.role == Role::Nested).map(|it| it.ty.to_token_stream()).collect();
    let mut generics = context.generics.clone();
    let (used, idle): (Vec<_>, Vec<_>) =
        generics.params.into_iter().partition(|it| mentions(nested.clone(), parameter_name(it)));
    generics.params = used.into_iter().collect();
    let bounds = &mut generics.make_where_clause().predicates;
    let is_kept = |bound: &syn::WherePredicate| {
        !idle.iter().any(|it| mentions(bound.to_token_stream(), parameter_name(it)))
    };
    *bounds = std::mem::take(bounds).into_iter().filter(is_kept).collect();
    generics
}

/// The struct with its impls, and its type.
pub(super) fn expand(context: &Context<'_>, fields: &[Field<'_>]) -> (TokenStream, TokenStream) {
    let (core, node, ident) = (&context.core, context.input.node, context.companion("Dims"));
    let all_generics = generics(context, fields);
    let (generics, arguments, bounds) = all_generics.split_for_impl();
    let has_dim =
        |field: &&Field<'_>| matches!(field.role, Role::Length | Role::Nested) || field.has_hidden_length();
    let name = |field: &Field<'_>| field.node.ident.clone().unwrap_or_else(|| identifier(&field.rust_name()));
    let names: Vec<_> = fields.iter().filter(has_dim).map(name).collect();
    let labels = names.iter().map(Ident::to_string);
    let declarations = fields.iter().filter(has_dim).map(|field| {
        let (name, nested) = (name(field), field.ty);
        let (ty, what) = match field.role {
            Role::Nested => (quote!(<#nested as #core::Schema>::Dims), "dims"),
            Role::Length => (quote!(::core::primitive::usize), "value"),
            _ => (quote!(::core::primitive::usize), "length"),
        };
        let doc = format!("The {what} of `{}`.", field.rust_name());
        quote!(#[doc = #doc] pub #name: #ty)
    });
    let (vis, doc, title) =
        (&node.vis, format!("The values that fix the size of `{}`.", node.ident), ident.to_string());
    let ty = quote!(#ident #arguments);
    let copy = view::copy(&all_generics, &ty);
    let definition = quote! {
        #[doc = #doc]
        #[repr(C)]
        #[allow(dead_code, non_snake_case, non_camel_case_types, clippy::pedantic)]
        #vis struct #ident #generics #bounds { #(#declarations,)* }

        #copy

        #[automatically_derived]
        impl #generics ::core::cmp::PartialEq for #ty #bounds {
            #[inline]
            fn eq(&self, __other: &Self) -> ::core::primitive::bool { true #(&& self.#names == __other.#names)* }
        }

        #[automatically_derived]
        impl #generics ::core::cmp::Eq for #ty #bounds {}

        #[automatically_derived]
        impl #generics ::core::fmt::Debug for #ty #bounds {
            #[inline]
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                __f.debug_struct(#title) #(.field(#labels, &self.#names))* .finish()
            }
        }
    };
    (definition, ty)
}
