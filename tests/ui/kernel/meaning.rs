//! Code that would mean one thing in ordinary Rust and another in a kernel.

use bufschema::prelude::*;

#[device]
struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {}
}

#[device]
trait Weighted {
    fn weight(&self) -> f32 {
        1.0
    }
}

impl Weighted for u32 {
    fn weight(&self) -> f32 {
        2.0
    }
}

mod cmp {
    pub fn max(a: f32, b: f32) -> f32 {
        a.abs().max(b.abs())
    }
}

#[device]
fn largest(a: f32, b: f32) -> f32 {
    cmp::max(a, b)
}

#[kernel]
fn inner_type(#[each] x: &mut u32) {
    if *x > 0 {
        struct Inner;
    }
}

fn main() {}
