//! Queues a launch. With resident arguments it allocates nothing.

use super::check::Fit;
use super::{Driven, Kernel, shape};
use crate::context::Context;
use crate::driver;
use crate::memory::{Block, Pointer, Scratch, block_of};
use crate::program::offer::Offer;
use crate::program::signature::Passing;
use crate::queue::{Work, enqueue};
use bufschema_core::backend::{self, Access, Argument, Region, Rows, Submission, Token};
use bufschema_core::{Error, Grid, Operation, Result};
use opencl3::error_codes::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};
use smallvec::SmallVec;
use std::ptr::{null, with_exposed_provenance_mut};
use std::sync::{Arc, PoisonError};

type List<T> = SmallVec<[T; 16]>;

/// Checked arguments.
#[derive(Default)]
struct Plan<'a> {
    regions: List<Region<'a>>,
    /// For each argument that is memory, the index of its region.
    region_of: List<Option<usize>>,
}

impl Kernel {
    fn context(&self) -> &Arc<Context> {
        &self.program.cl.context
    }

    /// A kernel's own limit on its groups shows only when the driver refuses a launch.
    #[cold]
    fn explain_refusal(&self, group: Option<[usize; 3]>, error: Error) -> Error {
        let (size, most) = (group.map_or(0, |group| group.iter().product()), self.limits.largest_group);
        match error {
            Error::Driver { code: CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES, .. } if size > most => {
                let reason =
                    format!("groups of {size} items are too large for it: use at most {most} ({error})");
                Error::Grid { kernel: self.name.clone(), reason }
            }
            _ => error,
        }
    }

    fn plan<'a>(&self, arguments: &[Argument<'a>], plan: &mut Plan<'a>) -> Result<()> {
        self.check_count(arguments.len())?;
        let (device, mut local_memory) = (&self.context().device, self.own_local_memory);
        for (index, (argument, parameter)) in arguments.iter().zip(&self.parameters).enumerate() {
            let source = if let Argument::SameAs(other) = *argument { other } else { index };
            let is_memory = |it: &&Argument<'_>| source == index || matches!(it, Argument::Memory { .. });
            let argument = (arguments.get(source).filter(is_memory)).ok_or_else(|| {
                self.wrong_argument(index, &format!("got `SameAs({source})`, which is no buffer or part"))
            })?;
            let fit =
                parameter.accept(&Offer::of(argument)).map_err(|why| self.wrong_argument(index, &why))?;
            if let Argument::Local(ty, len) = argument {
                local_memory = local_memory.saturating_add(ty.size.saturating_mul(*len));
            }
            let Argument::Memory { region, .. } = argument else {
                plan.region_of.push(None);
                continue;
            };
            let region =
                region.sole_array().filter(|_| fit == Fit::SoleArray).unwrap_or_else(|| region.clone());
            let (bytes, most) = (region.bytes().len(), device.largest_constant);
            if parameter.parameter.passing == Passing::Constant && bytes > most {
                return Err(self.wrong_argument(
                    index,
                    &format!("got {bytes} bytes, and `constant` holds {most}: use `global const`"),
                ));
            }
            let region = if parameter.can_write() { region } else { region.read_only() };
            plan.add(region);
        }
        if local_memory > device.local_memory {
            let reason = format!(
                "it needs {local_memory} bytes of local memory, and the device has {}",
                device.local_memory
            );
            return Err(Error::Argument { kernel: self.name.clone(), reason });
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Kernel::launch`].
    pub(super) unsafe fn submit(&self, grid: &Grid, arguments: &[Argument<'_>]) -> Result<Token> {
        let mut plan = Plan::default();
        self.plan(arguments, &mut plan)?;
        let pieces = shape::plan(grid, &self.limits, &self.context().device);
        let pieces = pieces.map_err(|reason| Error::Grid { kernel: self.name.clone(), reason })?;
        if pieces.is_empty() {
            return plan
                .regions
                .iter()
                .try_for_each(|region| region.check_owner(&*self.accelerator))
                .map(|()| Token::DONE);
        }
        let enqueue = |submission: &Submission<'_>| {
            let mut launch = Launch {
                kernel: self,
                regions: &plan.regions,
                region_of: &plan.region_of,
                submission,
                pointers: List::new(),
                copies: Vec::new(),
                outputs: List::new(),
                after: submission.after(),
            };
            // SAFETY: the caller's promise.
            let outcome =
                launch.point().and_then(|()| unsafe { launch.run(grid.rank(), &pieces, arguments) });
            // The core has not heard of a copy that was queued for a kernel that then wasn't.
            outcome.inspect_err(|_| _ = self.context().queues.wait(launch.after))
        };
        // SAFETY: every command follows `after` and is reported. The caller vouches for the kernel.
        unsafe { backend::submit(&*self.accelerator, &plan.regions, enqueue) }
    }
}

impl<'a> Plan<'a> {
    /// Arguments over the same bytes share one region, and so one pointer.
    #[inline]
    fn add(&mut self, region: Region<'a>) {
        let index =
            self.regions.iter().position(|other| other.is_same_place(&region)).unwrap_or(self.regions.len());
        match self.regions.get_mut(index) {
            Some(other) if region.access() == Access::Write => *other = region,
            Some(_) => {}
            None => self.regions.push(region),
        }
        self.region_of.push(Some(index));
    }
}

struct Launch<'a, 'b> {
    kernel: &'a Kernel,
    regions: &'a [Region<'a>],
    region_of: &'a [Option<usize>],
    submission: &'a Submission<'b>,
    /// One for each region.
    pointers: List<Pointer>,
    /// The regions that can have no sub-buffer, each with the copy that the kernel gets instead.
    copies: Vec<(usize, Scratch)>,
    /// The ids of the blocks that it writes.
    outputs: List<u64>,
    /// The commands so far, and those that they follow.
    after: Token,
}

impl Launch<'_, '_> {
    fn block(&self, region: usize) -> &Block {
        block_of(self.submission.memory(region))
    }

    fn point(&mut self) -> Result<()> {
        let (context, name) = (self.kernel.context(), &self.kernel.name);
        for (index, region) in self.regions.iter().enumerate() {
            let (block, bytes) = (block_of(self.submission.memory(index)), region.bytes());
            // Even a part at the very start gets a sub-buffer: one may not be written beside its parent.
            let pointer = if region.is_whole() || bytes.is_empty() {
                block.pointer()
            } else if bytes.start.is_multiple_of(context.device.sub_buffer_align)
                && let Some(window) = block
                    .window(bytes.clone(), &self.pointers)
                    .map_err(driver::during("making a sub-buffer"))?
            {
                window
            } else {
                let copy = Scratch::new(context, bytes.len())?;
                let rows = Rows::one(bytes.start, 0, bytes.len());
                // SAFETY: the region is ready after `after`, and the copy is this launch's alone.
                self.after = self
                    .after
                    .join(unsafe { copy.block().copy_from(context, block, rows, self.after, name)? });
                let pointer = copy.block().pointer();
                self.copies.push((index, copy));
                pointer
            };
            self.pointers.push(pointer);
            if region.access() == Access::Write {
                self.outputs.push(block.id);
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Kernel::launch`].
    unsafe fn run(&mut self, rank: usize, pieces: &[shape::Piece], arguments: &[Argument<'_>]) -> Result<()> {
        let (kernel, regions) = (self.kernel, self.regions);
        let (context, label) = (kernel.context(), kernel.name.as_str());
        let Driven { handle, memories } = &mut *kernel.driven.lock().unwrap_or_else(PoisonError::into_inner);
        for (index, (argument, region)) in arguments.iter().zip(self.region_of).enumerate() {
            let memory = region.map(|region| self.pointers[region].id);
            if memory.is_some() && memories[index] == memory {
                continue;
            }
            memories[index] = None;
            // SAFETY: the lock is held, the argument was checked, and the buffers are locked.
            let outcome = unsafe {
                match (argument, region) {
                    (_, Some(region)) => handle.set_handle(index, self.pointers[*region].mem),
                    (Argument::Value(value), _) => handle.set(index, value.ty().size, value.as_ptr().cast()),
                    (Argument::Local(ty, len), _) => handle.set(index, ty.size * len.max(&1), null()),
                    (Argument::Raw(raw), _) => handle.set_handle(index, with_exposed_provenance_mut(*raw)),
                    (Argument::Memory { .. } | Argument::SameAs(_), None) => {
                        unreachable!("memory has a region")
                    }
                }
            };
            outcome.map_err(|code| {
                kernel.wrong_argument(index, &driver::error("setting it", code).to_string())
            })?;
            memories[index] = memory;
        }
        let mut bytes = regions.iter().map(|region| region.bytes().len()).sum();
        for shape::Piece { offset, items, group } in pieces {
            let bytes = std::mem::take(&mut bytes);
            let work = Work {
                operation: Operation::Launch,
                label,
                bytes,
                after: self.after,
                bulk: false,
                outputs: &self.outputs,
            };
            let offset = if *offset == [0; 3] { null() } else { offset.as_ptr() };
            let size = group.as_ref().map_or(null(), |group| group.as_ptr());
            let token = context.enqueue(&work, |at| {
                enqueue!(clEnqueueNDRangeKernel(at, handle.raw(), rank as u32, offset, items.as_ptr(), size))
            });
            let token = token.map_err(|error| kernel.explain_refusal(*group, error))?;
            self.submission.queued(token);
            self.after = self.after.join(token);
        }
        context.counters.launched();
        for &(index, ref copy) in &self.copies {
            if regions[index].access() == Access::Write {
                let bytes = regions[index].bytes();
                let rows = Rows::one(0, bytes.start, bytes.len());
                // SAFETY: as in `point`.
                let token =
                    unsafe { self.block(index).copy_from(context, copy.block(), rows, self.after, label)? };
                self.submission.queued(token);
                self.after = self.after.join(token);
            }
        }
        Ok(())
    }
}
