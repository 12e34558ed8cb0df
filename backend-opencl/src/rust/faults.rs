//! The words on the device in which Rust kernels note their faults.

use crate::context::Context;
use crate::driver::{call, during};
use crate::memory::Block;
use bufschema_core::Result;
use bufschema_core::backend::{Doubt, Watches};
use opencl3::types::{CL_BLOCKING, cl_mem};
use std::ptr::{null, null_mut};
use std::sync::{Mutex, PoisonError};

/// The position of the launch that faulted, then its kernel's number above the fault's index plus 1.
type Word = [u64; 2];

const WORDS_PER_PAGE: usize = 256;

#[derive(Default)]
pub(crate) struct Faults {
    pub(super) watches: Watches,
    pages: Mutex<Vec<Block>>,
}

impl Faults {
    /// The memory that holds a doubt's word, and the word's index there. It lives as long as `self`.
    pub(super) fn locate(&self, context: &Context, doubt: &Doubt) -> Result<(cl_mem, usize)> {
        let (mut pages, page) =
            (self.pages.lock().unwrap_or_else(PoisonError::into_inner), doubt.word() / WORDS_PER_PAGE);
        while pages.len() <= page {
            pages.push(Block::zeroed(context, size_of::<[Word; WORDS_PER_PAGE]>())?);
        }
        Ok((pages[page].mem.raw(), doubt.word() % WORDS_PER_PAGE))
    }

    pub(crate) fn verdict(&self, context: &Context, doubt: &Doubt) -> Result<()> {
        context.queues.wait(doubt.token())?;
        let ((page, index), mut word, size) =
            (self.locate(context, doubt)?, Word::default(), size_of::<Word>());
        let (queue, to) = (context.spare_queue.raw(), word.as_mut_ptr().cast());
        call!(clEnqueueReadBuffer(queue, page, CL_BLOCKING, index * size, size, to, 0, null(), null_mut()))
            .map_err(during("asking whether a kernel faulted"))?;
        let [position, code] = word;
        let module = context
            .rust_kernels
            .module((code >> 32) as usize)
            .filter(|_| doubt.positions().contains(&position));
        module.map_or(Ok(()), |module| {
            Err(module.error((code as u32 as usize).clamp(1, module.faults.len()) - 1))
        })
    }
}
