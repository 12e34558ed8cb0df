//! Structs with runtime arrays: their description, their views and their owned form.

use super::view::{self, View};
use super::{Context, dims};
use crate::schema::ast::{Field, Role};
use crate::schema::attr::Setting;
use crate::schema::length::Length;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

/// The index of each field in the description, where a hidden length comes before its array.
fn indices(fields: &[Field<'_>]) -> Vec<usize> {
    let mut hidden = 0;
    let index = |(position, field): (usize, &Field<'_>)| {
        hidden += usize::from(field.has_hidden_length());
        position + hidden
    };
    fields.iter().enumerate().map(index).collect()
}

fn option(setting: Option<&Setting<usize>>) -> TokenStream {
    match setting {
        Some(Setting { value, .. }) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

fn expr(core: &TokenStream, length: &Length, fields: &[Field<'_>]) -> TokenStream {
    match length {
        Length::Literal(number) => {
            let digits: TokenStream = number.base10_digits().parse().expect("digits are a literal");
            quote!(#core::Expr::Const(#digits))
        }
        Length::Constant(path) => {
            quote!(#core::Expr::Const(#core::constant(#path) as ::core::primitive::i128))
        }
        Length::Field(name) => {
            let position = fields.iter().position(|field| field.is_called(name)).expect("it was checked");
            let index = indices(fields)[position];
            quote!(#core::Expr::Field(#index))
        }
        Length::Binary(left, operator, right) => {
            let (left, operator, right) =
                (expr(core, left, fields), format_ident!("{operator}"), expr(core, right, fields));
            quote!(#core::Expr::Binary(&#left, #core::Operator::#operator, &#right))
        }
    }
}

/// The entries of one field in the description: its hidden length, if any, and itself.
fn describe(core: &TokenStream, field: &Field<'_>, index: usize, fields: &[Field<'_>]) -> TokenStream {
    let entry = |name: &str, role, align, pad: usize| quote!(#core::FieldDescription { name: #name, role: #core::Role::#role, align: #align, pad: #pad },);
    let (mut entries, ty) = (TokenStream::new(), field.ty);
    let mut axes: Vec<_> = field.axes.iter().map(|axis| expr(core, axis, fields)).collect();
    if field.has_hidden_length() {
        let mut name = format!("{}_len", field.name());
        while fields.iter().any(|other| other.name() == name) {
            name.push('_');
        }
        entries = entry(&name, quote!(Length(#core::Scalar::U64)), option(None), 0);
        axes.push(quote!(#core::Expr::Field(#index - 1)));
    }
    let element = quote!(<#ty as #core::Element>::TYPE);
    let role = match field.role {
        Role::Length => quote!(Length(<#ty as #core::Integer>::SCALAR)),
        Role::Fixed => quote!(Fixed(#element)),
        Role::Flat | Role::Shaped => quote!(Array(#element, &const { [#(#axes),*] })),
        Role::Soa => quote!(Columns(#element, &const { #(#axes)* })),
        Role::Nested => quote!(Nested(<#ty as #core::Schema>::DESCRIPTION)),
    };
    let pad = field.attrs.pad.as_ref().map_or(0, |pad| pad.value);
    entries.extend(entry(&field.name(), role, option(field.attrs.align.as_ref()), pad));
    entries
}

fn description(context: &Context<'_>, fields: &[Field<'_>]) -> TokenStream {
    let (core, attrs, name) = (&context.core, &context.input.attrs, context.name());
    let order = if attrs.c_layout.is_some() { quote!(Declared) } else { quote!(HeaderFirst) };
    let align = option(attrs.align.as_ref());
    let entries =
        fields.iter().zip(indices(fields)).map(|(field, index)| describe(core, field, index, fields));
    quote!(&#core::Description::of_fields(#name, #core::Order::#order, #align, &[#(#entries)*]))
}

/// The type of a field in a view on the host, spelled plainly where that is possible.
fn host_type(context: &Context<'_>, field: &Field<'_>, is_mut: bool) -> TokenStream {
    let ((core, span), ty, rank) = (context.core_at(field), field.ty, field.axes.len());
    let (borrow, mode, whole) = if is_mut {
        (quote!(&'__a mut), quote!(Write), quote!(Mut))
    } else {
        (quote!(&'__a), quote!(Read), quote!(Ref))
    };
    match field.role {
        Role::Length => quote!(#ty),
        Role::Fixed => quote!(#borrow #ty),
        Role::Flat => quote!(#borrow [#ty]),
        Role::Shaped => quote!(#core::Shaped<#borrow [#ty], #rank>),
        Role::Soa => quote_spanned!(span=> <#ty as #core::Record>::Columns<'__a, #core::#mode>),
        Role::Nested => quote_spanned!(span=> <#ty as #core::Schema>::#whole<'__a>),
    }
}

/// The three views, and `Copy` for the first.
fn define_views(
    context: &Context<'_>,
    fields: &[Field<'_>],
    [read, write, parts]: [&View; 3],
) -> TokenStream {
    let name = &context.input.node.ident;
    let mut out = view::copy(&read.generics, &read.ty());
    let core = &context.core;
    let (this, view, (generics, _, bounds)) = (&context.this, read.ty(), read.generics.split_for_impl());
    out.extend(quote! {
        #[automatically_derived]
        impl #generics #core::kernel::Value for #view #bounds {
            fn __type() -> #core::kernel::Type {
                #core::kernel::Type::view(<#this as #core::Schema>::DESCRIPTION)
            }
        }

        #[automatically_derived]
        #[allow(clippy::undocumented_unsafe_blocks)]
        unsafe impl #generics #core::kernel::View for #view #bounds {
            type Schema = #this;
        }
    });
    out.extend(read.define(context, &format!("A view of `{name}`, for reading."), fields, |it| {
        host_type(context, it, false)
    }));
    out.extend(write.define(context, &format!("A view of `{name}`, for writing."), fields, |it| {
        host_type(context, it, true)
    }));
    out.extend(parts.define(
        context,
        &format!("The fields of `{name}`, as kernel arguments."),
        fields,
        |field| {
            let (kind, (core, span)) = (context.kind(field), context.core_at(field));
            quote_spanned!(span=> <#kind as #core::FieldKind>::View<'__a, __M>)
        },
    ));
    out
}

/// The parts of an `impl Schema` that differ between a real one and a stub.
struct Items {
    dims: TokenStream,
    description: TokenStream,
    /// The types, and the bodies that build them, in the order `Ref`, `Mut`, `Parts`.
    views: [(TokenStream, TokenStream); 3],
    load: TokenStream,
    expose: TokenStream,
}

fn implement(context: &Context<'_>, items: Items) -> TokenStream {
    let Context { core, this, .. } = context;
    let (generics, _, bounds) = context.generics.split_for_impl();
    let Items {
        dims,
        description,
        views: [(read, view), (write, view_mut), (parts, view_parts)],
        load,
        expose,
    } = items;
    quote! {
        #[automatically_derived]
        #[allow(clippy::undocumented_unsafe_blocks, clippy::init_numbered_fields, clippy::unnecessary_cast, clippy::pedantic)]
        unsafe impl #generics #core::Schema for #this #bounds {
            type Dims = #dims;
            type Ref<'__a> = #read;
            type Mut<'__a> = #write;
            type Parts<'__a, __M: #core::Mode> = #parts;

            const DESCRIPTION: &'static #core::Description = #description;

            #[inline]
            unsafe fn __view(__cursor: #core::Cursor<'_>) -> Self::Ref<'_> { #view }
            #[inline]
            unsafe fn __view_mut(__cursor: #core::Cursor<'_>) -> Self::Mut<'_> { #view_mut }
            #[inline]
            unsafe fn __parts<__M: #core::Mode>(__cursor: #core::Cursor<'_>) -> Self::Parts<'_, __M> { #view_parts }
            #[inline]
            unsafe fn __load(__cursor: #core::Cursor<'_>) -> #core::Result<Self> { #load }
            #[inline]
            fn __expose<'__a>(&'__a self, __sources: &mut ::std::vec::Vec<#core::Source<'__a>>) { #expose }
        }
    }
}

pub(super) fn expand(context: &Context<'_>, fields: &[Field<'_>]) -> TokenStream {
    let core = &context.core;
    let (mut out, dims) = dims::expand(context, fields);
    let views = [
        View::new(context, "Ref", false),
        View::new(context, "Mut", false),
        View::new(context, "Parts", true),
    ];
    out.extend(define_views(context, fields, views.each_ref()));
    out.extend(context.constants(fields.iter().zip(indices(fields))));

    let (indices, members): (_, Vec<_>) =
        (indices(fields), fields.iter().map(|field| &field.member).collect());
    let kinds: Vec<_> = fields
        .iter()
        .map(|field| context.kind(field))
        .map(|kind| quote!(<#kind as #core::FieldKind>))
        .collect();
    let build = |view: &View, mode: TokenStream| {
        let ident = &view.ident;
        (view.ty(), quote!(unsafe { #ident { #(#members: #kinds::view::<#mode>(__cursor, #indices)),* } }))
    };
    let hidden = fields.iter().map(|field @ Field { member, .. }| {
        let len = quote!(::std::vec::Vec::len(&self.#member) as ::core::primitive::i128);
        field.has_hidden_length().then(|| quote!(__sources.push(#core::Source::length(#len));))
    });
    out.extend(implement(context, Items {
        dims,
        description: description(context, fields),
        views: [build(&views[0], quote!(#core::Read)), build(&views[1], quote!(#core::Write)), build(&views[2], quote!(__M))],
        load: quote!(unsafe { ::core::result::Result::Ok(Self { #(#members: #kinds::load(__cursor, #indices)?),* }) }),
        expose: quote!(#(#hidden #kinds::expose(&self.#members, __sources);)*),
    }));
    out
}

/// Its views are references to the struct itself, which have the same field names.
pub(super) fn stub(context: &Context<'_>, fields: &[Field<'_>]) -> TokenStream {
    let Context { core, this, .. } = context;
    let (mut out, dims) = dims::expand(context, fields);
    let (generics, _, bounds) = context.generics.split_for_impl();
    let never = quote!(::core::unreachable!());
    out.extend([quote!(&), quote!(&mut)].map(|borrow| {
        quote! {
            impl #generics #core::Show for #borrow #this #bounds {
                fn show(&self, _: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #never }
            }
        }
    }));
    out.extend(implement(
        context,
        Items {
            dims,
            description: quote!(<::core::primitive::u8 as #core::Schema>::DESCRIPTION),
            views: [quote!(&'__a Self), quote!(&'__a mut Self), quote!(&'__a Self)]
                .map(|ty| (ty, never.clone())),
            load: never.clone(),
            expose: never.clone(),
        },
    ));
    out
}
