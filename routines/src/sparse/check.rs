//! Checks offsets and indices, once for each time that they are written. Tuned kernels rely on it.

use super::{Csr, CsrDims, Flaw, SparseVector, survey};
use crate::error::within_limit;
use crate::{Error, Float, Result};
use bufschema::{Buffer, Part};

fn element(part: Part<'_, u32>, index: usize) -> Result<usize> {
    Ok(part.slice(index..=index)?.value()? as usize)
}

/// Gives the length of the longest row.
pub(super) fn matrix<T: Float>(routine: &'static str, matrix: &Buffer<Csr<T>>) -> Result<usize> {
    let (CsrDims { rows, columns, nnz }, parts) = (matrix.dims(), matrix.parts());
    let (row_start, column) = (parts.row_start, parts.column);
    within_limit(routine, "the number of rows", rows)?;
    within_limit(routine, "the number of columns", columns)?;
    within_limit(routine, "the number of entries", nnz)?;
    let refuse = |flaw| Err(Error::Sparse { routine, buffer: matrix.label().into(), flaw });

    let offsets = row_start.memo(|| survey::offsets(row_start))?;
    if let Some(row) = offsets.first_decrease {
        let (start, end) = (element(row_start, row)?, element(row_start, row + 1)?);
        return refuse(Flaw::OffsetsDecrease { row, start, end });
    }
    for (position, found, expected) in [(0, offsets.first, 0), (rows, offsets.last, nnz)] {
        if found != expected {
            return refuse(Flaw::WrongOffset { position, found, expected });
        }
    }
    if let Some(entry) = column.memo(|| survey::indices(column, columns))?.first_outside {
        let row = row_start.to_vec()?.partition_point(|&start| start as usize <= entry) - 1;
        return refuse(Flaw::ColumnOutOfRange { row, entry, column: element(column, entry)?, columns });
    }
    Ok(offsets.longest_row)
}

/// Says whether the indices rise.
pub(super) fn indices<T: Float>(routine: &'static str, vector: &Buffer<SparseVector<T>>) -> Result<bool> {
    let (dims, index) = (vector.dims(), vector.parts().index);
    within_limit(routine, "the size of `x`", dims.size)?;
    within_limit(routine, "the number of entries", dims.nnz)?;
    let found = index.memo(|| survey::indices(index, dims.size))?;
    let Some(entry) = found.first_outside else { return Ok(found.rise) };
    let flaw = Flaw::IndexOutOfRange { entry, index: element(index, entry)?, size: dims.size };
    Err(Error::Sparse { routine, buffer: vector.label().into(), flaw })
}

/// [`indices`], for a routine that writes at them: two writes to one place would race.
pub(super) fn distinct_indices<T: Float>(
    routine: &'static str,
    vector: &Buffer<SparseVector<T>>,
) -> Result<bool> {
    if indices(routine, vector)? {
        return Ok(true);
    }
    let part = vector.parts().index;
    let Some(index) = part.memo(|| survey::repeats(part, vector.dims().size))?.least else {
        return Ok(false);
    };
    let mut places = part.to_vec()?.into_iter().enumerate().filter(|(_, it)| *it as usize == index);
    let entries = [(); 2].map(|()| places.next().map_or(0, |(entry, _)| entry));
    Err(Error::Sparse {
        routine,
        buffer: vector.label().into(),
        flaw: Flaw::RepeatedIndex { index, entries },
    })
}
