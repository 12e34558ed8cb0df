//! Indexing, which the native copy checks without a panic.

use super::expr::bare;
use super::{Code, Translator};
use crate::syntax::member_name;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, ExprIndex, Ident};

/// How a place is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    /// It is on the left of `=`, where a tuple holds places.
    Assign,
    /// A method is called on it, and only rustc knows whether that writes.
    Unknown,
}

impl Access {
    pub(super) fn within_value(self) -> Self {
        if self == Self::Assign { self } else { Self::Read }
    }

    pub(super) fn within_place(self) -> Self {
        if self == Self::Assign { Self::Write } else { self }
    }
}

pub(super) fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(it) => it == *name,
        TokenTree::Group(it) => mentions(it.stream(), name),
        _ => false,
    })
}

impl Translator<'_> {
    pub(super) fn index(&mut self, node: &ExprIndex, access: Access) -> Code {
        let place = Expr::Index(node.clone());
        // Rust lets an index write to the array that it indexes, which a method's receiver would forbid.
        let needs_own_indexing =
            |root| access == Access::Unknown || mentions(node.index.to_token_stream(), root);
        if self.plain_root(&place).is_some_and(needs_own_indexing) {
            return self.checked_place(&place).0;
        }
        let access = if access == Access::Unknown { Access::Read } else { access.within_place() };
        let (whole, index, at) =
            (self.place(&node.expr, access), self.expr(&node.index), node.bracket_token.span.open());
        let method = Ident::new(if access == Access::Write { "__at_mut" } else { "__at" }, at);
        let (native, position) = (&whole.native, &index.native);
        let element = self.attempt(&quote_spanned!(at=> #native.#method(#position)), at);
        Code { native: quote!((*#element)), ..self.indexed(node, &whole, &index) }
    }

    fn indexed(&self, node: &ExprIndex, whole: &Code, index: &Code) -> Code {
        let tree = self.located(node.bracket_token.span.open(), quote!(__E::Index(&#whole, &#index)));
        Code::around([whole, index], tree, |[whole, index]| quote!(#whole[#index]))
    }

    /// The local, if this is one with fields and single elements taken from it.
    pub(super) fn plain_root<'e>(&self, expr: &'e Expr) -> Option<&'e Ident> {
        match bare(expr) {
            Expr::Path(it) => self.local(&it.path).and(it.path.get_ident()),
            Expr::Field(it) => self.plain_root(&it.base),
            Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => self.plain_root(&it.expr),
            Expr::Index(it) if !matches!(bare(&it.index), Expr::Range(_) | Expr::Array(_)) => {
                self.plain_root(&it.expr)
            }
            _ => None,
        }
    }

    /// Keeps Rust's own indexing, which suits any use, and checks each index as it is evaluated.
    /// It also gives a way to name the place again, with no effects.
    pub(super) fn checked_place(&mut self, expr: &Expr) -> (Code, TokenStream) {
        match bare(expr) {
            Expr::Field(it) => {
                let ((whole, again), member, name) =
                    (self.checked_place(&it.base), &it.member, member_name(&it.member));
                (
                    Code::around(
                        [&whole],
                        quote!(__E::Field(&#whole, #name)),
                        |[whole]| quote!(#whole.#member),
                    ),
                    quote!(#again.#member),
                )
            }
            Expr::Unary(it) => {
                let (pointer, again) = self.checked_place(&it.expr);
                (
                    Code::around([&pointer], quote!(__E::Deref(&#pointer)), |[pointer]| quote!((*#pointer))),
                    quote!((*#again)),
                )
            }
            Expr::Index(it) => {
                let ((whole, again), mut index) = (self.checked_place(&it.expr), self.expr(&it.index));
                let (kept, position) = (format_ident!("__index{}", self.temporaries.len()), &index.native);
                let checked = self.attempt(&quote!(#again.__check(#kept)), it.bracket_token.span.open());
                index.native =
                    quote!({ #kept = #position; #kept = #checked; ::core::clone::Clone::clone(&#kept) });
                self.temporaries.push(kept.clone());
                (self.indexed(it, &whole, &index), quote!(#again[::core::clone::Clone::clone(&#kept)]))
            }
            local => (self.expr(local), quote!(#local)),
        }
    }
}
