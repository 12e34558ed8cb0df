//! Compiles and runs the code in the manual.

macro_rules! pages {
    ($($(#[$only:meta])? $name:ident: $path:literal,)*) => {$(
        $(#[$only])?
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    backends: "docs/backends.md",
    migrating: "docs/migrating.md",
    kernels_rust: "docs/kernels-rust.md",
    schemas: "docs/schemas.md",
    kernels_opencl_c: "docs/kernels-opencl-c.md",
    routines: "docs/routines.md",
    sparse: "docs/sparse.md",
    transfers: "docs/transfers.md",
    #[cfg(feature = "safetensors")]
    files: "docs/files.md",
    #[cfg(all(feature = "glam", feature = "ndarray", feature = "num-complex", feature = "rayon"))]
    ecosystem: "docs/ecosystem.md",
}
