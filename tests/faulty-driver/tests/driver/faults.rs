//! Each call to the driver fails in turn.

use crate::behind_the_faulty_driver;
use crate::job::{Commands, Job, RustKernels, Sum, SumProgram};
use crate::messages::refused;
use bufschema::opencl::MemoryPath;
use bufschema::opencl::opencl3::error_codes::{CL_INVALID_OPERATION, CL_MEM_OBJECT_ALLOCATION_FAILURE};
use bufschema::prelude::*;
use bufschema::{Error, Result};
use faulty_driver::{Fault, Faults, driver};

const ONCE: Fault = Fault::Once(CL_INVALID_OPERATION);
const FOR_GOOD: Fault = Fault::FromThenOn(CL_MEM_OBJECT_ALLOCATION_FAILURE);

/// After one of these fails, nothing is known of the commands in flight.
const WAITS: [&str; 5] =
    ["clWaitForEvents", "clEnqueueMarkerWithWaitList", "clFlush", "clRetainEvent", "clGetEventInfo"];

/// Runs `attempt` with the fault at each call, until it makes no more calls. It is given a function
/// that plans the fault, and gives the function that was struck.
fn sweep(fault: Fault, at_least: usize, mut attempt: impl FnMut(&dyn Fn()) -> Option<&'static str>) {
    for spared in 0.. {
        println!("{fault:?} after {spared} calls");
        let struck = attempt(&|| driver().faults.planned = Some((fault, spared)));
        assert_eq!(driver().ledger.live(), [""; 0], "after a fault in {struck:?}");
        if struck.is_none() {
            return assert!(spared >= at_least, "only {spared} calls were made");
        }
    }
}

fn heal() -> Option<&'static str> {
    std::mem::take::<Faults>(&mut driver().faults).struck
}

fn sweep_job<J: Job>(path: MemoryPath, fault: Fault) {
    behind_the_faulty_driver(|| {
        sweep(fault, 10, |plan| {
            let mut job =
                J::new(OpenCl::builder().memory_path(path).profiling(fault == FOR_GOOD).build().unwrap());
            plan();
            let (outcome, struck) = (job.run().into_iter().collect::<Result<()>>(), heal());
            println!("struck {struck:?}: {outcome:?}");
            let is_broken = job.audit();
            match struck {
                None => assert!(outcome.is_ok() && !is_broken),
                Some(function) if fault == ONCE => {
                    assert!(!is_broken || WAITS.contains(&function));
                    let is_needed = function.starts_with("clCreate") && !function.ends_with("WithBinary")
                        || ["Write", "Read", "Fill", "Copy", "NDRange"]
                            .iter()
                            .any(|it| function.contains(it));
                    assert!(outcome.is_err() || !is_needed);
                }
                Some(_) => {}
            }
            struck
        });
    });
}

macro_rules! sweeps {
    ($($name:ident: $job:ident $path:ident $fault:expr,)*) => {$(
        #[test]
        fn $name() {
            sweep_job::<$job>(MemoryPath::$path, $fault);
        }
    )*};
}

sweeps! {
    one_call_is_refused_with_discrete_memory: Commands Discrete ONCE,
    one_call_is_refused_with_shared_memory: Commands Shared ONCE,
    one_call_is_refused_with_mapped_memory: Commands Mapped ONCE,
    every_later_call_is_refused_with_discrete_memory: Commands Discrete FOR_GOOD,
    every_later_call_is_refused_with_shared_memory: Commands Shared FOR_GOOD,
    every_later_call_is_refused_with_mapped_memory: Commands Mapped FOR_GOOD,
    a_command_fails_on_the_device_with_mapped_memory: Commands Mapped Fault::OnDevice,
    a_command_fails_on_the_device_with_discrete_memory: Commands Discrete Fault::OnDevice,
    a_command_fails_on_the_device_with_shared_memory: Commands Shared Fault::OnDevice,
    one_call_of_a_rust_kernel_is_refused_with_discrete_memory: RustKernels Discrete ONCE,
    one_call_of_a_rust_kernel_is_refused_with_mapped_memory: RustKernels Mapped ONCE,
    every_later_call_of_a_rust_kernel_is_refused: RustKernels Discrete FOR_GOOD,
    a_command_of_a_rust_kernel_fails_on_the_device: RustKernels Discrete Fault::OnDevice,
}

fn whole_life(cache: &std::path::Path) -> Result<()> {
    let cl = OpenCl::builder().cache(Some(cache.into())).memory_path(MemoryPath::Discrete).build()?;
    let (sum, from, mut to) =
        (SumProgram::bind(&cl)?, U32Array::from_slice(&cl, &[4])?, U32Array::create(&cl, 1)?);
    unsafe { sum.add(1, &from, &mut to)? };
    assert_eq!(to.to_vec()?, [4]);
    let outcome = unsafe { sum.program().kernel("add")?.launch(1, (&from, &mut F32Array::create(&cl, 1)?)) };
    refused(outcome, &["word", "f32"]);
    to.dispose()
}

#[test]
fn opening_building_and_closing_fail_cleanly_and_spoil_no_cache() {
    behind_the_faulty_driver(|| {
        let warm = tempfile::tempdir().unwrap();
        whole_life(warm.path()).unwrap();
        for (fault, is_warm) in [(ONCE, true), (ONCE, false), (FOR_GOOD, true)] {
            sweep(fault, 50, |plan| {
                let cold = tempfile::tempdir().unwrap();
                let cache = if is_warm { warm.path() } else { cold.path() };
                plan();
                let (outcome, struck) = (whole_life(cache), heal());
                println!("struck {struck:?}: {outcome:?}");
                if cache.read_dir().unwrap().count() > 0 {
                    whole_life(cache).unwrap();
                }
                struck
            });
        }
    });
}

#[test]
fn the_pools_are_given_back_before_an_allocation_fails() {
    behind_the_faulty_driver(|| {
        driver().pose.memory = Some(16 << 20);
        for path in [MemoryPath::Shared, MemoryPath::Mapped, MemoryPath::Discrete] {
            let cl = OpenCl::builder().memory_path(path).build().unwrap();
            let filled = |bytes| U8Array::create(&cl, bytes).and_then(|mut x| x.fill(7).map(|()| x));
            let mut held = Vec::from_iter(std::iter::from_fn(|| filled(1_000_000).ok()));
            let error = refused(filled(1_000_000), &["out of memory", cl.name()]);
            assert!(matches!(error, Error::OutOfMemory { .. }) && held.len() == 16);
            held.truncate(1);
            assert!(cl.pooled_bytes() >= 15_000_000);
            held.push(filled(10_000_000).unwrap());
            assert!(held.iter().all(|x| x.part().slice(..1).unwrap().value().unwrap() == 7));
        }
    });
}
