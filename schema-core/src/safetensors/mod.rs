//! Buffers in safetensors files, ours and those of other programs.
//!
//! [`Buffer::save`] and [`Buffer::load`] cover a file that holds one buffer. [`Tensors`] picks a
//! buffer out of larger files, such as one layer of a model.

#[cfg(target_endian = "big")]
compile_error!("safetensors files are little-endian, and this target is not");

mod dims;
mod encoding;
mod header;
mod load;
mod precision;
mod save;
mod source;
mod tensors;

pub use tensors::Tensors;

use crate::{Accelerator, Buffer, Result, Schema};
use std::path::Path;

impl<S: Schema> Buffer<S> {
    /// Writes a safetensors file, with one tensor for each field. The file is replaced in one
    /// step, once it is whole and on the disk.
    ///
    /// # Errors
    /// The file cannot be written, or the buffer cannot be read. An old file is then as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save::to_file(self.storage(), path.as_ref())
    }

    /// Reads a safetensors file. The dims come from the shapes of its tensors.
    ///
    /// # Errors
    /// As for [`Tensors::open`] and [`Tensors::load`].
    pub fn load(accelerator: &dyn Accelerator, path: impl AsRef<Path>) -> Result<Self> {
        Tensors::open(path)?.load(accelerator)
    }

    /// The bytes that [`save`](Self::save) would write. [`Tensors::from_bytes`] reads them.
    pub fn to_safetensors(&self) -> Result<Vec<u8>> {
        save::to_vec(self.storage())
    }
}
