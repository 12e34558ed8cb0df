//! Finds the name under which the user's crate knows `bufschema`.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

/// The path of the facade: the one `given` with `crate = ...`, or else its name in `Cargo.toml`.
pub(crate) fn path(given: Option<&syn::Path>) -> TokenStream {
    if let Some(path) = given {
        return path.to_token_stream();
    }
    let name = match crate_name("bufschema") {
        Ok(FoundCrate::Name(name)) => name,
        // The workspace's own crates, and builds without Cargo.
        Ok(FoundCrate::Itself) | Err(_) => "bufschema".into(),
    };
    let name = format_ident!("{name}");
    quote!(::#name)
}
