//! `place += value` and its kind.
//!
//! Rust evaluates the value first if both are primitives, and otherwise the place. Only rustc knows
//! which, so where the order can show, the generated code finds it out from a dry run of the operator.

use super::expr::{apply, bare};
use super::index::{Access, mentions};
use super::{Code, Translator, first_span};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{BinOp, Expr, ExprBinary};

/// Whether there is a call, a macro, a block, a `?` or an assignment.
fn can_have_effects(tokens: TokenStream) -> bool {
    let mut is_after_name = false;
    tokens.into_iter().any(|token| {
        let found = matches!(&token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace
            || is_after_name && it.delimiter() == Delimiter::Parenthesis
            || can_have_effects(it.stream()))
            || matches!(&token, TokenTree::Punct(it) if matches!(it.as_char(), '?' | '='));
        is_after_name = match token {
            TokenTree::Punct(it) => matches!(it.as_char(), '!' | '>'),
            other => matches!(other, TokenTree::Ident(_)),
        };
        found
    })
}

fn has_index(place: &Expr) -> bool {
    match bare(place) {
        Expr::Field(it) => has_index(&it.base),
        Expr::Unary(it) => has_index(&it.expr),
        other => matches!(other, Expr::Index(_)),
    }
}

/// A `bool` that folds to a constant. `types` is a probe of the operands.
fn is_place_first(op: BinOp, types: impl ToTokens) -> TokenStream {
    let operand = |is_place| quote!(({ if true { break '__order #is_place; } __k::any(#types) }));
    let (place, value) = (operand(true), operand(false));
    quote!(('__order: { #place.0 #op #value.1; false }))
}

impl Translator<'_> {
    /// Whether evaluating the place could change the value, or the other way round.
    fn can_order_show(&self, ExprBinary { left, right, .. }: &ExprBinary) -> bool {
        let is_local = matches!(bare(left), Expr::Path(_));
        let can_move = has_index(left)
            || !is_local && self.plain_root(left).is_none_or(|root| mentions(right.to_token_stream(), root));
        can_have_effects(left.to_token_stream()) || can_move && can_have_effects(right.to_token_stream())
    }

    pub(super) fn update(&mut self, node: &ExprBinary, kind: &TokenStream) -> Code {
        let (op, at) = (node.op, first_span(&node.op));
        let (can_show, is_plain) = (self.can_order_show(node), self.plain_root(&node.left).is_some());
        let place = if can_show && is_plain {
            self.checked_place(&node.left).0
        } else {
            self.place(&node.left, Access::Write)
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
            // Rust lets the value read a plain place that is already borrowed, which only a pointer made
            // without a reference survives. Any other place may be a temporary, which `&raw` refuses.
            let pointer =
                if is_plain { quote!(&raw mut #left) } else { quote!(::core::ptr::from_mut(&mut #left)) };
            // With primitives the value may borrow the place's owner, so the first branch must hold
            // no reference. It only runs where the function as written holds one, and compiles.
            let native = quote!(({
                let __types = __k::probe::<(_, _, ())>();
                if #is_first {
                    match (#pointer, #right) {
                        (__place, __right) => { let __left = unsafe { &mut *__place }; #apply }
                    }
                } else {
                    match (#right, &mut #left) { (__right, __left) => #apply }
                }
            }));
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
