//! Generates the trait, and the struct that implements it.

use super::ast::{Kind, Method, Parameter};
use super::attr::Settings;
use super::files::File;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt;

/// A parameter's type in the method, the argument made from it, and its `Offer`.
fn parameter(
    krate: &TokenStream,
    Parameter { name, kind, assume_const }: &Parameter<'_>,
) -> [TokenStream; 3] {
    let offer = quote!(#krate::opencl::__private::Offer);
    let [ty, argument, offer] = match kind {
        Kind::Buffer { schema, is_mut } => {
            let borrow = if *is_mut { quote!(&mut) } else { quote!(&) };
            [
                quote!(#borrow #krate::Buffer<#schema>),
                quote!(#name),
                quote!(#offer::buffer::<#schema>(#is_mut, #assume_const)),
            ]
        }
        Kind::Part { element, is_mut } => {
            let part = if *is_mut { quote!(#krate::PartMut) } else { quote!(#krate::Part) };
            [
                quote!(impl ::core::convert::Into<#part<'__a, #element>>),
                quote!(::core::convert::Into::<#part<'__a, #element>>::into(#name)),
                quote!(#offer::part::<#element>(#is_mut, #assume_const)),
            ]
        }
        Kind::Local(ty) => {
            [quote!(#krate::Local<#ty>), quote!(#name), quote!(#offer::Local(<#ty as #krate::Element>::TYPE))]
        }
        Kind::SameAs => [quote!(#krate::SameAs), quote!(#name), quote!(#offer::SameAs)],
        Kind::Raw => [quote!(#krate::opencl::Raw), quote!(#name), quote!(#offer::Raw)],
        Kind::Value(ty) => {
            [quote!(#ty), quote!(#name), quote!(#offer::Value(<#ty as #krate::Element>::TYPE))]
        }
    };
    [ty, if *assume_const { quote!(#krate::assume_const(#argument)) } else { argument }, offer]
}

/// A method's declaration, its definition, and the array of its offers.
fn method(krate: &TokenStream, index: usize, Method { node, parameters }: &Method<'_>) -> [TokenStream; 3] {
    let parts: Vec<_> = parameters.iter().map(|it| parameter(krate, it)).collect();
    let [types, arguments, offers] = [0, 1, 2].map(|which| parts.iter().map(move |parts| &parts[which]));
    let (names, attrs, name) = (parameters.iter().map(|it| it.name), &node.attrs, &node.sig.ident);
    let grid = Ident::new(
        if parameters.iter().any(|it| it.name == "grid") { "launch_grid" } else { "grid" },
        Span::call_site(),
    );
    let signature = quote! {
        #[allow(clippy::too_many_arguments, clippy::needless_lifetimes, clippy::extra_unused_lifetimes, clippy::pedantic, non_snake_case)]
        unsafe fn #name<'__a>(&self, #grid: impl ::core::convert::Into<#krate::Grid>, #(#names: #types),*)
            -> #krate::Result<#krate::Completion>
    };
    let declaration = quote! {
        #(#attrs)*
        #[doc = "\n\n# Safety\nAs for `Kernel::launch`."]
        #signature;
    };
    let definition = quote! {
        #[allow(clippy::undocumented_unsafe_blocks)]
        #signature { unsafe { self.kernels[#index].launch(#grid, (#(#arguments,)*)) } }
    };
    [declaration, definition, quote!([#(#offers),*])]
}

/// An expression for the `ProgramBuilder` with every setting, from `cl`.
fn builder(krate: &TokenStream, settings: &Settings, files: &[File]) -> TokenStream {
    let embedded = quote!(#krate::opencl::__private::Embedded);
    let files = files.iter().map(|File { name, bytes, includes, .. }| {
        let includes = includes.iter().map(|(name, index)| quote!((#name, #index)));
        quote!(#embedded { name: #name, bytes: #bytes, includes: &[#(#includes),*] })
    });
    let text = |name: &Ident| name.unraw().to_string();
    let defines = settings
        .defines
        .iter()
        .map(|(name, value)| (text(name), value))
        .map(|(name, value)| quote!(.define(#name, #value)));
    let existing = settings
        .existing
        .iter()
        .map(|(name, ty)| (text(name), ty))
        .map(|(name, ty)| quote!(.existing::<#ty>(#name)));
    let (options, declared) = (&settings.options, &settings.declared);
    quote! {
        #krate::opencl::ProgramBuilder::embedded(__cl, const { &[#(#files),*] })
            #(#defines)* #(#existing)* #(.option(#options))* #(.declare::<#declared>())*
    }
}

pub(super) fn expand(
    node: &syn::ItemTrait,
    settings: &Settings,
    methods: &[Method<'_>],
    files: &[File],
) -> TokenStream {
    let krate = crate::facade::path(settings.krate.as_ref());
    let syn::ItemTrait { attrs, vis, ident, .. } = node;
    let parts: Vec<_> = methods.iter().enumerate().map(|(index, it)| method(&krate, index, it)).collect();
    let [declarations, definitions, offers] =
        [0, 1, 2].map(|which| parts.iter().map(move |parts| &parts[which]));
    let (program, count, builder) =
        (format_ident!("{ident}Program"), methods.len(), builder(&krate, settings, files));
    let (names, indices) = (methods.iter().map(|it| it.node.sig.ident.unraw().to_string()), 0..count);
    let (doc, opencl) =
        (format!("The kernels of [`{ident}`], built for one device."), quote!(#krate::opencl));
    quote! {
        #(#attrs)*
        #vis trait #ident { #(#declarations)* }

        #[doc = #doc]
        #[derive(::core::fmt::Debug)]
        #vis struct #program {
            program: #opencl::Program,
            kernels: [#opencl::Kernel; #count],
        }

        #[allow(dead_code, clippy::pedantic)]
        impl #program {
            /// Builds the source, and checks each method against its kernel.
            #vis fn bind(cl: &#opencl::OpenCl) -> #krate::Result<Self> {
                Self::bind_with(cl, ::core::convert::identity)
            }

            /// The same, with settings that are only known at run time.
            #vis fn bind_with(
                __cl: &#opencl::OpenCl,
                __adjust: impl ::core::ops::FnOnce(#opencl::ProgramBuilder) -> #opencl::ProgramBuilder,
            ) -> #krate::Result<Self> {
                let __offers: [&[#opencl::__private::Offer]; #count] = [#(&#offers),*];
                let __program = __adjust(#builder).declare_parameters(&__offers.concat()).build()?;
                let __kernels = [#(__program.kernel(#names)?.expecting(__offers[#indices])?),*];
                ::core::result::Result::Ok(Self { program: __program, kernels: __kernels })
            }

            /// The program behind the methods.
            #vis fn program(&self) -> &#opencl::Program {
                &self.program
            }
        }

        #[automatically_derived]
        impl #ident for #program { #(#definitions)* }
    }
}
