//! The one error type.

/// The result of a routine.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. `Debug` prints the message too.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    /// A buffer, a transfer or a launch failed.
    #[error(transparent)]
    Accelerator(#[from] bufschema::Error),

    /// The sizes of the arguments do not fit together.
    #[error("{routine}: {what} is {found}, but {expected} is needed to match {source_of_size}")]
    Shape {
        routine: &'static str,
        what: &'static str,
        found: usize,
        source_of_size: &'static str,
        expected: usize,
    },

    /// A sparse matrix or vector holds a wrong offset or index.
    #[error("{routine}: in `{buffer}`, {flaw}")]
    Sparse { routine: &'static str, buffer: String, flaw: crate::sparse::Flaw },

    /// The rows of a dense matrix overlap.
    #[error(
        "the stride of `{matrix}` is {stride}, but its stored rows have {width} elements: use at least that"
    )]
    Stride { matrix: &'static str, stride: usize, width: usize },

    /// A dense matrix reaches beyond its buffer.
    #[error("`{matrix}` spans {needed} elements, but its buffer has {len}: check its shape and strides")]
    MatrixTooShort { matrix: &'static str, needed: usize, len: usize },

    /// The matrices of a batch of results overlap.
    #[error(
        "the results start {stride} elements apart, so they overlap: use a batch stride of {needed} or more"
    )]
    BatchesOverlap { stride: usize, needed: usize },

    /// A size is beyond what a routine indexes.
    #[error("{routine}: {what} is {found}, and the limit is {limit}: split the work")]
    TooLarge { routine: &'static str, what: &'static str, found: usize, limit: usize },
}

impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// Checks that two sizes, each with its name, are equal.
pub(crate) fn same_size(
    routine: &'static str,
    (what, found): (&'static str, usize),
    (source_of_size, expected): (&'static str, usize),
) -> Result<()> {
    if found == expected {
        Ok(())
    } else {
        Err(Error::Shape { routine, what, found, source_of_size, expected })
    }
}

/// Checks that a size fits a kernel's `int`, so that the sum of two fits a `u32`.
pub(crate) fn within_limit(routine: &'static str, what: &'static str, found: usize) -> Result<()> {
    let limit = i32::MAX as usize;
    if found <= limit { Ok(()) } else { Err(Error::TooLarge { routine, what, found, limit }) }
}
