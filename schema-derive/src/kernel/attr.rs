//! The settings in `#[kernel(...)]` and `#[device(...)]`.

use crate::errors::Errors;
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;

#[derive(Clone, Default)]
pub(super) struct Settings {
    /// The path of `bufschema`.
    pub(super) facade: TokenStream,
    pub(super) group: Option<syn::Expr>,
    pub(super) fast_math: bool,
    /// For the core's own use: the functions exist already, so only their twins are made.
    pub(super) built_in: bool,
    /// With `built_in`: the trait of an `impl` is declared from it.
    pub(super) declare: bool,
}

impl Settings {
    pub(super) fn parse(tokens: TokenStream, allowed: &[&str], errors: &mut Errors) -> Self {
        let (mut settings, mut krate) = (Self::default(), None);
        let parser = syn::meta::parser(|meta| {
            match allowed.iter().find(|name| meta.path.is_ident(name)).copied() {
                Some("group") => settings.group = Some(meta.value()?.parse()?),
                Some("fast_math") => settings.fast_math = true,
                Some("crate") => krate = Some(meta.value()?.parse::<syn::Path>()?),
                Some("built_in") => settings.built_in = true,
                Some(_) => settings.declare = true,
                None if allowed.contains(&"group") => {
                    return Err(meta.error("expected `group = SIZE`, `fast_math` or `crate = path`"));
                }
                None => {
                    return Err(
                        meta.error("expected `crate = path`: `group` and `fast_math` belong on the kernel")
                    );
                }
            }
            Ok(())
        });
        errors.keep(parser.parse2(tokens));
        let facade = if settings.built_in { quote!(crate) } else { crate::facade::path(krate.as_ref()) };
        Self { facade, ..settings }
    }

    /// The path of what generated code calls.
    pub(super) fn core(&self) -> TokenStream {
        let facade = &self.facade;
        quote!(#facade::__private::kernel)
    }
}
