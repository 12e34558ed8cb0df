//! Launches the tiled kernels. Each variant is built when a product first needs it.

use super::tiling::{self, Plan, Tiling};
use super::{MatrixRef, Product};
use crate::error::within_limit;
use crate::tuned::{self, GROUP, Kernels};
use crate::{Float, Result, scratch};
use bufschema::opencl::{Kernel, OpenCl};
use bufschema::{Grid, Part, PartMut};
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

/// How an operand lies in memory. See `frame.cl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operand {
    along_k: bool,
    aligned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    tiling: &'static Tiling,
    operands: [Operand; 2],
}

/// The kernels from `T` to `U`.
pub(super) struct Tiled<T, U> {
    cl: OpenCl,
    pub(super) tilings: Vec<&'static Tiling>,
    built: Mutex<HashMap<Variant, Arc<Kernel>>>,
    types: PhantomData<(T, U)>,
}

impl<T: Float, U: Float> Kernels for Tiled<T, U> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let has_tensor_cores = size_of::<T>() == 2 && tuned::nvidia(cl) >= 8;
        let tilings = tiling::for_device(cl.device(), has_tensor_cores);
        Ok(Self { cl: cl.clone(), tilings, built: Mutex::default(), types: PhantomData })
    }
}

impl<T: Float, U: Float> Tiled<T, U> {
    /// The matrices were checked, and `product` describes them.
    pub(super) fn run(
        &self,
        product: Product,
        batches: usize,
        a: MatrixRef<'_, T>,
        b: MatrixRef<'_, T>,
        c: PartMut<'_, U>,
    ) -> Result<()> {
        let plan = tiling::plan(&self.tilings, self.cl.device().compute_units, &product, batches);
        self.follow(plan, product, batches, [a, b], c)
    }

    pub(super) fn follow(
        &self,
        Plan { tiling, splits, split_steps }: Plan,
        product: Product,
        batches: usize,
        [a, b]: [MatrixRef<'_, T>; 2],
        c: PartMut<'_, U>,
    ) -> Result<()> {
        let operands = [(a.layout, !a.layout.is_transposed), (b.layout, b.layout.is_transposed)];
        let operands = operands.map(|(it, along_k)| Operand {
            along_k,
            aligned: (it.width | it.stride | it.batch_stride).is_multiple_of(tiling.run()),
        });
        let variant = Variant { tiling, operands };
        let inputs = (a.elements.slice(..a.layout.extent())?, b.elements.slice(..b.layout.extent())?);
        if splits == 1 {
            return self.launch(variant, product, batches, inputs, c);
        }

        let product = Product { splits: splits as u32, split_steps: split_steps as u32, ..product };
        let (n, size) = (u64::from(product.n), u64::from(product.m) * u64::from(product.n));
        let to_parts = Product { c_stride: n, c_batch: size, alpha: 1.0, beta: 0.0, ..product };
        let (to_f32, join) = (self.cl.kept(Tiled::<T, f32>::build)?, self.cl.kept(Join::<U>::build)?);
        // Only products with few tiles are split, which bounds this.
        let count = size as usize * batches;
        scratch::with(a.elements.accelerator(), count * splits, |mut parts| {
            to_f32.launch(variant, to_parts, batches, inputs, parts.as_mut())?;
            let grid = Grid::new(count).group(GROUP).round_up();
            // SAFETY: `parts` holds every split, and each item writes one element of the checked `c`.
            unsafe { join.0.launch(grid, (parts.as_ref(), c, product, count as u32))? };
            Ok(())
        })
    }

    fn launch(
        &self,
        variant: Variant,
        product: Product,
        batches: usize,
        (a, b): (Part<'_, T>, Part<'_, T>),
        c: PartMut<'_, U>,
    ) -> Result<()> {
        let (tiling, layers) = (variant.tiling, batches * product.splits as usize);
        let groups = tiling.tiles(&product).saturating_mul(layers);
        within_limit("gemm", "the number of tiles", groups)?;
        let grid = Grid::new(groups.saturating_mul(tiling.items())).group(tiling.items());
        // SAFETY: the kernel guards every edge of the matrices, which are inside their parts, and
        // each group writes a tile of its own.
        unsafe { self.kernel(variant)?.launch(grid, (a, b, c, product))? };
        Ok(())
    }

    fn kernel(&self, variant: Variant) -> Result<Arc<Kernel>> {
        let built = || self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kernel) = built().get(&variant) {
            return Ok(kernel.clone());
        }
        let Variant { tiling, operands: [a, b] } = variant;
        let source = [include_str!("frame.cl"), tiling.source()].concat();
        let mut program =
            tuned::program::<T>(&self.cl, &source).declare::<Product>().define("OUT", U::C_NAME);
        let flags = [
            ("A_ALONG_K", a.along_k),
            ("A_ALIGNED", a.aligned),
            ("B_ALONG_K", b.along_k),
            ("B_ALIGNED", b.aligned),
        ];
        for (name, value) in tiling.macros().into_iter().chain(flags.map(|(name, on)| (name, on.into()))) {
            program = program.define(name, value);
        }
        let kernel = Arc::new(program.build()?.kernel("gemm")?);
        Ok(built().entry(variant).or_insert(kernel).clone())
    }
}

struct Join<U>(Kernel, PhantomData<U>);

impl<U: Float> Kernels for Join<U> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let program = tuned::program::<U>(cl, include_str!("join.cl")).declare::<Product>().build()?;
        Ok(Self(program.kernel("join")?, PhantomData))
    }
}
