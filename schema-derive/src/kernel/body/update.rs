//! `place += value` and its kind.
//!
//! Rust evaluates the value first if both are primitives, and otherwise the place. Only rustc knows
//! which, so where the order can show, the generated code finds it out from a dry run of the operator.

use super::expr::apply;
use super::index::Access;
use super::{Code, Translator, first_span};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{BinOp, ExprBinary};

/// Whether there is a call, a macro or a block.
fn can_have_effects(tokens: TokenStream) -> bool {
    let mut is_after_name = false;
    tokens.into_iter().any(|token| {
        let found = matches!(&token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace
            || is_after_name && it.delimiter() == Delimiter::Parenthesis
            || can_have_effects(it.stream()));
        is_after_name = match token {
            TokenTree::Punct(it) => matches!(it.as_char(), '!' | '>'),
            other => matches!(other, TokenTree::Ident(_)),
        };
        found
    })
}

/// A `bool` that folds to a constant. `types` is a probe of the operands.
fn is_place_first(op: BinOp, types: impl ToTokens) -> TokenStream {
    let operand = |is_place| quote!(({ if true { break '__order #is_place; } __k::any(#types) }));
    let (place, value) = (operand(true), operand(false));
    quote!(('__order: { #place.0 #op #value.1; false }))
}

impl Translator<'_> {
    pub(super) fn update(&mut self, node: &ExprBinary, kind: &TokenStream) -> Code {
        let (op, at) = (node.op, first_span(&node.op));
        let is_element = self.is_plain_element(&node.left);
        let can_show =
            can_have_effects(if is_element { node.to_token_stream() } else { node.left.to_token_stream() });
        let (place, again) = if can_show && is_element {
            self.checked_place(&node.left)
        } else {
            (self.place(&node.left, Access::Write), quote!())
        };
        let value = self.expr(&node.right);
        let (fact, probe) = self.fact(at, "update", Some(quote!(__k::kinds::#kind)));
        let applied = self.attempt(&apply(at, quote!(Update), kind, quote!(__right)), at);
        let (Code { native: left, probe: left_probe, .. }, Code { native: right, probe: right_probe, .. }) =
            (&place, &value);
        let (native, order) = if can_show {
            let (described, is_first) = (is_place_first(op, &probe), is_place_first(op, quote!(__types)));
            let order = self.fact(at, "constant", Some(quote!(&#described))).0;
            let apply = quote!(if false { *__k::place(__types, __left) #op __k::right(__types, __right) } else { #applied });
            let steps = if is_element {
                quote! {
                    let __right = if #is_first { let _ = &#left; #right } else { (#right, { let _ = &#left; }).0 };
                    let __left = &mut #again;
                    #apply
                }
            } else {
                // With primitives the value may borrow the place's owner, so the first branch must hold
                // no reference. It only runs where the function as written holds one, and compiles.
                quote! {
                    if #is_first {
                        match (::core::ptr::from_mut(&mut #left), #right) {
                            (__place, __right) => { let __left = unsafe { &mut *__place }; #apply }
                        }
                    } else {
                        match (#right, &mut #left) { (__right, __left) => #apply }
                    }
                }
            };
            let native = quote!(({ let __types = __k::probe::<(_, _, ())>(); #steps }));
            (native, quote!(::core::option::Option::Some(#order)))
        } else {
            let native = quote!((match (#right, &mut #left) { (__right, __left) => if false { *__left #op __right } else { #applied } }));
            (native, quote!(::core::option::Option::None))
        };
        Code {
            native,
            probe: quote!((*__k::place(#probe, &mut #left_probe) #op __k::right(#probe, #right_probe))),
            tree: self.located(at, quote!(__E::Update(#fact, __k::Binary::#kind, &#place, &#value, #order))),
        }
    }
}
