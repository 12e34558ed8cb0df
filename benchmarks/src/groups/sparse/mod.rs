//! The sparse routines beside cuSPARSE, and on `Host` beside `sprs`.

pub mod host;
pub mod inputs;
pub mod products;
pub mod spmv;
pub mod vectors;

use crate::harness::{Row, Table, race};
use crate::peers::cuda;
use crate::peers::cusparse::{Call, Cusparse};
use anyhow::{Context, Result};
use bufschema::prelude::*;
use std::time::{Duration, Instant};

/// The calls that are queued before each wait, as in a solver.
const QUEUED: u32 = 16;

/// A device, and cuSPARSE if it runs there.
struct Arena {
    cl: OpenCl,
    cusparse: Option<Cusparse>,
}

fn queue(mut work: impl FnMut() -> Result<()>, wait: impl FnOnce() -> Result<()>) -> Result<()> {
    (0..QUEUED).try_for_each(|_| work())?;
    wait()
}

impl Arena {
    fn new() -> Result<Self> {
        let cl = OpenCl::new()?;
        Ok(Self { cusparse: cuda::runs_on(cl.device()).then(Cusparse::new).transpose()?, cl })
    }

    /// Inputs shrink by this much on a CPU. It is a cube, as stencils need.
    fn shrink(&self) -> usize {
        if self.cl.device().kind == opencl::DeviceKind::Gpu { 1 } else { 512 }
    }

    /// cuSPARSE with its copy of the inputs, if it runs here.
    fn upload<D>(&self, copy: impl FnOnce() -> Result<D>) -> Result<Option<(Cusparse, D)>> {
        self.cusparse.map(|cusparse| Ok((cusparse, copy()?))).transpose()
    }

    /// The time of one call of ours, and of one of cuSPARSE's.
    fn race(&self, mut ours: impl FnMut() -> Result<()>, theirs: Option<&mut Call<'_>>) -> Result<Times> {
        let ours = &mut || queue(&mut ours, || Ok(self.cl.finish()?));
        let Some(theirs) = theirs else { return Ok(Times { ours: race([ours])?[0] / QUEUED, theirs: None }) };
        let [ours, theirs] = race([ours, &mut || queue(&mut *theirs, cuda::synchronize)])?;
        Ok(Times { ours: ours / QUEUED, theirs: Some(theirs / QUEUED) })
    }

    fn add(&self, table: &mut Table, row: Row) {
        table.add(self.cl.name(), row);
    }
}

#[derive(Clone, Copy)]
struct Times {
    ours: Duration,
    theirs: Option<Duration>,
}

impl Times {
    fn row(self, work: String, target: impl Into<Option<f64>>) -> Row {
        let row = Row::new(work, self.ours);
        match self.theirs {
            Some(theirs) => row.peer("cuSPARSE", theirs, target),
            None => row,
        }
    }
}

/// The fastest of cuSPARSE's algorithms that take this input.
fn fastest<'a>(algorithms: &[i32], set_up: impl Fn(i32) -> Result<Call<'a>>) -> Result<Call<'a>> {
    let trial = |&algorithm: &i32| -> Result<_> {
        let mut call = set_up(algorithm)?;
        call().and_then(|()| cuda::synchronize())?;
        let start = Instant::now();
        queue(&mut call, cuda::synchronize)?;
        Ok((start.elapsed(), call))
    };
    let best = algorithms.iter().flat_map(trial).min_by_key(|(time, _)| *time);
    Ok(best.context("none of cuSPARSE's algorithms takes this input")?.1)
}
