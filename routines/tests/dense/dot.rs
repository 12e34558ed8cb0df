use crate::accelerators::each_accelerator;
use crate::values::{exact, random, upload};
use bufschema::prelude::*;
use bufschema_routines::{Float, dot};

fn agrees<T: Float>(accelerator: &dyn Accelerator) {
    let rng = &mut fastrand::Rng::with_seed(2);
    for len in [0, 1, 7, 8, 9, 1009, 8192, 300_007] {
        let (x, y) = (random::<T>(rng, len + 1), random::<T>(rng, len));
        let products = || x[1..].iter().zip(&y).map(|(&x, &y)| exact(x) * exact(y));
        let (expected, scale) = (products().sum::<f64>(), products().map(f64::abs).sum::<f64>());
        let (x, y) = (upload(accelerator, &x), upload(accelerator, &y));
        let [first, again] = [(); 2].map(|()| dot(x.part().slice(1..).unwrap(), &y).unwrap());
        assert!(
            (exact(first) - expected).abs() <= 3e-7 * scale,
            "{accelerator:?}, {len}: {first}, {expected}"
        );
        assert_eq!(first.to_bits(), again.to_bits());
    }
}

#[test]
fn it_agrees_with_the_reference_and_with_itself() {
    for accelerator in each_accelerator() {
        agrees::<f32>(&accelerator);
        agrees::<f16>(&accelerator);
        agrees::<bf16>(&accelerator);
    }
}

#[test]
fn threads_each_get_their_own_result() {
    for accelerator in &each_accelerator() {
        std::thread::scope(|scope| {
            for value in 1..5_u8 {
                scope.spawn(move || {
                    let x = upload(accelerator, &[f32::from(value); 1000]);
                    (0..20).for_each(|_| assert_eq!(dot(&x, &x).unwrap(), 1000.0 * f32::from(value * value)));
                });
            }
        });
    }
}

#[test]
fn other_lengths_and_accelerators_are_errors() {
    for accelerator in each_accelerator() {
        let x = upload(&accelerator, &[0.0; 3]);
        let error = dot(&x, &upload(&accelerator, &[0.0; 2])).unwrap_err().to_string();
        assert_eq!(error, "dot: the length of `y` is 2, but 3 is needed to match `x`");
        let error = dot(&x, &upload(&Host::new(), &[0.0; 3])).unwrap_err().to_string();
        assert!(error.contains("belongs to another accelerator"), "{error}");
    }
}
