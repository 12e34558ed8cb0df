//! Work for a driver to fail in. Together, the jobs use every kind of command.

use crate::tracked::Tracked;
use bufschema::prelude::*;
use bufschema::{Error, Result};

pub trait Job {
    fn new(cl: OpenCl) -> Self;

    /// Runs every step, whether the earlier ones failed or not.
    fn run(&mut self) -> Vec<Result<()>>;

    /// Checks every buffer, and says whether the accelerator has to be opened anew.
    fn audit(self) -> bool;
}

#[opencl::program(source = "
    typedef uint word;
    kernel void add(global const word *from, global word *to) {
        to[get_global_id(0)] += from[get_global_id(0)];
    }")]
pub trait Sum {
    fn add(from: &[u32], to: &mut [u32]);
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Triple([u32; 3]);

const SMALL: usize = 2000;
/// Large enough to be staged, and to take a queue of its own.
const LARGE: usize = 600_000;

/// Views, transfers, fills, copies and kernels in OpenCL C.
pub struct Commands {
    cl: OpenCl,
    sum: SumProgram,
    /// Written before any fault, and only read from then on.
    input: Tracked<u32>,
    small: Tracked<u32>,
    large: Tracked<u32>,
    triples: Tracked<Triple>,
}

impl Job for Commands {
    fn new(cl: OpenCl) -> Self {
        let input = Tracked::written(&cl, "input", (1..=SMALL as u32).collect());
        let (small, large) = (Tracked::new(&cl, "small", SMALL, 0), Tracked::new(&cl, "large", LARGE, 0));
        let triples = Tracked::new(&cl, "triples", 8, Triple([0; 3]));
        Self { sum: SumProgram::bind(&cl).unwrap(), cl, input, small, large, triples }
    }

    fn run(&mut self) -> Vec<Result<()>> {
        let Self { cl, sum, input, small, large, triples } = self;
        let add = |start: usize, len: usize| {
            let (sum, from) = (&*sum, &input.buffer);
            move |to: &mut U32Array| unsafe { sum.add(len, from, to.part_mut().slice(start..start + len)?) }
        };
        let added = |start: usize, len: usize| {
            move |to: &mut Vec<u32>| to[start..start + len].iter_mut().zip(1..).for_each(|(to, by)| *to += by)
        };
        let values: Vec<_> = (0..LARGE as u32).collect();
        let mut outcomes = vec![
            small.risk(add(0, 1024), added(0, 1024)),
            small.read(),
            small.step(|it| it.write().map(|view| view.array[7] = 70), |it| it[7] = 70),
            small.buffer.put().map(drop),
            small.risk(add(3, 1009), added(3, 1009)),
            input.read(),
            small.buffer.get().and_then(|get| get.is_done().and(get.wait())),
        ];
        for index in (0..500).step_by(100) {
            let edit =
                |it: &mut U32Array| it.write_range(Array::ARRAY, index..=index).map(|view| view[0] = 1);
            outcomes.push(small.step(edit, |it| it[index] = 1));
        }
        outcomes.extend([
            small.risk(add(0, 1024), added(0, 1024)),
            large.risk(|it| it.copy_from_slice(&values), |it| it.clone_from(&values)),
            large.risk(add(1024, 1024), added(1024, 1024)),
            large.step(|it| it.part_mut().slice(..9)?.fill(5), |it| it[..9].fill(5)),
            triples.risk(|it| it.fill(Triple([1, 2, 3])), |it| it.fill(Triple([1, 2, 3]))),
            large.copy_out(),
            large.step(
                |it| it.part_mut().slice(..SMALL)?.copy_from(&small.buffer),
                |it| it[..SMALL].copy_from_slice(&small.model),
            ),
            small.buffer.copy_to(cl).and_then(|copy| {
                small.compare(copy.read()?.array);
                copy.dispose()
            }),
            cl.begin().put(&input.buffer).get(&large.buffer).get(&triples.buffer).end(),
            small.risk(add(0, 1024), added(0, 1024)),
            small.buffer.get().and_then(pollster::block_on),
            triples.step(|it| it.resize(ArrayDims { length: 9 }), |it| it.push(Triple([0; 3]))),
            cl.profile_info().map(drop),
        ]);
        outcomes
    }

    fn audit(mut self) -> bool {
        let is_broken = self.cl.finish().is_err();
        self.input.read().unwrap();
        self.small.audit(is_broken);
        self.large.audit(is_broken);
        self.triples.audit(is_broken);
        is_broken
    }
}

#[kernel]
fn look_up(table: &[u32], empty: &[u32], #[each] index: u32, #[each] sum: &mut u32) {
    *sum += if empty.is_empty() { table[index as usize] } else { empty[index as usize] };
}

/// Rust kernels: one launch that is cut into chunks, and one that faults.
pub struct RustKernels {
    cl: OpenCl,
    table: Tracked<u32>,
    indices: Tracked<u32>,
    sums: Tracked<u32>,
    spoiled: Tracked<u32>,
    has_faulted: bool,
}

impl Job for RustKernels {
    fn new(cl: OpenCl) -> Self {
        let table = Tracked::written(&cl, "table", vec![10, 20, 30]);
        let indices = Tracked::written(&cl, "indices", [0, 1, 2].repeat(LARGE / 3));
        let sums = Tracked::written(&cl, "sums", vec![1; LARGE]);
        let spoiled = Tracked::written(&cl, "spoiled", vec![1; LARGE]);
        Self { cl, table, indices, sums, spoiled, has_faulted: false }
    }

    fn run(&mut self) -> Vec<Result<()>> {
        let Self { cl, table, indices, sums, spoiled, has_faulted } = self;
        let launch = |entries: usize, to: &mut U32Array| {
            let (table, empty) = (table.buffer.part().slice(..entries)?, table.buffer.part().slice(..0)?);
            look_up::launch(&*cl, LARGE, (table, empty, &indices.buffer, to))
        };
        vec![
            sums.risk(|it| launch(3, it), |it| *it = [11, 21, 31].repeat(LARGE / 3)),
            sums.read(),
            spoiled.risk(|it| launch(2, it), |_| *has_faulted = true),
            // Asking for the fault is what may fail here.
            spoiled.read().or_else(|error| match error {
                Error::Lost { cause, .. } if matches!(*cause, Error::Fault { .. }) => Ok(()),
                other => Err(other),
            }),
        ]
    }

    fn audit(mut self) -> bool {
        // Only a new launch shows whether the device still answers when asked for a fault.
        let (table, mut sum) = (&self.table.buffer, U32Array::create(&self.cl, 1).unwrap());
        let probe = look_up::launch(&self.cl, 1, (table, table, &self.indices.buffer, &mut sum));
        let is_broken = probe.and_then(|it| it.wait()).and(self.cl.finish()).is_err();
        self.table.read().and(self.indices.read()).unwrap();
        self.sums.audit(is_broken);
        if self.has_faulted {
            assert!(self.spoiled.buffer.read().is_err() && self.spoiled.buffer.to_vec().is_err());
        } else {
            self.spoiled.audit(is_broken);
        }
        is_broken
    }
}
