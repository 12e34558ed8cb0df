//! Recognises the shapes of types, which is all that a macro can know of them.

use proc_macro2::{Group, TokenStream, TokenTree};
use syn::{GenericArgument, Ident, PathArguments, Type};

/// Looks through parentheses and invisible groups.
pub(crate) fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(inner) => bare(&inner.elem),
        Type::Paren(inner) => bare(&inner.elem),
        other => other,
    }
}

/// The last segment of a type's path.
pub(crate) fn segment(ty: &Type) -> Option<&syn::PathSegment> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

/// `T`, if the type is written as `wrapper<T>`.
pub(crate) fn type_argument<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let PathArguments::AngleBracketed(list) = &segment(ty).filter(|it| it.ident == wrapper)?.arguments else {
        return None;
    };
    match list.args.first()? {
        GenericArgument::Type(argument) => Some(argument),
        _ => None,
    }
}

/// A field's name or number, as the core knows it.
pub(crate) fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => syn::ext::IdentExt::unraw(name).to_string(),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

/// Whether `name` is among the tokens, at any depth.
pub(crate) fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}

/// The tokens, with `new` for each `old`.
pub(crate) fn replace(tokens: TokenStream, old: &Ident, new: &Ident) -> TokenStream {
    let each = |token| match token {
        TokenTree::Ident(ident) if ident == *old => new.clone().into(),
        TokenTree::Group(group) => Group::new(group.delimiter(), replace(group.stream(), old, new)).into(),
        other => other,
    };
    tokens.into_iter().map(each).collect()
}
