//! The standard macros that a kernel can use.

use super::expr::last_name;
use super::{Code, Translator, first_span};
use proc_macro2::Span;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Lit, LitStr, Macro, Pat, Token, parse_quote};

pub(super) fn text(expr: Option<&Expr>) -> Option<&LitStr> {
    if let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = super::expr::bare(expr?) {
        Some(text)
    } else {
        None
    }
}

/// `matches!` as the `match` that it stands for.
fn matches(input: ParseStream<'_>) -> syn::Result<Expr> {
    let (value, _, pattern) =
        (input.parse::<Expr>()?, input.parse::<Token![,]>()?, Pat::parse_multi_with_leading_vert(input)?);
    let keyword = input.parse::<Option<Token![if]>>()?;
    let guard = keyword.map(|_| input.parse::<Expr>()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(parse_quote!(match (#value) { #pattern #keyword #guard => true, _ => false }))
}

impl Translator<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Code {
        let (name, at) = (last_name(&call.path), first_span(&call.path));
        match &*name {
            "matches" => {
                return self
                    .errors
                    .keep(call.parse_body_with(matches))
                    .map_or_else(Code::unit, |it| self.expr(&it));
            }
            "cfg" | "line" => return self.constant(call),
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => return Code::unit(),
            "assert" | "assert_eq" | "assert_ne" | "panic" | "unreachable" | "print" | "println" => {}
            _ => {
                let message = "a kernel's macros are `assert!`, `assert_eq!`, `assert_ne!`, `panic!`, `unreachable!`, \
                    `matches!`, `cfg!`, `print!` and `println!`: write a `#[device]` function, or a fixed array in place of `vec!`";
                return self.refuse(&call.path, message);
            }
        }
        let arguments =
            self.errors.keep(call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated));
        let arguments: Vec<_> = arguments.into_iter().flatten().collect();
        let (condition, rest): (Expr, _) = match (&*name, &arguments[..]) {
            ("assert", [condition, rest @ ..]) => (condition.clone(), rest),
            ("assert_eq", [left, right, rest @ ..]) => (parse_quote!((#left) == (#right)), rest),
            ("assert_ne", [left, right, rest @ ..]) => (parse_quote!((#left) != (#right)), rest),
            ("print" | "println", all) => return self.print(all, name == "println"),
            (_, all) => {
                let reason = text(all.first()).map_or(format!("`{name}!` was reached"), LitStr::value);
                let fail = self.raise(&reason, at);
                return Code {
                    native: quote!((#fail)),
                    probe: quote!((loop {})),
                    tree: self.located(at, quote!(__E::Panic(#reason))),
                };
            }
        };
        let reason =
            text(rest.first()).map_or_else(|| format!("`{name}!({})` failed", call.tokens), LitStr::value);
        let (Code { native, probe, tree }, fail) = (self.expr(&condition), self.raise(&reason, at));
        Code {
            native: quote!((if !#native { #fail })),
            probe: quote!((if #probe {})),
            tree: self.located(at, quote!(__E::Assert(&#tree, #reason))),
        }
    }

    fn raise(&self, reason: &str, at: Span) -> proc_macro2::TokenStream {
        self.fail(&quote!(__k::Fault::new(#reason)), at)
    }

    fn print(&mut self, arguments: &[Expr], ends_line: bool) -> Code {
        let literal = text(arguments.first());
        if literal.is_none() && !arguments.is_empty() {
            return self.refuse(&arguments[0], "write the format as a literal");
        }
        let format = literal.map(LitStr::value).unwrap_or_default() + if ends_line { "\n" } else { "" };
        let (mut rest, mut given) = (&*format, arguments.iter().skip(1));
        let (mut values, mut native) = (Code::default(), String::new());
        while let Some(brace) = rest.find(['{', '}']) {
            let is_doubled = rest[brace + 1..].starts_with(&rest[brace..=brace]);
            let plain = &rest[..brace + usize::from(is_doubled)];
            values.tree.extend(quote!(__k::Piece::Text(#plain),));
            native += &rest[..brace + 2 * usize::from(is_doubled)];
            if is_doubled {
                rest = &rest[brace + 2..];
                continue;
            }
            let Some((inside, after)) = rest[brace + 1..].split_once('}') else { break };
            let (name, style) = inside.split_once(':').unwrap_or((inside, ""));
            let decimals = style.strip_prefix('.').and_then(|it| it.parse::<usize>().ok());
            let value = match (name, literal) {
                ("", _) => given.next().cloned(),
                (name, literal) => syn::parse_str::<syn::Ident>(name).ok().map(|mut name| {
                    name.set_span(literal.map_or(name.span(), LitStr::span));
                    parse_quote!(#name)
                }),
            };
            let Some(value) = value.filter(|it| {
                !matches!(it, Expr::Assign(_)) && (decimals.is_some() || matches!(style, "" | "?"))
            }) else {
                return self.refuse(
                    literal.to_token_stream(),
                    "a kernel's formats are `{}`, `{name}`, `{:?}` and `{:.3}`",
                );
            };
            let (value, decimals) =
                (self.expr(&value), decimals.map_or(quote!(__k::None), |it| quote!(__k::Some(#it))));
            values = Code::around(
                [&values, &value],
                quote!(#values __k::Piece::Value(#value, #decimals),),
                |[all, value]| quote!(#all #value,),
            );
            (native, rest) = (format!("{native}{{:{style}}}"), after);
        }
        native += rest;
        Code::around([&values], quote!(__E::Print(&[#values __k::Piece::Text(#rest)])), |[values]| {
            quote!(::std::print!(#native, #values))
        })
    }
}
