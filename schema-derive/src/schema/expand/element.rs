//! Types of fixed size: records, unions and enums.

use super::Context;
use super::view::{self, View};
use crate::schema::ast::{Field, Variant};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse_quote;

/// A constant of a type that is not generic is checked at once. Others are when they are used.
fn element(context: &Context<'_>, kind: &TokenStream) -> TokenStream {
    let Context { core, this, .. } = context;
    let (generics, _, bounds) = context.generics.split_for_impl();
    let check = context
        .generics
        .params
        .is_empty()
        .then(|| quote!(const _: &#core::Type = <#this as #core::Element>::TYPE;));
    let value = quote!(#core::element_value!([#generics] #this #bounds););
    quote! {
        #[automatically_derived]
        #[allow(clippy::undocumented_unsafe_blocks, clippy::unnecessary_cast, clippy::pedantic)]
        unsafe impl #generics #core::Element for #this #bounds {
            const TYPE: &'static #core::Type = &#core::Type::of::<Self>(#kind);
        }
        #value
        #check
    }
}

fn member(context: &Context<'_>, field: &Field<'_>, offset: impl ToTokens) -> TokenStream {
    let (core, name, ty) = (&context.core, field.name(), field.ty);
    quote!(#core::Member { name: #name, ty: <#ty as #core::Element>::TYPE, offset: #offset })
}

fn members(context: &Context<'_>, fields: &[Field<'_>]) -> TokenStream {
    let members = fields.iter().map(|field| {
        let name = &field.member;
        member(context, field, quote!(::core::mem::offset_of!(Self, #name)))
    });
    quote!(&[#(#members),*])
}

pub(super) fn record(context: &Context<'_>, fields: &[Field<'_>]) -> TokenStream {
    let (core, name, members) = (&context.core, context.name(), members(context, fields));
    let element = element(context, &quote!(#core::Kind::Record(#name, #members)));
    let (constants, columns) = (context.constants(fields.iter().zip(0..)), columns(context, fields));
    quote!(#element #constants const _: () = { #columns };)
}

/// The view of the record's fields as arrays, for `#[schema(soa)]`.
fn columns(context: &Context<'_>, fields: &[Field<'_>]) -> TokenStream {
    let Context { core, this, .. } = context;
    let (generics, _, bounds) = context.generics.split_for_impl();
    let view = View::new(context, "Columns", true);
    let definition = view.define(context, "One array for each field.", fields, |field| {
        let ((core, span), ty) = (context.core_at(field), field.ty);
        quote_spanned!(span=> <__M as #core::Mode>::Many<'__a, #ty>)
    });
    let (ident, ty) = (&view.ident, view.ty());
    let values = fields.iter().zip(0usize..).map(
        |(Field { member, ty, .. }, column)| quote!(#member: __cursor.column::<__M, #ty>(__field, #column)),
    );
    let mut borrowed = context.generics.clone();
    borrowed.params.insert(0, parse_quote!('__a));
    let arguments = context.generics.params.iter().map(super::parameter_name);
    let read_only = quote!(#ident<'__a, #core::Read, #(#arguments),*>);
    let (copy, (view_generics, ..)) = (view::copy(&borrowed, &read_only), borrowed.split_for_impl());
    quote! {
        #definition
        #copy

        #[automatically_derived]
        impl #view_generics #core::kernel::Value for #read_only #bounds {
            fn __type() -> #core::kernel::Type {
                #core::kernel::Type::columns(<#this as #core::Element>::TYPE)
            }
        }

        #[automatically_derived]
        #[allow(clippy::undocumented_unsafe_blocks, clippy::init_numbered_fields)]
        unsafe impl #generics #core::Record for #this #bounds {
            type Columns<'__a, __M: #core::Mode> = #ty;

            #[inline]
            unsafe fn columns<__M: #core::Mode>(
                __cursor: #core::Cursor<'_>,
                __field: ::core::primitive::usize,
            ) -> Self::Columns<'_, __M> {
                unsafe { #ident { #(#values),* } }
            }
        }
    }
}

pub(super) fn union(context: &Context<'_>, fields: &[Field<'_>]) -> TokenStream {
    let (core, name, members) = (&context.core, context.name(), members(context, fields));
    element(context, &quote!(#core::Kind::Union(#name, #members)))
}

/// Rust has no `offset_of!` for variants, so the core applies the rules of the enum's `repr`.
pub(super) fn enumeration(context: &Context<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let (core, name, repr) = (&context.core, context.name(), &context.input.repr);
    let (tag, written_as) = match &repr.integer {
        Some(integer) => (quote!(::core::primitive::#integer), quote!(::core::primitive::#integer)),
        None => (quote!(::core::ffi::c_int), quote!(::core::primitive::isize)),
    };
    let scalar = quote!(<#tag as #core::Integer>::SCALAR);
    let all_types =
        variants.iter().flat_map(|variant| &variant.fields).map(|field| field.ty).filter(|_| repr.c);
    let aligns = quote!(&[#(::core::mem::align_of::<#all_types>()),*]);
    let is_plain = variants.iter().all(|variant| variant.fields.is_empty());
    let (mut given, mut since) = (quote!(0), 0i128);
    let variants = variants.iter().map(|Variant { node, fields }| {
        if let Some((_, expr)) = &node.discriminant {
            (given, since) =
                (quote!(::core::convert::identity::<#written_as>(#expr) as ::core::primitive::i128), 0);
        }
        let (name, tag) = (node.ident.unraw().to_string(), quote!(#given + #since));
        since += 1;
        let members = fields.iter().map(|field| member(context, field, 0usize));
        let members = match fields.len() {
            0 => quote!([]),
            _ => quote!(const { #core::Member::after_tag(#scalar, #aligns, [#(#members),*]) }),
        };
        quote!(#core::Variant { name: #name, tag: #tag, members: &#members })
    });
    let element = element(context, &quote!(#core::Kind::Enum(#name, #scalar, &const { [#(#variants),*] })));
    let (this, (generics, _, bounds)) = (&context.this, context.generics.split_for_impl());
    let comparable = is_plain.then(|| quote!(impl #generics #core::kernel::Comparable for #this #bounds {}));
    quote!(#element #comparable)
}

pub(super) fn stub(context: &Context<'_>) -> TokenStream {
    let Context { core, this, .. } = context;
    let mut generics = context.generics.clone();
    // With a binder, a bound that does not hold switches the impl off, and is no error.
    generics.make_where_clause().predicates.push(parse_quote!(
        for<'__a> #this: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync
    ));
    let (generics, _, bounds) = generics.split_for_impl();
    quote! {
        unsafe impl #generics #core::Element for #this #bounds {
            const TYPE: &'static #core::Type = <::core::primitive::u8 as #core::Element>::TYPE;
        }
        #core::element_value!([#generics] #this #bounds);
    }
}
