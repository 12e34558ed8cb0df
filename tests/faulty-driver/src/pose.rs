//! The queries, with the answers of other drivers.

use crate::fault::refusable;
use crate::real::{Handle, export, real};
use crate::state;
use opencl3::device::CL_DEVICE_MEM_BASE_ADDR_ALIGN;
use opencl3::error_codes::*;
use opencl3::kernel::CL_KERNEL_WORK_GROUP_SIZE;

/// What the library claims to be. By default it is the real driver.
#[derive(Default)]
pub struct Pose {
    /// The platforms, if not just the real ones.
    pub platforms: Option<Vec<Platform>>,
    /// The bytes that all buffers together can have.
    pub memory: Option<usize>,
    /// What the start of a sub-buffer is a multiple of, in bytes.
    pub sub_buffer_align: Option<usize>,
    /// The most items in a group of any kernel.
    pub kernel_group: Option<usize>,
    /// Answers about every device, by the number of the query. An empty one is an error.
    pub device: Vec<(u32, Vec<u8>)>,
    /// The same, for the device of each [`Platform::Other`].
    pub other_device: Vec<(u32, Vec<u8>)>,
    /// The same, about every parameter of a kernel.
    pub parameter: Vec<(u32, Vec<u8>)>,
}

/// A platform to list.
#[derive(Clone, Copy)]
pub enum Platform {
    /// The first real one.
    Real,
    /// One that fails every call.
    Broken,
    /// One with a device that answers queries, but cannot be opened.
    Other,
}

const BROKEN: Handle = 1;
const OTHER: Handle = 2;

fn first_platform() -> Handle {
    let mut platform = 0;
    unsafe { real!(clGetPlatformIDs(u32, *mut Handle, Handle) -> i32)(1, &raw mut platform, 0) };
    platform
}

fn first_device() -> Handle {
    let (mut device, list) = (0, real!(clGetDeviceIDs(Handle, u64, u32, *mut Handle, Handle) -> i32));
    unsafe { list(first_platform(), u32::MAX.into(), 1, &raw mut device, 0) };
    device
}

/// Gives a list, its length or both, as OpenCL's queries do.
fn answer<T: Copy, N: TryFrom<usize>>(list: &[T], to: *mut T, len: *mut N) -> i32 {
    if !to.is_null() {
        unsafe { to.copy_from(list.as_ptr(), list.len()) };
    }
    if let (false, Ok(number)) = (len.is_null(), list.len().try_into()) {
        unsafe { len.write(number) };
    }
    if list.is_empty() { CL_INVALID_VALUE } else { CL_SUCCESS }
}

fn find(answers: &[(u32, Vec<u8>)], name: u32) -> Option<Vec<u8>> {
    answers.iter().find(|(other, _)| *other == name).map(|(_, bytes)| bytes.clone())
}

export! {
    clGetPlatformIDs(a: u32, to: *mut Handle, len: *mut u32) -> i32 = |forward| {
        let handle = |platform: &Platform| match platform {
            Platform::Real => first_platform(),
            Platform::Broken => BROKEN,
            Platform::Other => OTHER,
        };
        match &state().pose.platforms {
            Some(platforms) if platforms.is_empty() => CL_PLATFORM_NOT_FOUND_KHR,
            Some(platforms) => answer(&Vec::from_iter(platforms.iter().map(handle)), to, len),
            None => forward(),
        }
    };

    clGetPlatformInfo(platform: Handle, a: u32, b: usize, to: *mut u8, len: *mut usize) -> i32 = |forward| match platform {
        BROKEN => CL_INVALID_PLATFORM,
        OTHER => answer(b"Other\0", to, len),
        _ => forward(),
    };

    clGetDeviceIDs(platform: Handle, a: u64, b: u32, to: *mut Handle, len: *mut u32) -> i32 = |forward| match platform {
        BROKEN => CL_OUT_OF_HOST_MEMORY,
        OTHER => answer(&[OTHER], to, len),
        _ => forward(),
    };

    clGetDeviceInfo(device: Handle, name: u32, size: usize, to: *mut u8, len: *mut usize) -> i32 = |forward| {
        let pose = &state().pose;
        let bits = pose.sub_buffer_align.filter(|_| name == CL_DEVICE_MEM_BASE_ADDR_ALIGN).map(|bytes| 8 * bytes as u32);
        let answers = if device == OTHER { &pose.other_device } else { &pose.device };
        match find(answers, name).or(bits.map(|bits| bits.to_ne_bytes().into())) {
            Some(bytes) => answer(&bytes, to, len),
            None if device == OTHER => unsafe {
                real!(clGetDeviceInfo(Handle, u32, usize, *mut u8, *mut usize) -> i32)(first_device(), name, size, to, len)
            },
            None => forward(),
        }
    };

    clGetKernelWorkGroupInfo(a: Handle, b: Handle, name: u32, c: usize, to: *mut u8, len: *mut usize) -> i32 =
        |forward| refusable("clGetKernelWorkGroupInfo", || match state().pose.kernel_group {
            Some(most) if name == CL_KERNEL_WORK_GROUP_SIZE => answer(&most.to_ne_bytes(), to, len),
            _ => forward(),
        });

    clGetKernelArgInfo(kernel: Handle, a: u32, name: u32, b: usize, to: *mut u8, len: *mut usize) -> i32 =
        |forward| refusable("clGetKernelArgInfo", || {
            let driver = &mut *state();
            let program = driver.ledger.get(kernel).parent;
            if driver.ledger.get(program).made_by == "clCreateProgramWithBinary" {
                return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
            }
            find(&driver.pose.parameter, name).map_or_else(forward, |bytes| answer(&bytes, to, len))
        });

    clGetKernelInfo(a: Handle, b: u32, c: usize, d: Handle, e: Handle) -> i32 = |forward| refusable("clGetKernelInfo", forward);
    clGetProgramInfo(a: Handle, b: u32, c: usize, d: Handle, e: Handle) -> i32 = |forward| refusable("clGetProgramInfo", forward);
    clGetProgramBuildInfo(a: Handle, b: Handle, c: u32, d: usize, e: Handle, f: Handle) -> i32 =
        |forward| refusable("clGetProgramBuildInfo", forward);
    clGetEventProfilingInfo(a: Handle, b: u32, c: usize, d: Handle, e: Handle) -> i32 =
        |forward| refusable("clGetEventProfilingInfo", forward);
}
