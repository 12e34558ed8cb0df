//! Blocks, branches, loops and jumps.

use super::expr::bare;
use super::{Code, Translator};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{BinOp, Expr, ExprIf, ExprMatch, Label, Lifetime};

/// The operands of a chain of `&&` that has a `let` in it, or else the whole condition.
fn links(condition: &Expr) -> Vec<&Expr> {
    fn split<'a>(expr: &'a Expr, all: &mut Vec<&'a Expr>) {
        match expr {
            Expr::Binary(it) if matches!(it.op, BinOp::And(_)) => {
                split(&it.left, all);
                all.push(&it.right);
            }
            other => all.push(other),
        }
    }
    let mut all = Vec::new();
    split(condition, &mut all);
    if all.iter().any(|it| matches!(it, Expr::Let(_))) { all } else { vec![condition] }
}

impl Translator<'_> {
    pub(super) fn control(&mut self, expr: &Expr) -> Code {
        match expr {
            Expr::Block(it) if it.label.is_none() => {
                let block = self.block(&it.block);
                Code::around([&block], quote!(#block), |[block]| quote!((#block)))
            }
            Expr::Unsafe(it) => {
                let (block, keyword) = (self.block(&it.block), &it.unsafe_token);
                Code::around([&block], quote!(#block), |[block]| quote!((#keyword #block)))
            }
            Expr::Block(it) => self.labelled(it.label.as_ref(), false, |this, number| {
                let block = this.block(&it.block);
                Code { tree: quote!(__E::Labelled(#number, &#block)), ..block }
            }),
            Expr::If(it) => {
                let arms = self.branches(it);
                Code::around([&arms], quote!(__E::If(&[#arms])), |[arms]| quote!((#arms)))
            }
            Expr::Match(it) => self.arms(it),
            Expr::Loop(it) => self.labelled(it.label.as_ref(), true, |this, number| {
                let body = this.block(&it.body);
                Code::around([&body], quote!(__E::Loop(#number, &[], &#body)), |[body]| quote!(loop #body))
            }),
            Expr::While(it) => self.labelled(it.label.as_ref(), true, |this, number| {
                let (condition, body) = (this.condition(&it.cond), this.block(&it.body));
                let tree = quote!(__E::Loop(#number, &[#condition], &#body));
                Code::around([&condition, &body], tree, |[condition, body]| quote!(while #condition #body))
            }),
            Expr::ForLoop(it) => {
                let iterator = self.iterator(&it.expr);
                self.labelled(it.label.as_ref(), true, |this, number| {
                    let (pattern, tree, body) =
                        (&it.pat, this.declared_pattern(&it.pat), this.block(&it.body));
                    let tree = this
                        .located(it.for_token.span, quote!(__E::For(#number, &#tree, &#iterator, &#body)));
                    Code::around(
                        [&iterator, &body],
                        tree,
                        |[iterator, body]| quote!(for #pattern in #iterator #body),
                    )
                })
            }
            Expr::Break(it) => {
                let (label, number) = (&it.label, self.target(it.label.as_ref()));
                let value = it.expr.as_ref().map(|it| self.expr(it));
                let tree = value.clone().unwrap_or_else(Code::unit);
                Code::around(
                    [&value.unwrap_or_default()],
                    quote!(__E::Break(#number, &#tree)),
                    |[value]| quote!((break #label #value)),
                )
            }
            Expr::Continue(it) => {
                let (label, number) = (&it.label, self.target(it.label.as_ref()));
                Code::around([], quote!(__E::Continue(#number)), |[]| quote!((continue #label)))
            }
            Expr::Return(it) => {
                let Code { native, probe, tree } =
                    it.expr.as_ref().map_or_else(Code::unit, |it| self.expr(it));
                let exit = self.exit(&quote!(__k::Ok(#native)));
                Code {
                    native: quote!((return #exit)),
                    probe: quote!((return #probe)),
                    tree: quote!(__E::Return(&#tree)),
                }
            }
            Expr::Try(it) => {
                let (Code { native, probe, tree }, exit) =
                    (self.expr(&it.expr), self.exit(&quote!(__k::Ok(__k::None))));
                let native =
                    quote!((match #native { __k::Some(__value) => __value, __k::None => return #exit }));
                Code { native, probe: quote!(#probe?), tree: quote!(__E::Try(&#tree)) }
            }
            other => self.refuse(
                other,
                "a kernel has no such expression: compute it on the host, and pass the result",
            ),
        }
    }

    fn labelled(
        &mut self,
        label: Option<&Label>,
        is_loop: bool,
        translate: impl FnOnce(&mut Self, usize) -> Code,
    ) -> Code {
        let number = self.label_count;
        self.label_count += 1;
        self.labels.push((label.map(|it| it.name.clone()), number, is_loop));
        let inner = self.scoped(|this| translate(this, number));
        self.labels.pop();
        Code::around([&inner], inner.to_token_stream(), |[inner]| quote!((#label #inner)))
    }

    /// The number of what a jump leaves. rustc reports one that has no target.
    fn target(&self, label: Option<&Lifetime>) -> usize {
        let is_target = |(name, _, is_loop): &&(Option<Lifetime>, usize, bool)| match label {
            Some(label) => name.as_ref().is_some_and(|name| name.ident == label.ident),
            None => *is_loop,
        };
        self.labels.iter().rev().find(is_target).map_or(0, |(_, number, _)| *number)
    }

    /// Declares its bindings in the current scope. Its tree is a list.
    fn condition(&mut self, condition: &Expr) -> Code {
        let mut all = Code::default();
        for link in links(condition) {
            let link = match bare(link) {
                Expr::Let(it) => {
                    let (value, pattern, tree) = (self.expr(&it.expr), &it.pat, self.pattern(&it.pat));
                    let keyword = &it.let_token;
                    Code::around(
                        [&value],
                        quote!(__E::Matches(&#tree, &#value)),
                        |[value]| quote!(#keyword #pattern = #value),
                    )
                }
                other => self.expr(other),
            };
            let and = if all.tree.is_empty() { TokenStream::new() } else { quote!(&&) };
            all = Code::around([&all, &link], quote!(#all #link,), |[all, link]| quote!(#all #and #link));
        }
        all
    }

    /// A chain of `if` and `else`. Its tree is a list.
    fn branches(&mut self, node: &ExprIf) -> Code {
        let (condition, then) =
            self.scoped(|this| (this.condition(&node.cond), this.block(&node.then_branch)));
        let (rest, keyword) = match node.else_branch.as_ref().map(|(_, it)| &**it) {
            Some(Expr::If(next)) => (self.branches(next), quote!(else)),
            Some(Expr::Block(last)) => {
                let last = self.block(&last.block);
                (Code { tree: quote!((&[], #last)), ..last }, quote!(else))
            }
            _ => (Code { tree: quote!((&[], __E::Tuple(&[]))), ..Code::default() }, quote!()),
        };
        let tree = quote!((&[#condition], #then), #rest);
        Code::around(
            [&condition, &then, &rest],
            tree,
            |[condition, then, rest]| quote!(if #condition #then #keyword #rest),
        )
    }

    fn arms(&mut self, node: &ExprMatch) -> Code {
        let value = self.expr(&node.expr);
        let arm = |arm: &syn::Arm| {
            self.refuse_cfg(arm);
            self.scoped(|this| {
                let (pattern, tree) = (&arm.pat, this.pattern(&arm.pat));
                let (keyword, guard) = (
                    arm.guard.as_ref().map(|it| &it.0),
                    arm.guard.as_ref().map(|it| this.condition(&it.1)).unwrap_or_default(),
                );
                let body = this.expr(&arm.body);
                Code::around(
                    [&guard, &body],
                    quote!((#tree, &[#guard], #body)),
                    |[guard, body]| quote!(#pattern #keyword #guard => #body),
                )
            })
        };
        let arms = Code::list(node.arms.iter().map(arm).collect::<Vec<_>>());
        Code::around(
            [&value, &arms],
            quote!(__E::Match(&#value, &[#arms])),
            |[value, arms]| quote!((match #value { #arms })),
        )
    }
}
