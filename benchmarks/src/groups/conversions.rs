//! Conversions on the host, beside the `half` crate's for slices.

use crate::harness::{Row, Table, race};
use anyhow::{Result, ensure};
use bufschema::convert::{self, Float16};
use bufschema::prelude::*;
use half::slice::HalfFloatSliceExt;
use std::hint::black_box;

type Convert<A, B> = fn(&[A], &mut [B]) -> bufschema::Result<()>;

/// A length, with its targets for narrowing and for widening.
type Size = (usize, Option<f64>, Option<f64>);

const SIZES: [Size; 3] =
    [(4096, Some(3.0), Some(2.0)), (60_000, Some(3.0), Some(2.0)), (64 << 20, Some(4.0), Some(4.0))];

fn rows<T>(table: &mut Table, narrow: Convert<f32, T>, widen: Convert<T, f32>) -> Result<()>
where
    T: Float16 + Default + PartialEq,
    [T]: HalfFloatSliceExt,
{
    let threads = std::thread::available_parallelism()?.get();
    let host = format!("the host ({threads} threads)");
    let mut rng = fastrand::Rng::with_seed(1);
    for (len, narrowing, widening) in SIZES {
        // The targets beyond the cache are for 16 cores.
        let [narrowing, widening] =
            [narrowing, widening].map(|it| it.filter(|_| len < 1 << 20 || threads >= 16));
        let wide: Vec<_> = (0..len).map(|_| 200.0 * rng.f32() - 100.0).collect();
        let (mut ours, mut theirs) = (vec![T::default(); len], vec![T::default(); len]);
        let [our_time, their_time] = race([&mut || Ok(narrow(black_box(&wide), &mut ours)?), &mut || {
            theirs.convert_from_f32_slice(black_box(&wide));
            Ok(())
        }])?;
        ensure!(ours == theirs, "the narrowed values differ");
        let row = Row::new(format!("f32 to {}, {len} values", T::TYPE), our_time);
        table.add(&host, row.peer("half", their_time, narrowing));

        let (from, mut ours, mut theirs) = (ours, vec![0.0; len], wide);
        let [our_time, their_time] = race([&mut || Ok(widen(black_box(&from), &mut ours)?), &mut || {
            black_box(&from).convert_to_f32_slice(&mut theirs);
            Ok(())
        }])?;
        ensure!(ours == theirs, "the widened values differ");
        let row = Row::new(format!("{} to f32, {len} values", T::TYPE), our_time);
        table.add(&host, row.peer("half", their_time, widening));
    }
    Ok(())
}

/// From `f32`s on the host to `bf16`s on the device.
fn upload(table: &mut Table) -> Result<()> {
    let accelerator = &bufschema::default_accelerator()?;
    let wide: Vec<_> = (0..64 << 20).map(|index| (index % 251) as f32).collect();
    let mut narrow = vec![bf16::ZERO; wide.len()];
    let [ours, theirs] =
        race([&mut || Ok(BF16Array::from_f32(accelerator, &wide)?.put()?.wait()?), &mut || {
            narrow.convert_from_f32_slice(&wide);
            Ok(BF16Array::from_slice(accelerator, &narrow)?.put()?.wait()?)
        }])?;
    ensure!(BF16Array::from_f32(accelerator, &wide)?.to_f32()? == wide, "the uploaded values differ");
    let row = Row::new(format!("`BF16Array::from_f32`, {} values", wide.len()), ours);
    table.add(accelerator.name(), row.peer("half, then `from_slice`", theirs, None));
    Ok(())
}

pub fn run(table: &mut Table) -> Result<()> {
    rows(table, convert::f32_to_bf16, convert::bf16_to_f32)?;
    rows(table, convert::f32_to_f16, convert::f16_to_f32)?;
    upload(table)
}
