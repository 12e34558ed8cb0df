//! Buffers: a bound schema in an accelerator's memory.

mod bytes;
mod floats;
mod part;
mod resize;
pub mod stock;
mod value;
mod views;

pub use part::{Part, PartMut};

use crate::backend::Rows;
use crate::schema::show::Shown;
use crate::storage::Storage;
use crate::{Accelerator, BoundSchema, Completion, Result, Schema};
use std::fmt;

/// A schema in an accelerator's memory.
///
/// A view sees what every earlier kernel wrote, and a kernel sees every earlier write through a
/// view. Only the bytes that are stale on the other side move. Dropping it waits for the kernels
/// and transfers that use it.
///
/// Any method that touches the contents fails if a transfer does, if they were lost in a failed
/// launch, or, unless it overwrites them, if a kernel left an invalid enum there.
pub struct Buffer<S: Schema> {
    bound: BoundSchema<S>,
    storage: Storage,
}

impl<S: Schema> Buffer<S> {
    pub(crate) fn new(accelerator: &dyn Accelerator, bound: BoundSchema<S>) -> Result<Self> {
        Ok(Self { storage: Storage::new(accelerator, bound.layout().clone())?, bound })
    }

    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }

    #[cfg(feature = "safetensors")]
    pub(crate) fn storage_mut(&mut self) -> &mut Storage {
        &mut self.storage
    }

    /// Its layout.
    pub fn bound(&self) -> &BoundSchema<S> {
        &self.bound
    }

    /// Its dims.
    pub fn dims(&self) -> S::Dims {
        self.bound.dims()
    }

    /// The accelerator that holds it.
    pub fn accelerator(&self) -> &dyn Accelerator {
        &*self.storage.owner.accelerator
    }

    /// Its name in profiles, logs and errors. It starts as the name of the schema.
    pub fn label(&self) -> &str {
        &self.storage.owner.label
    }

    /// Gives it another [`label`](Self::label).
    #[must_use]
    pub fn with_label(mut self, label: impl Into<String>) -> Self {
        self.storage.owner.label = label.into();
        self
    }

    /// Whether it takes up memory on the host. On a discrete device it starts without.
    pub fn has_host_memory(&self) -> bool {
        self.storage.has_host_memory()
    }

    /// Starts to upload what is stale on the device, and returns at once.
    pub fn put(&self) -> Result<Completion> {
        self.storage.put(self.storage.owner.all())
    }

    /// Starts to download what is stale on the host, and returns at once.
    pub fn get(&self) -> Result<Completion> {
        self.storage.get(self.storage.owner.all())
    }

    /// A copy on an accelerator, which may be its own.
    pub fn copy_to(&self, accelerator: &dyn Accelerator) -> Result<Self> {
        let mut copy = self.bound.allocate(accelerator)?.with_label(self.label());
        copy.copy_from(self)?;
        Ok(copy)
    }

    /// Overwrites it with a buffer of the same dims, on any accelerator.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        if self.bound != source.bound {
            let (expected, found) = (format!("{:?}", self.dims()), format!("{:?}", source.dims()));
            return Err(crate::Error::DimsMismatch { expected, found });
        }
        // SAFETY: both are borrowed whole, and have one layout.
        unsafe { self.storage.copy_from(&source.storage, Rows::one(0, 0, self.bound.size())) }
    }

    /// Waits for the work that uses it, and gives its memory back to the system. Dropping it does
    /// the same, but keeps the memory for reuse and cannot report an error.
    pub fn dispose(self) -> Result<()> {
        self.storage.dispose()
    }
}

impl<S: Schema> fmt::Debug for Buffer<S> {
    /// The contents, with long arrays cut short. It reads the buffer, so it may download.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Buffer");
        out.field("accelerator", &self.accelerator().name());
        match self.read() {
            Ok(view) => out.field("contents", &Shown(&view)).finish(),
            Err(error) => out.field("error", &error).finish(),
        }
    }
}
