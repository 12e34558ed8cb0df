//! What can be wrong inside a sparse matrix or vector.

/// The first wrong offset or index, in an [`Error::Sparse`](crate::Error::Sparse). Rows, columns
/// and entries count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Flaw {
    /// A row ends before it starts.
    #[error("row {row} starts at {start} but ends at {end}: `row_start` must never decrease")]
    OffsetsDecrease { row: usize, start: usize, end: usize },

    /// The first offset is not 0, or the last is not the number of entries.
    #[error("`row_start[{position}]` is {found}, not {expected}: the offsets must run from 0 to `nnz`")]
    WrongOffset { position: usize, found: usize, expected: usize },

    /// An entry is outside its matrix.
    #[error("entry {entry}, in row {row}, has column {column}, which must be below `columns`, {columns}")]
    ColumnOutOfRange { row: usize, entry: usize, column: usize, columns: usize },

    /// An entry is outside its vector.
    #[error("entry {entry} has index {index}, which must be below `size`, {size}")]
    IndexOutOfRange { entry: usize, index: usize, size: usize },

    /// Two entries of a vector would be written to one place.
    #[error("entries {} and {} both have index {index}: merge them", entries[0], entries[1])]
    RepeatedIndex { index: usize, entries: [usize; 2] },
}
