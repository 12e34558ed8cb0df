//! `#[derive(Schema)]`, one stage a file.

mod ast;
mod attr;
mod expand;
mod length;
mod valid;

use crate::errors::Errors;
use proc_macro2::TokenStream;

pub(crate) fn derive(mut node: syn::DeriveInput) -> TokenStream {
    ast::spell_out_self(&mut node);
    let mut errors = Errors::default();
    let input = ast::Input::parse(&node, &mut errors);
    valid::check(&input, &mut errors);
    if errors.is_empty() {
        return expand::expand(&input);
    }
    let mut out = errors.into_tokens();
    out.extend(expand::stub(&input));
    out
}
