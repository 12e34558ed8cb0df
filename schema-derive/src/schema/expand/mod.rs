//! Generates the code. Every path in it is absolute, and what it decides is left to the core.

mod dims;
mod element;
mod runtime;
mod view;

use super::ast::{Body, Field, Input, Role};
use crate::syntax;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericParam, Generics, Ident, parse_quote};

pub(super) fn expand(input: &Input<'_>) -> TokenStream {
    let context = Context::new(input);
    match &input.body {
        Body::Runtime(fields) => runtime::expand(&context, fields),
        Body::Record(fields) => element::record(&context, fields),
        Body::Union(fields) => element::union(&context, fields),
        Body::Enum(variants) => element::enumeration(&context, variants),
    }
}

/// Stands in for a failed derive, so that uses of the type add no errors of their own.
pub(super) fn stub(input: &Input<'_>) -> TokenStream {
    let context = Context::new(input);
    let with_constants = |stub: TokenStream, fields: &[Field<'_>]| {
        let constants = context.constants(fields.iter().zip(0..));
        quote!(#stub #constants)
    };
    match &input.body {
        _ if input.node.generics.lifetimes().next().is_some() => TokenStream::new(),
        Body::Runtime(fields) => with_constants(runtime::stub(&context, fields), fields),
        Body::Record(fields) => with_constants(element::stub(&context), fields),
        Body::Union(_) | Body::Enum(_) => element::stub(&context),
    }
}

/// What every part of the expansion needs.
struct Context<'a> {
    input: &'a Input<'a>,
    /// The path of `bufschema::__private`.
    core: TokenStream,
    /// The type's generics, with the bounds that its fields need and without defaults.
    generics: Generics,
    /// The type, with its generic arguments.
    this: TokenStream,
}

impl<'a> Context<'a> {
    fn new(input: &'a Input<'a>) -> Self {
        let facade = crate::facade::path(input.attrs.krate.as_ref().map(|setting| &setting.value));
        let core = quote!(#facade::__private);
        let fields = if let Body::Runtime(fields) = &input.body { &fields[..] } else { &[] };
        let mut generics = input.node.generics.clone();
        let mut bounds: Vec<syn::WherePredicate> = Vec::new();
        for param in &mut generics.params {
            match param {
                GenericParam::Type(syn::TypeParam { ident, default, eq_token, .. }) => {
                    (*default, *eq_token) = (None, None);
                    bounds.push(parse_quote!(#ident: #core::Element));
                    for field in fields
                        .iter()
                        .filter(|field| syntax::segment(field.ty).is_some_and(|it| it.ident == *ident))
                    {
                        match field.role {
                            Role::Length => bounds.push(parse_quote!(#ident: #core::Integer)),
                            Role::Soa => bounds.extend([
                                parse_quote!(#ident: #core::Record),
                                parse_quote!(for<'__b> <#ident as #core::Record>::Columns<'__b, #core::Read>: ::core::marker::Copy),
                            ]),
                            _ => {}
                        }
                    }
                }
                GenericParam::Const(param) => (param.default, param.eq_token) = (None, None),
                GenericParam::Lifetime(_) => {}
            }
        }
        generics.make_where_clause().predicates.extend(bounds);
        let (ident, (_, arguments, _)) = (&input.node.ident, generics.split_for_impl());
        let this = quote!(#ident #arguments);
        Self { input, core, generics, this }
    }

    /// The name of a generated type, such as `CsrDims`.
    fn companion(&self, suffix: &str) -> Ident {
        format_ident!("{}{suffix}", self.input.node.ident)
    }

    /// An expression for the type's `Name`.
    fn name(&self) -> TokenStream {
        let Self { core, input, .. } = self;
        let ident = input
            .attrs
            .rename
            .as_ref()
            .map_or_else(|| input.node.ident.unraw().to_string(), |it| it.value.clone());
        let arguments = self.generics.params.iter().map(|param| match param {
            GenericParam::Const(syn::ConstParam { ident, .. }) => {
                quote!(#core::GenericArgument::Const(#ident as ::core::primitive::i128))
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                quote!(#core::GenericArgument::Type(<#ident as #core::Element>::TYPE))
            }
            GenericParam::Lifetime(_) => unreachable!("lifetimes are refused"),
        });
        let fields: Vec<_> = match &input.body {
            Body::Record(fields) | Body::Runtime(fields) | Body::Union(fields) => fields.iter().collect(),
            Body::Enum(variants) => variants.iter().flat_map(|variant| &variant.fields).collect(),
        };
        let names = fields.iter().map(|field| (field.name(), field.rust_name()));
        let renamed =
            names.filter(|(name, in_rust)| name != in_rust).map(|(name, in_rust)| quote!((#name, #in_rust)));
        quote!(#core::Name::of::<Self>(#ident, ::core::module_path!(), &[#(#arguments),*]).with_renamed(&[#(#renamed),*]))
    }

    /// The path `core`, placed at a field's type, so that rustc reports an unmet bound there.
    fn core_at(&self, field: &Field<'_>) -> (TokenStream, Span) {
        let span = Span::call_site().located_at(field.ty.span());
        let place = |mut token: TokenTree| {
            token.set_span(span);
            token
        };
        (self.core.clone().into_iter().map(place).collect(), span)
    }

    /// The `FieldKind` of a field.
    fn kind(&self, field: &Field<'_>) -> TokenStream {
        let ((core, span), ty, rank) = (self.core_at(field), field.ty, field.axes.len());
        match field.role {
            Role::Length => quote_spanned!(span=> #core::Length<#ty>),
            Role::Fixed => quote_spanned!(span=> #core::Fixed<#ty>),
            Role::Flat => quote_spanned!(span=> #core::Flat<#ty>),
            Role::Shaped => quote_spanned!(span=> #core::WithShape<#ty, #rank>),
            Role::Soa => quote_spanned!(span=> #core::Soa<#ty>),
            Role::Nested => quote_spanned!(span=> #core::Nested<#ty>),
        }
    }

    /// The constant of each field, such as `Csr::VALUE`, given its index in the description.
    fn constants<'f>(&self, fields: impl Iterator<Item = (&'f Field<'f>, usize)>) -> TokenStream {
        let Self { core, this, .. } = self;
        let (generics, _, bounds) = self.generics.split_for_impl();
        let constants = fields.map(|(field, index)| {
            let name = identifier(&field.rust_name().to_uppercase());
            let (vis, kind, doc) =
                (&field.node.vis, self.kind(field), format!("The field `{}`.", field.rust_name()));
            quote! {
                #[doc = #doc]
                #vis const #name: #core::Field<Self, #kind> = unsafe { #core::Field::new(#index) };
            }
        });
        quote! {
            #[allow(dead_code, non_upper_case_globals, clippy::undocumented_unsafe_blocks)]
            impl #generics #this #bounds { #(#constants)* }
        }
    }
}

/// A field's name as an identifier: `_0` for the first field of a tuple struct.
fn identifier(name: &str) -> Ident {
    let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
    Ident::new(&format!("{prefix}{name}"), Span::call_site())
}

fn parameter_name(param: &GenericParam) -> &Ident {
    match param {
        GenericParam::Type(param) => &param.ident,
        GenericParam::Const(param) => &param.ident,
        GenericParam::Lifetime(param) => &param.lifetime.ident,
    }
}
