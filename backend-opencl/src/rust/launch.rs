//! Queues a Rust kernel. With resident arguments it waits for nothing, and allocates only for empty ones.

use super::build::Built;
use super::shape::Shape;
use crate::OpenCl;
use crate::context::Context;
use crate::driver::during;
use crate::memory::{Block, block_of};
use crate::queue::{Work, enqueue};
use bufschema_core::backend::{self, Access, Doubt, Launch, Submission, Sweep, Word};
use bufschema_core::{Completion, Operation, Result};
use smallvec::SmallVec;
use std::ops::Range;
use std::ptr::null;
use std::sync::{Arc, PoisonError};

pub(crate) fn run(cl: &OpenCl, launch: &Launch<'_>) -> Result<Completion> {
    let context = &cl.context;
    let (built, shape) = context.rust_kernels.get(context, launch)?;
    let ready = Ready { context, launch, built, shape, doubt: launch.doubt(&context.faults.watches) };
    let regions: SmallVec<[_; 16]> = launch.regions().cloned().collect();
    // Chunks are cut along the last axis, whose steps are whole rows or planes.
    let (items, last) = (launch.items(), launch.rank() - 1);
    let step: usize = items[..last].iter().product();
    let arrays = launch.arguments().iter().filter(|it| it.region().is_some());
    let strides: SmallVec<[_; 16]> = arrays.map(|it| it.bytes_per_item().map(|bytes| bytes * step)).collect();
    let sweep = Sweep { items: items[last], granule: ready.granule(last), strides: &strides };
    let enqueue = |submission: &Submission<'_>, range| ready.enqueue(submission, range);
    // SAFETY: a Rust kernel keeps to its arguments, its items to their own elements of those that
    // have a stride, and `enqueue` reports the command.
    let token = unsafe { backend::submit_in_chunks(cl, &regions, sweep, enqueue)? };
    context.counters.launched();
    Ok(launch.completion(cl, token, ready.doubt))
}

/// A launch whose kernel is built.
struct Ready<'a> {
    context: &'a Arc<Context>,
    launch: &'a Launch<'a>,
    built: Arc<Built>,
    shape: Shape,
    doubt: Option<Doubt>,
}

impl Ready<'_> {
    /// How many items a work-group covers along an axis.
    fn granule(&self, axis: usize) -> usize {
        self.shape.group[axis] * self.shape.variant.span(axis)
    }

    /// Queues the items whose place along the last axis is in `range`, and reports the command. The
    /// range starts on a multiple of that axis's [`granule`](Self::granule), and ends on one or with
    /// the axis. The submission has the launch's regions, in order.
    fn enqueue(&self, submission: &Submission<'_>, range: Range<usize>) -> Result<()> {
        let Self { context, launch, .. } = self;
        let (rank, mut items) = (launch.rank(), launch.items());
        let mut numbers: SmallVec<[u64; 40]> =
            [range.start, range.end].into_iter().chain(items).map(|it| it as u64).collect();
        let mut outputs = SmallVec::<[u64; 16]>::new();
        let mut stand_ins = SmallVec::<[Block; 2]>::new();
        let explain = during("setting a kernel's arguments");

        let handle = self.built.handle.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut parameters, mut regions, mut outcome) = (0.., 0.., Ok(()));
        let mut next = || parameters.next().unwrap_or_default();
        for argument in launch.arguments() {
            let block = argument.region().zip(argument.region().and_then(|_| regions.next())).map(
                |(region, index)| {
                    let block = block_of(submission.memory(index));
                    outputs.extend((region.access() == Access::Write).then_some(block.id));
                    block
                },
            );
            argument.words(&mut |word| {
                let (mem, offset) = match word {
                    Word::Size(size) => return numbers.push(size as u64),
                    Word::Value(start, size) => {
                        // SAFETY: the lock is held, and the parameter was printed from the value's type.
                        let set = unsafe { handle.set(next(), size, start.cast()) };
                        return set.unwrap_or_else(|code| outcome = Err(explain(code)));
                    }
                    Word::Pointer(offset) => (block.map_or(std::ptr::null_mut(), |it| it.mem.raw()), offset),
                    // An item that has faulted may use it, so it holds a valid value and nobody's data.
                    Word::Empty(size) => match Block::zeroed(context, size) {
                        Ok(block) => {
                            stand_ins.push(block);
                            (stand_ins[stand_ins.len() - 1].mem.raw(), 0)
                        }
                        Err(error) => return outcome = Err(error),
                    },
                };
                numbers.push(offset as u64);
                // SAFETY: the lock is held, and the memory lives until the kernel is queued.
                unsafe { handle.set_handle(next(), mem) }.unwrap_or_else(|code| outcome = Err(explain(code)));
            });
        }
        outcome?;
        if let Some(doubt) = &self.doubt {
            let ((page, index), (first, own)) =
                (context.faults.locate(context, doubt)?, doubt.positions().into_inner());
            numbers.extend([index as u64, first, own, (launch.kernel_number() as u64) << 32]);
            // SAFETY: as above.
            unsafe { handle.set_handle(next(), page) }.map_err(&explain)?;
        }
        // SAFETY: the lock is held, and the last parameter is a struct of these numbers.
        unsafe { handle.set(next(), size_of_val(&numbers[..]), numbers.as_ptr().cast()) }
            .map_err(&explain)?;

        let is_chunk = std::mem::replace(&mut items[rank - 1], range.len()) != range.len();
        let group = self.shape.group;
        let global: [usize; 3] =
            std::array::from_fn(|axis| items[axis].div_ceil(self.granule(axis)) * group[axis]);
        // A kernel's own group has three sizes, whatever the grid's rank.
        let axes = if launch.module().group.is_some() { 3 } else { rank as u32 };
        let work = Work {
            operation: Operation::Launch,
            label: launch.module().name,
            bytes: submission.bytes(),
            after: submission.after(),
            bulk: is_chunk,
            outputs: &outputs,
        };
        let token = context.enqueue(&work, |at| {
            enqueue!(clEnqueueNDRangeKernel(at, handle.raw(), axes, null(), global.as_ptr(), group.as_ptr()))
        })?;
        submission.queued(token);
        Ok(())
    }
}
