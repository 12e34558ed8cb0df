//! The macros of `bufschema`. They parse, check and expand; the logic is in `bufschema-core`.

mod errors;
mod facade;
mod program;
mod schema;
mod syntax;

use proc_macro::TokenStream;

/// Describes a struct, an enum or a union as memory that the host and a device share.
///
/// A `#[repr(C)]` type of fixed size becomes an `Element`. A struct with `Vec`s, say `Csr`, becomes
/// a `Schema`, with `CsrDims`, the views `CsrRef`, `CsrMut` and `CsrParts`, and a constant for
/// each field, such as `Csr::VALUE`.
///
/// | On the type | Meaning |
/// |---|---|
/// | `layout = "c"` | Declaration order and natural alignment, as in a C struct |
/// | `align = N` | Runtime arrays start on a multiple of `N`, and not of 512 |
/// | `rename = "..."` | Its name in C |
/// | `crate = path` | Where `bufschema` is, if it is not a direct dependency |
///
/// | On a field | Meaning |
/// |---|---|
/// | `len = rows + 1` | The length of a `Vec`. Without it, a hidden `u64` holds the length |
/// | `shape = [height, width]` | The lengths of a `Vec` along several axes |
/// | `dim` | An integer that no length uses is a dim too: it is set by `bind`, and never written |
/// | `soa` | A `Vec` of records is stored as one array for each of their fields |
/// | `nested` | The field is itself a schema with runtime arrays |
/// | `align = N` | The field starts on a multiple of `N` |
/// | `pad = N` | `N` unused bytes come before it |
/// | `rename = "..."` | Its name in C and in reflection |
#[proc_macro_derive(Schema, attributes(schema))]
pub fn derive_schema(input: TokenStream) -> TokenStream {
    schema::derive(syn::parse_macro_input!(input)).into()
}

/// Binds a trait to OpenCL C. Each method is a kernel.
///
/// For `trait Sparse` it adds `&self` and a grid to each method, makes it an `unsafe fn` that
/// returns a `Result<Completion>`, and generates `SparseProgram`, which implements the trait.
/// `SparseProgram::bind(&cl)` declares the parameters' schemas, builds the source, and checks every
/// signature.
///
/// | Setting | Meaning |
/// |---|---|
/// | `source = EXPR` | The source, as a constant string |
/// | `file = "path"` | The source file, from the crate's root. It and its includes are embedded |
/// | `include_dir = "path"` | Where `#include` also looks, from the crate's root |
/// | `define(NAME = EXPR, ...)` | Macros |
/// | `option = "..."` | An option for the compiler |
/// | `declare(Type, ...)` | Schemas to declare besides the parameters' |
/// | `existing(c_name = Type, ...)` | Types that the source declares itself |
/// | `crate = path` | Where `bufschema` is, if it is not a direct dependency |
///
/// | Parameter | The caller passes |
/// |---|---|
/// | `&S`, `&mut S` | `&Buffer<S>`, `&mut Buffer<S>` |
/// | `&[T]`, `&mut [T]` | A buffer of `Array<T>` or `Array2<T>`, or a part |
/// | `#[assume_const] x: &...` | The same, for a pointer that lacks `const` |
/// | `Local<T>`, `SameAs`, `Raw`, any element type | That value |
#[proc_macro_attribute]
pub fn program(settings: TokenStream, input: TokenStream) -> TokenStream {
    program::expand(settings.into(), &syn::parse_macro_input!(input)).into()
}
