//! Raw handles in and out, for programs and libraries that call OpenCL themselves.

use crate::context::Adopted;
use crate::driver::{ContextHandle, Queue, during};
use crate::memory::block_of;
use crate::queue::{Work, enqueue};
use crate::{OpenCl, OpenClBuilder, devices};
use bufschema_core::backend::{self, Access, Argument, Region, Submission};
use bufschema_core::{Args, Error, Operation, Result};
use opencl3::command_queue as queue;
use opencl3::types::{cl_command_queue, cl_mem};
use std::panic::{self, AssertUnwindSafe};
use std::ptr::with_exposed_provenance_mut;

/// Where the bytes of a buffer or a part are, during [`OpenCl::with_raw`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RawMemory {
    /// The whole buffer's `cl_mem`, which may be larger than the buffer. It is borrowed.
    pub mem: cl_mem,
    /// Where the bytes start in it.
    pub offset: usize,
    /// How many bytes there are.
    pub size: usize,
}

impl OpenClBuilder {
    /// Opens the device of an existing command queue, in that queue's context. Kernels go to that
    /// queue, so they are in order with the caller's own commands, and can take the caller's
    /// memory as a [`Raw`](crate::Raw). The accelerator holds references of its own to both.
    ///
    /// # Errors
    /// The queue is out of order, is of a sub-device, or lacks the profiling that is asked for.
    ///
    /// # Safety
    /// `raw` is a live queue, from the OpenCL library that this crate loads.
    pub unsafe fn adopt(self, raw: cl_command_queue) -> Result<OpenCl> {
        let all = devices()?;
        let info = |name| queue::get_command_queue_info(raw, name).map_err(during("adopting a queue"));
        let handle = |name| info(name).map(|it| with_exposed_provenance_mut(it.to_ptr() as usize));
        let (context, device) = (handle(queue::CL_QUEUE_CONTEXT)?, handle(queue::CL_QUEUE_DEVICE)?);
        let device = all.into_iter().find(|it| it.raw() == device).ok_or_else(|| Error::NoDevice {
            reason: "the queue's device is not one of `devices()`: adopt a queue of a whole device".into(),
        })?;
        let properties = info(queue::CL_QUEUE_PROPERTIES)?.to_ulong();
        let refuse =
            |reason: &str| Err(Error::Unsupported { device: device.name.clone(), reason: reason.into() });
        if properties & queue::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            return refuse(
                "cannot be adopted through an out-of-order queue: make an in-order one in the same context",
            );
        }
        if properties & queue::CL_QUEUE_PROFILING_ENABLE == 0 && (self.profiling || self.prints_profile) {
            return refuse("cannot be profiled through this queue: make it with `CL_QUEUE_PROFILING_ENABLE`");
        }
        // SAFETY: the caller's promise, and each handle owns the reference that was just added.
        let adopted = unsafe {
            opencl3::context::context::retain_context(context).map_err(during("adopting a context"))?;
            let context = ContextHandle::own(context);
            queue::retain_command_queue(raw).map_err(during("adopting a queue"))?;
            Adopted { context, queue: Queue::own(raw) }
        };
        self.open(device, Some(adopted))
    }
}

impl OpenCl {
    /// The in-order queue that kernels go to. It is borrowed, and lives as long as this accelerator.
    pub fn raw_queue(&self) -> cl_command_queue {
        self.context.queues.kernel_queue()
    }

    /// Lends buffers to code that queues its own commands, such as CLBlast, and returns at once.
    ///
    /// `memory` is a tuple of `&buffer`, `&mut buffer` and parts, as for a launch. `commands` gets
    /// [`raw_queue`](Self::raw_queue) and one [`RawMemory`] for each. A buffer that holds one array
    /// and its lengths stands for that array. The commands see every earlier write, and later views
    /// and kernels see theirs.
    ///
    /// # Errors
    /// An argument is no buffer or part, is of another accelerator or is lost, or the driver refused.
    ///
    /// # Safety
    /// The commands go to that queue, stay inside the bytes, and write only those that are lent
    /// mutably. No handle is used for a command after `commands` returns. The buffers are locked
    /// meanwhile, so `commands` must not use them through this library.
    pub unsafe fn with_raw<R>(
        &self,
        memory: impl Args,
        commands: impl FnOnce(cl_command_queue, &[RawMemory]) -> R,
    ) -> Result<R> {
        memory.with_arguments(|arguments| {
            let regions = arguments.iter().enumerate().map(region).collect::<Result<Vec<_>>>()?;
            let mut outcome = None;
            let lend = |submission: &Submission<'_>| {
                let (mut raw, mut outputs) = (Vec::new(), Vec::new());
                for (index, region) in regions.iter().enumerate() {
                    let (block, bytes) = (block_of(submission.memory(index)), region.bytes());
                    raw.push(RawMemory { mem: block.mem.raw(), offset: bytes.start, size: bytes.len() });
                    outputs.extend((region.access() == Access::Write).then_some(block.id));
                }
                let (label, after) = ("with_raw", submission.after());
                let work = Work {
                    operation: Operation::Launch,
                    label,
                    bytes: 0,
                    after,
                    bulk: false,
                    outputs: &outputs,
                };
                let fence = || self.context.enqueue(&work, |at| enqueue!(clEnqueueBarrierWithWaitList(at)));
                submission.queued(fence()?);
                // After a panic too, what was queued must be waited for and counted as a write.
                outcome = Some(panic::catch_unwind(AssertUnwindSafe(|| commands(self.raw_queue(), &raw))));
                submission.queued(fence().inspect_err(|_| _ = queue::finish(self.raw_queue()))?);
                Ok(())
            };
            // SAFETY: the queue is in order, so the caller's commands lie between the two fences.
            unsafe { backend::submit(self, &regions, lend) }?;
            Ok(outcome
                .expect("a submission that succeeds has run")
                .unwrap_or_else(|it| panic::resume_unwind(it)))
        })
    }
}

fn region<'a>((index, argument): (usize, &Argument<'a>)) -> Result<Region<'a>> {
    match argument {
        Argument::Memory { region, .. } => Ok(region.sole_array().unwrap_or_else(|| region.clone())),
        _ => Err(Error::Argument {
            kernel: "with_raw".into(),
            reason: format!("argument {index} is no buffer or part: let the closure capture it"),
        }),
    }
}
