//! A struct with the input's field names and visibility, whose fields are views.

use super::Context;
use crate::schema::ast::{Field, Role};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Generics, Ident, Member, parse_quote};

pub(super) struct View {
    pub(super) ident: Ident,
    /// The input's generics, after `'__a` and perhaps the mode `__M`.
    pub(super) generics: Generics,
}

impl View {
    pub(super) fn new(context: &Context<'_>, suffix: &str, has_mode: bool) -> Self {
        let (core, mut generics) = (&context.core, context.generics.clone());
        if has_mode {
            generics.params.insert(0, parse_quote!(__M: #core::Mode));
        }
        generics.params.insert(0, parse_quote!('__a));
        Self { ident: context.companion(suffix), generics }
    }

    /// The struct, with its generic arguments.
    pub(super) fn ty(&self) -> TokenStream {
        let (ident, (_, arguments, _)) = (&self.ident, self.generics.split_for_impl());
        quote!(#ident #arguments)
    }

    /// The struct and its `Debug`.
    pub(super) fn define(
        &self,
        context: &Context<'_>,
        doc: &str,
        fields: &[Field<'_>],
        field_type: impl Fn(&Field<'_>) -> TokenStream,
    ) -> TokenStream {
        let (core, vis, ident, ty) = (&context.core, &context.input.node.vis, &self.ident, self.ty());
        let (generics, _, bounds) = self.generics.split_for_impl();
        let declarations = fields.iter().map(|field| {
            let syn::Field { vis, ident, colon_token, .. } = field.node;
            let (ty, doc) = (field_type(field), format!("The field `{}`.", field.rust_name()));
            quote!(#[doc = #doc] #vis #ident #colon_token #ty)
        });
        let body = match fields[0].member {
            Member::Named(_) => quote!(#bounds { #(#declarations,)* }),
            Member::Unnamed(_) => quote!((#(#declarations,)*) #bounds;),
        };
        let shown = fields.iter().map(|field| {
            let (member, name) = (&field.member, field.rust_name());
            let borrow = (field.role == Role::Length).then(|| quote!(&));
            let (_, span) = context.core_at(field);
            quote_spanned!(span=> (#name, &#borrow self.#member))
        });
        let title = context.input.node.ident.to_string();
        quote! {
            #[doc = #doc]
            #[allow(dead_code, non_snake_case, non_camel_case_types, clippy::pedantic)]
            #vis struct #ident #generics #body

            #[automatically_derived]
            impl #generics #core::Show for #ty #bounds {
                #[inline]
                fn show(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #core::Shown::fields(__f, #title, &[#(#shown),*])
                }
            }

            #[automatically_derived]
            impl #generics ::core::fmt::Debug for #ty #bounds {
                #[inline]
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #core::Show::show(self, __f)
                }
            }
        }
    }
}

/// `Clone` and `Copy`, without the bounds that a derive would put on the generic parameters.
pub(super) fn copy(generics: &Generics, ty: &TokenStream) -> TokenStream {
    let (generics, _, bounds) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        #[allow(clippy::expl_impl_clone_on_copy)]
        impl #generics ::core::clone::Clone for #ty #bounds {
            #[inline]
            fn clone(&self) -> Self { *self }
        }

        #[automatically_derived]
        impl #generics ::core::marker::Copy for #ty #bounds {}
    }
}
