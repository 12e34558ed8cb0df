//! The dot product.

use crate::error::same_size;
use crate::tuned::{self, GROUP, Kernels};
use crate::{Float, Result, scratch};
use bufschema::kernel::Number;
use bufschema::opencl::Kernel;
use bufschema::prelude::*;
use std::marker::PhantomData;

/// The sum of `x[i] * y[i]`. It waits for the result.
///
/// # Errors
/// The lengths differ, or the accelerators do.
pub fn dot<'a, 'b, T: Float>(x: impl Into<Part<'a, T>>, y: impl Into<Part<'b, T>>) -> Result<f32> {
    let (x, y) = (x.into(), y.into());
    same_size("dot", ("the length of `y`", y.len()), ("`x`", x.len()))?;
    let (accelerator, len) = (x.accelerator(), x.len());
    let tuned = tuned::find::<Tuned<T>>(accelerator)?;
    let count = tuned.as_ref().map_or(len.div_ceil(SPAN), |it| len.div_ceil(32 * GROUP).min(it.most_groups));
    scratch::with::<f32, _>(accelerator, count, |mut shares| {
        match tuned {
            // SAFETY: it reads below the length that both parts have, and each group writes its own share.
            Some(tuned) => unsafe {
                tuned.kernel.launch(Grid::new(count * GROUP).group(GROUP), (x, y, len as u64, &mut shares))?
            },
            None => dot_runs::launch::<T>(accelerator, Grid::new(count).group(1), (x, y, &mut shares))?,
        };
        Ok(shares.as_ref().to_vec()?.into_iter().fold(0.0, |sum, share| sum + f64::from(share)) as f32)
    })
}

/// The elements for each item of the portable version.
const SPAN: usize = 1 << 13;

/// So many sums are kept apart, which makes vectors of them.
const LANES: usize = 32;

#[kernel]
fn dot_runs<T: Number>(item: Item, x: &[T], y: &[T], #[each] share: &mut f32) {
    let first = item.index() * SPAN;
    let len = SPAN.min(x.len() - first);
    let mut lanes = [0.0_f32; LANES];
    for row in 0..len / LANES {
        let start = first + row * LANES;
        let (x, y) = (&x[start..start + LANES], &y[start..start + LANES]);
        for lane in 0..LANES {
            lanes[lane] += x[lane].cast::<f32>() * y[lane].cast::<f32>();
        }
    }
    let mut sum = 0.0;
    for index in first + len / LANES * LANES..first + len {
        sum += x[index].cast::<f32>() * y[index].cast::<f32>();
    }
    for lane in lanes {
        sum += lane;
    }
    *share = sum;
}

struct Tuned<T> {
    kernel: Kernel,
    most_groups: usize,
    element: PhantomData<T>,
}

impl<T: Float> Kernels for Tuned<T> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let kernel = tuned::program::<T>(cl, include_str!("dot.cl")).build()?.kernel("dot_shares")?;
        Ok(Self { kernel, most_groups: 8 * cl.device().compute_units, element: PhantomData })
    }
}
