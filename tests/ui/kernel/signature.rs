use bufschema::prelude::*;

#[kernel]
fn racy(out: &mut [f32]) {
    out[0] = 1.0;
}

#[kernel]
fn chunks(#[each] _row: &[f32], #[each(chunk = 2)] _one: &f32, #[each(size = 2)] _pair: &[f32]) {}

#[kernel]
fn returns(x: f32) -> f32 {
    x
}

#[kernel]
fn without_group(item: Item, #[local] _tile: &[Shared<f32>; 4]) {
    item.barrier();
}

#[kernel(groups = 4)]
fn misspelled() {}

#[device]
fn waits(item: Item) {
    item.barrier();
}

struct Meters(f32);

#[device]
impl From<f32> for Meters {
    fn from(value: f32) -> Self {
        Self(value)
    }
}

fn main() {}
