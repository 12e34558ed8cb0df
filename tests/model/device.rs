//! Steps that queue work: launches, transfers, fills and copies.

use crate::sample::{Sample, SampleRef, range, ranges, same};
use crate::world::{Turn, steps};
use bufschema::Result;
use bufschema::prelude::*;

steps! {
    stir_from_other stir_after_a_write stir_from_neighbour stir_halves stir_under_a_view whole toggle
    put get batch fill copy_part copy_whole copy_across
}

#[opencl::program(file = "tests/model/kernels.cl")]
trait InC {
    fn stir(to: &mut [u32], from: &[u32], by: u32);
    fn whole(to: &mut Sample, from: &Sample);
    fn toggle(flags: &mut [bool]);
}

#[kernel]
fn stir_each(#[each] to: &mut u32, #[each] from: u32, by: u32) {
    *to = 3 * *to + from + by;
}

/// Its index is checked, so its output is in doubt until it is read.
#[kernel]
fn stir_indexed(item: Item, #[each] to: &mut u32, from: &[u32], by: u32) {
    *to = 3 * *to + from[item.index()] + by;
}

#[kernel]
fn whole_in_rust(item: Item, #[each] to: &mut u32, step: &u32, from: SampleRef) {
    *to += *step + *from.words.get(item.index()).unwrap_or(from.step);
}

#[kernel]
fn toggle_in_rust(#[each] flag: &mut bool) {
    *flag = !*flag;
}

/// The kernels in OpenCL C, where the accelerator has that.
pub struct Kernels(Option<InCProgram>);

impl Kernels {
    pub fn new(accelerator: &dyn Accelerator) -> Self {
        Self(accelerator.as_any().downcast_ref().map(|cl| InCProgram::bind(cl).unwrap()))
    }

    fn stir(&self, to: PartMut<'_, u32>, from: Part<'_, u32>, by: u32) -> Result<()> {
        match (&self.0, by % 3) {
            (Some(in_c), 0) => unsafe { in_c.stir(to.len(), to, from, by) },
            (_, 1) => stir_indexed::launch(from.accelerator(), to.len(), (to, from, by)),
            _ => stir_each::launch(from.accelerator(), to.len(), (to, from, by)),
        }
        .map(drop)
    }
}

fn stir_model(to: &mut [u32], from: &[u32], by: u32) {
    for index in 0..to.len() {
        to[index] = to[index].wrapping_mul(3).wrapping_add(from[index]).wrapping_add(by);
    }
}

fn stir_from_other(Turn { a, b, rng, kernels, .. }: Turn) -> Result<()> {
    let ((to, from), by) = (ranges(rng, a.model.words.len(), b.model.words.len()), rng.u32(..));
    stir_model(&mut a.model.words[to.clone()], &b.model.words[from.clone()], by);
    kernels.stir(a.buffer.parts_mut().words.slice(to)?, b.buffer.parts().words.slice(from)?, by)
}

/// With this much to upload, a large launch in Rust is cut into chunks.
fn stir_after_a_write(Turn { a, b, rng, kernels, .. }: Turn) -> Result<()> {
    let (len, by) = (a.model.words.len().min(b.model.words.len()), rng.u32(..));
    a.buffer.write_field(Sample::WORDS)?.reverse();
    a.model.words.reverse();
    b.buffer.write_field(Sample::WORDS)?;
    stir_model(&mut a.model.words[..len], &b.model.words[..len], by);
    kernels.stir(a.buffer.parts_mut().words.slice(..len)?, b.buffer.parts().words.slice(..len)?, by)
}

fn stir_from_neighbour(Turn { a, rng, kernels, .. }: Turn) -> Result<()> {
    let ((to, from), by) = (ranges(rng, a.model.spare.len(), a.model.words.len()), rng.u32(..));
    stir_model(&mut a.model.spare[to.clone()], &a.model.words[from.clone()], by);
    let parts = a.buffer.parts_mut();
    kernels.stir(parts.spare.slice(to)?, parts.words.as_ref().slice(from)?, by)
}

fn stir_halves(Turn { a, rng, kernels, .. }: Turn) -> Result<()> {
    let (half, by) = (a.model.words.len() / 2, rng.u32(..));
    let (front, back) = a.model.words[..2 * half].split_at_mut(half);
    stir_model(back, front, by);
    let (front, back) = a.buffer.parts_mut().words.slice(..2 * half)?.split_at(half)?;
    kernels.stir(back, front.as_ref(), by)
}

fn stir_under_a_view(Turn { a, b, rng, kernels, .. }: Turn) -> Result<()> {
    let ((to, from), by) = (ranges(rng, a.model.words.len(), b.model.spare.len()), rng.u32(..));
    let seen = range(rng, b.model.spare.len());
    let view = b.buffer.read_range(Sample::SPARE, seen.clone())?;
    stir_model(&mut a.model.words[to.clone()], &b.model.spare[from.clone()], by);
    kernels.stir(a.buffer.parts_mut().words.slice(to)?, b.buffer.parts().spare.slice(from)?, by)?;
    b.buffer.get().map(|_| same(view, &b.model.spare[seen]))
}

fn whole(Turn { a, b, rng, kernels, .. }: Turn) -> Result<()> {
    for (index, word) in a.model.words.iter_mut().enumerate() {
        *word =
            word.wrapping_add(a.model.step).wrapping_add(*b.model.words.get(index).unwrap_or(&b.model.step));
    }
    let count = a.model.words.len();
    if let Some(in_c) = kernels.0.as_ref().filter(|_| rng.bool()) {
        return unsafe { in_c.whole(count, &mut a.buffer, &b.buffer) }.map(drop);
    }
    let to = a.buffer.parts_mut();
    whole_in_rust::launch(b.buffer.accelerator(), count, (to.words, to.step.as_ref(), &b.buffer)).map(drop)
}

fn toggle(Turn { a, rng, kernels, .. }: Turn) -> Result<()> {
    let range = range(rng, a.model.flags.len());
    a.model.flags[range.clone()].iter_mut().for_each(|flag| *flag = !*flag);
    let (accelerator, count) = (a.buffer.accelerator().handle(), range.len());
    let flags = a.buffer.parts_mut().flags.slice(range)?;
    match kernels.0.as_ref().filter(|_| rng.bool()) {
        Some(in_c) => unsafe { in_c.toggle(count, flags) },
        None => toggle_in_rust::launch(&accelerator, count, flags),
    }
    .map(drop)
}

/// Waits for it, polls it, or leaves it.
fn settle(rng: &mut fastrand::Rng, completion: &Completion) -> Result<()> {
    match rng.u8(..4) {
        0 => completion.wait(),
        1 => completion.is_done().map(drop),
        _ => Ok(()),
    }
}

fn put(Turn { a, rng, .. }: Turn) -> Result<()> {
    let part = a.buffer.parts().words.slice(range(rng, a.model.words.len()))?;
    let completion = if rng.bool() { a.buffer.put() } else { part.put() }?;
    settle(rng, &completion)
}

fn get(Turn { a, rng, .. }: Turn) -> Result<()> {
    let part = a.buffer.parts().words.slice(range(rng, a.model.words.len()))?;
    let completion = if rng.bool() { a.buffer.get() } else { part.get() }?;
    settle(rng, &completion)
}

fn batch(Turn { a, b, far, rng, kernels, largest }: Turn) -> Result<()> {
    let batch = a.buffer.accelerator().begin().put(&a.buffer).put(&b.buffer);
    batch.run(|| stir_from_other(Turn { a, b, far, rng, kernels, largest })).get(&a.buffer).end()
}

fn fill(Turn { a, rng, .. }: Turn) -> Result<()> {
    let (words, triples) = (range(rng, a.model.words.len()), range(rng, a.model.triples.len()));
    let (value, mut parts) = (rng.u32(..), a.buffer.parts_mut());
    if rng.bool() {
        a.model.words[words.clone()].fill(value);
        return parts.words.as_mut().slice(words)?.fill(value);
    }
    a.model.triples[triples.clone()].fill([value, 1, 2]);
    parts.triples.slice(triples)?.fill([value, 1, 2])
}

fn copy_part(Turn { a, b, rng, .. }: Turn) -> Result<()> {
    if rng.bool() {
        let (to, from) = ranges(rng, a.model.words.len(), b.model.words.len());
        a.model.words[to.clone()].copy_from_slice(&b.model.words[from.clone()]);
        return a.buffer.parts_mut().words.slice(to)?.copy_from(b.buffer.parts().words.slice(from)?);
    }
    let (to, from) = ranges(rng, a.model.words.len(), a.model.spare.len());
    a.model.words[to.clone()].copy_from_slice(&a.model.spare[from.clone()]);
    let parts = a.buffer.parts_mut();
    parts.words.slice(to)?.copy_from(parts.spare.slice(from)?)
}

fn copy_whole(Turn { a, b, .. }: Turn) -> Result<()> {
    a.model.clone_from(&b.model);
    if a.buffer.dims() == b.buffer.dims() {
        return a.buffer.copy_from(&b.buffer);
    }
    b.buffer.copy_to(b.buffer.accelerator()).map(|copy| a.buffer = copy)
}

fn copy_across(Turn { a, far, rng, .. }: Turn) -> Result<()> {
    let (to, from) = if rng.bool() { (a, far) } else { (far, a) };
    if rng.bool() {
        to.model.clone_from(&from.model);
        return from.buffer.copy_to(to.buffer.accelerator()).map(|copy| to.buffer = copy);
    }
    let (target, source) = ranges(rng, to.model.words.len(), from.model.words.len());
    to.model.words[target.clone()].copy_from_slice(&from.model.words[source.clone()]);
    to.buffer.parts_mut().words.slice(target)?.copy_from(from.buffer.parts().words.slice(source)?)
}
