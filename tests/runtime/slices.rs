//! From and into the user's own memory.

use crate::accelerators::{discrete, each_opencl};
use crate::kernels::{Basic, NONE, basic, counting, moved};
use crate::messages::refused;
use bufschema::prelude::*;

#[test]
fn slices_of_any_length_make_the_round_trip() {
    for cl in each_opencl() {
        let kernels = basic(&cl);
        for len in [0, 1, 262_016, 262_017, 3_000_001] {
            let values = counting(len + 1);
            let (mut x, mut back) = (U32Array::from_slice(&cl, &values[..len]).unwrap(), vec![0; len]);
            unsafe { kernels.add(len, &mut x, 1) }.unwrap();
            x.copy_to_slice(&mut back).unwrap();
            assert!(back == values[1..], "{len} elements");
        }
    }
}

#[test]
fn a_large_slice_is_staged_as_one_transfer_with_no_host_side() {
    let (cl, values) = (discrete(), counting(3_000_001));
    let mut x = U32Array::create(&cl, values.len()).unwrap();
    assert_eq!(moved(&cl, || x.copy_from_slice(&values).unwrap()), [(1, 12_000_004), NONE]);
    assert_eq!(moved(&cl, || assert!(x.to_vec().unwrap() == values)), [NONE, (1, 12_000_004)]);
    let part = x.part().slice(5..8).unwrap();
    assert_eq!(moved(&cl, || assert_eq!(part.to_vec().unwrap(), [5, 6, 7])), [NONE, (1, 12)]);
    assert!(!x.has_host_memory());
}

#[test]
fn the_slice_is_free_as_soon_as_the_call_returns() {
    for cl in each_opencl() {
        let mut values = vec![1; 1_000_000];
        let x = U32Array::from_slice(&cl, &values).unwrap();
        values.fill(2);
        assert!(x.read().unwrap().array.iter().all(|&value| value == 1));
    }
}

#[test]
fn a_slice_of_another_length_is_refused() {
    let mut x = U32Array::from_slice(&discrete(), &[1, 2, 3]).unwrap();
    refused(x.copy_from_slice(&[0; 4]), &["4 elements", "3 are needed"]);
    refused(x.copy_to_slice(&mut [0; 2]), &["2 elements", "3 are needed"]);
    assert_eq!(x.to_vec().unwrap(), [1, 2, 3]);
}
