//! Recognises the shapes of types, which is all that a macro can know of them.

use syn::{GenericArgument, PathArguments, Type};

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
