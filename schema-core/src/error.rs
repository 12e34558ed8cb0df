//! The one error type.

use std::sync::Arc;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. The message names the thing, the numbers and the way out.
///
/// `Debug` prints the message too, so that `main() -> Result` and `unwrap` stay readable.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    /// A dim is too large for the field that stores it.
    #[error("`{field}` is {value}, which does not fit its type {ty}: use a smaller dim or a wider type")]
    DimTooLarge { field: String, value: usize, ty: &'static str },

    /// A length is below zero.
    #[error("the length of `{field}` comes to {value}: it cannot be negative")]
    NegativeLength { field: String, value: i128 },

    /// A length expression divides by zero.
    #[error("the length of `{field}` divides by zero: give the divisor another value")]
    DivisionByZero { field: String },

    /// A length, an offset or a size is beyond what an address can hold.
    #[error("the size of `{field}` overflows with {dims}: use smaller dims")]
    Overflow { field: String, dims: String },

    /// A `Vec` or a slice is not as long as the place that it goes to or comes from.
    #[error("{what} has {found} elements, but {expected} are needed")]
    LengthMismatch { what: String, expected: usize, found: usize },

    /// A buffer cannot be copied into one of other dims.
    #[error("the source has {found}, but the destination has {expected}: `resize` one of them first")]
    DimsMismatch { expected: String, found: String },

    /// A range is not inside its array.
    #[error("the range {start}..{end} is not inside {what}, which has {len} elements")]
    OutOfRange { what: String, start: usize, end: usize, len: usize },

    /// A kernel left a tag that no variant has.
    #[error(
        "`{place}` holds the tag {tag}, which no variant of `{ty}` has: overwrite it with `set`, `fill` or `overwrite_field`"
    )]
    InvalidTag { place: String, ty: String, tag: i128 },

    /// Bytes are not those of a buffer of this schema.
    #[error("these {len} bytes are not a `{schema}`: {reason}")]
    InvalidBytes { schema: String, len: usize, reason: String },

    /// A file cannot be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: std::path::PathBuf, cause: Arc<std::io::Error> },

    /// A file is damaged, or is not in the safetensors format.
    #[error("{file}: {reason}")]
    InvalidFile { file: String, reason: String },

    /// A tensor is missing or damaged, or does not suit its field.
    #[error("{file}: the tensor `{name}` {reason}")]
    Tensor { file: String, name: String, reason: String },

    /// A buffer is larger than the device takes.
    #[error(
        "a buffer of {bytes} bytes is too large for {device}, whose largest is {limit} bytes: split the data"
    )]
    BufferTooLarge { bytes: usize, limit: usize, device: String },

    /// Memory ran out.
    #[error("out of memory on {place}, asking for {bytes} bytes: drop buffers that are no longer needed")]
    OutOfMemory { place: String, bytes: usize },

    /// A buffer was given to an accelerator that does not own it.
    #[error(
        "the buffer `{buffer}` belongs to another accelerator (on {owner}) than this one (on {user}): copy it over with `copy_to`"
    )]
    ForeignBuffer { buffer: String, owner: String, user: String },

    /// The work that should have produced these bytes failed.
    #[error("the contents of `{buffer}` were lost, and must be overwritten before use: {cause}")]
    Lost { buffer: String, cause: Arc<Error> },

    /// There is no driver, or no device.
    #[error("{reason}")]
    NoDevice { reason: String },

    /// The device cannot do what is asked.
    #[error("{device} {reason}")]
    Unsupported { device: String, reason: String },

    /// Source code cannot be given to the compiler.
    #[error("cannot build the program: {reason}")]
    Source { reason: String },

    /// The device's compiler refused the source.
    #[error("the program does not build on {device}:\n{log}")]
    Build { device: String, log: String },

    /// The device's compiler lays a type out differently than Rust does.
    #[error("the compiler of {device} disagrees with Rust, where {claim}")]
    LayoutMismatch { device: String, claim: String },

    /// A program has no kernel of this name.
    #[error("there is no kernel `{name}`; the program has: {}", if known.is_empty() { "none".into() } else { known.join(", ") })]
    UnknownKernel { name: String, known: Vec<String> },

    /// The arguments of a launch do not match the kernel's signature.
    #[error("kernel `{kernel}`: {reason}")]
    Argument { kernel: String, reason: String },

    /// The grid of a launch cannot be run.
    #[error("kernel `{kernel}`: {reason}")]
    Grid { kernel: String, reason: String },

    /// A Rust kernel does something that a device cannot, and that only its types show.
    #[error("kernel `{kernel}` is refused at {file}:{line}: {reason}")]
    Kernel { kernel: &'static str, file: &'static str, line: u32, reason: String },

    /// A Rust kernel came to where ordinary Rust would panic.
    #[error("kernel `{kernel}` faulted at {file}:{line}: {reason}")]
    Fault { kernel: &'static str, file: &'static str, line: u32, reason: &'static str },

    /// A driver call, or a command that it queued, failed.
    #[error("{action} failed with {name} ({code})")]
    Driver { action: String, name: &'static str, code: i32 },
}

impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
