//! Device memory that a launch borrows for a copy of an argument.
//!
//! Only the in-order lane of kernels ever uses it. So it can go back to its own pool, or be
//! released, as soon as its commands are queued.

use super::Block;
use super::pool::{Pool, Pooled, Pools, Reusable};
use crate::context::Context;
use bufschema_core::Result;
use std::sync::Arc;

pub(super) struct ScratchBlock(Block);

impl Reusable for ScratchBlock {
    fn pool(pools: &Pools) -> &Pool<Self> {
        &pools.scratch
    }

    fn create(context: &Context, size: usize) -> Result<Self> {
        Block::create(context, size).map(Self)
    }
}

pub(crate) struct Scratch(Pooled<ScratchBlock>);

impl Scratch {
    pub(crate) fn new(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        Pooled::new(context, bytes).map(Self)
    }

    pub(crate) fn block(&self) -> &Block {
        &self.0.0
    }
}
