//! The boundary with the driver: calls, their errors, and handles that release themselves.
//!
//! `opencl3`'s own wrappers panic when a release fails, and make an event for every command. So
//! this uses the plain functions that it re-exports, and its loader for the commands.

mod handle;
pub(crate) mod loader;

pub(crate) use handle::{ContextHandle, Event, KernelHandle, Mem, ProgramHandle, Queue};

use bufschema_core::Error;
use opencl3::error_codes as codes;
use opencl3::types::cl_int;

/// The result of a driver call, with its error code.
pub(crate) type Status<T = ()> = Result<T, cl_int>;

/// Calls a function of the driver that returns a status.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::status($crate::driver::library().and_then(|it| it.$function($($argument),*)))
    };
}
pub(crate) use call;

#[inline]
pub(crate) fn library() -> Option<&'static cl3::OpenClRuntime> {
    cl3::load_library().as_ref().ok()
}

#[inline]
pub(crate) fn status(code: Option<cl_int>) -> Status {
    match code {
        Some(codes::CL_SUCCESS) => Ok(()),
        Some(code) => Err(code),
        None => Err(codes::DLOPEN_FUNCTION_NOT_AVAILABLE),
    }
}

/// Whether freeing memory might help.
pub(crate) fn is_out_of_memory(code: cl_int) -> bool {
    [codes::CL_MEM_OBJECT_ALLOCATION_FAILURE, codes::CL_OUT_OF_HOST_MEMORY, codes::CL_OUT_OF_RESOURCES]
        .contains(&code)
}

/// The error for `code`, which came while doing `action`.
pub(crate) fn error(action: impl Into<String>, code: cl_int) -> Error {
    Error::Driver { action: action.into(), name: codes::error_text(code), code }
}

/// For `map_err`.
pub(crate) fn during(action: &'static str) -> impl Fn(cl_int) -> Error {
    move |code| error(action, code)
}
