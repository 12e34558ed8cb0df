//! Starts the loader, which finds the installed drivers.

use opencl3::platform::{Platform, get_platforms};

/// The platforms.
///
/// Some versions of Khronos's loader cut `OCL_ICD_FILENAMES` at each `:`, in the environment itself.
/// A child process would then find only the first driver, so this puts the separators back.
pub(crate) fn platforms() -> opencl3::Result<Vec<Platform>> {
    // SAFETY: as for any read of the environment.
    let variable = || unsafe { libc::getenv(c"OCL_ICD_FILENAMES".as_ptr()) };
    let start = variable();
    // SAFETY: it is a C string.
    let before = (!start.is_null()).then(|| unsafe { std::ffi::CStr::from_ptr(start) }.to_owned());
    let platforms = get_platforms();
    if let Some(before) = before.filter(|_| variable() == start) {
        for (index, _) in before.as_bytes().iter().enumerate().filter(|(_, byte)| **byte == b':') {
            // SAFETY: it is still the same string, and is written only where the loader wrote.
            unsafe {
                if start.add(index).read() == 0 {
                    start.add(index).write(b':' as _);
                }
            }
        }
    }
    platforms
}
