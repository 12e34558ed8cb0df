//! Conversions between `f32` and the 16-bit floats, on the host.

#[path = "support/accelerators.rs"]
mod accelerators;

use accelerators::{discrete, each_accelerator};
use bufschema::__private::ConversionPath;
use bufschema::convert;
use bufschema::prelude::*;

/// Every top half, with low halves on both sides of each place where either type rounds.
fn sample() -> Vec<f32> {
    let lows = [0, 1, 0xfff, 0x1000, 0x1001, 0x3000, 0x7fff, 0x8000, 0x8001, 0xffff];
    (0..1_u32 << 16).flat_map(|top| lows.map(|low| f32::from_bits(top << 16 | low))).collect()
}

fn hipsparse(value: f32) -> u16 {
    let bits = value.to_bits();
    if value.is_nan() {
        (bits >> 16) as u16 | u16::from(bits & 0xffff != 0)
    } else {
        bf16::from_f32(value).to_bits()
    }
}

#[test]
fn bf16_rounds_as_hipsparse_does() {
    let from = [0x3f80_8000, 0x3f81_8000, 0x7f7f_ffff, 0x7f80_0001, 0x7fa0_0000, 0x7fc0_0001];
    let mut to = [bf16::ZERO; 6];
    convert::f32_to_bf16(&from.map(f32::from_bits), &mut to).unwrap();
    assert_eq!(to.map(bf16::to_bits), [0x3f80, 0x3f82, 0x7f80, 0x7f81, 0x7fa0, 0x7fc1]);
}

#[test]
fn every_path_narrows_by_the_rule() {
    let from = sample();
    let (mut brain, mut ieee) = (vec![bf16::ZERO; from.len()], vec![f16::ZERO; from.len()]);
    for path in ConversionPath::available() {
        path.narrow(&from, &mut brain).unwrap();
        path.narrow(&from, &mut ieee).unwrap();
        for ((&from, brain), ieee) in from.iter().zip(&brain).zip(&ieee) {
            let expected = (hipsparse(from), f16::from_f32_const(from).to_bits());
            assert_eq!((brain.to_bits(), ieee.to_bits()), expected, "{}, {:#x}", path.name, from.to_bits());
        }
    }
}

#[test]
fn every_path_widens_every_value() {
    let brain: Vec<_> = (0..=u16::MAX).map(bf16::from_bits).collect();
    let ieee: Vec<_> = (0..=u16::MAX).map(f16::from_bits).collect();
    let mut to = vec![0.0; 1 << 16];
    for path in ConversionPath::available() {
        path.widen(&brain, &mut to).unwrap();
        assert!(to.iter().zip(0..).all(|(to, bits)| to.to_bits() == bits << 16), "{}", path.name);
        path.widen(&ieee, &mut to).unwrap();
        let is_right = |(to, from): (&f32, &f16)| to.to_bits() == from.to_f32_const().to_bits();
        assert!(to.iter().zip(&ieee).all(is_right), "{}", path.name);
    }
}

fn round_trips_within_its_slice<T: convert::Float16 + Default + PartialEq>() {
    let from: Vec<_> = (1..=120_u8).map(f32::from).collect();
    for path in ConversionPath::available() {
        for range in (0..18).flat_map(|start| (0..100).map(move |len| start..start + len)) {
            let (mut narrow, mut back) = ([T::default(); 120], [0.0; 120]);
            path.narrow(&from[range.clone()], &mut narrow[range.clone()]).unwrap();
            path.widen(&narrow[range.clone()], &mut back[range.clone()]).unwrap();
            for index in 0..120 {
                assert_eq!(narrow[index] != T::default(), range.contains(&index));
                assert_eq!(back[index], if range.contains(&index) { from[index] } else { 0.0 });
            }
        }
    }
}

#[test]
fn any_length_and_alignment_works() {
    round_trips_within_its_slice::<f16>();
    round_trips_within_its_slice::<bf16>();
}

#[test]
fn unequal_lengths_are_an_error() {
    let errors = [
        convert::f32_to_bf16(&[0.0; 3], &mut [bf16::ZERO; 2]),
        convert::f32_to_f16(&[0.0; 3], &mut [f16::ZERO; 2]),
        convert::bf16_to_f32(&[bf16::ZERO; 3], &mut [0.0; 2]),
        convert::f16_to_f32(&[f16::ZERO; 3], &mut [0.0; 2]),
        F16Array::create(&Host::new(), 3).unwrap().part().copy_to_f32(&mut [0.0; 2]),
        F16Array::create(&Host::new(), 3).unwrap().part_mut().copy_from_f32(&[0.0; 2]),
    ];
    for error in errors.map(|outcome| outcome.unwrap_err().to_string()) {
        assert!(error.contains("has 2 elements, but 3 are needed"), "{error}");
    }
}

#[test]
fn large_slices_and_buffers_round_trip() {
    for len in [0, 1, 1009, (2 << 20) + 77] {
        let values: Vec<_> = (0..len).map(|index| (index % 251) as f32).collect();
        let (mut narrow, mut back) = (vec![f16::ZERO; len], vec![0.0; len]);
        convert::f32_to_f16(&values, &mut narrow).unwrap();
        convert::f16_to_f32(&narrow, &mut back).unwrap();
        assert!(back == values);
        for accelerator in each_accelerator() {
            assert!(F16Array::from_f32(&accelerator, &values).unwrap().to_vec().unwrap() == narrow);
            assert!(BF16Array::from_f32(&accelerator, &values).unwrap().to_f32().unwrap() == values);
        }
    }
}

#[test]
fn only_the_narrow_bytes_move() {
    let (cl, values) = (discrete(), vec![1.5; 1 << 20]);
    let buffer = BF16Array::from_f32(&cl, &values).unwrap();
    assert_eq!(buffer.part().slice(7..).unwrap().to_f32().unwrap(), values[7..]);
    assert!(!buffer.has_host_memory());
    assert_eq!(cl.transfers().downloaded_bytes, 2 * (values.len() as u64 - 7));
}
