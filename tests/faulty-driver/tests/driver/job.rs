//! A job that uses every kind of command, beside a model of what its buffers must hold.

use bufschema::Result;
use bufschema::prelude::*;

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

/// A buffer, and what it holds if it is not lost.
pub struct Tracked<T: Element> {
    buffer: Buffer<Array<T>>,
    model: Vec<T>,
    /// Whether a step of several commands failed on it.
    may_be_lost: bool,
}

impl<T: Element + PartialEq> Tracked<T> {
    fn new(cl: &OpenCl, label: &str, len: usize, zero: T) -> Self {
        let buffer = Buffer::<Array<T>>::create(cl, len).unwrap().with_label(label);
        Self { buffer, model: vec![zero; len], may_be_lost: false }
    }

    /// A step that fails must leave the buffer as it was.
    fn step<R>(
        &mut self,
        act: impl FnOnce(&mut Buffer<Array<T>>) -> Result<R>,
        model: impl FnOnce(&mut Vec<T>),
    ) -> Result<()> {
        act(&mut self.buffer).map(|_| model(&mut self.model))
    }

    /// This step may also leave it lost.
    fn risk<R>(
        &mut self,
        act: impl FnOnce(&mut Buffer<Array<T>>) -> Result<R>,
        model: impl FnOnce(&mut Vec<T>),
    ) -> Result<()> {
        self.step(act, model).inspect_err(|_| self.may_be_lost = true)
    }

    #[track_caller]
    fn compare(&self, values: &[T]) {
        assert!(values == self.model, "`{}` has wrong values", self.buffer.label());
    }

    fn read(&self) -> Result<()> {
        self.buffer.read().map(|view| self.compare(view.array))
    }

    fn copy_out(&self) -> Result<()> {
        self.buffer.to_vec().map(|values| self.compare(&values))
    }

    /// With the driver well again: it is right, or else every read says that it is not.
    fn audit(&mut self, is_broken: bool) {
        let Err(error) = self.read() else { return self.copy_out().unwrap() };
        assert!(is_broken || self.may_be_lost, "{error}");
        assert!(self.read().is_err() && self.copy_out().is_err() && self.buffer.write().is_err());
        assert!(self.buffer.copy_to(&Host::new()).is_err());
        if !is_broken {
            self.buffer.copy_from_slice(&self.model).and_then(|()| self.read()).unwrap();
        }
    }
}

const SMALL: usize = 2000;
/// Large enough to be staged, and to take a queue of its own.
const LARGE: usize = 600_000;

pub struct Job {
    cl: OpenCl,
    sum: SumProgram,
    /// Written before any fault, and only read from then on.
    input: Tracked<u32>,
    small: Tracked<u32>,
    large: Tracked<u32>,
    triples: Tracked<Triple>,
}

impl Job {
    pub fn new(cl: OpenCl) -> Self {
        let mut input = Tracked::new(&cl, "input", SMALL, 0);
        input.model = (1..=SMALL as u32).collect();
        input.buffer.write().unwrap().array.copy_from_slice(&input.model);
        let (small, large) = (Tracked::new(&cl, "small", SMALL, 0), Tracked::new(&cl, "large", LARGE, 0));
        let triples = Tracked::new(&cl, "triples", 8, Triple([0; 3]));
        Self { sum: SumProgram::bind(&cl).unwrap(), cl, input, small, large, triples }
    }

    /// Runs every step, whether the earlier ones failed or not.
    pub fn run(&mut self) -> Vec<Result<()>> {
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

    /// Checks every buffer, and says whether the accelerator has to be opened anew.
    pub fn audit(mut self) -> bool {
        let is_broken = self.cl.finish().is_err();
        self.input.read().unwrap();
        self.small.audit(is_broken);
        self.large.audit(is_broken);
        self.triples.audit(is_broken);
        is_broken
    }
}
