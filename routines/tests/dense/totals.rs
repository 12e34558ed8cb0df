use crate::accelerators::each_accelerator;
use crate::values::{bits, exact, random, upload};
use bufschema::prelude::*;
use bufschema_routines::Reduction::{Max, Min, Sum};
use bufschema_routines::{Float, Summand, exclusive_scan, reduce};
use fastrand::Rng;

const LENGTHS: [usize; 8] = [0, 1, 31, 33, 3329, 16_384, 16_385, 200_003];

fn scanned<T: Summand>(from: &Buffer<Array<T>>) -> Vec<T::Total> {
    let mut to = Buffer::<Array<T::Total>>::create(from.accelerator(), from.len()).unwrap();
    exclusive_scan(from, &mut to).unwrap();
    to.to_vec().unwrap()
}

macro_rules! integers {
    ($($test:ident: $element:ident $total:ident;)*) => {$(
        #[test]
        fn $test() {
            let rng = &mut Rng::with_seed(5);
            for accelerator in each_accelerator() {
                for len in LENGTHS {
                    let values: Vec<_> = (0..len).map(|_| rng.$element(..)).collect();
                    let (buffer, wide) = (upload(&accelerator, &values), || values.iter().map(|&it| $total::from(it)));
                    let expected = [
                        wide().fold(0, $total::wrapping_add),
                        wide().fold($total::MAX, $total::min),
                        wide().fold($total::MIN, $total::max),
                    ];
                    assert_eq!([Sum, Min, Max].map(|how| reduce(how, &buffer).unwrap()), expected, "{accelerator:?}, {len}");
                    let sums = wide().scan(0, |sum: &mut $total, it| Some(std::mem::replace(sum, sum.wrapping_add(it))));
                    assert!(scanned(&buffer).into_iter().eq(sums), "{accelerator:?}, {len}");
                }
            }
        }
    )*};
}

integers! {
    bytes_are_totalled_in_32_bits: u8 u32;
    signed_sums_wrap: i32 i32;
    wide_sums_wrap: u64 u64;
}

fn floats_agree<T: Float + Summand<Total = f32>>(accelerator: &dyn Accelerator) {
    for len in LENGTHS {
        let values = random::<T>(&mut Rng::with_seed(6), len);
        let buffer = upload(accelerator, &values);
        let (mut found, mut again) = (scanned(&buffer), scanned(&buffer));
        found.push(reduce(Sum, &buffer).unwrap());
        again.push(reduce(Sum, &buffer).unwrap());
        assert!(bits(&found) == bits(&again));
        let (mut sum, mut scale) = (0.0, 0.0);
        for (found, value) in found.into_iter().zip(values.iter().map(|&it| exact(it)).chain([0.0])) {
            assert!((exact(found) - sum).abs() <= 3e-7 * scale, "{accelerator:?}, {len}: {found}, not {sum}");
            (sum, scale) = (sum + value, scale + value.abs());
        }
    }
}

#[test]
fn sums_of_floats_agree_with_the_reference_and_with_themselves() {
    for accelerator in each_accelerator() {
        floats_agree::<f32>(&accelerator);
        floats_agree::<f16>(&accelerator);
        floats_agree::<bf16>(&accelerator);
    }
}

#[test]
fn a_sum_of_ones_goes_past_where_an_f32_stops_counting() {
    let len = (1 << 24) + (1 << 16);
    for accelerator in each_accelerator() {
        let mut ones = BF16Array::create(&accelerator, len).unwrap();
        ones.fill(bf16::ONE).unwrap();
        assert_eq!(reduce(Sum, &ones).unwrap(), len as f32);
    }
}

#[test]
fn extremes_pass_over_nans_and_a_sum_does_not() {
    let mut values = vec![f32::NAN; 40_000];
    (values[77], values[39_000]) = (-3.0, 2.0);
    for accelerator in each_accelerator() {
        let buffer = upload(&accelerator, &values);
        assert_eq!([Min, Max].map(|how| reduce(how, &buffer).unwrap()), [-3.0, 2.0]);
        assert_eq!(reduce(Min, buffer.part().slice(78..100).unwrap()).unwrap(), f32::INFINITY);
        assert!(reduce(Sum, &buffer).unwrap().is_nan());
    }
}

#[test]
fn a_scan_of_another_length_or_accelerator_is_an_error() {
    for accelerator in each_accelerator() {
        let from = upload(&accelerator, &[1_u8; 3]);
        let error = exclusive_scan(&from, &mut upload(&accelerator, &[0; 4])).unwrap_err().to_string();
        assert_eq!(error, "exclusive_scan: the length of `to` is 4, but 3 is needed to match `from`");
        let error = exclusive_scan(&from, &mut upload(&Host::new(), &[0; 3])).unwrap_err().to_string();
        assert!(error.contains("belongs to another accelerator"), "{error}");
    }
}
