//! `#[device]` on a struct or an enum, which describes its fields. It needs no fixed layout.

use super::attr::Settings;
use super::twin::{allow_all, with_values};
use crate::syntax::member_name;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Fields, Generics, Ident, ItemEnum, ItemStruct, parse_quote};

/// The names and the types of some fields, a pattern for them, and their values in that pattern.
fn describe(fields: &Fields) -> [TokenStream; 3] {
    let (members, types) = (fields.members(), fields.iter().map(|field| &field.ty));
    let names = fields.members().map(|member| member_name(&member));
    let values: Vec<_> = (0..fields.len()).map(|index| format_ident!("__field{index}")).collect();
    [
        quote!(::std::vec![#((#names, <#types as __k::Value>::__type())),*]),
        quote!({ #(#members: #values),* }),
        quote!(::std::vec![#(__k::Value::__constant(#values)),*]),
    ]
}

fn derives(attributes: &[Attribute], name: &str) -> bool {
    let mut found = false;
    for derive in attributes.iter().filter(|it| it.path().is_ident("derive")) {
        // The compiler reports a malformed list.
        let _ = derive.parse_nested_meta(|meta| {
            found |= meta.path.segments.last().is_some_and(|it| it.ident == name);
            Ok(())
        });
    }
    found
}

fn implement<'a>(
    (attributes, name, generics): (&[Attribute], &Ident, &Generics),
    fields: impl Iterator<Item = &'a syn::Field>,
    [ty, constant]: [TokenStream; 2],
    settings: &Settings,
) -> TokenStream {
    let (core, allow, mut generics) =
        (settings.core(), allow_all(), with_values(generics, generics, settings));
    let (declared, arguments, bounds) = generics.split_for_impl();
    let value = quote! {
        #allow
        impl #declared #core::KernelsCannotRunDrop for #name #arguments #bounds {}

        #allow
        impl #declared #core::Value for #name #arguments #bounds {
            fn __type() -> #core::Type {
                use #core as __k;
                #ty
            }

            fn __constant(&self) -> #core::Constant {
                use #core as __k;
                #constant
            }
        }
    };
    // `Schema` describes its own types, so the mark only gives those `==`.
    let mut out = if derives(attributes, "Schema") { TokenStream::new() } else { value };
    if derives(attributes, "PartialEq") {
        // With a binder, a bound that does not hold switches the impl off, and is no error.
        let bound = |syn::Field { ty, .. }: &syn::Field| -> syn::WherePredicate {
            parse_quote!(for<'__a> #ty: #core::Comparable)
        };
        generics.make_where_clause().predicates.extend(fields.map(bound));
        let (declared, arguments, bounds) = generics.split_for_impl();
        out.extend(quote!(#allow impl #declared #core::Comparable for #name #arguments #bounds {}));
    }
    out
}

pub(super) fn of_struct(item: &ItemStruct, settings: &Settings) -> TokenStream {
    let (name, [fields, pattern, values]) = (item.ident.unraw().to_string(), describe(&item.fields));
    let bodies = [
        quote!(__k::Type::record(#name, #fields)),
        quote!(let Self #pattern = self; __k::Constant::Parts(#values)),
    ];
    implement((&item.attrs, &item.ident, &item.generics), item.fields.iter(), bodies, settings)
}

pub(super) fn of_enum(item: &ItemEnum, settings: &Settings) -> TokenStream {
    let is_plain = item.variants.iter().all(|it| it.fields.is_empty());
    if is_plain && derives(&item.attrs, "Schema") {
        return TokenStream::new();
    }
    let has_numbers = is_plain && item.variants.iter().any(|it| it.discriminant.is_some());
    let (mut variants, mut arms) = (Vec::new(), Vec::new());
    for (index, syn::Variant { ident, fields, .. }) in item.variants.iter().enumerate() {
        let (name, [fields, pattern, values]) = (ident.unraw().to_string(), describe(fields));
        let tag = if has_numbers { quote!(Self::#ident) } else { quote!(#index) };
        variants.push(quote!((#name, #tag as ::core::primitive::i64, #fields)));
        arms.push(quote!(Self::#ident #pattern => __k::Constant::Variant(#index, #values)));
    }
    let (name, tag) = (item.ident.unraw().to_string(), if has_numbers { quote!(I64) } else { quote!(U32) });
    let bodies = [
        quote!(__k::Type::enumeration(#name, __k::Scalar::#tag, ::std::vec![#(#variants),*])),
        quote!(match self { #(#arms),* }),
    ];
    implement(
        (&item.attrs, &item.ident, &item.generics),
        item.variants.iter().flat_map(|it| &it.fields),
        bodies,
        settings,
    )
}
