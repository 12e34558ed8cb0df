//! Parses `#[schema(...)]` and `#[repr(...)]`.

use crate::errors::Errors;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, Meta, Path, Token};

const MAX_ALIGN: usize = 4096;
const MAX_PAD: usize = 1 << 30;

/// A setting, with the key that errors about it point at.
pub(super) struct Setting<T> {
    pub(super) key: Path,
    pub(super) value: T,
}

#[derive(Default)]
pub(super) struct TypeAttrs {
    pub(super) c_layout: Option<Setting<bool>>,
    pub(super) align: Option<Setting<usize>>,
    pub(super) rename: Option<Setting<String>>,
    pub(super) krate: Option<Setting<Path>>,
}

#[derive(Default)]
pub(super) struct FieldAttrs {
    pub(super) len: Option<Setting<Expr>>,
    pub(super) shape: Option<Setting<Vec<Expr>>>,
    pub(super) dim: Option<Setting<()>>,
    pub(super) soa: Option<Setting<()>>,
    pub(super) nested: Option<Setting<()>>,
    pub(super) align: Option<Setting<usize>>,
    pub(super) pad: Option<Setting<usize>>,
    pub(super) rename: Option<Setting<String>>,
}

#[derive(Default)]
pub(super) struct Repr {
    pub(super) c: bool,
    pub(super) transparent: bool,
    pub(super) integer: Option<Ident>,
    pub(super) packed: Option<Path>,
}

fn items(attrs: &[Attribute], name: &str, errors: &mut Errors) -> Vec<(String, Meta)> {
    let lists = attrs.iter().filter(|attr| attr.path().get_ident().is_some_and(|it| it.unraw() == name));
    let parse = |attr: &Attribute| attr.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    let key = |meta: &Meta| meta.path().get_ident().map(|it| it.unraw().to_string()).unwrap_or_default();
    lists.filter_map(|attr| errors.keep(parse(attr))).flatten().map(|meta| (key(&meta), meta)).collect()
}

fn set<T>(
    slot: &mut Option<Setting<T>>,
    meta: &Meta,
    parse: fn(&Meta) -> syn::Result<T>,
    errors: &mut Errors,
) {
    if slot.is_some() {
        errors.at(meta.path(), "this is given twice: remove one");
    }
    *slot = errors.keep(parse(meta)).map(|value| Setting { key: meta.path().clone(), value });
}

/// Looks through the invisible group around what a `macro_rules!` substitutes.
pub(super) fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        other => other,
    }
}

fn value(meta: &Meta) -> syn::Result<&Expr> {
    Ok(ungrouped(&meta.require_name_value()?.value))
}

fn flag(meta: &Meta) -> syn::Result<()> {
    meta.require_path_only().map(drop)
}

fn text(meta: &Meta) -> syn::Result<String> {
    match value(meta)? {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) if !text.value().is_empty() => Ok(text.value()),
        other => Err(syn::Error::new_spanned(other, "write some text in quotes here")),
    }
}

fn number(meta: &Meta, is_valid: fn(usize) -> bool, wanted: &str) -> syn::Result<usize> {
    let expr = value(meta)?;
    let number = match expr {
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
        _ => None,
    };
    number.filter(|&number| is_valid(number)).ok_or_else(|| syn::Error::new_spanned(expr, wanted))
}

fn alignment(meta: &Meta) -> syn::Result<usize> {
    number(meta, |n| n.is_power_of_two() && n <= MAX_ALIGN, "write a power of two from 1 to 4096")
}

fn padding(meta: &Meta) -> syn::Result<usize> {
    number(meta, |n| n <= MAX_PAD, "write a number of bytes, up to 2^30")
}

fn is_c_layout(meta: &Meta) -> syn::Result<bool> {
    match text(meta).as_deref() {
        Ok("c" | "C") => Ok(true),
        _ => Err(syn::Error::new_spanned(
            meta,
            "write `layout = \"c\"`, or remove this for the default layout",
        )),
    }
}

fn axes(meta: &Meta) -> syn::Result<Vec<Expr>> {
    match value(meta)? {
        Expr::Array(array) if !array.elems.is_empty() => Ok(array.elems.iter().cloned().collect()),
        other => {
            Err(syn::Error::new_spanned(other, "write one length for each axis, as in `[height, width]`"))
        }
    }
}

fn crate_path(meta: &Meta) -> syn::Result<Path> {
    match value(meta)? {
        Expr::Path(path) => Ok(path.path.clone()),
        other => Err(syn::Error::new_spanned(other, "write a path, as in `crate = ::gpu`")),
    }
}

impl TypeAttrs {
    pub(super) fn parse(attrs: &[Attribute], errors: &mut Errors) -> Self {
        let mut out = Self::default();
        for (key, meta) in items(attrs, "schema", errors) {
            match key.as_str() {
                "layout" => set(&mut out.c_layout, &meta, is_c_layout, errors),
                "align" => set(&mut out.align, &meta, alignment, errors),
                "rename" => set(&mut out.rename, &meta, text, errors),
                "crate" => set(&mut out.krate, &meta, crate_path, errors),
                _ => errors.at(
                    meta.path(),
                    "unknown attribute: a type takes `layout`, `align`, `rename` and `crate`",
                ),
            }
        }
        out
    }
}

impl FieldAttrs {
    pub(super) fn parse(attrs: &[Attribute], errors: &mut Errors) -> Self {
        let mut out = Self::default();
        for (key, meta) in items(attrs, "schema", errors) {
            match key.as_str() {
                "len" => set(&mut out.len, &meta, |meta| value(meta).cloned(), errors),
                "shape" => set(&mut out.shape, &meta, axes, errors),
                "dim" => set(&mut out.dim, &meta, flag, errors),
                "soa" => set(&mut out.soa, &meta, flag, errors),
                "nested" => set(&mut out.nested, &meta, flag, errors),
                "align" => set(&mut out.align, &meta, alignment, errors),
                "pad" => set(&mut out.pad, &meta, padding, errors),
                "rename" => set(&mut out.rename, &meta, text, errors),
                _ => errors.at(
                    meta.path(),
                    "unknown attribute: a field takes `len`, `shape`, `dim`, `soa`, `nested`, `align`, `pad` and `rename`",
                ),
            }
        }
        out
    }
}

impl Repr {
    pub(super) fn parse(attrs: &[Attribute]) -> Self {
        let mut out = Self::default();
        // rustc itself reports a malformed `repr`.
        for (key, meta) in items(attrs, "repr", &mut Errors::default()) {
            match key.as_str() {
                "C" => out.c = true,
                "transparent" => out.transparent = true,
                "packed" => out.packed = Some(meta.path().clone()),
                "align" | "Rust" => {}
                _ => out.integer = meta.path().get_ident().cloned(),
            }
        }
        out
    }
}
