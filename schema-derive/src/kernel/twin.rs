//! The twin of a device function, which is what kernels call.
//!
//! It has the function's own parameters, so rustc finds it by the same rules. It runs the native
//! copy, and its return type carries the description.

use super::attr::Settings;
use super::body::{self, Exit, Place};
use crate::errors::Errors;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Block, FnArg, Generics, Ident, ReturnType, Signature, parse_quote};

/// The twin's name. An error that names it then tells what is missing.
pub(super) fn name(function: &Ident) -> Ident {
    format_ident!("{}_marked_device", function.unraw(), span = function.span())
}

/// The function as it was written gets the lints, so its copies get none.
pub(super) fn allow_all() -> TokenStream {
    quote! {
        #[allow(warnings, unused, nonstandard_style, unsafe_op_in_unsafe_fn, arithmetic_overflow, unconditional_panic, missing_docs)]
        #[allow(unreachable_pub, unused_qualifications, elided_lifetimes_in_paths, let_underscore_drop, unused_results)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
    }
}

/// `generics`, with the bound that kernels need on each type parameter of `of`.
pub(super) fn with_values(generics: &Generics, of: &Generics, settings: &Settings) -> Generics {
    let (mut generics, facade) = (generics.clone(), &settings.facade);
    let bound = |syn::TypeParam { ident, .. }: &syn::TypeParam| -> syn::WherePredicate {
        parse_quote!(#ident: #facade::kernel::Value)
    };
    generics.make_where_clause().predicates.extend(of.type_params().map(bound));
    generics
}

pub(super) fn result(signature: &Signature) -> TokenStream {
    if let ReturnType::Type(_, ty) = &signature.output { quote!(#ty) } else { quote!(()) }
}

/// The attributes and the signature of a twin.
pub(super) fn head(
    attributes: &[Attribute],
    vis: Option<&syn::Visibility>,
    original: &Signature,
    ident: Ident,
    settings: &Settings,
) -> TokenStream {
    let (core, result, allow) = (settings.core(), result(original), allow_all());
    let signature = Signature {
        constness: None,
        ident,
        generics: with_values(&original.generics, &original.generics, settings),
        output: parse_quote!(-> #core::Call<#result, impl ::core::ops::Fn() -> #core::Function>),
        ..original.clone()
    };
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    quote!(#(#conditions)* #[doc(hidden)] #allow #vis #signature)
}

/// A signature without the patterns that only a function with a body may have.
pub(super) fn without_patterns(signature: &Signature) -> Signature {
    let mut signature = signature.clone();
    for input in &mut signature.inputs {
        match input {
            FnArg::Typed(it) => *it.pat = parse_quote!(_),
            FnArg::Receiver(it) if it.reference.is_none() => it.mutability = None,
            FnArg::Receiver(_) => {}
        }
    }
    signature
}

/// A whole twin, from its head.
pub(super) fn define(
    head: &TokenStream,
    attributes: &[Attribute],
    signature: &Signature,
    block: &Block,
    settings: &Settings,
    errors: &mut Errors,
) -> TokenStream {
    let intrinsic = attributes.iter().find(|it| settings.built_in && it.path().is_ident("intrinsic"));
    let intrinsic = intrinsic.and_then(|it| errors.keep(it.parse_args::<TokenStream>()));
    let body::Translation { prelude, native, describe } =
        body::translate(signature, block, intrinsic, Exit::Call, Place::Device, settings, errors);
    let inline = if settings.built_in {
        quote!(inline(always))
    } else {
        quote!(cfg_attr(not(debug_assertions), inline(always)))
    };
    if !errors.is_empty() {
        let core = settings.core();
        return quote!(#head { #core::Call::new(loop {}, &|| loop {}) });
    }
    quote! {
        #[#inline]
        #head {
            #prelude
            let __describe = || { #describe };
            #native
        }
    }
}
