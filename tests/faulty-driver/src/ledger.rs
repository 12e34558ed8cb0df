//! The live objects, and the rules for their use.

use crate::real::Handle;
use std::collections::HashMap;

#[derive(Default)]
pub(crate) struct Object {
    pub(crate) made_by: &'static str,
    pub(crate) references: usize,
    /// The size of a buffer.
    pub(crate) bytes: usize,
    /// The buffer of a sub-buffer, the queue of an event, or the program of a kernel.
    pub(crate) parent: Handle,
    /// For each mapping of a buffer, whether it is for writing.
    pub(crate) mappings: Vec<bool>,
    /// The buffers that a kernel is set to, by index.
    pub(crate) arguments: HashMap<u32, Handle>,
    /// The number of a queue's commands, or the position of an event's.
    pub(crate) position: usize,
    /// How many of a queue's commands were flushed.
    pub(crate) flushed: usize,
    /// An event whose command failed, or a queue with a failed command that had no event.
    pub(crate) has_failed: bool,
}

/// The live objects.
#[derive(Default)]
pub struct Ledger {
    pub(crate) objects: HashMap<Handle, Object>,
    /// Each call so far that OpenCL 1.2 forbids, or leaves undefined.
    pub violations: Vec<String>,
}

impl Ledger {
    /// The function that made each object that is not yet released.
    pub fn live(&self) -> Vec<&'static str> {
        self.objects.values().map(|object| object.made_by).collect()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.objects.values().map(|object| object.bytes).sum()
    }

    pub(crate) fn require(&mut self, holds: bool, rule: &str) {
        if !holds {
            self.violations.push(rule.into());
        }
    }

    /// It aborts the process on a dead handle, as a driver might.
    pub(crate) fn get(&mut self, handle: Handle) -> &mut Object {
        self.objects.get_mut(&handle).expect("a released handle was used")
    }

    pub(crate) fn release(&mut self, handle: Handle) {
        let object = self.get(handle);
        object.references -= 1;
        if object.references == 0 {
            let is_mapped = !object.mappings.is_empty();
            self.objects.remove(&handle);
            self.require(!is_mapped, "a buffer was released while it was mapped");
        }
    }

    /// A mapping of a buffer counts for its sub-buffers too.
    pub(crate) fn use_buffer(&mut self, buffer: Handle, writes: bool) {
        let whole = Some(self.get(buffer).parent).filter(|&parent| parent != 0).unwrap_or(buffer);
        let conflicts = self.get(whole).mappings.iter().any(|&for_writing| for_writing || writes);
        self.require(!conflicts, "a command used a buffer that its mapping forbids");
    }

    pub(crate) fn use_kernel(&mut self, kernel: Handle) {
        let buffers: Vec<_> = self.get(kernel).arguments.values().copied().collect();
        for &buffer in &buffers {
            self.use_buffer(buffer, false);
            let parent = self.get(buffer).parent;
            self.require(!buffers.contains(&parent), "a kernel got a buffer and its own sub-buffer");
        }
    }

    /// Whether the event has failed. A driver may never start a command that nobody flushes.
    pub(crate) fn depend_on(&mut self, event: Handle, queue: Option<Handle>) -> bool {
        let &mut Object { parent, position, has_failed, .. } = self.get(event);
        let is_flushed = Some(parent) == queue || self.get(parent).flushed >= position;
        self.require(is_flushed, "an event of a queue that was not flushed was relied on");
        has_failed
    }

    pub(crate) fn flush(&mut self, queue: Handle) {
        let queue = self.get(queue);
        queue.flushed = queue.position;
    }
}
