//! Parses the settings of `#[opencl::program(...)]`.

use crate::errors::Errors;
use proc_macro2::TokenStream;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, Parser};
use syn::{Expr, Ident, LitStr, Path, Token, Type};

pub(super) enum Source {
    Inline(Expr),
    File(LitStr),
}

#[derive(Default)]
pub(super) struct Settings {
    pub(super) source: Option<Source>,
    pub(super) include_dirs: Vec<LitStr>,
    pub(super) defines: Vec<(Ident, Expr)>,
    pub(super) options: Vec<LitStr>,
    pub(super) declared: Vec<Type>,
    pub(super) existing: Vec<(Ident, Type)>,
    pub(super) krate: Option<Path>,
}

/// Parses `(name = value, ...)`.
fn pairs<T: Parse>(meta: &ParseNestedMeta<'_>, out: &mut Vec<(Ident, T)>) -> syn::Result<()> {
    meta.parse_nested_meta(|pair| {
        out.push((pair.path.require_ident()?.clone(), pair.value()?.parse()?));
        Ok(())
    })
}

impl Settings {
    pub(super) fn parse(tokens: TokenStream, name: &Ident, errors: &mut Errors) -> Self {
        let mut out = Self::default();
        if errors.keep(syn::meta::parser(|meta| out.add(&meta)).parse2(tokens)).is_some()
            && out.source.is_none()
        {
            errors.at(name, "a program needs its source: add `file = \"kernels.cl\"` or `source = \"...\"`");
        }
        out
    }

    fn add(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        match meta.path.get_ident().map(Ident::to_string).unwrap_or_default().as_str() {
            "source" | "file" if self.source.is_some() => {
                return Err(meta.error("a program has one source: remove one"));
            }
            "source" => self.source = Some(Source::Inline(meta.value()?.parse()?)),
            "file" => self.source = Some(Source::File(meta.value()?.parse()?)),
            "include_dir" => self.include_dirs.push(meta.value()?.parse()?),
            "option" => self.options.push(meta.value()?.parse()?),
            "define" => pairs(meta, &mut self.defines)?,
            "existing" => pairs(meta, &mut self.existing)?,
            "declare" => {
                let list;
                syn::parenthesized!(list in meta.input);
                self.declared.extend(list.parse_terminated(Type::parse, Token![,])?);
            }
            "crate" => self.krate = Some(meta.value()?.parse()?),
            _ => {
                return Err(meta.error(
                    "unknown setting: a program takes `source`, `file`, `include_dir`, `define`, `option`, `declare`, `existing` and `crate`",
                ));
            }
        }
        Ok(())
    }
}
