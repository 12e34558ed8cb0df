//! Compares a device function in a kernel with what ordinary Rust makes of it.

use crate::accelerators::each_accelerator;
use bufschema::prelude::*;
use std::fmt::Debug;

pub type Array<T> = Buffer<bufschema::Array<T>>;

/// Runs `launch` over the inputs on every accelerator, and gives each one's name and outputs.
pub fn everywhere<A: Element, R: Element>(
    inputs: &[A],
    launch: impl Fn(&dyn Accelerator, &Array<A>, &mut Array<R>) -> bufschema::Result<Completion>,
) -> Vec<(String, Vec<R>)> {
    let run = |accelerator: std::sync::Arc<dyn Accelerator>| {
        let from = Array::from_slice(&accelerator, inputs).unwrap();
        let mut to = Array::create(&accelerator, inputs.len()).unwrap();
        launch(&accelerator, &from, &mut to).unwrap();
        (accelerator.name().to_string(), to.to_vec().unwrap())
    };
    each_accelerator().into_iter().map(run).collect()
}

/// Compares as text, so that NaNs are equal and zeros of two signs are not.
pub fn assert_all<A: Debug + Copy, R: Debug>(
    inputs: &[A],
    results: &[(String, Vec<R>)],
    expected: impl Fn(A) -> R,
) {
    for (name, outputs) in results {
        for (input, output) in inputs.iter().zip(outputs) {
            assert_eq!(format!("{output:?}"), format!("{:?}", expected(*input)), "for {input:?} on {name}");
        }
    }
}

/// The results of a device function on each accelerator.
macro_rules! results {
    ($function:ident: $from:ty => $to:ty, $inputs:expr) => {{
        #[kernel]
        fn map(#[each] input: $from, #[each] output: &mut $to) {
            *output = $function(input);
        }
        $crate::agree::everywhere($inputs, |accelerator, from, to| {
            map::launch(accelerator, from.len(), (from, to))
        })
    }};
}

/// Checks a device function against itself as ordinary Rust, or against another function.
macro_rules! agree {
    ($function:ident: $from:ty => $to:ty, $inputs:expr) => {
        agree!($function: $from => $to, $inputs, $function)
    };
    ($function:ident: $from:ty => $to:ty, $inputs:expr, $expected:expr) => {{
        let inputs: Vec<$from> = $inputs.into_iter().collect();
        $crate::agree::assert_all(&inputs, &results!($function: $from => $to, &inputs), $expected);
    }};
}
