//! Checks the conversions of all 2³² `f32`s, and of every 16-bit value going back: on each of this
//! CPU's paths, and on the default accelerator.
//!
//! `cargo run --release -p bufschema-routines --example all_conversions`

use bufschema::__private::ConversionPath;
use bufschema::convert::Float16;
use bufschema::prelude::*;
use bufschema_routines::{Float, convert};

type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

const CHUNK: u32 = 1 << 18;

/// A type's rule, written apart from the library's own.
trait Rule: Float + Float16 {
    fn narrowed(value: f32) -> u16;
    fn widened(bits: u16) -> u32;
    fn of_bits(bits: u16) -> Self;
    fn bits(self) -> u16;
}

impl Rule for bf16 {
    fn narrowed(value: f32) -> u16 {
        let (top, dropped) = ((value.to_bits() >> 16) as u16, value.to_bits() as u16);
        if value.is_nan() { top | u16::from(dropped != 0) } else { Self::from_f32(value).to_bits() }
    }

    fn widened(bits: u16) -> u32 {
        u32::from(bits) << 16
    }

    fn of_bits(bits: u16) -> Self {
        Self::from_bits(bits)
    }

    fn bits(self) -> u16 {
        self.to_bits()
    }
}

impl Rule for f16 {
    fn narrowed(value: f32) -> u16 {
        Self::from_f32_const(value).to_bits()
    }

    fn widened(bits: u16) -> u32 {
        Self::from_bits(bits).to_f32_const().to_bits()
    }

    fn of_bits(bits: u16) -> Self {
        Self::from_bits(bits)
    }

    fn bits(self) -> u16 {
        self.to_bits()
    }
}

fn compare<T, B>(place: &str, first: u32, found: &[T], bits: impl Fn(&T) -> B, expected: &[B]) -> Outcome
where
    B: PartialEq + std::fmt::LowerHex,
{
    // With no early exit, the loop vectorises.
    if found.iter().zip(expected).fold(true, |agree, (found, expected)| agree & (bits(found) == *expected)) {
        return Ok(());
    }
    let index = (0..found.len()).find(|&index| bits(&found[index]) != expected[index]).unwrap_or(0);
    let (input, found, expected) = (first + index as u32, bits(&found[index]), &expected[index]);
    Err(format!("{place} turns {input:#x} into {found:#x}, not {expected:#x}").into())
}

fn narrow<T: Rule>(accelerator: &dyn Accelerator, firsts: impl Iterator<Item = u32>) -> Outcome {
    let len = CHUNK as usize;
    let (mut from, mut expected, mut found) = (vec![0.0; len], vec![0; len], vec![T::default(); len]);
    let (mut input, mut output) =
        (F32Array::create(accelerator, len)?, Buffer::<Array<T>>::create(accelerator, len)?);
    for first in firsts {
        for ((from, expected), offset) in from.iter_mut().zip(&mut expected).zip(0..) {
            *from = f32::from_bits(first + offset);
            *expected = T::narrowed(*from);
        }
        input.copy_from_slice(&from)?;
        convert(&input, &mut output)?;
        for path in ConversionPath::available() {
            found.fill(T::of_bits(!expected[0]));
            path.narrow(&from, &mut found)?;
            compare(path.name, first, &found, |it| it.bits(), &expected)?;
        }
        compare(accelerator.name(), first, output.read()?.array, |it| it.bits(), &expected)?;
    }
    Ok(())
}

fn widen<T: Rule>(accelerator: &dyn Accelerator) -> Outcome {
    let (from, expected): (Vec<_>, Vec<_>) =
        (0..=u16::MAX).map(|bits| (T::of_bits(bits), T::widened(bits))).unzip();
    for path in ConversionPath::available() {
        let mut found = vec![0.0; from.len()];
        path.widen(&from, &mut found)?;
        compare(path.name, 0, &found, |it| it.to_bits(), &expected)?;
    }
    let mut output = F32Array::create(accelerator, from.len())?;
    convert(&Buffer::<Array<T>>::from_slice(accelerator, &from)?, &mut output)?;
    compare(accelerator.name(), 0, output.read()?.array, |it| it.to_bits(), &expected)
}

fn check<T: Rule>(accelerator: &dyn Accelerator) -> Outcome {
    widen::<T>(accelerator)?;
    let threads = std::thread::available_parallelism()?.get();
    std::thread::scope(|scope| {
        let firsts = |thread| (0..=u32::MAX).step_by(CHUNK as usize).skip(thread).step_by(threads);
        let start = |thread| scope.spawn(move || narrow::<T>(accelerator, firsts(thread)));
        let started: Vec<_> = (0..threads).map(start).collect();
        started.into_iter().try_for_each(|thread| thread.join().map_err(|_| "a thread panicked")?)
    })?;
    let paths: Vec<_> = ConversionPath::available().map(|path| path.name).collect();
    println!(
        "{}: every value agrees, both ways, on {} and {}",
        T::TYPE,
        paths.join(", "),
        accelerator.name()
    );
    Ok(())
}

fn main() -> Outcome {
    let accelerator = bufschema::default_accelerator()?;
    check::<bf16>(&accelerator)?;
    check::<f16>(&accelerator)
}
