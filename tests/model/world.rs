//! Some buffers beside their models, and the choice of each step.

use crate::device::{self, Kernels};
use crate::host;
use crate::sample::{self, Sample};
use bufschema::Result;
use bufschema::prelude::*;
use fastrand::Rng;
use std::sync::Arc;

pub struct Pair {
    pub buffer: Buffer<Sample>,
    pub model: Sample,
}

impl Pair {
    pub fn new(accelerator: &dyn Accelerator, rng: &mut Rng, largest: usize) -> Result<Self> {
        let dims = sample::dims(rng, largest);
        let mut model = Sample::zeros(dims);
        if rng.bool() {
            return Ok(Self { buffer: Sample::bind(dims)?.allocate(accelerator)?, model });
        }
        model.words = sample::words(rng, dims.count);
        Ok(Self { buffer: Buffer::from_value(accelerator, &model)?, model })
    }
}

/// What a step works on. `a` and `b` are on the accelerator under test, and `far` is on another.
pub struct Turn<'a> {
    pub a: &'a mut Pair,
    pub b: &'a mut Pair,
    pub far: &'a mut Pair,
    pub rng: &'a mut Rng,
    pub kernels: &'a Kernels,
    pub largest: usize,
}

pub type Step = (&'static str, fn(Turn<'_>) -> Result<()>);

/// Lists functions with their names.
macro_rules! steps {
    ($($step:ident)*) => {
        pub const STEPS: &[$crate::world::Step] = &[$((stringify!($step), $step)),*];
    };
}
pub(crate) use steps;

pub struct World {
    accelerator: Arc<dyn Accelerator>,
    other: OpenCl,
    kernels: Kernels,
}

/// Says which steps led to a failure.
struct Trail(String, Vec<(&'static str, [usize; 2])>);

impl Drop for Trail {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "{}, step {}, after {:?}",
                self.0,
                self.1.len(),
                &self.1[self.1.len().saturating_sub(25)..]
            );
        }
    }
}

impl World {
    pub fn new(accelerator: Arc<dyn Accelerator>) -> Self {
        Self { kernels: Kernels::new(&accelerator), accelerator, other: crate::accelerators::discrete() }
    }

    pub fn run(&mut self, seed: u64, largest: usize, steps: usize) {
        let rng = &mut Rng::with_seed(seed);
        let mut trail = Trail(format!("seed {seed} on {:?}", self.accelerator), Vec::new());
        let mut pairs = [(); 3].map(|()| Pair::new(&self.accelerator, rng, largest).unwrap());
        let far = &mut Pair::new(&self.other, rng, largest).unwrap();
        // Each seed leaves some steps out, so that the others meet in longer chains.
        let mut choices: Vec<_> = host::STEPS.iter().chain(device::STEPS).collect();
        rng.shuffle(&mut choices);
        choices.truncate(rng.usize(6..=choices.len()));
        for _ in 0..steps {
            let first = rng.usize(..3);
            let chosen = [first, (first + rng.usize(1..3)) % 3];
            let ([a, b], (name, step)) =
                (pairs.get_disjoint_mut(chosen).unwrap(), rng.choice(&choices).unwrap());
            trail.1.push((name, chosen));
            step(Turn { a, b, far, rng, kernels: &self.kernels, largest }).unwrap();
        }
        for Pair { buffer, model } in pairs.iter().chain([&*far]) {
            model.expect(&buffer.read().unwrap());
        }
    }
}
