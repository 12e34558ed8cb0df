//! What the tuned sparse kernels share.

use crate::Float;
use crate::tuned::{self, GROUP};
use bufschema::Grid;
use bufschema::opencl::{OpenCl, ProgramBuilder};

/// The most entries, and the most rows, that a group holds at once.
pub(super) const TILE: usize = 8 * GROUP;

/// Starts a program that has `program.cl`, with inputs of `T` and an output of `O`.
pub(super) fn start<T: Float, O: Float>(cl: &OpenCl, source: &str) -> ProgramBuilder {
    let source = [&*sweep::src(include_str!("program.cl")), "#line 1\n", &*sweep::src(source)].concat();
    sweep::apply(tuned::program::<T>(cl, &source).define("O", O::C_NAME).define("TILE", tile()))
}

pub(super) fn tile() -> usize {
    sweep::get("TILE", TILE)
}

/// A grid of this many groups.
pub(super) fn groups(count: usize) -> Grid {
    Grid::new(count * GROUP).group(GROUP)
}

/// A grid of whole groups with at least this many items.
pub(super) fn items(count: usize) -> Grid {
    groups(count.div_ceil(GROUP))
}

#[allow(missing_docs)]
pub mod sweep {
    use std::{any::*, sync::*};
    pub static KNOBS: Mutex<Vec<(&'static str, usize)>> = Mutex::new(Vec::new());
    pub fn get(name: &str, default: usize) -> usize {
        KNOBS.lock().unwrap().iter().find(|it| it.0 == name).map_or(default, |it| it.1)
    }
    pub fn src(s: &str) -> String {
        match std::env::var("SRC") {
            Ok(d) => std::fs::read_to_string(format!("{d}/{}", &s.lines().next().unwrap()[2..])).unwrap(),
            _ => s.into(),
        }
    }
    pub fn apply(b: super::ProgramBuilder) -> super::ProgramBuilder {
        KNOBS
            .lock()
            .unwrap()
            .iter()
            .filter(|it| it.0.chars().all(|c| !c.is_lowercase()))
            .fold(b, |b, it| b.define(it.0, it.1))
    }
    pub(crate) fn find<K: crate::tuned::Kernels>(
        a: &dyn bufschema::Accelerator,
    ) -> crate::Result<Option<Arc<K>>> {
        static ALL: Mutex<Vec<(Vec<(&'static str, usize)>, Arc<dyn Any + Send + Sync>)>> =
            Mutex::new(Vec::new());
        let knobs: Vec<_> = KNOBS
            .lock()
            .unwrap()
            .iter()
            .copied()
            .filter(|it| it.0.chars().all(|c| !c.is_lowercase()))
            .collect();
        if knobs.is_empty() {
            return crate::tuned::find(a);
        }
        let mut all = ALL.lock().unwrap();
        if let Some(it) = all.iter().find(|it| it.1.is::<K>() && it.0 == knobs) {
            return Ok(it.1.clone().downcast().ok());
        }
        let k = Arc::new(K::build(a.as_any().downcast_ref().unwrap())?);
        all.push((knobs, k.clone()));
        Ok(Some(k))
    }
}

/// One kernel for each number of neighbouring elements that an item can load at once, built when
/// first needed. The source has that number as `WIDTH`.
pub(super) struct ByWidth<T, O> {
    cl: OpenCl,
    name: &'static str,
    source: &'static str,
    kernels: [std::sync::OnceLock<bufschema::Result<bufschema::opencl::Kernel>>; 4],
    types: std::marker::PhantomData<(T, O)>,
}

impl<T: Float, O: Float> ByWidth<T, O> {
    pub(super) fn new(cl: &OpenCl, name: &'static str, source: &'static str) -> Self {
        Self { cl: cl.clone(), name, source, kernels: Default::default(), types: std::marker::PhantomData }
    }

    /// The kernel for dense rows of this length, and its width.
    pub(super) fn get(&self, len: usize) -> bufschema::Result<(&bufschema::opencl::Kernel, usize)> {
        let log = (len | (sweep::get("bytes", 16) / size_of::<T>())).trailing_zeros() as usize;
        let build =
            || start::<T, O>(&self.cl, self.source).define("WIDTH", 1 << log).build()?.kernel(self.name);
        Ok((self.kernels[log].get_or_init(build).as_ref().map_err(Clone::clone)?, 1 << log))
    }
}
