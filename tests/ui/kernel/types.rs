use bufschema::prelude::*;

#[derive(Clone, Copy, PartialEq)]
struct Unmarked(f32);

impl Unmarked {
    fn area(self) -> f32 {
        self.0
    }
}

impl std::ops::Neg for Unmarked {
    type Output = Self;

    fn neg(self) -> Self {
        self
    }
}

fn plain(x: f32) -> f32 {
    x
}

#[kernel]
fn calls_a_function(#[each] x: &mut f32) {
    *x = plain(*x);
}

#[kernel]
fn calls_a_method(#[each] x: &mut f32) {
    *x = Unmarked(*x).area();
}

#[kernel]
fn uses_operators(#[each] x: &mut bool) {
    *x = -UNMARKED == UNMARKED;
}

const UNMARKED: Unmarked = Unmarked(1.0);

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[kernel]
fn matches_a_lowercase_constant(#[each] x: &mut u32) {
    if let limit = *x {
        *x = 0;
    }
}

fn main() {}
