//! The conversions of one value, without branches, so that loops over them vectorise.

use half::{bf16, f16};

/// The nearest `bf16`, with ties to even, as hipSPARSE rounds. It differs from `bf16::from_f32`
/// only in that a signalling NaN stays one.
#[inline(always)]
pub const fn narrow_bf16(value: f32) -> bf16 {
    let bits = value.to_bits();
    let rounded = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
    // Carries into bit 16 if any bit below it is set.
    let sticky = bits | ((bits & 0xffff) + 0xffff);
    bf16::from_bits(((if value.is_nan() { sticky } else { rounded }) >> 16) as u16)
}

/// The `f32` with the same leading bits. It differs from `bf16::to_f32` only in that a signalling
/// NaN stays one.
#[inline(always)]
pub const fn widen_bf16(value: bf16) -> f32 {
    f32::from_bits((value.to_bits() as u32) << 16)
}

/// The difference of the two exponent biases, in an `f32`'s place.
const REBIAS: u32 = (127 - 15) << 23;

#[inline(always)]
pub(crate) fn narrow_f16(value: f32) -> f16 {
    let size = value.abs().to_bits();
    let magnitude = if value.is_nan() {
        0x7e00 | (size >> 13 & 0x3ff)
    } else if size < REBIAS + (1 << 23) {
        // Beside one half, an `f32` has the steps of a subnormal `f16`, so the addition rounds.
        (value.abs() + 0.5).to_bits() - 0.5_f32.to_bits()
    } else {
        ((size - REBIAS + 0xfff + (size >> 13 & 1)) >> 13).min(0x7c00)
    };
    f16::from_bits((value.to_bits() >> 16 & 0x8000 | magnitude) as u16)
}

#[inline(always)]
pub(crate) fn widen_f16(value: f16) -> f32 {
    let bits = u32::from(value.to_bits());
    let size = bits & 0x7fff;
    let magnitude = match size {
        ..0x400 => (f32::from_bits(0.5_f32.to_bits() + size) - 0.5).to_bits(),
        0x400..0x7c00 => (size << 13) + REBIAS,
        0x7c00 => 0x7f80_0000,
        _ => 0x7fc0_0000 | size << 13,
    };
    f32::from_bits((bits & 0x8000) << 16 | magnitude)
}
