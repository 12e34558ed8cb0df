//! Patterns. Both copies keep them as they are, so only their trees are made.

use super::call::is_capitalised;
use super::expr::{bare, last_name};
use super::{Translator, optional};
use crate::syntax::member_name;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Lit, Pat, PatIdent, RangeLimits};

impl Translator<'_> {
    /// A pattern that always matches, in which a lone name binds whatever its case.
    pub(super) fn declared_pattern(&mut self, pattern: &Pat) -> TokenStream {
        self.any_pattern(pattern, false)
    }

    pub(super) fn pattern(&mut self, pattern: &Pat) -> TokenStream {
        self.any_pattern(pattern, true)
    }

    fn any_pattern(&mut self, pattern: &Pat, can_fail: bool) -> TokenStream {
        match pattern {
            Pat::Wild(_) => quote!(__P::Wild),
            Pat::Paren(it) => self.any_pattern(&it.pat, can_fail),
            Pat::Ident(PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. })
                if can_fail && is_capitalised(&ident.to_string()) =>
            {
                self.path_pattern(&syn::parse_quote!(#ident))
            }
            Pat::Ident(it) => {
                let how = match (it.by_ref, it.mutability) {
                    (None, None) => quote!(Value),
                    (None, Some(_)) => quote!(Mutable),
                    (Some(_), None) => quote!(Ref),
                    (Some(_), Some(_)) => quote!(RefMut),
                };
                let inner = it
                    .subpat
                    .as_ref()
                    .map_or(quote!(__P::Wild), |(_, inner)| self.any_pattern(inner, can_fail));
                if can_fail {
                    // An error if the name is a constant's, which would compare and not bind.
                    let name = &it.ident;
                    self.items.extend(quote!(const _: fn() = || { let #name @ _ = (); };));
                }
                let local = self.declare(&it.ident);
                quote!(__P::Bind(#local, __k::Binding::#how, &#inner))
            }
            Pat::Path(it) => self.path_pattern(it),
            Pat::Lit(it) => self.bound(&Expr::Lit(it.clone())),
            Pat::Range(it) => {
                let [start, end] =
                    [&it.start, &it.end].map(|bound| optional(bound.as_ref().map(|it| self.bound(it))));
                let inclusive = matches!(it.limits, RangeLimits::Closed(_));
                quote!(__P::Range(#start, #end, #inclusive))
            }
            Pat::Reference(it) => {
                let inner = self.any_pattern(&it.pat, can_fail);
                quote!(__P::Deref(&#inner))
            }
            Pat::Or(it) => {
                let before = self.locals.len();
                let choices: Vec<_> = it.cases.iter().map(|it| self.pattern(it)).collect();
                if self.locals.len() != before {
                    self.errors.at(it, "alternatives cannot bind names in a kernel: write an arm for each");
                }
                quote!(__P::Or(&[#(#choices),*]))
            }
            Pat::Struct(it) => {
                let field = |it: &syn::FieldPat| {
                    let (name, inner) = (
                        member_name(&it.member),
                        self.any_pattern(&it.pat, can_fail && it.colon_token.is_some()),
                    );
                    quote!((#name, #inner))
                };
                let (name, fields): (_, Vec<_>) =
                    (last_name(&it.path), it.fields.iter().map(field).collect());
                quote!(__P::Named(#name, &[#(#fields),*]))
            }
            Pat::Tuple(it) => self.positional("", it.elems.iter(), can_fail),
            Pat::Slice(it) => self.positional("", it.elems.iter(), can_fail),
            Pat::TupleStruct(it) => self.positional(&last_name(&it.path), it.elems.iter(), can_fail),
            other => {
                self.refuse(other, "a kernel has no such pattern: index the value, or test it with `if`").tree
            }
        }
    }

    fn positional<'p>(
        &mut self,
        name: &str,
        patterns: impl Iterator<Item = &'p Pat>,
        can_fail: bool,
    ) -> TokenStream {
        let (mut sides, mut side) = ([Vec::new(), Vec::new()], 0);
        for pattern in patterns {
            match pattern {
                Pat::Rest(_) => side = 1,
                other => sides[side].push(self.any_pattern(other, can_fail)),
            }
        }
        let [front, back] = sides;
        quote!(__P::Positional(#name, &[#(#front),*], &[#(#back),*]))
    }

    /// A name in capitals is evaluated as a constant. Any other is a variant's, whose type
    /// arguments only the matched value can tell.
    fn path_pattern(&mut self, path: &syn::ExprPath) -> TokenStream {
        let name = last_name(&path.path);
        if name.chars().any(char::is_lowercase) {
            quote!(__P::Unit(#name))
        } else {
            self.bound(&Expr::Path(path.clone()))
        }
    }

    fn bound(&mut self, bound: &Expr) -> TokenStream {
        let (sign, literal) = match bare(bound) {
            Expr::Lit(it) => (None, &it.lit),
            Expr::Unary(syn::ExprUnary { op, expr, .. }) if matches!(bare(expr), Expr::Lit(_)) => {
                let Expr::Lit(it) = bare(expr) else { unreachable!("the guard has checked") };
                (Some(op), &it.lit)
            }
            constant => {
                let (fact, _) = self.fact(super::first_span(constant), "constant", Some(quote!(&#constant)));
                return quote!(__P::Constant(#fact));
            }
        };
        let digits = |digits: &str| digits.parse::<TokenStream>().unwrap_or_default();
        let number = match literal {
            Lit::Int(it) => digits(it.base10_digits()),
            Lit::Byte(it) => i128::from(it.value()).to_token_stream(),
            Lit::Bool(it) => i128::from(it.value).to_token_stream(),
            Lit::Float(it) => {
                let number = digits(it.base10_digits());
                return quote!(__P::Float(#sign #number as ::core::primitive::f32, #sign #number as ::core::primitive::f64));
            }
            other => {
                return self
                    .refuse(
                        other,
                        "a kernel has no strings or `char`s: use a number, or a byte such as `b'a'`",
                    )
                    .tree;
            }
        };
        quote!(__P::Integer(#sign #number))
    }
}
