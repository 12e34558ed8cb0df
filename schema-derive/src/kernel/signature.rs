//! What each parameter of a kernel stands for.

use super::attr::Settings;
use crate::errors::Errors;
use crate::syntax::{bare, mentions, segment, type_argument};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, FnArg, Pat, PatType, ReturnType, Signature, Type, parse_quote};

pub(super) struct Parameter {
    pub(super) node: PatType,
    pub(super) role: Role,
    /// Whether a `chunk` names it, so that `launch` needs its value.
    pub(super) sizes_chunk: bool,
}

pub(super) enum Role {
    Item,
    /// Work-group memory of this type.
    Local(Type),
    /// A value or a view.
    Passed,
    /// Elements of a buffer, and whether they can be written.
    Array(Box<Type>, Use, bool),
}

pub(super) enum Use {
    Slice,
    /// A reference to one element, or to an array of this many cells.
    Reference(Option<Expr>),
    EachValue,
    EachReference,
    Chunks(Expr),
}

/// Takes the attributes that are ours out of the signature.
pub(super) fn parameters(
    signature: &mut Signature,
    settings: &Settings,
    errors: &mut Errors,
) -> Vec<Parameter> {
    if let ReturnType::Type(_, ty) = &signature.output {
        errors.at(ty, "a kernel returns nothing: write its result through an `#[each] &mut` parameter");
    }
    if let Some(lifetime) = signature.generics.lifetimes().next() {
        errors.at(lifetime, "a kernel has no lifetime parameters: leave them out");
    }
    let parameter = |input: &mut FnArg| match input {
        FnArg::Receiver(receiver) => {
            errors.at(receiver, "a kernel is a free function: call a `#[device]` method from one");
            None
        }
        FnArg::Typed(node) => {
            let role = role(node, settings);
            errors.keep(role).map(|role| Parameter { node: node.clone(), role, sizes_chunk: false })
        }
    };
    let mut parameters: Vec<_> = signature.inputs.iter_mut().filter_map(parameter).collect();
    let chunk = |it: &Parameter| {
        if let Role::Array(_, Use::Chunks(len), _) = &it.role {
            len.to_token_stream()
        } else {
            TokenStream::new()
        }
    };
    let chunks: TokenStream = parameters.iter().map(chunk).collect();
    for (parameter, input) in parameters.iter_mut().zip(&mut signature.inputs) {
        if let (Pat::Ident(name), FnArg::Typed(input)) = (&*parameter.node.pat, input)
            && mentions(chunks.clone(), &name.ident)
        {
            parameter.sizes_chunk = true;
            input.attrs.push(parse_quote!(#[allow(unused_variables)]));
        }
    }
    parameters
}

fn role(node: &mut PatType, settings: &Settings) -> syn::Result<Role> {
    let mut take = |name| node.attrs.extract_if(.., |it| it.path().is_ident(name)).last();
    let (each, local) = (take("each"), take("local"));
    let refuse = |message: &str| Err(syn::Error::new_spanned(node.ty.to_token_stream(), message));
    let mut chunk = None;
    if let Some(each) = each.as_ref().filter(|it| !matches!(it.meta, syn::Meta::Path(_))) {
        each.parse_nested_meta(|meta| {
            if !meta.path.is_ident("chunk") {
                return Err(meta.error("expected `chunk = LENGTH`"));
            }
            chunk = Some(meta.value()?.parse()?);
            Ok(())
        })?;
    }
    let (target, is_mut) = match bare(&node.ty) {
        Type::Reference(it) if it.lifetime.as_ref().is_some_and(|it| it.ident != "_") => {
            return refuse("a kernel's arguments last for one launch: leave the lifetime out");
        }
        Type::Reference(it) => (Some(bare(&it.elem)), it.mutability.is_some()),
        _ => (None, false),
    };
    let array = |element: &Type, how, writes| Ok(Role::Array(Box::new(element.clone()), how, writes));
    if local.is_some() {
        return match target {
            _ if settings.group.is_none() => {
                refuse("`#[local]` memory belongs to a group: write `#[kernel(group = SIZE)]`")
            }
            Some(target) if !is_mut && each.is_none() && !matches!(target, Type::Slice(_)) => {
                Ok(Role::Local(target.clone()))
            }
            _ => refuse(
                "`#[local]` memory is a shared reference to cells of a fixed size, such as `&[Shared<f32>; 256]`",
            ),
        };
    }
    if each.is_some() {
        return match (target, chunk) {
            (Some(Type::Slice(slice)), Some(chunk)) => array(&slice.elem, Use::Chunks(chunk), is_mut),
            (Some(Type::Slice(_)), None) => {
                refuse("say how long each item's slice is: `#[each(chunk = LENGTH)]`")
            }
            (_, Some(_)) => refuse("a `chunk` is a slice: write `&[T]` or `&mut [T]`"),
            (Some(element), None) => array(element, Use::EachReference, is_mut),
            (None, None) => array(&node.ty, Use::EachValue, false),
        };
    }
    let (element, how) = match target {
        _ if is_mut => {
            return refuse(
                "every item would get this `&mut`: give each its own element with `#[each]`, or share cells, as in `&[Shared<T>]`",
            );
        }
        None if segment(&node.ty).is_some_and(|it| it.ident == "Item") => return Ok(Role::Item),
        None => return Ok(Role::Passed),
        Some(Type::Slice(slice)) => (&*slice.elem, Use::Slice),
        Some(Type::Array(it)) if type_argument(&it.elem, "Shared").is_some() => {
            (&*it.elem, Use::Reference(Some(it.len.clone())))
        }
        Some(element) => (element, Use::Reference(None)),
    };
    let held = type_argument(element, "Shared");
    array(held.unwrap_or(element), how, held.is_some())
}
