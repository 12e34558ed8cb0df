//! Uploads many small pieces as one packed write, which a kernel then spreads out.

use super::Block;
use super::pinned::Pinned;
use super::pool::Reusable;
use crate::context::Context;
use crate::driver::{KernelHandle, during};
use crate::program::binary::{self, Binary};
use crate::queue::{Work, enqueue};
use bufschema_core::backend::{Command, Token};
use bufschema_core::{Operation, Result};
use opencl3::types::CL_NON_BLOCKING;
use std::collections::VecDeque;
use std::ops::Range;
use std::ptr::null;
use std::sync::{Mutex, PoisonError};

/// How many packs can be in flight before the next waits for the oldest.
const MOST_PACKS: usize = 4;
const GROUP: usize = 32;

/// As in `scatter.cl`.
#[repr(C)]
struct Piece {
    to: u64,
    from: u32,
    len: u32,
}

/// Scratch memory on both sides, and the last command that uses it.
struct Pack {
    host: Pinned,
    device: Block,
    size: usize,
    in_use: Token,
}

#[derive(Default)]
pub(crate) struct Scatter(Mutex<State>);

#[derive(Default)]
struct State {
    /// Built on first use, with the size of its groups.
    kernel: Option<(KernelHandle, usize)>,
    packs: VecDeque<Pack>,
}

impl State {
    /// Brings an idle pack of at least this size to the back.
    fn next_pack(&mut self, context: &Context, size: usize) -> Result<()> {
        let is_full = self.packs.len() == MOST_PACKS;
        let oldest = self.packs.front().map(|pack| pack.in_use);
        let reused = match oldest.filter(|&in_use| is_full || context.queues.completed().covers(in_use)) {
            Some(in_use) => context.queues.wait(in_use).map(|()| self.packs.pop_front())?,
            None => None,
        };
        self.packs.push_back(match reused.filter(|pack| pack.size >= size) {
            Some(pack) => pack,
            None => {
                let size = size.next_power_of_two();
                Pack {
                    host: Pinned::create(context, size)?,
                    device: Block::create(context, size)?,
                    size,
                    in_use: Token::DONE,
                }
            }
        });
        Ok(())
    }
}

impl Scatter {
    /// # Safety
    /// As for `DiscreteMemory::scatter`.
    pub(super) unsafe fn run(
        &self,
        context: &Context,
        target: &Block,
        pieces: &[Range<usize>],
        host: *const u8,
        command: Command<'_>,
    ) -> Result<Token> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if state.kernel.is_none() {
            let source = binary::Source::own(include_str!("scatter.cl"), &["Piece"]);
            let kernel = Binary::obtain(context, &source)?.create_kernel("scatter")?;
            let most =
                kernel.largest_group(context.device.raw()).map_err(during("reading a kernel's limits"))?;
            state.kernel = Some((kernel, GROUP.min(most).min(context.device.largest_group_axes[0])));
        }
        let table = pieces.len() * size_of::<Piece>();
        let size = table + pieces.iter().map(|piece| piece.len().next_multiple_of(4)).sum::<usize>();
        state.next_pack(context, size)?;
        let State { kernel: Some((kernel, group)), packs } = &mut *state else {
            unreachable!("it was built above")
        };
        let pack = packs.back_mut().expect("there is one now");

        let (start, mut from) = (pack.host.start().as_ptr(), table);
        for (index, piece) in pieces.iter().enumerate() {
            // SAFETY: the pack is idle and has room for all of it, and the caller lends the pieces.
            unsafe {
                start.cast::<Piece>().add(index).write(Piece {
                    to: piece.start as u64,
                    from: from as u32,
                    len: piece.len() as u32,
                });
                start.add(from).copy_from_nonoverlapping(host.add(piece.start), piece.len());
            }
            from += piece.len().next_multiple_of(4);
        }
        let mem = pack.device.mem.raw();
        let write = Work { after: Token::DONE, ..Work::new(Operation::Write, size, command) };
        pack.in_use = context.enqueue(&write, |at| {
            enqueue!(clEnqueueWriteBuffer(at, mem, CL_NON_BLOCKING, 0, size, start.cast()))
        })?;

        let after = command.after.join(pack.in_use);
        let launch =
            Work { operation: Operation::Launch, label: "scatter", after, outputs: &[target.id], ..write };
        let (group, items) = (*group, pieces.len() * *group);
        let ends = [pieces[pieces.len() - 1].end as u64, size as u64];
        pack.in_use = context.enqueue(&launch, |at| {
            // SAFETY: the lock is held, and both blocks are alive.
            unsafe {
                kernel.set_handle(0, target.mem.raw()).and(kernel.set_handle(1, mem))?;
                (2..)
                    .zip(&ends)
                    .try_for_each(|(index, end)| kernel.set(index, 8, std::ptr::from_ref(end).cast()))?;
            }
            enqueue!(clEnqueueNDRangeKernel(at, kernel.raw(), 1, null(), &raw const items, &raw const group))
        })?;
        Ok(pack.in_use)
    }
}
