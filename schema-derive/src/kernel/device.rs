//! `#[device]` on each kind of item.

use super::attr::Settings;
use super::body::{self, Exit, Place};
use super::{twin, value};
use crate::errors::Errors;
use crate::syntax::bare;
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{
    FnArg, ImplItem, ImplItemFn, Item, ItemFn, ItemImpl, ItemTrait, PathArguments, TraitItem, Visibility,
    parse_quote,
};

const OPERATORS: [&str; 12] =
    ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr", "Neg", "Not"];

/// The standard traits that people will try, which can take no twins.
const FOREIGN: [&str; 14] = [
    "Default",
    "From",
    "Into",
    "PartialEq",
    "PartialOrd",
    "Ord",
    "Index",
    "IndexMut",
    "Deref",
    "DerefMut",
    "Iterator",
    "Clone",
    "Drop",
    "Display",
];

pub(super) fn expand(item: Item, settings: &Settings, errors: &mut Errors) -> TokenStream {
    let added = match &item {
        Item::Fn(it) => function(it, settings, errors),
        Item::Trait(it) => return declaration(it.clone(), settings, errors),
        Item::Impl(it) => match it.trait_.as_ref().and_then(|(_, path, _)| path.segments.last()) {
            None => inherent(it, settings, errors),
            Some(name) if OPERATORS.contains(&name.ident.to_string().trim_end_matches("Assign")) => {
                operator(it, name, settings, errors)
            }
            Some(name) if FOREIGN.iter().any(|foreign| name.ident == foreign) => {
                errors.at(name, "the only standard traits that a kernel can call are the arithmetic operators: write a method in a `#[device] impl`");
                TokenStream::new()
            }
            Some(_) => return implementation(it.clone(), settings, errors),
        },
        Item::Struct(it) => value::of_struct(it, settings),
        Item::Enum(it) => value::of_enum(it, settings),
        other => {
            errors.at(other, "`#[device]` goes on a function, an `impl`, a trait, a struct or an enum: a `const` needs nothing");
            TokenStream::new()
        }
    };
    let original = (!settings.built_in).then_some(item);
    quote!(#original #added)
}

/// A type of the function's name holds the twin, so that `use` brings both.
fn function(
    ItemFn { attrs, vis, sig, block }: &ItemFn,
    settings: &Settings,
    errors: &mut Errors,
) -> TokenStream {
    if let Some(receiver) = sig.receiver() {
        errors.at(receiver, "put `#[device]` on the whole `impl`");
        return TokenStream::new();
    }
    let (name, head) =
        (&sig.ident, twin::head(attrs, Some(vis), sig, format_ident!("marked_device"), settings));
    let twin = twin::define(&head, attrs, sig, block, settings, errors);
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, unreachable_pub)]
        #vis struct #name {}

        impl #name { #twin }
    }
}

fn methods(block: &ItemImpl) -> impl Iterator<Item = &ImplItemFn> {
    block.items.iter().filter_map(|item| if let ImplItem::Fn(it) = item { Some(it) } else { None })
}

fn twins(block: &ItemImpl, settings: &Settings, errors: &mut Errors) -> Vec<TokenStream> {
    let twin = |ImplItemFn { attrs, vis, sig, block, .. }: &ImplItemFn| {
        twin::define(
            &twin::head(attrs, Some(vis), sig, twin::name(&sig.ident), settings),
            attrs,
            sig,
            block,
            settings,
            errors,
        )
    };
    methods(block).map(twin).collect()
}

fn inherent(block: &ItemImpl, settings: &Settings, errors: &mut Errors) -> TokenStream {
    let (generics, ty, twins) = (
        twin::with_values(&block.generics, &block.generics, settings),
        &block.self_ty,
        twins(block, settings, errors),
    );
    let (generics, _, bounds) = generics.split_for_impl();
    let allow = twin::allow_all();
    quote!(#allow impl #generics #ty #bounds { #(#twins)* })
}

/// A function that only a `#[device] impl` has. Any other could override a method and not its twin.
fn mark(body: &TokenStream, settings: &Settings) -> Option<TokenStream> {
    let allow = twin::allow_all();
    (!settings.built_in).then(
        || quote!(#[doc(hidden)] #allow fn impl_marked_device() where Self: ::core::marker::Sized #body),
    )
}

fn implementation(mut block: ItemImpl, settings: &Settings, errors: &mut Errors) -> TokenStream {
    let twins = twins(&block, settings, errors);
    let declared = block
        .trait_
        .as_ref()
        .and_then(|(_, path, _)| path.get_ident().or(Some(&path.segments.last()?.ident)));
    let declaration = declared.filter(|_| settings.declare).map(|name| {
        let head = |it: &ImplItemFn| {
            twin::head(&it.attrs, None, &twin::without_patterns(&it.sig), twin::name(&it.sig.ident), settings)
        };
        let (heads, generics) = (methods(&block).map(head), &block.generics);
        quote!(pub trait #name #generics { #(#heads;)* })
    });
    block.items.retain(|_| !settings.built_in);
    block.items.extend(twins.into_iter().chain(mark(&quote!({}), settings)).map(ImplItem::Verbatim));
    quote!(#declaration #block)
}

fn declaration(mut block: ItemTrait, settings: &Settings, errors: &mut Errors) -> TokenStream {
    let (mut twins, facade) = (Vec::new(), &settings.facade);
    for item in &block.items {
        let TraitItem::Fn(method) = item else { continue };
        let mut signature = method.sig.clone();
        signature.generics = twin::with_values(&signature.generics, &block.generics, settings);
        if !settings.built_in {
            let bound = parse_quote!(Self: ::core::marker::Sized + #facade::kernel::Value);
            signature.generics.make_where_clause().predicates.push(bound);
        }
        let head = twin::head(
            &method.attrs,
            None::<&Visibility>,
            &signature,
            twin::name(&signature.ident),
            settings,
        );
        twins.push(TraitItem::Verbatim(match &method.default {
            Some(body) => twin::define(&head, &method.attrs, &signature, body, settings, errors),
            None => quote!(#head;),
        }));
    }
    block.items.retain(|_| !settings.built_in);
    block.items.extend(twins.into_iter().chain(mark(&quote!(;), settings).map(TraitItem::Verbatim)));
    block.into_token_stream()
}

/// Puts a type in the place of `Self::Output`, which only the operator's own trait knows.
fn with_output(tokens: TokenStream, output: &TokenStream) -> TokenStream {
    let mut out: Vec<TokenTree> = Vec::new();
    for token in tokens {
        out.push(match token {
            TokenTree::Group(group) => {
                let mut copy = Group::new(group.delimiter(), with_output(group.stream(), output));
                copy.set_span(group.span());
                copy.into()
            }
            other => other,
        });
        if let [.., TokenTree::Ident(this), TokenTree::Punct(_), TokenTree::Punct(_), TokenTree::Ident(name)] =
            &out[..]
            && this == "Self"
            && name == "Output"
        {
            out.truncate(out.len() - 4);
            out.extend(output.clone());
        }
    }
    out.into_iter().collect()
}

fn operator(
    block: &ItemImpl,
    name: &syn::PathSegment,
    settings: &Settings,
    errors: &mut Errors,
) -> TokenStream {
    let output = block.items.iter().find_map(|item| {
        if let ImplItem::Type(it) = item { Some(bare(&it.ty).to_token_stream()) } else { None }
    });
    let method = methods(block)
        .next()
        .map(|it| with_output(it.to_token_stream(), &output.clone().unwrap_or_default()));
    let Some(ImplItemFn { sig, block: code, .. }) = method.and_then(|it| errors.keep(syn::parse2(it))) else {
        return TokenStream::new();
    };
    let body::Translation { prelude, native, describe } =
        body::translate(&sig, &code, None, Exit::Outcome, Place::Device, settings, errors);
    let (native, describe) =
        if errors.is_empty() { (native, describe) } else { (quote!(loop {}), quote!(loop {})) };

    let (core, ty, result) = (settings.core(), &block.self_ty, twin::result(&sig));
    let kind = format_ident!("{}", name.ident.to_string().trim_end_matches("Assign"));
    let (this, other) = (sig.inputs.first(), sig.inputs.get(1).cloned());
    let right = match &name.arguments {
        PathArguments::AngleBracketed(list) => list.args.to_token_stream(),
        _ if other.is_some() => quote!(Self),
        _ => quote!(()),
    };
    let other: FnArg = other.unwrap_or_else(|| parse_quote!(_: ()));
    let implemented = match output {
        Some(output) => quote!(Operator<#core::kinds::#kind, #right, #output>),
        None => quote!(Update<#core::kinds::#kind, #right>),
    };
    let (generics, allow) =
        (twin::with_values(&block.generics, &block.generics, settings), twin::allow_all());
    let (generics, _, bounds) = generics.split_for_impl();
    quote! {
        #allow
        impl #generics #core::#implemented for #ty #bounds {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn apply(#this, _: #core::kinds::#kind, #other) -> #core::Outcome<#result> {
                #prelude
                #native
            }

            fn describe() -> ::core::option::Option<#core::Function> {
                #prelude
                __k::Some({ #describe })
            }
        }
    }
}
