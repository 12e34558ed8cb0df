//! Seeded inputs.

use bufschema::prelude::*;
use bufschema_routines::Float;

/// Values from -1 to 1.
pub fn random<T: Float>(rng: &mut fastrand::Rng, len: usize) -> Vec<T> {
    (0..len).map(|_| T::from_f32(2.0 * rng.f32() - 1.0)).collect()
}

pub fn upload<T: Element>(accelerator: &dyn Accelerator, values: &[T]) -> Buffer<Array<T>> {
    Buffer::from_slice(accelerator, values).unwrap()
}

pub fn exact<T: Float>(value: T) -> f64 {
    value.to_f32().into()
}

pub fn bits<T: Float>(values: &[T]) -> Vec<u32> {
    values.iter().map(|value| value.to_f32().to_bits()).collect()
}
