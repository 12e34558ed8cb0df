//! A kernel that calls device functions of another crate.

use bufschema_hygiene::kernels::{Gain, Scale, total, weigh};
use bufschema_hygiene::schemas::Mode;
use gpu::prelude::*;

#[kernel]
fn add(values: &[f32], #[each] out: &mut f32) {
    *out += Gain(10.0).scale(weigh(Mode::On, values, 1));
}

#[test]
fn kernels_and_device_functions_cross_crates() {
    for accelerator in [Host::new().handle(), OpenCl::new().unwrap().handle()] {
        let values = F32Array::from_slice(&accelerator, &[-1.0, 2.0]).unwrap();
        let mut out = F32Array::create(&accelerator, 2).unwrap();
        total::launch(&accelerator, 2, (&values, &mut out)).unwrap();
        add::launch(&accelerator, 2, (&values, &mut out)).unwrap();
        assert_eq!(out.to_vec().unwrap(), [22.0, 26.0]);
    }
}
