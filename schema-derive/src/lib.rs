//! The macros of `bufschema`. They parse, check and expand; the logic is in `bufschema-core`.

mod errors;
mod facade;
mod kernel;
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

/// Makes a function a kernel, which runs natively on `Host` and as generated code on a device.
///
/// For `fn saxpy` it adds `saxpy::launch(&accelerator, grid, arguments)`, and `saxpy::kernel()`.
/// The function itself stays as it is. The manual's page on Rust kernels has the whole language.
///
/// | Setting | Meaning |
/// |---|---|
/// | `group = 256`, `group = [16, 16]` | The size of a work-group. Barriers and `#[local]` need one |
/// | `fast_math` | A device may fuse, reorder and approximate float arithmetic |
/// | `crate = path` | Where `bufschema` is, if not `::bufschema` |
///
/// | Parameter | The caller passes |
/// |---|---|
/// | `Item` | Nothing: it is the work-item's place in the launch |
/// | An element type, `usize` | That value |
/// | `&[T]`, `&T` | `&buffer` or a `Part` |
/// | A view, such as `CsrRef` | `&buffer` |
/// | `#[each] T`, `#[each] &T`, `#[each] &mut T` | A buffer or a part, with an element for each item |
/// | `#[each(chunk = n)] &[T]` or `&mut [T]` | The same, with `n` elements for each item |
/// | `&[Shared<T>]`, `&[Shared<T>; N]`, `&Shared<T>` | `&mut buffer` or a `PartMut` |
/// | `#[local] &[Shared<T>; N]` | Nothing: it is zeroed memory for each work-group |
#[proc_macro_attribute]
pub fn kernel(settings: TokenStream, input: TokenStream) -> TokenStream {
    kernel::kernel(settings.into(), syn::parse_macro_input!(input)).into()
}

/// Lets kernels use a function, an `impl` block, a trait, a struct or an enum.
///
/// Ordinary Rust can go on using it as before. A type with `#[derive(Schema)]` needs no `#[device]`,
/// but its `impl` blocks do. `#[device(crate = path)]` says where `bufschema` is.
#[proc_macro_attribute]
pub fn device(settings: TokenStream, input: TokenStream) -> TokenStream {
    kernel::device(settings.into(), syn::parse_macro_input!(input)).into()
}
