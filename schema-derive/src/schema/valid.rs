//! The rules that can be checked from syntax alone, one function each. rustc checks the rest
//! through trait bounds and constant evaluation.

use super::ast::{Body, Field, Input, Role, Variant};
use super::attr::ungrouped;
use super::length::Length;
use crate::errors::Errors;
use crate::syntax;
use syn::{Expr, ExprLit, Lit, Type};

const INTEGERS: [&str; 8] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"];
const OTHER_SCALARS: [&str; 5] = ["f16", "bf16", "f32", "f64", "bool"];

pub(super) fn check(input: &Input<'_>, errors: &mut Errors) {
    no_lifetimes(input, errors);
    not_packed(input, errors);
    match &input.body {
        Body::Runtime(fields) => {
            distinct_names(fields, errors);
            for (index, field) in fields.iter().enumerate() {
                supported_type(field.ty, field.role.is_array(), errors);
                attributes_suit_role(field, errors);
                columns_are_of_records(field, errors);
                lengths_name_integers(input, index, fields, errors);
            }
        }
        Body::Record(fields) | Body::Union(fields) => {
            has_c_repr(input, errors);
            not_empty(input, fields.len(), errors);
            no_layout_settings(input, errors);
            fixed_fields(fields, errors);
        }
        Body::Enum(variants) => {
            has_tag_type(input, errors);
            not_empty(input, variants.len(), errors);
            no_layout_settings(input, errors);
            has_variant_zero(input, variants, errors);
            for variant in variants {
                no_variant_attributes(variant, errors);
                fixed_fields(&variant.fields, errors);
            }
        }
    }
}

fn no_lifetimes(input: &Input<'_>, errors: &mut Errors) {
    for lifetime in input.node.generics.lifetimes() {
        errors.at(lifetime, "a schema cannot borrow: remove the lifetime, and store the data itself");
    }
}

fn not_packed(input: &Input<'_>, errors: &mut Errors) {
    if let Some(packed) = &input.repr.packed {
        errors.at(packed, "devices cannot read misaligned fields: remove `packed`");
    }
}

fn not_empty(input: &Input<'_>, count: usize, errors: &mut Errors) {
    if count == 0 {
        errors.at(&input.node.ident, "C has no empty types: add a field or a variant");
    }
}

fn has_c_repr(input: &Input<'_>, errors: &mut Errors) {
    if !(input.repr.c || input.repr.transparent) {
        errors.at(
            &input.node.ident,
            "a type of fixed size needs `#[repr(C)]`, or Rust may reorder its fields \
             (if a field is a schema with runtime arrays, mark it `#[schema(nested)]` instead)",
        );
    }
}

fn has_tag_type(input: &Input<'_>, errors: &mut Errors) {
    match &input.repr.integer {
        Some(integer) if !INTEGERS.iter().any(|name| integer == name) => {
            errors.at(integer, "a tag needs a fixed width of up to 64 bits: use `u8`, `u32` or the like");
        }
        None if !input.repr.c => {
            errors.at(
                &input.node.ident,
                "an enum needs a tag of known size: add `#[repr(u8)]`, `#[repr(u32)]` or `#[repr(C)]`",
            );
        }
        _ => {}
    }
}

/// Discriminants that are not plain numbers are left to constant evaluation.
fn has_variant_zero(input: &Input<'_>, variants: &[Variant<'_>], errors: &mut Errors) {
    let is_positive = |expr: &Expr| matches!(ungrouped(expr), Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) if number.base10_digits() != "0");
    let given = || variants.iter().map(|variant| variant.node.discriminant.as_ref().map(|(_, expr)| expr));
    if given().next().flatten().is_some() && given().flatten().all(is_positive) {
        errors.at(&input.node.ident, "buffers start zeroed: give one variant the discriminant 0");
    }
}

fn no_variant_attributes(variant: &Variant<'_>, errors: &mut Errors) {
    for attr in variant.node.attrs.iter().filter(|attr| attr.path().is_ident("schema")) {
        errors.at(attr, "a variant takes no `schema` attribute: remove it");
    }
}

fn no_layout_settings(input: &Input<'_>, errors: &mut Errors) {
    if let Some(align) = &input.attrs.align {
        errors.at(
            &align.key,
            format!("a type of fixed size has Rust's layout: write `#[repr(align({}))]`", align.value),
        );
    }
}

fn fixed_fields(fields: &[Field<'_>], errors: &mut Errors) {
    distinct_names(fields, errors);
    for field in fields {
        if field.role.is_runtime() {
            errors.at(
                &field.node.ty,
                "an enum or a union has a fixed size: use a fixed array, or an index into another field",
            );
            continue;
        }
        supported_type(field.ty, false, errors);
        attributes_suit_role(field, errors);
        if let Some(align) = &field.attrs.align {
            errors.at(
                &align.key,
                "a type of fixed size has Rust's layout: wrap the field in a `#[repr(C, align(N))]` newtype",
            );
        }
        if let Some(pad) = &field.attrs.pad {
            errors.at(
                &pad.key,
                format!("a type of fixed size has Rust's layout: add a field `_pad: [u8; {}]`", pad.value),
            );
        }
    }
}

fn distinct_names(fields: &[Field<'_>], errors: &mut Errors) {
    for field in fields {
        if let Some(rename) = &field.attrs.rename
            && fields.iter().filter(|other| other.name() == rename.value).count() > 1
        {
            errors.at(
                &rename.key,
                format!("another field is named `{}` too: choose a different name", rename.value),
            );
        }
    }
}

fn supported_type(ty: &Type, in_vec: bool, errors: &mut Errors) {
    let name = syntax::segment(ty).map(|segment| segment.ident.to_string());
    let fix = match (syntax::bare(ty), name.as_deref()) {
        (Type::Array(array), _) => return supported_type(&array.elem, false, errors),
        (Type::Ptr(_) | Type::Reference(_) | Type::BareFn(_), _)
        | (_, Some("Box" | "Rc" | "Arc" | "NonNull")) => {
            "a pointer means nothing on a device: store the data itself, or a `u32` index"
        }
        (Type::Tuple(_), _) => "a tuple has no fixed layout: use an array, or a `#[repr(C)]` struct",
        (_, Some("usize")) => "`usize` differs between the host and devices: use `u32` or `u64`",
        (_, Some("isize")) => "`isize` differs between the host and devices: use `i32` or `i64`",
        (_, Some("u128" | "i128")) => "devices have no 128-bit integers: use `[u64; 2]`",
        (_, Some("char")) => "a device could write an invalid `char`: use `u32`",
        (_, Some("String")) => "a `String` cannot go to a device: use `Vec<u8>`",
        (_, Some("Option")) => {
            "`Option` has no fixed layout: use an enum with `#[repr(u8)]` and `#[derive(Schema)]`"
        }
        (_, Some("Vec")) if in_vec => {
            "a `Vec` cannot hold `Vec`s: use one `Vec` with `#[schema(shape = [rows, columns])]`, or add an array of row offsets"
        }
        (_, Some("Vec")) => {
            "a fixed array cannot hold `Vec`s: use one `Vec` with `#[schema(shape = [N, len])]`"
        }
        _ => return,
    };
    errors.at(ty, fix);
}

fn attributes_suit_role(field: &Field<'_>, errors: &mut Errors) {
    let attrs = &field.attrs;
    let (len, shape) = (attrs.len.as_ref().map(|it| &it.key), attrs.shape.as_ref().map(|it| &it.key));
    let soa = attrs.soa.as_ref().map(|it| &it.key);
    if let Some(dim) = attrs.dim.as_ref().filter(|_| field.role != Role::Length) {
        errors.at(&dim.key, "this only applies to an integer field beside a `Vec`: remove it");
    }
    if !field.role.is_array() {
        for key in [len, shape, soa].into_iter().flatten() {
            errors.at(
                key,
                "this only applies to a field of type `Vec<T>`: remove it, or write the type that way",
            );
        }
    } else if let Some(nested) = &attrs.nested {
        errors.at(
            &nested.key,
            "the elements of a `Vec` have a fixed size: remove `nested`, and give each schema a field",
        );
    } else if let (Some(shape), Some(_)) = (shape, len.or(soa)) {
        errors.at(shape, "`shape` cannot go with `len` or `soa`: keep one of them");
    }
}

fn columns_are_of_records(field: &Field<'_>, errors: &mut Errors) {
    let is_scalar =
        |segment: &syn::PathSegment| INTEGERS.iter().chain(&OTHER_SCALARS).any(|it| segment.ident == it);
    if let (Role::Soa, Some(soa)) = (field.role, &field.attrs.soa)
        && (syntax::segment(field.ty).is_some_and(is_scalar)
            || matches!(syntax::bare(field.ty), Type::Array(_)))
    {
        errors.at(&soa.key, "only a struct has fields to store apart: remove `soa`");
    }
}

fn lengths_name_integers(input: &Input<'_>, array: usize, fields: &[Field<'_>], errors: &mut Errors) {
    for name in fields[array].axes.iter().flat_map(Length::fields) {
        let Some(index) = fields.iter().position(|field| field.is_called(name)) else {
            let known = fields
                .iter()
                .filter(|field| could_be_integer(field))
                .map(|field| format!("`{}`", field.rust_name()));
            let others = known
                .reduce(|all, next| format!("{all}, {next}"))
                .map(|all| format!(", or use one of {all}"));
            errors.at(
                name,
                format!("there is no field `{name}`: add `{name}: u32`{}", others.unwrap_or_default()),
            );
            continue;
        };
        if !could_be_integer(&fields[index]) {
            errors.at(
                name,
                format!("`{name}` is not an integer: a length needs a field of a type such as `u32`"),
            );
        } else if index > array && input.attrs.c_layout.is_some() {
            errors.at(
                name,
                format!("with `layout = \"c\"` a kernel could not find `{name}`: move it before this array"),
            );
        }
    }
}

fn could_be_integer(field: &Field<'_>) -> bool {
    let is_other = |segment: &syn::PathSegment| OTHER_SCALARS.iter().any(|it| segment.ident == it);
    matches!(field.role, Role::Length | Role::Fixed)
        && matches!(syntax::bare(field.ty), Type::Path(_))
        && !syntax::segment(field.ty).is_some_and(is_other)
}
