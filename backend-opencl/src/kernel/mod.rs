//! Kernels, and their checked launches.

mod check;
mod launch;
mod shape;

use crate::driver::{KernelHandle, Status, during};
use crate::program::Built;
use crate::program::offer::Offer;
use crate::program::signature::Signature;
use bufschema_core::backend::Argument;
use bufschema_core::{Accelerator, Arg, Args, Completion, Error, Grid, Result};
use check::Checked;
use opencl3::kernel as cl;
use shape::Limits;
use std::ffi::c_void;
use std::fmt;
use std::sync::{Arc, Mutex};

/// A kernel of a [`Program`](crate::Program). Threads can share it.
pub struct Kernel {
    /// Locked from setting the arguments until the launch is queued.
    driven: Mutex<Driven>,
    name: String,
    parameters: Vec<Checked>,
    limits: Limits,
    /// The local memory that it declares itself, in bytes.
    own_local_memory: usize,
    accelerator: Arc<dyn Accelerator>,
    program: Arc<Built>,
}

/// The driver's kernel.
struct Driven {
    handle: KernelHandle,
    /// The id of the memory that each argument is set to, which need not be set again.
    memories: Vec<Option<u64>>,
}

impl Kernel {
    pub(crate) fn new(program: &Arc<Built>, signature: &Signature) -> Result<Self> {
        let handle = program.binary.create_kernel(&signature.name)?;
        let info = |name| cl::get_kernel_work_group_info(handle.raw(), program.cl.device().raw(), name);
        let query = || -> Status<_> {
            let required =
                <[usize; 3]>::try_from(info(cl::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?.to_vec_size()).ok();
            let limits = Limits {
                largest_group: handle.largest_group(program.cl.device().raw())?,
                required_group: required.filter(|group| !group.contains(&0)),
                ignores_groups: program.ignores_groups,
            };
            Ok((limits, info(cl::CL_KERNEL_LOCAL_MEM_SIZE)?.to_ulong() as usize))
        };
        let (limits, own_local_memory) = query().map_err(during("reading a kernel's limits"))?;
        // NVIDIA's driver counts some padding, so a kernel that fills local memory seems to overflow.
        let room = program.cl.device().local_memory;
        let own_local_memory =
            if (room..=room + 128).contains(&own_local_memory) { room } else { own_local_memory };
        Ok(Self {
            driven: Mutex::new(Driven { handle, memories: vec![None; signature.parameters.len()] }),
            name: signature.source_name().into(),
            parameters: signature
                .parameters
                .iter()
                .map(|parameter| Checked::new(parameter, &program.names))
                .collect(),
            limits,
            own_local_memory,
            accelerator: program.cl.handle(),
            program: program.clone(),
        })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Queues it over `grid`, after the uploads that it needs, and returns at once.
    ///
    /// # Errors
    /// An argument doesn't match the signature or is of another accelerator, the grid cannot be
    /// run, or the driver refused. The buffers are then as they were, unless part of the launch
    /// was queued already: its outputs are then lost.
    ///
    /// # Safety
    /// C can do anything. The kernel must stay inside its arguments, write only through those that
    /// are mutable, have no data races, and reach each barrier with its whole group. A Rust kernel
    /// does not check enums, so it must leave none invalid that one will read. Each [`Raw`]
    /// must be a live handle of the right kind, from this accelerator's context.
    pub unsafe fn launch(&self, grid: impl Into<Grid>, arguments: impl Args) -> Result<Completion> {
        let grid = grid.into();
        // SAFETY: the caller's promise.
        let token = arguments.with_arguments(|arguments| unsafe { self.submit(&grid, arguments) })?;
        Ok(Completion::new(self.accelerator.clone(), token))
    }

    /// Checks a typed program's method against the signature.
    #[doc(hidden)]
    pub fn expecting(self, offers: &[Offer]) -> Result<Self> {
        self.check_count(offers.len())?;
        for (index, offer) in offers.iter().enumerate().filter(|(_, offer)| !matches!(offer, Offer::SameAs)) {
            self.parameters[index].accept(offer).map_err(|why| self.wrong_argument(index, &why))?;
        }
        Ok(self)
    }

    fn check_count(&self, given: usize) -> Result<()> {
        if given == self.parameters.len() {
            return Ok(());
        }
        let reason = format!("it takes {} arguments, but got {given}: {self:?}", self.parameters.len());
        Err(Error::Argument { kernel: self.name.clone(), reason })
    }

    #[cold]
    fn wrong_argument(&self, index: usize, why: &str) -> Error {
        let reason = format!("argument {index} is `{}`, but {why}", self.parameters[index].parameter);
        Error::Argument { kernel: self.name.clone(), reason }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(|it| it.parameter.to_string()).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

/// An image, a sampler or a `cl_mem` that was made with [`opencl3`], as a kernel argument. Nothing
/// about it is checked or kept coherent.
#[derive(Clone, Copy, Debug)]
pub struct Raw(pub *mut c_void);

impl Arg for Raw {
    fn argument(&mut self) -> Argument<'_> {
        Argument::Raw(self.0.expose_provenance())
    }
}
