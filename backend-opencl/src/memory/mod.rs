//! Memory on the device and on the host, and the pools that keep it for reuse.

mod block;
mod discrete;
mod fill;
mod pinned;
mod pool;
mod scatter;
mod scratch;
mod shared;

pub(crate) use block::{Block, Pointer};
pub(crate) use fill::Fill;
pub(crate) use pool::Pools;
pub(crate) use scatter::Scatter;
pub(crate) use scratch::Scratch;

use crate::MemoryPath;
use crate::context::Context;
use bufschema_core::Result;
use bufschema_core::backend::Memory;
use discrete::Discrete;
use shared::Shared;
use std::any::Any;
use std::sync::Arc;

pub(crate) fn allocate(context: &Arc<Context>, bytes: usize) -> Result<Memory> {
    Ok(match context.memory_path {
        MemoryPath::Shared | MemoryPath::Mapped => Memory::Shared(Box::new(Shared::new(context, bytes)?)),
        MemoryPath::Discrete => Memory::Discrete(Box::new(Discrete::new(context, bytes)?)),
    })
}

/// The block behind memory that [`allocate`] made.
#[inline]
pub(crate) fn block_of(memory: &dyn Any) -> &Block {
    let discrete = memory.downcast_ref::<Discrete>().map(Discrete::block);
    discrete
        .or_else(|| memory.downcast_ref::<Shared>().map(Shared::block))
        .expect("the core checks whose it is")
}
