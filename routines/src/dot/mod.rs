//! The dot product.

use crate::error::same_size;
use crate::tuned::{self, GROUP, Kernels};
use crate::{Float, Result};
use bufschema::opencl::{Kernel, OpenCl};
use bufschema::{F32Array, Grid, Part};
use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

/// The sum of `x[i] * y[i]`. It waits for the result.
///
/// # Errors
/// The lengths differ, or the accelerators do.
pub fn dot<'a, 'b, T: Float>(x: impl Into<Part<'a, T>>, y: impl Into<Part<'b, T>>) -> Result<f32> {
    let (x, y) = (x.into(), y.into());
    same_size("dot", ("the length of `y`", y.len()), ("`x`", x.len()))?;
    let shares = match tuned::find::<Tuned<T>>(x.accelerator())? {
        Some(tuned) => tuned.shares(x, y)?,
        None => x.to_vec()?.into_iter().zip(y.to_vec()?).map(|(x, y)| x.to_f32() * y.to_f32()).collect(),
    };
    Ok(shares.into_iter().fold(0.0, |sum, share| sum + f64::from(share)) as f32)
}

struct Tuned<T> {
    kernel: Kernel,
    /// One sum for each work-group.
    shares: Mutex<F32Array>,
    element: PhantomData<T>,
}

impl<T: Float> Kernels for Tuned<T> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let kernel = tuned::program::<T>(cl, include_str!("dot.cl")).build()?.kernel("dot_shares")?;
        let shares = F32Array::create(cl, 8 * cl.device().compute_units)?.with_label("dot");
        Ok(Self { kernel, shares: Mutex::new(shares), element: PhantomData })
    }
}

impl<T: Float> Tuned<T> {
    fn shares(&self, x: Part<'_, T>, y: Part<'_, T>) -> Result<Vec<f32>> {
        let mut shares = self.shares.lock().unwrap_or_else(PoisonError::into_inner);
        let groups = x.len().div_ceil(32 * GROUP).clamp(1, shares.len());
        let mut shares = shares.part_mut().slice(..groups)?;
        let grid = Grid::new(groups * GROUP).group(GROUP);
        // SAFETY: it reads below the length that both parts have, and each group writes its own sum.
        unsafe { self.kernel.launch(grid, (x, y, x.len() as u64, &mut shares))? };
        Ok(shares.as_ref().to_vec()?)
    }
}
