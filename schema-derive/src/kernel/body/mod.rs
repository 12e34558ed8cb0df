//! Translates a function's body three ways at once, and refuses what kernels don't have.

mod call;
mod control;
mod expr;
mod index;
mod macros;
mod pattern;
mod update;

use super::attr::Settings;
use super::{device, twin};
use crate::errors::Errors;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::mem::{replace, take};
use syn::ext::IdentExt;
use syn::{Block, FnArg, Ident, Item, Lifetime, Signature, Stmt, Type};

/// The parts of the functions that run and describe a body.
pub(super) struct Translation {
    /// The imports that both need.
    pub(super) prelude: TokenStream,
    pub(super) native: TokenStream,
    pub(super) describe: TokenStream,
}

/// What the native copy returns.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    Outcome,
    /// A `Call`, with the closure `__describe`.
    Call,
}

/// Whose body it is.
pub(super) enum Place {
    Device,
    Kernel { item: Option<Ident>, has_group: bool },
}

/// One piece of syntax. As an expression, each copy can stand as an operand.
#[derive(Clone, Default)]
struct Code {
    /// Runs on the host: it wraps, and returns a fault where Rust would panic.
    native: TokenStream,
    /// Never runs, and passes its values through probes.
    probe: TokenStream,
    /// A constant of the core's syntax tree.
    tree: TokenStream,
}

impl Code {
    /// Both copies are `shape` around those of the parts.
    fn around<const N: usize>(
        parts: [&Self; N],
        tree: TokenStream,
        shape: impl Fn([&TokenStream; N]) -> TokenStream,
    ) -> Self {
        Self { native: shape(parts.map(|it| &it.native)), probe: shape(parts.map(|it| &it.probe)), tree }
    }

    /// Each of the three, with commas between.
    fn list(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::default(), |mut all, Self { native, probe, tree }| {
            all.native.extend(quote!(#native,));
            all.probe.extend(quote!(#probe,));
            all.tree.extend(quote!(#tree,));
            all
        })
    }

    fn unit() -> Self {
        Self { native: quote!(()), probe: quote!(()), tree: quote!(__E::Tuple(&[])) }
    }
}

/// As the tree, so that it can be interpolated.
impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tree.to_tokens(tokens);
    }
}

fn optional(tokens: Option<impl ToTokens>) -> TokenStream {
    tokens.map_or(quote!(__k::None), |it| quote!(__k::Some(&#it)))
}

struct Translator<'a> {
    settings: &'a Settings,
    errors: &'a mut Errors,
    exit: Exit,
    place: Place,
    /// The names of all locals, and the indices of those in scope.
    locals: Vec<Ident>,
    scope: Vec<usize>,
    /// The loops and labelled blocks around: each one's name, number, and whether it is a loop.
    labels: Vec<(Option<Lifetime>, usize, bool)>,
    label_count: usize,
    /// The statement that reads each fact off its probe.
    facts: Vec<TokenStream>,
    /// The items of the current block.
    items: TokenStream,
    /// Variables of the native copy that hold indices.
    temporaries: Vec<Ident>,
}

pub(super) fn translate(
    signature: &Signature,
    block: &Block,
    intrinsic: Option<TokenStream>,
    exit: Exit,
    place: Place,
    settings: &Settings,
    errors: &mut Errors,
) -> Translation {
    if let Some(keyword) = &signature.asyncness {
        errors.at(keyword, "a kernel has no `async`");
    }
    let (locals, scope, labels, label_count, facts, items, temporaries) = Default::default();
    let mut this = Translator {
        settings,
        errors,
        exit,
        place,
        locals,
        scope,
        labels,
        label_count,
        facts,
        items,
        temporaries,
    };
    let Parameters { types, declarations, patterns, result } = this.parameters(signature);
    let body = match intrinsic {
        Some(it) => Code {
            native: block.to_token_stream(),
            probe: quote!(loop {}),
            tree: quote!(__E::Intrinsic(__k::Intrinsic::#it)),
        },
        None => this.statements(block, false),
    };
    let Code { native, probe, tree } = body;
    let (native, core, name) =
        (this.exit(&quote!(__k::Ok(#native))), settings.core(), signature.ident.unraw().to_string());
    let file = if settings.built_in { String::new() } else { signature.ident.span().unwrap().file() };
    let line = this.line(signature.ident.span()).unwrap_or(0);
    let Translator { locals, facts, items, temporaries, .. } = this;
    let (locals, probes) = (locals.iter().map(Ident::to_string), (0..facts.len()).map(probe_name));
    Translation {
        prelude: quote! {
            use #core::{self as __k, Expr as __E, Pattern as __P, library::*};
            const __FILE: &::core::primitive::str = #file;
        },
        native: quote!({ #items #(let mut #temporaries;)* #native }),
        describe: quote! {
            const __SOURCE: __k::Source =
                __k::Source { name: #name, site: __k::Site { file: __FILE, line: #line }, locals: &[#(#locals),*], parameters: &[#(#patterns),*], body: #tree };
            #(let #probes = __k::probe();)*
            let mut __facts = <__k::Facts as ::core::default::Default>::default();
            let _ = || { loop {} #types };
            {
                #items
                __k::returns(#result, || {
                    loop {}
                    #declarations
                    #probe
                });
                #(#facts)*
            }
            __k::Function { source: &__SOURCE, facts: __facts.0 }
        },
    }
}

fn probe_name(index: usize) -> Ident {
    format_ident!("__probe{index}")
}

/// A signature, as the probed copy and the tree need it.
struct Parameters {
    /// Ties each type to its probe. It stays out of the reach of the body's items.
    types: TokenStream,
    declarations: TokenStream,
    patterns: Vec<TokenStream>,
    /// The probe of the result.
    result: Ident,
}

impl Translator<'_> {
    fn parameters(&mut self, signature: &Signature) -> Parameters {
        let types = signature.inputs.iter().map(|input| match input {
            FnArg::Receiver(it) => &*it.ty,
            FnArg::Typed(it) => &*it.ty,
        });
        let probes: Vec<_> = types.clone().map(|ty| self.type_fact(ty.to_token_stream()).1).collect();
        let (returned, mut patterns) = (twin::result(signature), Vec::new());
        let (_, result) = self.type_fact(&returned);
        let (mut tied, mut declarations) =
            (quote!(let _: #returned = __k::any(#result);), TokenStream::new());
        for ((input, ty), probe) in signature.inputs.iter().zip(types).zip(probes) {
            if let Type::ImplTrait(_) = ty {
                self.errors.at(ty, "name the type in a kernel: write a type parameter");
            }
            let (pattern, tree) = match input {
                FnArg::Typed(it) => (it.pat.to_token_stream(), self.declared_pattern(&it.pat)),
                FnArg::Receiver(it) => {
                    let how = if it.mutability.is_some() && it.reference.is_none() {
                        quote!(Mutable)
                    } else {
                        quote!(Value)
                    };
                    let local = self.declare(&it.self_token.into());
                    (quote!(mut __self), quote!(__P::Bind(#local, __k::Binding::#how, &__P::Wild)))
                }
            };
            tied.extend(quote!(let _: #ty = __k::any(#probe);));
            declarations.extend(quote!(let #pattern = __k::any(#probe);));
            patterns.push(tree);
        }
        Parameters { types: tied, declarations, patterns, result }
    }

    /// Reports a mistake, and stands in for the expression.
    fn refuse(&mut self, tokens: impl ToTokens, message: &str) -> Code {
        self.errors.at(tokens, message);
        Code::unit()
    }

    fn refuse_cfg(&mut self, node: &impl ToTokens) {
        let attributes = |input: syn::parse::ParseStream<'_>| {
            input.call(syn::Attribute::parse_outer).inspect(|_| _ = input.parse::<TokenStream>())
        };
        let attributes = syn::parse::Parser::parse2(attributes, node.to_token_stream()).unwrap_or_default();
        if let Some(cfg) = attributes.iter().find(|it| it.path().is_ident("cfg")) {
            self.errors.at(cfg, "a kernel has no `#[cfg]` inside it: use `if cfg!(...)`");
        }
    }

    /// Adds a fact, and gives its index and its probe. `read` names the method that reads it.
    fn fact(&mut self, at: Span, read: &str, argument: Option<TokenStream>) -> (usize, Ident) {
        let (index, read) = (self.facts.len(), Ident::new(read, at));
        let probe = Ident::new(&probe_name(index).to_string(), Span::call_site().located_at(at));
        let facts = Ident::new("__facts", Span::call_site().located_at(at));
        self.facts.push(quote::quote_spanned!(at=> #facts.#read(#probe, #argument);));
        (index, probe)
    }

    fn type_fact(&mut self, at: impl ToTokens) -> (usize, Ident) {
        self.fact(first_span(&at), "ty", None)
    }

    /// An expression that rustc can evaluate outside the body.
    fn constant(&mut self, value: &impl ToTokens) -> Code {
        let (fact, probe) = self.fact(first_span(value), "constant", Some(quote!(&(#value))));
        Code {
            native: quote!((#value)),
            probe: quote!(__k::of(#probe, #value)),
            tree: quote!(__E::Constant(#fact)),
        }
    }

    /// Probes the type of a whole expression, and builds its tree from that fact.
    fn typed(&mut self, at: impl ToTokens, code: Code, tree: impl FnOnce(usize) -> TokenStream) -> Code {
        let ((fact, probe), inner) = (self.type_fact(at), &code.probe);
        Code { probe: quote!(__k::of(#probe, #inner)), tree: tree(fact), ..code }
    }

    fn declare(&mut self, name: &Ident) -> usize {
        self.scope.push(self.locals.len());
        self.locals.push(name.unraw());
        self.locals.len() - 1
    }

    /// A `macro_rules!` has locals apart from its caller's. Only a span's `Debug` form, which starts
    /// with the number of its expansion, shows that on stable Rust.
    fn local(&self, path: &syn::Path) -> Option<usize> {
        let expansion = |name: &Ident| format!("{:?}", name.span()).split(' ').next().map(String::from);
        let name = path.get_ident()?.unraw();
        let mut namesakes = self.scope.iter().rev().copied().filter(|local| name == self.locals[*local]);
        namesakes
            .clone()
            .find(|local| expansion(&self.locals[*local]) == expansion(&name))
            .or(namesakes.next())
    }

    fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let translated = translate(self);
        self.scope.truncate(outer);
        translated
    }

    /// What the native copy returns for an outcome.
    fn exit(&self, outcome: &TokenStream) -> TokenStream {
        match self.exit {
            Exit::Outcome => outcome.clone(),
            Exit::Call => quote!(__k::Call::new(#outcome, &__describe)),
        }
    }

    /// Returns a fault from the native copy, and blames it on a line.
    fn fail(&self, fault: &TokenStream, at: Span) -> TokenStream {
        let line = self.line(at).map(|line| quote!(.at(&__k::Site { file: __FILE, line: #line })));
        let exit = self.exit(&quote!(__k::Err(#fault #line)));
        quote!(return #exit)
    }

    /// The value of an outcome, in the native copy.
    fn attempt(&self, outcome: &TokenStream, at: Span) -> TokenStream {
        let fail = self.fail(&quote!(__fault), at);
        quote!((match #outcome { __k::Ok(__value) => __value, __k::Err(__fault) => #fail }))
    }

    fn line(&self, at: Span) -> Option<u32> {
        (!self.settings.built_in).then(|| at.unwrap().line() as u32)
    }

    /// Marks a node of the tree with its line.
    fn located(&self, at: Span, tree: TokenStream) -> TokenStream {
        self.line(at).map_or(tree.clone(), |line| quote!(__E::At(#line, &#tree)))
    }

    /// A block inside the body. Its items are repeated around its facts, which so see the same names.
    fn block(&mut self, block: &Block) -> Code {
        if !block.stmts.iter().any(|it| matches!(it, Stmt::Item(_))) {
            return self.statements(block, true);
        }
        let (outer, first_fact) = (take(&mut self.items), self.facts.len());
        let code = self.statements(block, true);
        let items = replace(&mut self.items, outer);
        let facts: TokenStream = self.facts[first_fact..].iter_mut().map(take).collect();
        if let Some(first) = self.facts.get_mut(first_fact) {
            *first = quote!({ #items #facts });
        }
        Code::around([&code], quote!(#code), |[code]| quote!({ #items #code }))
    }

    fn statements(&mut self, block: &Block, is_inner: bool) -> Code {
        self.scoped(|this| {
            let (mut all, mut value) = (Code::default(), Code::unit().tree);
            for (index, statement) in block.stmts.iter().enumerate() {
                this.refuse_cfg(statement);
                let (code, has_semicolon) = match statement {
                    Stmt::Local(local) => (this.let_statement(local), true),
                    Stmt::Expr(expr, semicolon) => (this.expr(expr), semicolon.is_some()),
                    Stmt::Macro(it) => (this.macro_call(&it.mac), it.semi_token.is_some()),
                    Stmt::Item(item) => {
                        this.item(item, is_inner);
                        continue;
                    }
                };
                let tree = this.located(first_span(statement), code.tree);
                let end = (has_semicolon || index + 1 < block.stmts.len()).then(|| quote!(;));
                if end.is_some() {
                    all.tree.extend(quote!(#tree,));
                } else {
                    value = tree;
                }
                all.native.extend([code.native, quote!(#end)]);
                all.probe.extend([code.probe, quote!(#end)]);
            }
            Code::around([&all], quote!(__E::Block(&[#all], &#value)), |[all]| quote!({ #all }))
        })
    }

    /// Sets an item aside, for the facts to see it too.
    fn item(&mut self, item: &Item, is_inner: bool) {
        let attributes = match item {
            Item::Const(_) | Item::Static(_) | Item::Use(_) | Item::Type(_) => {
                return item.to_tokens(&mut self.items);
            }
            Item::Fn(it) => &it.attrs,
            // The facts would get a type of their own.
            Item::Struct(_) | Item::Enum(_) | Item::Impl(_) if is_inner => {
                return self.errors.at(item, "move this item out of its block, to the top of the function");
            }
            Item::Struct(it) => &it.attrs,
            Item::Enum(it) => &it.attrs,
            Item::Impl(it) => &it.attrs,
            _ => return self.errors.at(item, "move this item out of the function"),
        };
        let is_marked =
            attributes.iter().any(|it| it.path().segments.last().is_some_and(|it| it.ident == "device"));
        self.items.extend(if is_marked {
            item.to_token_stream()
        } else {
            device::expand(item.clone(), self.settings, self.errors)
        });
    }

    fn let_statement(&mut self, local: &syn::Local) -> Code {
        let (pattern, ty) =
            if let syn::Pat::Type(it) = &local.pat { (&*it.pat, Some(&it.ty)) } else { (&local.pat, None) };
        let value = local.init.as_ref().map(|init| self.expr(&init.expr));
        let otherwise =
            local.init.as_ref().and_then(|init| init.diverge.as_ref()).map(|(_, block)| self.expr(block));
        let fact = ty.map(|ty| self.type_fact(ty));
        if value.is_none() && !matches!(pattern, syn::Pat::Ident(_)) {
            self.errors
                .at(pattern, "a `let` with no value declares one name in a kernel: write one for each");
        }
        let tree = if otherwise.is_some() { self.pattern(pattern) } else { self.declared_pattern(pattern) };
        let probed = match (&fact, &value) {
            (Some((_, probe)), Some(Code { probe: value, .. })) => Some(quote!(= __k::of(#probe, #value))),
            (Some((_, probe)), None) => Some(quote!(= __k::any(#probe))),
            (None, value) => value.as_ref().map(|Code { probe, .. }| quote!(= #probe)),
        };
        let native = value.as_ref().map(|Code { native, .. }| quote!(= #native));
        let ending = otherwise
            .as_ref()
            .map_or_else(Code::default, |it| Code::around([it], quote!(), |[it]| quote!(else { #it })));
        let (declared, Code { native: native_end, probe: probe_end, .. }) = (&local.pat, ending);
        let fact = fact.map_or(quote!(__k::None), |(fact, _)| quote!(__k::Some(#fact)));
        let (value, otherwise) = (optional(value), optional(otherwise));
        Code {
            native: quote!(let #declared #native #native_end),
            probe: quote!(let #declared #probed #probe_end),
            tree: quote!(__E::Let(&#tree, #fact, #value, #otherwise)),
        }
    }
}

fn first_span(tokens: &impl ToTokens) -> Span {
    tokens.to_token_stream().into_iter().next().map_or_else(Span::call_site, |token| token.span())
}
