//! Owned references to the driver's objects.

use super::Status;
use opencl3::types::{cl_device_id, cl_int};
use opencl3::{command_queue, event, kernel, memory, program};
use std::ffi::c_void;
use std::mem::ManuallyDrop;

macro_rules! handles {
    ($($name:ident $release:path,)*) => {$(
        #[derive(Debug)]
        pub(crate) struct $name(*mut c_void);

        // SAFETY: every OpenCL call is thread-safe, except setting a kernel's arguments, which
        // is `unsafe` here and done under a lock.
        unsafe impl Send for $name {}
        // SAFETY: as above.
        unsafe impl Sync for $name {}

        impl $name {
            /// # Safety
            /// `raw` is a reference to such an object, which the caller gives up.
            pub(crate) unsafe fn own(raw: *mut c_void) -> Self {
                Self(raw)
            }

            #[inline]
            pub(crate) fn raw(&self) -> *mut c_void {
                self.0
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this owns one reference.
                if let Err(code) = unsafe { $release(self.0) } {
                    tracing::warn!(code, "the driver refused to release a {}", stringify!($name));
                }
            }
        }
    )*};
}

handles! {
    ContextHandle opencl3::context::context::release_context,
    Queue command_queue::release_command_queue,
    Mem memory::release_mem_object,
    Event event::release_event,
    ProgramHandle program::release_program,
    KernelHandle kernel::release_kernel,
}

impl Mem {
    /// Drops it, and reports a failure.
    pub(crate) fn release(self) -> Status {
        // SAFETY: this owns one reference, and is not dropped afterwards.
        unsafe { memory::release_mem_object(ManuallyDrop::new(self).0) }
    }
}

impl Event {
    /// Another reference to it.
    pub(crate) fn retain(&self) -> Status<Self> {
        // SAFETY: this reference keeps the event alive.
        unsafe { event::retain_event(self.0) }.map(|()| Self(self.0))
    }

    /// Whether its command has ended, well or not. Only waiting makes its writes visible.
    pub(crate) fn has_ended(&self) -> bool {
        self.has_succeeded() != Ok(false)
    }

    /// It is `false` until its command ends, and an error if that failed.
    pub(crate) fn has_succeeded(&self) -> Status<bool> {
        let status = cl_int::from(event::get_event_info(self.0, event::CL_EVENT_COMMAND_EXECUTION_STATUS)?);
        if status < event::CL_COMPLETE { Err(status) } else { Ok(status == event::CL_COMPLETE) }
    }
}

impl KernelHandle {
    pub(crate) fn parameter_count(&self) -> Status<u32> {
        kernel::get_kernel_info(self.0, kernel::CL_KERNEL_NUM_ARGS).map(u32::from)
    }

    /// The most items that the driver promises to run in one of its groups.
    pub(crate) fn largest_group(&self, device: cl_device_id) -> Status<usize> {
        let info = kernel::get_kernel_work_group_info(self.0, device, kernel::CL_KERNEL_WORK_GROUP_SIZE)?;
        Ok(info.to_size().max(1))
    }

    /// # Safety
    /// No other thread uses the kernel until it is queued. `value` is null for local memory, and
    /// else points to `size` bytes that suit the parameter.
    #[inline]
    pub(crate) unsafe fn set(&self, index: usize, size: usize, value: *const c_void) -> Status {
        // SAFETY: the caller's promise.
        unsafe { kernel::set_kernel_arg(self.0, index as u32, size, value) }
    }

    /// Sets a parameter that takes a `cl_mem` or another handle.
    ///
    /// # Safety
    /// As for [`set`](Self::set), and the object lives until the kernel is queued.
    #[inline]
    pub(crate) unsafe fn set_handle(&self, index: usize, handle: *mut c_void) -> Status {
        // SAFETY: the caller's promise.
        unsafe { self.set(index, size_of_val(&handle), (&raw const handle).cast()) }
    }
}
