//! Changes the precision of numbers as they are loaded.

use crate::convert::{narrow_bf16, widen_bf16};
use crate::reflect::Scalar;
use half::{bf16, f16};

fn is_float(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::F16 | Scalar::Bf16 | Scalar::F32 | Scalar::F64)
}

pub(super) fn is_integer(scalar: Scalar) -> bool {
    scalar != Scalar::Bool && !is_float(scalar)
}

pub(super) fn is_possible(from: Scalar, to: Scalar) -> bool {
    is_float(from) && is_float(to) || is_integer(from) && is_integer(to)
}

/// Converts each number of `source`, for scalars where that [is possible](is_possible). It fails
/// with an integer that does not fit.
pub(super) fn convert(from: Scalar, source: &[u8], to: Scalar, target: &mut [u8]) -> Result<(), i128> {
    match from {
        Scalar::F16 => floats(source, |bytes| f16::from_le_bytes(bytes).to_f32(), to, target),
        Scalar::Bf16 => floats(source, |bytes| widen_bf16(bf16::from_le_bytes(bytes)), to, target),
        Scalar::F32 => floats(source, f32::from_le_bytes, to, target),
        Scalar::F64 if to == Scalar::F32 => {
            floats(source, |bytes| f64::from_le_bytes(bytes) as f32, to, target)
        }
        Scalar::F64 => floats(source, |bytes| round_to_odd(f64::from_le_bytes(bytes)), to, target),
        _ => {
            for (source, target) in source.chunks_exact(from.size()).zip(target.chunks_exact_mut(to.size())) {
                let value = from.decode(source);
                target.copy_from_slice(&value.to_le_bytes()[..to.size()]);
                if to.decode(target) != value {
                    return Err(value);
                }
            }
        }
    }
    Ok(())
}

fn floats<const N: usize>(source: &[u8], read: impl Fn([u8; N]) -> f32, to: Scalar, target: &mut [u8]) {
    fn write<const M: usize>(values: impl Iterator<Item = [u8; M]>, target: &mut [u8]) {
        target.as_chunks_mut().0.iter_mut().zip(values).for_each(|(target, value)| *target = value);
    }
    let values = source.as_chunks().0.iter().map(|bytes| read(*bytes));
    match to {
        Scalar::F16 => write(values.map(|value| f16::from_f32(value).to_le_bytes()), target),
        Scalar::Bf16 => write(values.map(|value| narrow_bf16(value).to_le_bytes()), target),
        Scalar::F32 => write(values.map(f32::to_le_bytes), target),
        _ => write(values.map(|value| f64::from(value).to_le_bytes()), target),
    }
}

/// An `f32` that rounds to 16 bits as `value` itself would. The nearest might land on a tie.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || !nearest.is_finite() || nearest.to_bits() & 1 == 1 {
        nearest
    } else if f64::from(nearest) < value {
        nearest.next_up()
    } else {
        nearest.next_down()
    }
}
