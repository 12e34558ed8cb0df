//! Calls, which go to the twin of the function that they name.

use super::expr::{bare, last_name};
use super::index::Access;
use super::{Code, Place, Translator, first_span};
use crate::kernel::twin;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Ident, PathArguments, PathSegment, parse_quote};

const PRIMITIVES: [&str; 15] = [
    "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "isize", "usize", "f16", "bf16", "f32",
    "f64",
];
const ITERATORS: [&str; 10] = [
    "iter",
    "iter_mut",
    "into_iter",
    "chunks",
    "chunks_mut",
    "chunks_exact",
    "chunks_exact_mut",
    "windows",
    "step_by",
    "rev",
];
/// The methods of slices that write.
const WRITERS: [&str; 6] = ["fill", "copy_from_slice", "swap", "reverse", "get_mut", "get_unchecked_mut"];

pub(super) fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// The name of the type or the module before a function's own.
fn owner(function: &ExprPath) -> String {
    function.path.segments.iter().rev().nth(1).map(|it| it.ident.to_string()).unwrap_or_default()
}

/// Whether it is named as one of the free functions of `std` that kernels have.
fn is_standard(function: &ExprPath) -> bool {
    matches!(
        (&*owner(function), &*last_name(&function.path)),
        ("mem", "swap" | "replace") | ("cmp", "min" | "max")
    )
}

/// An error unless it is indeed that function, whose twin the kernel is about to call.
fn assert_standard(function: &ExprPath) -> TokenStream {
    let (owner, name) =
        (format_ident!("{}", owner(function)), format_ident!("{}", last_name(&function.path)));
    let mut given = function.clone();
    given.path.segments.iter_mut().for_each(|it| it.arguments = PathArguments::None);
    quote!(const _: () = { let mut __standard = ::core::#owner::#name::<::core::primitive::u8>; __standard = #given; };)
}

/// The path of the twin. Names tell a type from a module, as Rust's conventions have it.
fn twin_path(function: &ExprPath) -> ExprPath {
    let (mut path, owner) = (function.clone(), owner(function));
    let segments = &mut path.path.segments;
    let Some(PathSegment { ident, arguments }) = segments.pop().map(|it| it.into_value()) else {
        return path;
    };
    if function.qself.is_some() || is_capitalised(&owner) || PRIMITIVES.contains(&&*owner) {
        segments.push(PathSegment { ident: twin::name(&ident), arguments });
        return path;
    }
    if is_standard(function) {
        path = parse_quote!(__k::functions);
    }
    let twin = PathSegment { ident: Ident::new("marked_device", ident.span()), arguments };
    path.path.segments.extend([PathSegment { ident, arguments: PathArguments::None }, twin]);
    path
}

impl Translator<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) -> Code {
        let Expr::Path(function) = bare(&call.func) else {
            return self.refuse(&call.func, "a kernel calls functions by name");
        };
        let (name, at) = (last_name(&function.path), first_span(&function.path.segments.last()));
        if matches!(&*name, "size_of" | "align_of") && call.args.is_empty() {
            return self.constant(call);
        }
        if is_capitalised(&name) {
            let field = |(index, argument): (usize, &Expr)| {
                let (value, name) = (self.expr(argument), index.to_string());
                Code { tree: quote!((#name, #value)), ..value }
            };
            let fields = Code::list(call.args.iter().enumerate().map(field).collect::<Vec<_>>());
            let mut value = Code::around([&fields], quote!(), |[fields]| quote!(#function(#fields)));
            // An error if the name is a function's.
            let made = &value.probe;
            value.probe = quote!((match #made { __made @ #function(..) => __made, __made => __made }));
            return self.typed(
                function,
                value,
                |fact| quote!(__E::Make(#fact, #name, &[#fields], __k::None)),
            );
        }
        if function.path.segments.len() == 2 && function.path.segments[0].ident == "Default" {
            return self
                .refuse(function, "name the type in a kernel, as in `f32::default()`, or write the value");
        }
        self.items.extend(is_standard(function).then(|| assert_standard(function)));
        let (twin, arguments) = (twin_path(function), self.all(&call.args, Access::Read));
        self.called(
            at,
            &Code::around(
                [&arguments],
                quote!(#arguments),
                |[arguments]| quote_spanned!(at=> #twin(#arguments)),
            ),
        )
    }

    /// From the call of a twin, with the trees of its arguments.
    fn called(&mut self, at: Span, Code { native, probe: call, tree }: &Code) -> Code {
        let (fact, probe) = self.fact(at, "callee", None);
        Code {
            native: self.attempt(&quote!(#native.0), at),
            probe: quote!(__k::called(#probe, #call)),
            tree: self.located(at, quote!(__E::Call(#fact, &[#tree]))),
        }
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Code {
        let (name, at) = (call.method.to_string(), call.method.span());
        let is_on_item =
            |item: &Ident| matches!(bare(&call.receiver), Expr::Path(it) if it.path.is_ident(item));
        let needs_group = name == "barrier" || name.starts_with("local_") || name.starts_with("group_");
        match &self.place {
            Place::Kernel { item: Some(item), has_group: false } if needs_group && is_on_item(item) => {
                return self
                    .refuse(&call.method, "the kernel has no groups: write `#[kernel(group = SIZE)]`");
            }
            Place::Kernel { has_group: true, .. } if name == "barrier" => {
                let Code { native, probe, .. } = self.expr(&call.receiver);
                let native = quote!(({ let _: __k::Item = #native; <__k::Barrier as ::core::default::Default>::default().await }));
                return Code {
                    native,
                    probe: quote!(#probe.barrier()),
                    tree: self.located(at, quote!(__E::Barrier)),
                };
            }
            _ if name == "barrier" => {
                return self.refuse(
                    &call.method,
                    "a barrier belongs in the kernel's own body: split the function there",
                );
            }
            _ if ITERATORS.contains(&&*name) => {
                let message = "an iterator can only head a `for` loop, and be made with `iter`, `iter_mut`, `chunks_exact`, \
                    `chunks_exact_mut`, `windows`, `rev`, `step_by`, `enumerate`, `zip`, `skip`, `take` and `copied`";
                return self.refuse(&call.method, message);
            }
            _ => {}
        }
        let is_sub_slice =
            matches!(bare(&call.receiver), Expr::Index(it) if matches!(bare(&it.index), Expr::Range(_)));
        let receiver = self.place(
            &call.receiver,
            if is_sub_slice && WRITERS.contains(&&*name) { Access::Write } else { Access::Unknown },
        );
        let is_expect = name == "expect" && super::macros::text(call.args.first()).is_some();
        let twin = twin::name(&if is_expect { Ident::new("unwrap", at) } else { call.method.clone() });
        let (arguments, turbofish) =
            (self.all(call.args.iter().filter(|_| !is_expect), Access::Read), &call.turbofish);
        let tree = quote!(#receiver, #arguments);
        self.called(
            at,
            &Code::around(
                [&receiver, &arguments],
                tree,
                |[receiver, arguments]| quote_spanned!(at=> #receiver.#twin #turbofish(#arguments)),
            ),
        )
    }

    /// The iterator of a `for` loop.
    pub(super) fn iterator(&mut self, expr: &Expr) -> Code {
        let over = |this: &mut Self| {
            if let Expr::Range(
                range @ (syn::ExprRange { start: None, .. } | syn::ExprRange { end: None, .. }),
            ) = bare(expr)
            {
                return this
                    .refuse(range, "this range needs both ends in a kernel: or use `loop`, or `enumerate`");
            }
            let value = this.expr(expr);
            Code { tree: quote!(__k::Iterator::Over(#value)), ..value }
        };
        let Expr::MethodCall(ExprMethodCall { receiver, method, args, .. }) = bare(expr) else {
            return over(self);
        };
        let name = method.to_string();
        let unique = name.ends_with("_mut");
        let source = match &*name {
            "into_iter" => return self.iterator(receiver),
            "iter" | "iter_mut" | "chunks_exact" | "chunks_exact_mut" | "windows" => {
                self.place(receiver, if unique { Access::Write } else { Access::Read })
            }
            "rev" | "copied" | "cloned" | "enumerate" | "step_by" | "skip" | "take" | "zip" => {
                self.iterator(receiver)
            }
            _ => return over(self),
        };
        let mut argument = args
            .first()
            .map_or_else(Code::default, |it| if name == "zip" { self.iterator(it) } else { self.expr(it) });
        if matches!(&*name, "step_by" | "chunks_exact" | "chunks_exact_mut" | "windows") {
            let step = &argument.native;
            argument.native = self.attempt(&quote!(__k::step(#step)), method.span());
        }
        let tree = match &*name {
            "iter" | "iter_mut" => quote!(Iter(#source, #unique)),
            "chunks_exact" | "chunks_exact_mut" => quote!(ChunksExact(#source, #argument, #unique)),
            "windows" => quote!(Windows(#source, #argument)),
            "rev" => quote!(Rev(&#source)),
            "enumerate" => quote!(Enumerate(&#source)),
            "step_by" => quote!(StepBy(&#source, #argument)),
            "skip" => quote!(Skip(&#source, #argument)),
            "take" => quote!(Take(&#source, #argument)),
            "zip" => quote!(Zip(&#source, &#argument)),
            _ => quote!(Copied(&#source)),
        };
        Code::around(
            [&source, &argument],
            quote!(__k::Iterator::#tree),
            |[source, argument]| quote!(#source.#method(#argument)),
        )
    }
}
