//! The stock sparse schemas.

use bufschema::Schema;

/// A vector that stores only some of its elements. The indices may come in any order.
#[derive(Schema, Clone, Debug, PartialEq)]
pub struct SparseVector<T> {
    /// The length of the dense vector that it stands for.
    #[schema(dim)]
    pub size: u32,
    /// The number of stored entries.
    pub nnz: u32,
    /// The position of each entry, below `size`.
    #[schema(len = nnz)]
    pub index: Vec<u32>,
    /// The value of each entry.
    #[schema(len = nnz)]
    pub value: Vec<T>,
}

/// A matrix in compressed sparse row form. A row's columns may come in any order, and the values
/// of a repeated column add up.
#[derive(Schema, Clone, Debug, PartialEq)]
pub struct Csr<T> {
    /// The number of rows.
    pub rows: u32,
    /// The number of columns.
    #[schema(dim)]
    pub columns: u32,
    /// The number of stored entries.
    pub nnz: u32,
    /// Row `r` has the entries `row_start[r]..row_start[r + 1]`. It rises from 0 to `nnz`.
    #[schema(len = rows + 1)]
    pub row_start: Vec<u32>,
    /// The column of each entry, below `columns`.
    #[schema(len = nnz)]
    pub column: Vec<u32>,
    /// The value of each entry.
    #[schema(len = nnz)]
    pub value: Vec<T>,
}
