//! The simplest kernel, which shows the bandwidth that one can reach, and the cost of a launch.

use crate::harness::{Row, Table, race, size};
use anyhow::{Result, ensure};
use bufschema::opencl::DeviceKind;
use bufschema::prelude::*;
use std::time::Duration;

#[kernel]
fn saxpy(a: f32, #[each] x: &f32, #[each] y: &mut f32) {
    *y += a * *x;
}

fn ones(accelerator: &dyn Accelerator, len: usize) -> Result<F32Array> {
    let mut array = F32Array::create(accelerator, len)?;
    array.fill(1.0)?;
    Ok(array)
}

/// `saxpy` moves three arrays' bytes, so the copy is of one and a half.
pub fn beside_a_copy(table: &mut Table, cl: &OpenCl) -> Result<()> {
    const QUEUED: u32 = 4;
    let target = (cl.device().kind != DeviceKind::Cpu).then_some(0.95);
    for (len, target) in [(4_000_037, None), (1 << 26, target)] {
        let (x, mut y, mut sum) = (ones(cl, len)?, ones(cl, len)?, 1);
        let (from, mut to) = (ones(cl, len * 3 / 2)?, ones(cl, len * 3 / 2)?);
        let [ours, copy] = race([
            &mut || {
                sum += 2 * QUEUED;
                (0..QUEUED).try_for_each(|_| saxpy::launch(cl, len, (2.0, &x, &mut y)).map(drop))?;
                Ok(cl.finish()?)
            },
            &mut || {
                (0..QUEUED).try_for_each(|_| to.copy_from(&from))?;
                Ok(cl.finish()?)
            },
        ])?
        .map(|time| time / QUEUED);
        ensure!(y.read()?.array.iter().all(|it| *it == sum as f32), "saxpy is wrong");
        let rate = 12.0 * len as f64 / ours.as_secs_f64() / 1e9;
        let row = Row::new(format!("saxpy, arrays of {} ({rate:.0} GB/s)", size(4 * len)), ours);
        table.add(cl.name(), row.limit("a copy that moves as much", copy, target));
    }
    Ok(())
}

pub fn small_launch(host: &Host) -> Result<Row> {
    let (x, mut y, mut sum) = (ones(host, 100)?, ones(host, 100)?, 1.0_f32);
    let [ours] = race([&mut || {
        sum += 2.0;
        Ok(saxpy::launch(host, 100, (2.0, &x, &mut y))?.wait()?)
    }])?;
    ensure!(y.read()?.array == [sum; 100], "saxpy is wrong");
    Ok(Row::new("A launch of 100 items", ours).peer("the aim", Duration::from_micros(1), 1.0))
}
