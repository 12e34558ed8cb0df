//! Random kernels, from `generator/`, through the real macros. On `Host` and on OpenCL, each gives what
//! its function gives as ordinary Rust, and faults where that panics.
//! `BUFSCHEMA_DEVICE` chooses the OpenCL device.
//!
//! The workspace's profile turns this package's overflow checks off, so that ordinary Rust wraps.

mod fixtures;

use bufschema::kernel::Kernel;
use bufschema::prelude::*;
use fastrand::Rng;
use fixtures::{Draw, Input, Trace};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

#[allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic, reason = "it is generated")]
mod batches {
    use super::fixtures::*;
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/batches.rs"));
}

/// Every launch has this size, since a driver may build the kernel again for another.
const ITEMS: usize = 256;
const ROW: usize = 12;
/// Each input that faults needs a launch of its own.
const FAULTS_IN_CASE: usize = 32;

type Array<T> = Buffer<bufschema::Array<T>>;
type Arguments<'a> =
    (usize, &'a Array<u32>, &'a Array<f32>, &'a Array<Input>, &'a mut Array<i32>, &'a mut Array<Trace>);
type Function = fn(usize, &[u32], &[f32], &Input, &mut [i32], &mut Trace);
type Launch = fn(&dyn Accelerator, Arguments<'_>) -> bufschema::Result<Completion>;
/// What an item gets, and what it leaves.
type Start = (Input, [i32; ROW]);
type End = (Trace, [i32; ROW]);

/// Whether `run` returns. Its panic prints nothing.
fn returns(run: impl FnOnce()) -> bool {
    thread_local!(static IS_EXPECTED: Cell<bool> = const { Cell::new(false) });
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_EXPECTED.get() {
                usual(info);
            }
        }));
    });
    IS_EXPECTED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    IS_EXPECTED.set(false);
    outcome.is_ok()
}

/// One of a kernel's cases, with the arguments that all items share.
struct Case {
    number: usize,
    words: [u32; 53],
    reals: [f32; 7],
    launch: Launch,
}

impl Case {
    /// Repeats the items to fill a launch.
    fn run(&self, accelerator: &dyn Accelerator, items: &[Start]) -> bufschema::Result<Vec<End>> {
        let (inputs, rows): (Vec<_>, Vec<_>) = items.iter().copied().cycle().take(ITEMS).unzip();
        let words = Array::from_slice(accelerator, &self.words)?;
        let reals = Array::from_slice(accelerator, &self.reals)?;
        let inputs = Array::from_slice(accelerator, &inputs)?;
        let mut rows = Array::from_slice(accelerator, rows.as_flattened())?;
        let mut traces = Array::create(accelerator, ITEMS)?;
        (self.launch)(accelerator, (self.number, &words, &reals, &inputs, &mut rows, &mut traces))?.wait()?;
        Ok(traces.to_vec()?.into_iter().zip(rows.to_vec()?.as_chunks().0.iter().copied()).collect())
    }

    /// Says how the accelerator first differs from ordinary Rust.
    fn compare(
        &self,
        on: &dyn Accelerator,
        sound: &[Start],
        ends: &[End],
        faulty: &[Start],
    ) -> Result<(), String> {
        if !sound.is_empty() {
            let got = self.run(on, sound).map_err(|error| format!("Rust does not panic, but {error}"))?;
            if let Some(item) = (0..ITEMS).find(|item| got[*item] != ends[item % ends.len()]) {
                let (start, got, end) = (sound[item % ends.len()], got[item], ends[item % ends.len()]);
                return Err(match (0..end.0.len()).find(|slot| got.0[*slot] != end.0[*slot]) {
                    Some(slot) => {
                        format!("trace[{slot}] is {:#x}, not {:#x}, for {start:?}", got.0[slot], end.0[slot])
                    }
                    None => format!("row is {:?}, not {:?}, for {start:?}", got.1, end.1),
                });
            }
        }
        for (place, start) in faulty.iter().take(FAULTS_IN_CASE).enumerate() {
            let mut items = sound.to_vec();
            items.insert((place * 7).min(sound.len()), *start);
            match self.run(on, &items) {
                Err(bufschema::Error::Fault { .. }) => {}
                Err(error) => return Err(error.to_string()),
                Ok(_) => return Err(format!("Rust panics, but there is no fault, for {start:?}")),
            }
        }
        Ok(())
    }
}

fn check(seed: u64, sources: &[&str], function: Function, launch: Launch) {
    let (mut rng, accelerators, mut failures) =
        (Rng::with_seed(seed), [Host::new().handle(), OpenCl::new().unwrap().handle()], String::new());
    for (number, source) in sources.iter().enumerate() {
        let case = Case { number, words: Draw::draw(&mut rng), reals: Draw::draw(&mut rng), launch };
        let (mut sound, mut ends, mut faulty) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..ITEMS {
            let start: Start = (Draw::draw(&mut rng), Draw::draw(&mut rng));
            let mut end = (Trace::default(), start.1);
            if returns(|| function(number, &case.words, &case.reals, &start.0, &mut end.1, &mut end.0)) {
                sound.push(start);
                ends.push(end);
            } else {
                faulty.push(start);
            }
        }
        println!("case {number}: {} of {ITEMS} inputs panic", faulty.len());
        let differences = accelerators.iter().filter_map(|it| {
            Some(format!("On {}: {}\n", it.name(), case.compare(&**it, &sound, &ends, &faulty).err()?))
        });
        let differences: String = differences.collect();
        if !differences.is_empty() {
            failures += &format!("\n{source}{differences}words: {:?}\nreals: {:?}\n", case.words, case.reals);
        }
    }
    assert!(failures.is_empty(), "with KERNEL_SEED={}:\n{failures}", batches::SEED);
}

#[test]
fn some_checks_come_before_their_loops() {
    let source = |kernel: &fn() -> Kernel| opencl::kernel_source(kernel()).unwrap();
    assert!(batches::KERNELS.iter().map(source).any(|it| it.contains("all_ok")));
}
