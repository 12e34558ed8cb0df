use super::*;
use crate::{Float, Result};
use bufschema::Buffer;
pub(super) fn size(_: &'static str, _: &'static str, _: usize) -> Result<()> {
    Ok(())
}
pub(super) fn matrix<T: Float>(_: &'static str, m: &Buffer<Csr<T>>) -> Result<usize> {
    let p = m.parts().row_start;
    p.memo(|| Ok(p.to_vec()?.windows(2).map(|w| (w[1] - w[0]) as usize).max().unwrap_or(0))).map(|it| *it)
}
pub(super) fn indices<T: Float>(_: &'static str, _: &Buffer<SparseVector<T>>) -> Result<bool> {
    Ok(true)
}
pub(super) fn distinct_indices<T: Float>(_: &'static str, _: &Buffer<SparseVector<T>>) -> Result<bool> {
    Ok(true)
}
