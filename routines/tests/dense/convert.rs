use crate::accelerators::each_accelerator;
use crate::values::{bits, random, upload};
use bufschema::prelude::*;
use bufschema_routines::{Float, convert};

fn converted<T: Float, U: Float>(accelerator: &dyn Accelerator, values: &[T]) -> Vec<U> {
    let mut to = Buffer::<Array<U>>::create(accelerator, values.len()).unwrap();
    convert(&upload(accelerator, values), &mut to).unwrap();
    to.to_vec().unwrap()
}

#[test]
fn narrowing_gives_the_hosts_bits() {
    let lows = [0, 1, 0xfff, 0x1000, 0x1001, 0x3000, 0x7fff, 0x8000, 0x8001, 0xffff];
    let from: Vec<_> =
        (0..1_u32 << 16).flat_map(|top| lows.map(|low| f32::from_bits(top << 16 | low))).collect();
    for accelerator in each_accelerator() {
        let (brain, ieee) =
            (converted::<_, bf16>(&accelerator, &from), converted::<_, f16>(&accelerator, &from));
        for ((&from, brain), ieee) in from.iter().zip(brain).zip(ieee) {
            let expected = (bufschema::convert::narrow_bf16(from).to_bits(), f16::from_f32(from).to_bits());
            assert_eq!((brain.to_bits(), ieee.to_bits()), expected, "{accelerator:?}, {:#x}", from.to_bits());
        }
    }
}

#[test]
fn widening_gives_the_hosts_bits() {
    let brain: Vec<_> = (0..=u16::MAX).map(bf16::from_bits).collect();
    let ieee: Vec<_> = (0..=u16::MAX).map(f16::from_bits).collect();
    for accelerator in each_accelerator() {
        assert!(bits::<f32>(&converted(&accelerator, &brain)) == bits(&brain), "{accelerator:?}");
        assert!(bits::<f32>(&converted(&accelerator, &ieee)) == bits(&ieee), "{accelerator:?}");
    }
}

/// The variable makes PoCL's device too small for the other routines' tuned kernels.
#[test]
fn a_device_with_small_groups_gives_them_too() {
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let output = again.arg("gives_the_hosts_bits").env("POCL_MAX_WORK_GROUP_SIZE", "64").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 2 passed"), "{report}");
}

#[test]
fn a_slice_of_any_length_is_converted_and_its_neighbours_are_kept() {
    let values = random::<f16>(&mut fastrand::Rng::with_seed(1), 10_000);
    for accelerator in each_accelerator() {
        let from = upload(&accelerator, &values);
        for range in [0..0, 0..1, 3..10, 0..4096, 1..4098, 256..9999] {
            let mut expected = vec![bf16::ONE; values.len()];
            let mut to = upload(&accelerator, &expected);
            convert(from.part().slice(range.clone()).unwrap(), to.part_mut().slice(range.clone()).unwrap())
                .unwrap();
            range.for_each(|index| expected[index] = bf16::from_f32(values[index].to_f32()));
            assert!(to.to_vec().unwrap() == expected, "{accelerator:?}");
        }
    }
}

#[test]
fn unequal_lengths_are_an_error() {
    for accelerator in each_accelerator() {
        let error = convert(&upload(&accelerator, &[0.0; 3]), &mut upload(&accelerator, &[f16::ZERO; 2]));
        assert_eq!(
            error.unwrap_err().to_string(),
            "convert: the length of `to` is 2, but 3 is needed to match `from`"
        );
    }
}
