//! The conversions of one value, without branches, so that loops over them vectorise.

use half::bf16;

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
