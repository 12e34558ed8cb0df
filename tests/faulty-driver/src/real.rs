//! The real driver.

use std::sync::LazyLock;

/// A handle or a pointer, which is only passed on.
pub(crate) type Handle = usize;

const NAME: &str = if cfg!(target_os = "windows") {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

pub(crate) static LIBRARY: LazyLock<libloading::Library> =
    LazyLock::new(|| unsafe { libloading::Library::new(NAME) }.unwrap());

/// The real function of this name and signature.
macro_rules! real {
    ($name:ident($($ty:ty),*) -> $output:ty) => {{
        type Function = unsafe extern "system" fn($($ty),*) -> $output;
        static FOUND: std::sync::LazyLock<Function> = std::sync::LazyLock::new(|| {
            *unsafe { $crate::real::LIBRARY.get(stringify!($name).as_bytes()) }.unwrap()
        });
        *FOUND
    }};
}
pub(crate) use real;

/// Exports functions. In each body, `$forward()` makes the real call with the same arguments.
macro_rules! export {
    ($($name:ident($($argument:ident: $ty:ty),* $(,)?) -> $output:ty = |$forward:ident| $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($argument: $ty),*) -> $output {
            let $forward = || unsafe { $crate::real::real!($name($($ty),*) -> $output)($($argument),*) };
            $body
        }
    )*};
}
pub(crate) use export;
