//! Values and operators.

use super::index::Access;
use super::{Code, Translator, first_span, optional};
use crate::syntax::member_name;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{BinOp, Expr, ExprBinary, ExprStruct, ExprUnary, Lit, RangeLimits, UnOp};

pub(super) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(it) => bare(&it.expr),
        Expr::Group(it) => bare(&it.expr),
        other => other,
    }
}

/// Whether it is a number, perhaps after `-` or `!`. Such a one takes its type from a cast.
fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(it) => matches!(it.lit, Lit::Int(_) | Lit::Float(_) | Lit::Byte(_) | Lit::Bool(_)),
        Expr::Unary(it) => !matches!(it.op, UnOp::Deref(_)) && is_literal(&it.expr),
        _ => false,
    }
}

pub(super) fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|it| it.ident.unraw().to_string()).unwrap_or_default()
}

/// The core's name for an arithmetic operator, and whether it assigns.
fn arithmetic(operator: BinOp) -> Option<(&'static str, bool)> {
    let names = [
        ("+", "Add"),
        ("-", "Sub"),
        ("*", "Mul"),
        ("/", "Div"),
        ("%", "Rem"),
        ("&", "BitAnd"),
        ("|", "BitOr"),
        ("^", "BitXor"),
        ("<<", "Shl"),
        (">>", "Shr"),
    ];
    let text = operator.to_token_stream().to_string();
    let symbol = text.trim_end_matches('=');
    names.iter().find(|(it, _)| *it == symbol).map(|(_, name)| (*name, symbol != text))
}

impl Translator<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Code {
        self.place(expr, Access::Read)
    }

    pub(super) fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, access: Access) -> Code {
        Code::list(exprs.into_iter().map(|expr| self.place(expr, access)).collect::<Vec<_>>())
    }

    /// An expression, which is used in this way if it is a place.
    pub(super) fn place(&mut self, expr: &Expr, access: Access) -> Code {
        match bare(expr) {
            literal if is_literal(literal) => self.constant(literal),
            Expr::Cast(it) if is_literal(&it.expr) || matches!(bare(&it.expr), Expr::Lit(_)) => {
                self.constant(it)
            }
            Expr::Const(it) => self.constant(it),
            Expr::Path(it) => match self.local(&it.path).filter(|_| it.qself.is_none()) {
                Some(local) => {
                    let probe = if it.path.is_ident("self") { quote!(__self) } else { quote!(#it) };
                    Code { native: quote!(#it), probe, tree: quote!(__E::Local(#local)) }
                }
                None => self.constant(it),
            },
            Expr::Field(it) => {
                let (whole, member, name) =
                    (self.place(&it.base, access), &it.member, member_name(&it.member));
                Code::around([&whole], quote!(__E::Field(&#whole, #name)), |[whole]| quote!(#whole.#member))
            }
            Expr::Index(it) => self.index(it, access),
            Expr::Unary(it) => self.unary(it, access),
            Expr::Reference(it) => {
                let (mutability, unique) = (&it.mutability, it.mutability.is_some());
                let place = self.place(&it.expr, if unique { Access::Write } else { Access::Read });
                Code::around(
                    [&place],
                    quote!(__E::Borrow(&#place, #unique)),
                    |[place]| quote!((&#mutability #place)),
                )
            }
            Expr::Tuple(it) => {
                let parts = self.all(&it.elems, access.within_value());
                Code::around([&parts], quote!(__E::Tuple(&[#parts])), |[parts]| quote!((#parts)))
            }
            Expr::Array(it) => {
                let parts = self.all(&it.elems, access.within_value());
                let array = Code::around([&parts], quote!(__E::Tuple(&[#parts])), |[parts]| quote!([#parts]));
                if access == Access::Assign {
                    array
                } else {
                    self.typed(it, array, |fact| quote!(__E::Array(#fact, &[#parts])))
                }
            }
            Expr::Infer(it) if access == Access::Assign => {
                Code { native: quote!(#it), probe: quote!(#it), ..Code::unit() }
            }
            Expr::Repeat(it) => {
                let (value, len) = (self.expr(&it.expr), &it.len);
                let array = Code::around([&value], quote!(), |[value]| quote!([#value; #len]));
                self.typed(it, array, |fact| quote!(__E::Repeat(#fact, &#value)))
            }
            Expr::Struct(it) if access != Access::Assign => self.record(it),
            Expr::Range(it) => {
                let [start, end] = [&it.start, &it.end].map(|bound| bound.as_ref().map(|it| self.expr(it)));
                let (limits, inclusive) = (&it.limits, matches!(it.limits, RangeLimits::Closed(_)));
                let (from, to) = (optional(start.as_ref()), optional(end.as_ref()));
                let tree = quote!(__E::Range(#from, #to, #inclusive));
                Code::around(
                    [&start.unwrap_or_default(), &end.unwrap_or_default()],
                    tree,
                    |[start, end]| quote!((#start #limits #end)),
                )
            }
            Expr::Cast(it) => {
                let (value, ty) = (self.expr(&it.expr), &it.ty);
                let cast = Code::around([&value], quote!(), |[value]| quote!((#value as #ty)));
                self.typed(ty, cast, |fact| quote!(__E::Cast(#fact, &#value)))
            }
            Expr::Binary(it) => self.binary(it),
            Expr::Assign(it) => {
                let (value, place) = (self.expr(&it.right), self.place(&it.left, Access::Assign));
                Code::around(
                    [&place, &value],
                    quote!(__E::Assign(&#place, &#value)),
                    |[place, value]| quote!((#place = #value)),
                )
            }
            Expr::Call(it) if access != Access::Assign => self.call(it),
            Expr::MethodCall(it) => self.method_call(it),
            Expr::Macro(it) => self.macro_call(&it.mac),
            Expr::Call(_) | Expr::Struct(_) => self
                .refuse(expr, "a kernel only assigns to places, and to tuples and arrays of them: use `let`"),
            Expr::Lit(it) => {
                self.refuse(it, "a kernel has no strings or `char`s: use a number, or a byte such as `b'a'`")
            }
            Expr::Closure(it) => self.refuse(
                it.or1_token,
                "a kernel has no closures: write a `for` loop, an `if let` or a `#[device]` function",
            ),
            Expr::RawAddr(it) => self.refuse(it, "a kernel has no raw pointers: use a reference"),
            other => self.control(other),
        }
    }

    fn record(&mut self, record: &ExprStruct) -> Code {
        let field = |field: &syn::FieldValue| {
            self.refuse_cfg(field);
            let (value, member, name) = (self.expr(&field.expr), &field.member, member_name(&field.member));
            Code::around([&value], quote!((#name, #value)), |[value]| quote!(#member: #value))
        };
        let fields = Code::list(record.fields.iter().map(field).collect::<Vec<_>>());
        let base = record.rest.as_ref().map(|it| self.expr(it));
        let (path, name, dots, rest) =
            (&record.path, last_name(&record.path), &record.dot2_token, optional(base.as_ref()));
        let value = Code::around(
            [&fields, &base.unwrap_or_default()],
            quote!(),
            |[fields, base]| quote!((#path { #fields #dots #base })),
        );
        self.typed(path, value, |fact| quote!(__E::Make(#fact, #name, &[#fields], #rest)))
    }

    // The native copy of an operator keeps the plain one in a branch that is never taken, because
    // rustc infers more from that than from a trait's method.

    fn unary(&mut self, ExprUnary { op, expr, .. }: &ExprUnary, access: Access) -> Code {
        let (kind, node) = match op {
            UnOp::Neg(_) => (quote!(Neg), quote!(Negate)),
            UnOp::Not(_) => (quote!(Not), quote!(Not)),
            _ => {
                let pointer = self.place(expr, access.within_place());
                return Code::around(
                    [&pointer],
                    quote!(__E::Deref(&#pointer)),
                    |[pointer]| quote!((*#pointer)),
                );
            }
        };
        let (Code { native, probe: value, tree }, at) = (self.expr(expr), first_span(op));
        let (fact, probe) = self.fact(at, "unary", Some(quote!(__k::kinds::#kind)));
        let applied = self.attempt(&apply(at, quote!(Operator), &kind, quote!(())), at);
        Code {
            native: quote!((match #native { __left => if false { #op __left } else { #applied } })),
            probe: quote!(__k::output(#probe, #op __k::left(#probe, #value))),
            tree: self.located(at, quote!(__E::#node(#fact, &#tree))),
        }
    }

    fn binary(&mut self, node @ ExprBinary { left, op, right, .. }: &ExprBinary) -> Code {
        let Some((name, assigns)) = arithmetic(*op) else { return self.comparison(left, *op, right) };
        let (kind, at) = (format_ident!("{name}").to_token_stream(), first_span(op));
        if assigns {
            return self.update(node, &kind);
        }
        let (left, right) = (self.expr(left), self.expr(right));
        let (fact, probe) = self.fact(at, "operator", Some(quote!(__k::kinds::#kind)));
        let (Code { native: l, probe: left_probe, .. }, Code { native: r, probe: right_probe, .. }) =
            (&left, &right);
        let applied = self.attempt(&apply(at, quote!(Operator), &kind, quote!(__right)), at);
        let tree = self.located(at, quote!(__E::Binary(#fact, __k::Binary::#kind, &#left, &#right)));
        Code {
            native: quote!((match (#l, #r) { (__left, __right) => if false { __left #op __right } else { #applied } })),
            probe: quote!(__k::output(#probe, __k::left(#probe, #left_probe) #op __k::right(#probe, #right_probe))),
            tree,
        }
    }

    fn comparison(&mut self, left: &Expr, op: BinOp, right: &Expr) -> Code {
        let (at, mut left, right) = (first_span(&op), self.expr(left), self.expr(right));
        let (node, check) = match op {
            BinOp::And(_) => (quote!(And), None),
            BinOp::Or(_) => (quote!(Or), None),
            BinOp::Eq(_) => (quote!(Eq), Some("equatable")),
            BinOp::Ne(_) => (quote!(Ne), Some("equatable")),
            BinOp::Lt(_) => (quote!(Lt), Some("ordered")),
            BinOp::Le(_) => (quote!(Le), Some("ordered")),
            BinOp::Gt(_) => (quote!(Gt), Some("ordered")),
            _ => (quote!(Ge), Some("ordered")),
        };
        let mut tree = quote!(__E::#node(&#left, &#right));
        if let Some(check) = check.map(|name| syn::Ident::new(name, at)) {
            let probe = &left.probe;
            (tree, left.probe) = (
                quote!(__E::Compare(__k::Compare::#node, &#left, &#right)),
                quote::quote_spanned!(at=> __k::#check(#probe)),
            );
        }
        Code::around([&left, &right], tree, |[left, right]| quote!((#left #op #right)))
    }
}

/// The native form of an operator. An error about its trait points at the user's operator.
pub(super) fn apply(
    at: proc_macro2::Span,
    bound: TokenStream,
    kind: &TokenStream,
    right: TokenStream,
) -> TokenStream {
    let left = syn::Ident::new("__left", proc_macro2::Span::call_site().located_at(at));
    quote::quote_spanned!(at=> __k::#bound::apply(#left, __k::kinds::#kind, #right))
}
