//! Routines that pass over memory once, beside a device-to-device copy that reads and writes as many
//! bytes in all. Each call is waited for.

use crate::harness::{Row, Table, race, size};
use anyhow::{Result, ensure};
use bufschema::kernel::Number;
use bufschema::opencl::DeviceKind;
use bufschema::prelude::*;
use bufschema_routines::{Float, Reduction, Summand, convert, dot, exclusive_scan, reduce};

struct Bench<'a> {
    table: &'a mut Table,
    accelerator: &'a dyn Accelerator,
    len: usize,
}

impl Bench<'_> {
    /// Values from 0 to 3, on the device and on the host.
    fn input<T: Element>(&self, from: fn(u8) -> T) -> Result<(Buffer<Array<T>>, Vec<u8>)> {
        let mut values = vec![0; self.len];
        fastrand::Rng::with_seed(1).fill(&mut values);
        values.iter_mut().for_each(|value| *value &= 3);
        let elements: Vec<_> = values.iter().map(|&value| from(value)).collect();
        Ok((Buffer::from_slice(self.accelerator, &elements)?, values))
    }

    fn time(
        &self,
        name: &str,
        bytes: usize,
        target: f64,
        mut work: impl FnMut() -> Result<()>,
    ) -> Result<Row> {
        let accelerator = self.accelerator;
        let (mut from, mut to) =
            (U8Array::create(accelerator, bytes / 2)?, U8Array::create(accelerator, bytes / 2)?);
        from.fill(1)?;
        let [ours, copy] = race([&mut || work().and_then(|()| Ok(accelerator.finish()?)), &mut || {
            to.copy_from(&from)?;
            Ok(accelerator.finish()?)
        }])?;
        let rate = bytes as f64 / ours.as_secs_f64() / 1e9;
        Ok(Row::new(format!("{name}, {} ({rate:.0} GB/s)", size(bytes)), ours).limit("a copy", copy, target))
    }

    fn add(&mut self, row: Row) -> Result<()> {
        self.table.add(self.accelerator.name(), row);
        Ok(())
    }

    fn convert<T: Float, U: Float>(&mut self) -> Result<()> {
        let (from, values) = self.input(|value| T::from_f32(value.into()))?;
        let mut to = Buffer::<Array<U>>::create(self.accelerator, self.len)?;
        let (name, bytes) =
            (format!("`convert` {} to {}", T::TYPE, U::TYPE), size_of::<T>() + size_of::<U>());
        let row = self.time(&name, bytes * self.len, 0.9, || Ok(convert(&from, &mut to)?))?;
        let is_right = |(found, value): (&U, u8)| found.to_f32() == f32::from(value);
        ensure!(to.to_vec()?.iter().zip(values).step_by(101).all(is_right), "{name} is wrong");
        self.add(row)
    }

    fn dot<T: Float>(&mut self) -> Result<()> {
        let (x, values) = self.input(|value| T::from_f32(value.into()))?;
        let (y, mut found) = (x.copy_to(self.accelerator)?, 0.0);
        let row = self.time(&format!("`dot` {}", T::TYPE), 2 * size_of::<T>() * self.len, 0.9, || {
            found = dot(&x, &y)?;
            Ok(())
        })?;
        let expected = values.iter().map(|&value| u64::from(value * value)).sum::<u64>() as f32;
        ensure!((found / expected - 1.0).abs() < 1e-6, "`dot` gave {found}, not {expected}");
        self.add(row)
    }

    fn reduce<T: Summand>(&mut self, how: Reduction) -> Result<()> {
        let ((x, values), mut found) = (self.input(Number::cast::<T>)?, 0.0);
        let row =
            self.time(&format!("`reduce` {how:?} {}", T::TYPE), size_of::<T>() * self.len, 0.9, || {
                found = reduce(how, &x)?.cast();
                Ok(())
            })?;
        let expected = if how == Reduction::Max { 3.0 } else { values.into_iter().map(f64::from).sum() };
        ensure!(f64::abs(found / expected - 1.0) < 1e-6, "`reduce` gave {found}, not {expected}");
        self.add(row)
    }

    fn scan<T: Summand>(&mut self) -> Result<()> {
        let (from, values) = self.input(Number::cast::<T>)?;
        let mut to = Buffer::<Array<T::Total>>::create(self.accelerator, self.len)?;
        let bytes = (size_of::<T>() + size_of::<T::Total>()) * self.len;
        let row = self.time(&format!("`exclusive_scan` {}", T::TYPE), bytes, 0.6, || {
            Ok(exclusive_scan(&from, &mut to)?)
        })?;
        let mut sum = 0;
        for (found, value) in to.to_vec()?.into_iter().zip(values) {
            ensure!(
                (found.cast::<f64>() - sum as f64).abs() <= sum as f64 * 1e-6,
                "the scan gave {found}, not {sum}"
            );
            sum += i64::from(value);
        }
        self.add(row)
    }
}

pub fn run(table: &mut Table) -> Result<()> {
    let accelerator = &*bufschema::default_accelerator()?;
    let cl = accelerator.as_any().downcast_ref::<OpenCl>();
    let is_cpu = cl.is_none_or(|cl| cl.device().kind == DeviceKind::Cpu);
    for len in if is_cpu { [1 << 20, 1 << 25] } else { [(1 << 24) + 1001, 1 << 28] } {
        let mut bench = Bench { table, accelerator, len };
        bench.convert::<f32, bf16>()?;
        bench.convert::<bf16, f32>()?;
        bench.convert::<f32, f16>()?;
        bench.convert::<f16, f32>()?;
        bench.dot::<f32>()?;
        bench.dot::<bf16>()?;
        bench.reduce::<f32>(Reduction::Sum)?;
        bench.reduce::<bf16>(Reduction::Sum)?;
        bench.reduce::<i32>(Reduction::Max)?;
        bench.scan::<u32>()?;
        bench.scan::<f32>()?;
    }
    Ok(())
}
