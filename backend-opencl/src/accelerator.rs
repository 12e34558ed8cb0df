//! The accelerator, and its settings.

use crate::context::{Adopted, Context};
use crate::kept::Kept;
use crate::{Declarations, Device, ProgramBuilder, memory};
use bufschema_core::backend::{Counters, Doubt, Launch, Memory, ProfileRecord, Token};
use bufschema_core::reflect::Layout;
use bufschema_core::{Accelerator, Completion, Profile, Result};
use opencl3::context::context::retain_context;
use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::{env, fmt};

/// An OpenCL device, ready for buffers and kernels. Clones are one accelerator.
#[derive(Clone)]
pub struct OpenCl {
    pub(crate) kept: Kept,
    pub(crate) context: Arc<Context>,
}

/// How buffers reach a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryPath {
    /// The host and the device use the same bytes. It is the default where they share memory.
    Shared,
    /// They use the same bytes, and always hand them over by mapping. `Shared` does that too,
    /// except on PoCL's CPU devices, which have no use for it.
    Mapped,
    /// Each has its own bytes, and the host's are pinned. It is the default elsewhere.
    Discrete,
}

/// The settings of an [`OpenCl`], from [`OpenCl::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct OpenClBuilder {
    device: Option<Device>,
    pub(crate) memory_path: Option<MemoryPath>,
    pub(crate) pool_cap: usize,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) profiling: bool,
    pub(crate) prints_profile: bool,
}

impl OpenClBuilder {
    /// Uses this device, and not [`Device::best`].
    pub fn device(self, device: Device) -> Self {
        Self { device: Some(device), ..self }
    }

    /// Overrides how buffers reach the device.
    pub fn memory_path(self, path: MemoryPath) -> Self {
        Self { memory_path: Some(path), ..self }
    }

    /// Sets how many bytes of dropped buffers are kept for reuse, on the host and on the device
    /// each. The default is 1 GiB. It is never over a quarter of the device's memory.
    pub fn pool_cap(self, bytes: usize) -> Self {
        Self { pool_cap: bytes, ..self }
    }

    /// Sets the folder of the program cache, or with `None` turns it off. The default is
    /// `BUFSCHEMA_CACHE` (a folder, or `off`), or else `bufschema` in the user's cache folder.
    pub fn cache(self, folder: Option<PathBuf>) -> Self {
        Self { cache: folder, ..self }
    }

    /// Records each command for [`Accelerator::profile_info`]. `BUFSCHEMA_PROFILE=1` turns this
    /// on too, and prints the record when the accelerator or the program ends.
    pub fn profiling(self, on: bool) -> Self {
        Self { profiling: on, ..self }
    }

    /// Opens the device.
    ///
    /// # Errors
    /// There is no driver or no such device, or the driver refused.
    pub fn build(mut self) -> Result<OpenCl> {
        let device = self.device.take().map_or_else(Device::best, Ok)?;
        // Its fields can have been edited, and the rules for memory follow from them.
        let device = crate::devices()?.into_iter().find(|it| it.raw() == device.raw()).unwrap_or(device);
        self.open(device, None)
    }

    pub(crate) fn open(self, device: Device, adopted: Option<Adopted>) -> Result<OpenCl> {
        Ok(OpenCl { kept: Kept::default(), context: Context::new(device, self, adopted)? })
    }
}

impl OpenCl {
    /// Opens the best device, or the one that `BUFSCHEMA_DEVICE` asks for.
    ///
    /// # Errors
    /// There is no driver or no such device, or the driver refused.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts from the default settings.
    pub fn builder() -> OpenClBuilder {
        let setting = |name| env::var_os(name).filter(|value| !value.is_empty());
        let cache = match setting("BUFSCHEMA_CACHE") {
            Some(value) => (!value.eq_ignore_ascii_case("off")).then(|| value.into()),
            None => dirs::cache_dir().map(|folder| folder.join("bufschema")),
        };
        let prints_profile = ProfileRecord::is_requested();
        OpenClBuilder {
            device: None,
            memory_path: None,
            pool_cap: 1 << 30,
            cache,
            profiling: false,
            prints_profile,
        }
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.context.device
    }

    /// How buffers reach the device.
    pub fn memory_path(&self) -> MemoryPath {
        self.context.memory_path
    }

    /// Starts a program from OpenCL C.
    pub fn program(&self, source: impl Into<String>) -> ProgramBuilder {
        ProgramBuilder::new(self.clone(), crate::program::include::Root::Text(source.into()))
    }

    /// Starts a program from a file of OpenCL C, which is read when it is built.
    pub fn program_file(&self, path: impl AsRef<Path>) -> ProgramBuilder {
        ProgramBuilder::new(self.clone(), crate::program::include::Root::File(path.as_ref().into()))
    }

    /// The bytes that the pools hold for reuse, on the host and on the device together.
    pub fn pooled_bytes(&self) -> usize {
        self.context.pools.bytes()
    }

    /// Gives the pools' memory back to the system.
    pub fn release_pools(&self) {
        self.context.pools.clear();
    }

    /// A reference to its context, for making images and samplers with [`opencl3`].
    ///
    /// # Errors
    /// The driver refused.
    pub fn raw_context(&self) -> Result<opencl3::context::Context> {
        let raw = self.context.handle.raw();
        // SAFETY: `self` keeps it alive. The wrapper releases this reference when it is dropped.
        unsafe { retain_context(raw) }.map_err(crate::driver::during("sharing the context"))?;
        Ok(opencl3::context::Context::new(raw, &[self.device().raw()]))
    }
}

// SAFETY: `memory` keeps the contracts of the memory traits, `queue` those of tokens, and every
// memory holds the context, which holds the counters.
unsafe impl Accelerator for OpenCl {
    fn name(&self) -> &str {
        &self.device().name
    }

    fn largest_buffer(&self) -> usize {
        self.device().largest_buffer
    }

    fn handle(&self) -> Arc<dyn Accelerator> {
        Arc::new(self.clone())
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn counters(&self) -> &Counters {
        &self.context.counters
    }

    fn allocate(&self, layout: &Layout) -> Result<Memory> {
        if !self.device().holds_everything() {
            Declarations::new().with(layout.description()).check_device(self.device())?;
        }
        memory::allocate(&self.context, layout.size())
    }

    fn wait(&self, token: Token) -> Result<()> {
        self.context.queues.wait(token)
    }

    fn poll(&self, token: Token, waker: Option<&Waker>) -> Poll<Result<()>> {
        self.context.queues.poll(token, waker)
    }

    fn flush(&self) -> Result<()> {
        self.context.queues.flush()
    }

    fn finish(&self) -> Result<()> {
        self.context.queues.finish()
    }

    fn run_kernel(&self, launch: &Launch<'_>) -> Result<Completion> {
        crate::rust::run(self, launch)
    }

    fn verdict(&self, doubt: &Doubt) -> Result<()> {
        self.context.faults.verdict(&self.context, doubt)
    }

    fn profile_info(&self) -> Result<Profile> {
        self.context.queues.take_profile()
    }
}

impl fmt::Debug for OpenCl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OpenCl({})", self.device())
    }
}
