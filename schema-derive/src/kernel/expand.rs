//! The type that carries a kernel's `launch`.

use super::attr::Settings;
use super::body::{self, Exit, Place};
use super::signature::{Parameter, Role, Use};
use super::twin::{allow_all, with_values};
use crate::errors::Errors;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{GenericParam, Ident, ItemFn, Pat, parse_quote};

/// One argument of `launch`.
struct Argument {
    name: Ident,
    ty: TokenStream,
    /// How the kernel uses it. It is evaluated before any argument is moved.
    how: Option<TokenStream>,
    binding: TokenStream,
}

fn argument(index: usize, parameter: &Parameter, settings: &Settings) -> Option<Argument> {
    let (facade, core, ty) = (&settings.facade, settings.core(), &parameter.node.ty);
    let name = if let Pat::Ident(it) = &*parameter.node.pat {
        it.ident.clone()
    } else {
        format_ident!("__argument{index}")
    };
    let (element, how, writes) = match &parameter.role {
        Role::Item | Role::Local(_) => return None,
        Role::Passed => {
            let plain = quote!(<fn(&'static ()) -> #ty as #core::Returns>::Output);
            let ty =
                if parameter.sizes_chunk { quote!(#ty) } else { quote!(impl #facade::kernel::Pass<#plain>) };
            return Some(Argument {
                binding: quote!(#core::Argument::passed::<#plain>(&#name)),
                name,
                ty,
                how: None,
            });
        }
        Role::Array(element, how, writes) => (element, how, *writes),
    };
    let how = match how {
        Use::Slice => quote!(All),
        Use::Reference(None) => quote!(Exactly(1)),
        Use::Reference(Some(len)) => quote!(Exactly(#len)),
        Use::EachValue | Use::EachReference => quote!(Each),
        Use::Chunks(len) => quote!(Chunks(#core::chunk(#len))),
    };
    let (bound, bind) =
        if writes { (quote!(Output), quote!(output)) } else { (quote!(Input), quote!(input)) };
    let usage = format_ident!("__use{index}");
    Some(Argument {
        ty: quote!(impl #facade::kernel::#bound<'__a, #element>),
        how: Some(quote!(let #usage = #core::Use::#how;)),
        binding: quote!(#core::Argument::#bind::<#element>(#name, #usage)),
        name,
    })
}

/// The function that runs some items or groups natively.
fn run(parameters: &[Parameter], arguments: &TokenStream, settings: &Settings) -> TokenStream {
    let facade = &settings.facade;
    let (mut setup, mut clear, mut values, mut passed) = (Vec::new(), Vec::new(), Vec::new(), 0usize);
    for (index, Parameter { node, role, .. }) in parameters.iter().enumerate() {
        let (name, ty) = (format_ident!("__argument{index}"), &node.ty);
        let borrow = if matches!(role, Role::Array(_, _, true)) { quote!(&mut) } else { quote!(&) };
        let (source, value) = match role {
            Role::Item => (quote!(()), quote!(__item)),
            Role::Local(cells) => {
                clear.push(quote!(#name.clear();));
                (
                    quote!(&<__k::LocalMemory<#cells> as ::core::default::Default>::default()),
                    quote!(#name.get()),
                )
            }
            Role::Passed => (quote!(__frame.passed::<#ty, _>(#passed)), quote!(#name)),
            Role::Array(element, how, writes) => {
                let each = quote!(__frame.each::<#element>(#passed));
                // Named in full, as the user's own `Shared` could be any type.
                let held = if *writes { quote!(#facade::kernel::Shared<#element>) } else { quote!(#element) };
                match how {
                    Use::Slice => (quote!(__frame.slice::<#held>(#passed)), quote!(#name)),
                    Use::Reference(None) => (quote!(__frame.reference::<#held>(#passed)), quote!(#name)),
                    Use::Reference(Some(len)) => {
                        (quote!(__frame.reference::<[#held; #len]>(#passed)), quote!(#name))
                    }
                    Use::EachValue => (each, quote!(*#name.element(__item))),
                    Use::EachReference => (each, quote!(#borrow *#name.element(__item))),
                    Use::Chunks(_) => (each, quote!(#borrow *#name.chunk(__item))),
                }
            }
        };
        passed += usize::from(matches!(role, Role::Passed | Role::Array(..)));
        setup.push(quote!(let #name = #source;));
        values.push(value);
    }
    let item = quote!(#[inline(always)] move |__item| Self::__native::<#arguments>(#(#values),*));
    match settings.group {
        Some(_) => quote!(#(#setup)* __frame.groups(__range, move || { #(#clear)* }, #item)),
        None => quote!(#(#setup)* __frame.items(__range, #item)),
    }
}

pub(super) fn expand(
    function: &ItemFn,
    parameters: &[Parameter],
    settings: &Settings,
    errors: &mut Errors,
) -> TokenStream {
    let ItemFn { vis, sig, block, .. } = function;
    let (facade, core, name, unsafety) = (&settings.facade, settings.core(), &sig.ident, &sig.unsafety);
    let item = parameters.iter().find_map(|it| match (&it.role, &*it.node.pat) {
        (Role::Item, Pat::Ident(name)) => Some(&name.ident),
        _ => None,
    });
    let place = Place::Kernel { item: item.cloned(), has_group: settings.group.is_some() };
    let body::Translation { prelude, native, describe } =
        body::translate(sig, block, None, Exit::Outcome, place, settings, errors);
    let summary = format!("Launches the kernel `{name}`.");
    let ty = quote! {
        #[allow(non_camel_case_types, dead_code, unreachable_pub)]
        #[doc = #summary]
        #[derive(::core::fmt::Debug)]
        #vis struct #name {}
    };
    if parameters.len() != sig.inputs.len() {
        return quote! {
            #ty
            #[allow(dead_code)]
            impl #name {
                pub fn launch(_: &dyn #facade::Accelerator, _: impl Sized, _: impl Sized) -> #facade::Result<#facade::Completion> { loop {} }
            }
        };
    }

    let mut generics = with_values(&sig.generics, &sig.generics, settings);
    let outlives = sig
        .generics
        .type_params()
        .map(|syn::TypeParam { ident, .. }| -> syn::WherePredicate { parse_quote!(#ident: 'static) });
    generics.make_where_clause().predicates.extend(outlives);
    let arguments = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(it) => Some(&it.ident),
        GenericParam::Const(it) => Some(&it.ident),
        GenericParam::Lifetime(_) => None,
    });
    let (arguments, bounds, declared) = (quote!(#(#arguments),*), &generics.where_clause, &generics.params);
    let passed: Vec<_> =
        parameters.iter().enumerate().filter_map(|(index, it)| argument(index, it, settings)).collect();
    let (names, types) = (passed.iter().map(|it| &it.name), passed.iter().map(|it| &it.ty));
    let (uses, bindings) = (passed.iter().map(|it| &it.how), passed.iter().map(|it| &it.binding));
    let kinds = parameters.iter().map(|it| match it.role {
        Role::Item => quote!(Item),
        Role::Local(_) => quote!(Local),
        Role::Array(_, Use::Slice | Use::Reference(_), true) => quote!(Cells),
        Role::Passed | Role::Array(_, Use::Slice | Use::Reference(_), _) => quote!(Whole),
        Role::Array(..) => quote!(Each),
    });
    let group = settings
        .group
        .as_ref()
        .map_or(quote!(#core::None), |size| quote!(#core::Some(#facade::Grid::new(#size))));
    let (fast_math, inputs, allow) = (settings.fast_math, &sig.inputs, allow_all());
    let (run, native, describe) = match errors.is_empty() {
        true => (run(parameters, &arguments, settings), native, describe),
        false => (quote!(loop {}), quote!(loop {}), quote!(loop {})),
    };
    // An `async fn` would refuse a view whose lifetime is left out.
    let (outcome, native) = match settings.group {
        Some(_) => {
            (quote!(impl ::core::future::Future<Output = #core::Outcome<()>>), quote!(async move { #native }))
        }
        None => (quote!(#core::Outcome<()>), native),
    };
    quote! {
        #ty

        #allow
        impl #name {
            /// Runs the kernel once for each item of the grid. A device starts it and returns at once.
            ///
            /// # Errors
            /// An argument is too short or of another accelerator, the grid cannot be run, or the
            /// kernel faulted. A device reports a fault when the completion is waited for, or an
            /// output is read.
            pub #unsafety fn launch<'__a, #declared>(
                __accelerator: &dyn #facade::Accelerator,
                __grid: impl ::core::convert::Into<#facade::Grid>,
                (#(#names),*): (#(#types),*),
            ) -> #facade::Result<#facade::Completion> #bounds {
                #(#uses)*
                let (__kernel, __grid, __arguments) = (Self::kernel::<#arguments>(), __grid.into(), &mut [#(#bindings),*]);
                unsafe { __kernel.launch(__accelerator, &__grid, __arguments) }
            }

            /// The kernel as a value, from which a backend can show its code.
            #[inline]
            pub fn kernel<#declared>() -> #facade::kernel::Kernel #bounds {
                let (__describe, __group) = (Self::__describe::<#arguments>, #group);
                let __parameters = &[#(#core::Parameter::#kinds),*];
                unsafe { #facade::kernel::Kernel::new(__describe, __describe, __parameters, __group, #fast_math, Self::__run::<#arguments>) }
            }

            fn __describe<#declared>() -> #core::Function #bounds {
                #prelude
                #describe
            }

            unsafe fn __run<#declared>(__frame: &#core::Frame<'_>, __range: ::core::ops::Range<::core::primitive::usize>) -> #core::Outcome<()> #bounds {
                use #core as __k;
                unsafe { #run }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            #unsafety fn __native<#declared>(#inputs) -> #outcome #bounds {
                #prelude
                #native
            }
        }
    }
}
