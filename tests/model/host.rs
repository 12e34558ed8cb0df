//! Steps that read and write on the host, and that make and drop buffers.

use crate::sample::{Sample, dims, range, same, words};
use crate::world::{Pair, Turn, steps};
use bufschema::Result;

steps! {
    read read_field read_range copy_out to_value
    write write_field write_range overwrite scatter set_scalar write_flag copy_in set_value
    resize replace
}

fn read(Turn { a, .. }: Turn) -> Result<()> {
    a.buffer.read().map(|view| a.model.expect(&view))
}

fn read_field(Turn { a, rng, .. }: Turn) -> Result<()> {
    match rng.u8(..3) {
        0 => same(a.buffer.read_field(Sample::SPARE)?, &a.model.spare),
        1 => same(a.buffer.read_field(Sample::FLAGS)?, &a.model.flags),
        _ => assert_eq!(*a.buffer.read_field(Sample::STEP)?, a.model.step),
    }
    Ok(())
}

fn read_range(Turn { a, rng, .. }: Turn) -> Result<()> {
    let range = range(rng, a.model.words.len());
    a.buffer.read_range(Sample::WORDS, range.clone()).map(|found| same(found, &a.model.words[range]))
}

fn copy_out(Turn { a, rng, .. }: Turn) -> Result<()> {
    let range = range(rng, a.model.words.len());
    a.buffer.parts().words.slice(range.clone())?.to_vec().map(|found| same(&found, &a.model.words[range]))
}

fn to_value(Turn { a, .. }: Turn) -> Result<()> {
    a.buffer.to_value().map(|value| assert!(value == a.model))
}

fn write(Turn { a, rng, .. }: Turn) -> Result<()> {
    let (view, range, value) = (a.buffer.write()?, range(rng, a.model.words.len()), rng.u32(..));
    view.words[range.clone()].fill(value);
    a.model.words[range].fill(value);
    (*view.step, a.model.step) = (value, value);
    Ok(())
}

fn write_field(Turn { a, rng, .. }: Turn) -> Result<()> {
    let (range, value) = (range(rng, a.model.spare.len()), rng.u32(..));
    a.buffer.write_field(Sample::SPARE)?[range.clone()].fill(value);
    a.model.spare[range].fill(value);
    Ok(())
}

/// It changes only some of the view, so the rest must have been fetched.
fn write_range(Turn { a, rng, .. }: Turn) -> Result<()> {
    let (range, value) = (range(rng, a.model.words.len()), rng.u32(..));
    let half = range.len().div_ceil(2);
    a.buffer.write_range(Sample::WORDS, range.clone())?[..half].fill(value);
    a.model.words[range][..half].fill(value);
    Ok(())
}

fn overwrite(Turn { a, rng, .. }: Turn) -> Result<()> {
    let (view, model) = if rng.bool() {
        (a.buffer.overwrite_field(Sample::SPARE)?, &mut a.model.spare[..])
    } else {
        let range = range(rng, a.model.words.len());
        (a.buffer.overwrite_range(Sample::WORDS, range.clone())?, &mut a.model.words[range])
    };
    let (half, value) = (view.len() / 2, rng.u32(..));
    model.fill(0);
    view[half..].fill(value);
    model[half..].fill(value);
    Ok(())
}

fn scatter(Turn { a, rng, .. }: Turn) -> Result<()> {
    for _ in 0..rng.usize(..40) {
        let start = rng.usize(..=a.model.words.len());
        let (range, value) = (start..a.model.words.len().min(start + rng.usize(..9)), rng.u32(..));
        a.buffer.write_range(Sample::WORDS, range.clone())?.iter_mut().for_each(|word| *word ^= value);
        a.model.words[range].iter_mut().for_each(|word| *word ^= value);
    }
    Ok(())
}

fn set_scalar(Turn { a, rng, .. }: Turn) -> Result<()> {
    a.model.step = rng.u32(..);
    a.buffer.set(Sample::STEP, a.model.step)
}

fn write_flag(Turn { a, rng, .. }: Turn) -> Result<()> {
    let range = range(rng, a.model.flags.len());
    a.buffer.write_range(Sample::FLAGS, range.clone())?.iter_mut().for_each(|flag| *flag = !*flag);
    a.model.flags[range].iter_mut().for_each(|flag| *flag = !*flag);
    Ok(())
}

fn copy_in(Turn { a, rng, .. }: Turn) -> Result<()> {
    let range = range(rng, a.model.words.len());
    let values = words(rng, range.len());
    a.model.words[range.clone()].copy_from_slice(&values);
    a.buffer.parts_mut().words.slice(range)?.copy_from_slice(&values)
}

fn set_value(Turn { a, rng, .. }: Turn) -> Result<()> {
    a.model.spare = words(rng, a.model.spare.len());
    a.buffer.set_value(&a.model)
}

fn resize(Turn { a, rng, largest, .. }: Turn) -> Result<()> {
    let dims = dims(rng, largest);
    a.model.resize(dims);
    a.buffer.resize(dims)
}

/// The old buffer may have work in flight. A new one of its size gets its memory from the pool.
fn replace(Turn { a, b, rng, largest, .. }: Turn) -> Result<()> {
    let accelerator = b.buffer.accelerator();
    let old = std::mem::replace(a, Pair::new(accelerator, rng, largest)?);
    match rng.u8(..3) {
        0 => old.buffer.dispose()?,
        1 => drop(old),
        _ => {
            let dims = old.buffer.dims();
            drop(old);
            *a = Pair {
                buffer: <Sample as bufschema::Schema>::bind(dims)?.allocate(accelerator)?,
                model: Sample::zeros(dims),
            };
        }
    }
    Ok(())
}
