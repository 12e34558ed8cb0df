//! What everything made from one accelerator shares.

use crate::driver::{self, ContextHandle, Queue, Status, during};
use crate::memory::{Fill, Pools, Scatter};
use crate::program::cache::Cache;
use crate::program::slot::Slot;
use crate::queue::{Enqueue, Queues, Work, exit};
use crate::rust::{Builds, Faults};
use crate::{Device, DeviceKind, MemoryPath, OpenClBuilder};
use bufschema_core::backend::{Counters, Token};
use bufschema_core::{Error, Operation, Result};
use opencl3::context::context::create_context;
use opencl3::error_codes::CL_OUT_OF_RESOURCES;
use opencl3::types::cl_int;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// Fields drop in order, so work ends before memory goes, and the context goes last.
pub(crate) struct Context {
    pub(crate) queues: Arc<Queues>,
    pub(crate) scatter: Scatter,
    pub(crate) fill: Fill,
    pub(crate) rust_kernels: Builds,
    pub(crate) faults: Faults,
    pub(crate) pools: Pools,
    /// For commands that belong to no buffer, and should wait for none.
    pub(crate) spare_queue: Arc<Queue>,
    pub(crate) handle: ContextHandle,
    pub(crate) device: Device,
    pub(crate) memory_path: MemoryPath,
    /// Whether shared memory needs no mapping.
    pub(crate) is_in_place: bool,
    pub(crate) cache: Option<Cache>,
    pub(crate) slot: Option<Slot>,
    pub(crate) counters: Counters,
}

/// Another program's context, and its queue for our kernels.
pub(crate) struct Adopted {
    pub(crate) context: ContextHandle,
    pub(crate) queue: Queue,
}

impl Context {
    pub(crate) fn new(
        device: Device,
        settings: OpenClBuilder,
        adopted: Option<Adopted>,
    ) -> Result<Arc<Self>> {
        let profiling = settings.profiling || settings.prints_profile;
        let (handle, kernels) = match adopted {
            Some(Adopted { context, queue }) => (context, queue),
            None => {
                let raw = create_context(&[device.raw()], null(), None, null_mut());
                // SAFETY: the driver has just made it.
                let handle = unsafe { ContextHandle::own(raw.map_err(during("opening the device"))?) };
                let queue = Queues::create(&handle, &device, profiling)?;
                (handle, queue)
            }
        };
        let queues = Arc::new(Queues::new(&handle, &device, kernels, profiling)?);
        if settings.prints_profile || device.kind == DeviceKind::Cpu {
            exit::watch(&queues, settings.prints_profile);
        }
        let natural_path = if device.shares_memory { MemoryPath::Shared } else { MemoryPath::Discrete };
        let memory_path = settings.memory_path.unwrap_or(natural_path);
        Ok(Arc::new(Self {
            queues,
            scatter: Scatter::default(),
            fill: Fill::default(),
            rust_kernels: Builds::default(),
            faults: Faults::default(),
            pools: Pools::new(
                settings.pool_cap.min(usize::try_from(device.memory / 4).unwrap_or(usize::MAX)),
            ),
            spare_queue: Arc::new(Queues::create(&handle, &device, false)?),
            handle,
            memory_path,
            is_in_place: memory_path == MemoryPath::Shared && device.computes_in_place(),
            slot: device.computes_in_place().then(Slot::take),
            device,
            cache: settings.cache.map(Cache::new),
            counters: Counters::default(),
        }))
    }

    /// Makes a call. If memory ran out, it empties the pools and tries once more.
    pub(crate) fn retrying<T>(&self, mut attempt: impl FnMut() -> Status<T>) -> Status<T> {
        match attempt() {
            Err(code) if driver::is_out_of_memory(code) && self.pools.clear() => attempt(),
            outcome => outcome,
        }
    }

    /// The error for a call that needed `bytes` of memory.
    pub(crate) fn error(&self, action: &str, bytes: usize, code: cl_int) -> Error {
        if driver::is_out_of_memory(code) && code != CL_OUT_OF_RESOURCES {
            return Error::OutOfMemory { place: format!("{}, while {action}", self.device.name), bytes };
        }
        driver::error(action, code)
    }

    /// Queues one command. Drivers allocate on first use, so any command can run out of memory.
    #[inline]
    pub(crate) fn enqueue(
        &self,
        work: &Work<'_>,
        mut command: impl FnMut(Enqueue<'_>) -> Status,
    ) -> Result<Token> {
        self.queues.admit()?;
        self.retrying(|| self.queues.enqueue(work, &mut command)).map_err(|code| {
            let verb = match work.operation {
                Operation::Write => "uploading",
                Operation::Read => "downloading",
                Operation::Launch => "launching",
                Operation::Fill => "filling",
                Operation::Copy => "copying to",
                _ => "mapping",
            };
            self.error(&format!("{verb} `{}`", work.label), work.bytes, code)
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // Whoever could still ask about a failure is gone.
        let _ = self.queues.finish();
        exit::print_profile(&self.queues);
    }
}
