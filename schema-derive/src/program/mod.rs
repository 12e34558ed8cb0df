//! `#[opencl::program]`, one stage a file.

mod ast;
mod attr;
mod expand;
mod files;

use crate::errors::Errors;
use proc_macro2::TokenStream;

/// What could be parsed is expanded despite errors, so that uses of the trait add none.
pub(crate) fn expand(settings: TokenStream, node: &syn::ItemTrait) -> TokenStream {
    let mut errors = Errors::default();
    let settings = attr::Settings::parse(settings, &node.ident, &mut errors);
    let methods = ast::methods(node, &mut errors);
    let files = files::embed(&settings, &mut errors);
    let mut out = errors.into_tokens();
    out.extend(expand::expand(node, &settings, &methods, &files));
    out
}
