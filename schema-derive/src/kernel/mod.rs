//! `#[kernel]` and `#[device]`. A function stays as it was written, and [`body`] makes from it a
//! native copy, a copy for rustc to type, and a tree for the core to lower.

mod attr;
mod body;
mod device;
mod expand;
mod signature;
mod twin;
mod value;

use crate::errors::Errors;
use attr::Settings;
use proc_macro2::TokenStream;
use quote::quote;

pub(crate) fn kernel(settings: TokenStream, mut function: syn::ItemFn) -> TokenStream {
    let mut errors = Errors::default();
    let settings = Settings::parse(settings, &["group", "fast_math", "crate"], &mut errors);
    let parameters = signature::parameters(&mut function.sig, &settings, &mut errors);
    let companion = expand::expand(&function, &parameters, &settings, &mut errors);
    let errors = errors.into_tokens();
    quote!(#errors #[allow(dead_code, clippy::too_many_arguments, clippy::trivially_copy_pass_by_ref)] #function #companion)
}

pub(crate) fn device(settings: TokenStream, item: syn::Item) -> TokenStream {
    let mut errors = Errors::default();
    let settings = Settings::parse(settings, &["crate", "built_in", "declare"], &mut errors);
    let expanded = device::expand(item, &settings, &mut errors);
    let errors = errors.into_tokens();
    quote!(#errors #expanded)
}
