//! A matrix in the packing that suits repeated products.

use super::blocks::Blocks;
use super::slices::Slices;
use super::{Csr, CsrDims, check, spmv};
use crate::{Float, Result};
use bufschema::{Buffer, Part, PartMut};

/// How a [`PreparedCsr`] holds its entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Packing {
    /// Neighbouring rows share their diagonals, so an entry is only a value.
    Diagonals,
    /// Neighbouring rows have nearby columns, so an entry is a value and 16 bits.
    NearColumns,
    /// Columns are scattered, so a product first sorts the elements of `x` out to the entries.
    ColumnBlocks,
    /// As in [`Csr`], since no other packing would be faster.
    Rows,
}

enum Form<T: Float> {
    Diagonals(Slices<T, false>),
    NearColumns(Slices<T, true>),
    ColumnBlocks(Box<Blocks<T>>),
    Rows(Buffer<Csr<T>>),
}

/// A copy of a matrix, packed once for many products. Later changes to the matrix do not reach it.
pub struct PreparedCsr<T: Float> {
    dims: CsrDims,
    form: Form<T>,
}

impl<T: Float> PreparedCsr<T> {
    /// Checks a matrix, and packs it on the accelerator that holds it.
    ///
    /// # Errors
    /// An offset or a column is wrong, or memory ran out.
    pub fn new(matrix: &Buffer<Csr<T>>) -> Result<Self> {
        let (dims, longest) = (matrix.dims(), check::matrix("PreparedCsr::new", matrix)?);
        let form = match Self::slices(matrix, longest)? {
            Some(form) => form,
            None => match Blocks::pack(matrix, longest)? {
                Some(blocks) => Form::ColumnBlocks(Box::new(blocks)),
                None => Form::Rows(matrix.copy_to(matrix.accelerator())?),
            },
        };
        Ok(Self { dims, form })
    }

    /// The packing in slices that a product reads least of, if it beats the matrix as it is.
    fn slices(matrix: &Buffer<Csr<T>>, longest: usize) -> Result<Option<Form<T>>> {
        // One item goes through each row, so a long row would outlast all the others together.
        if longest > (matrix.dims().nnz >> 16).max(64) {
            return Ok(None);
        }
        let plain = matrix.bound().size();
        let diagonals = Slices::pack(matrix, plain)?;
        let near = Slices::pack(matrix, diagonals.as_ref().map_or(plain, Slices::bytes))?;
        Ok(near.map(Form::NearColumns).or(diagonals.map(Form::Diagonals)))
    }

    /// The dims of the matrix.
    pub fn dims(&self) -> CsrDims {
        self.dims
    }

    /// The packing that was picked.
    pub fn packing(&self) -> Packing {
        match self.form {
            Form::Diagonals(_) => Packing::Diagonals,
            Form::NearColumns(_) => Packing::NearColumns,
            Form::ColumnBlocks(_) => Packing::ColumnBlocks,
            Form::Rows(_) => Packing::Rows,
        }
    }

    /// `y = alpha * self * x + beta * y`. With a `beta` of 0, what `y` held is ignored.
    ///
    /// # Errors
    /// A length does not match the matrix.
    pub fn spmv<'a, O: Float>(
        &self,
        alpha: f32,
        x: impl Into<Part<'a, T>>,
        beta: f32,
        y: impl Into<PartMut<'a, O>>,
    ) -> Result<()> {
        let (x, y) = (x.into(), y.into());
        spmv::check_lengths(self.dims, x.len(), y.len())?;
        match &self.form {
            // SAFETY: the lengths were just checked.
            Form::Diagonals(slices) => unsafe { slices.multiply((alpha, beta), x, y) },
            // SAFETY: the same.
            Form::NearColumns(slices) => unsafe { slices.multiply((alpha, beta), x, y) },
            // SAFETY: the same.
            Form::ColumnBlocks(blocks) => unsafe { blocks.multiply((alpha, beta), x, y) },
            Form::Rows(matrix) => spmv::spmv(alpha, matrix, x, beta, y),
        }
    }
}

impl<T: Float> std::fmt::Debug for PreparedCsr<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PreparedCsr").field("dims", &self.dims).field("packing", &self.packing()).finish()
    }
}
