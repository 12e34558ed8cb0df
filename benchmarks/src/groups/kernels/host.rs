//! Each example without barriers on `Host`, beside a `rayon` loop and the same kernel on OpenCL's
//! CPU device.

use super::{Loop, black_scholes, life, mandelbrot, nbody, path_tracer, saxpy};
use crate::harness::{Row, Table, race};
use anyhow::Result;
use bufschema::opencl::Device;
use bufschema::prelude::*;

fn rows<E: Loop>(table: &mut Table, host: &Host, cl: &OpenCl) -> Result<()> {
    for size in E::SIZES[0] {
        let (example, on_cl) = (E::new(host, size)?, E::new(cl, size)?);
        let (mut ours, mut cl_results) = (example.results(host)?, example.results(cl)?);
        let mut plain = ours.to_vec()?;
        let [native, rayon] =
            race([&mut || Ok(example.launch(host, &mut ours)?.wait()?), &mut || example.rayon(&mut plain)])?;
        // On its own, since the threads of one pool spin for a while when they run out of work.
        let [opencl] = race([&mut || Ok(on_cl.launch(cl, &mut cl_results)?.wait()?)])?;
        example.check(&ours, &plain, "a rayon loop")?;
        example.check(&cl_results, &plain, "a rayon loop")?;
        let row = Row::new(example.title(), native).peer("rayon", rayon, 0.95);
        table.add(host.name(), row.limit("OpenCL on the CPU", opencl, None));
    }
    Ok(())
}

pub fn run(table: &mut Table) -> Result<()> {
    let (host, cl) = (&Host::new(), &OpenCl::builder().device(Device::find("cpu")?).build()?);
    table.add(host.name(), saxpy::small_launch(host)?);
    rows::<life::Life>(table, host, cl)?;
    rows::<black_scholes::BlackScholes>(table, host, cl)?;
    rows::<mandelbrot::Mandelbrot>(table, host, cl)?;
    rows::<nbody::NBody>(table, host, cl)?;
    rows::<path_tracer::PathTracer>(table, host, cl)
}
