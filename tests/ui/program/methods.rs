use bufschema::prelude::*;

#[opencl::program(source = "")]
trait Wrong<T> {
    const SIZE: usize;
    fn with_self(&self, x: &[f32]);
    fn with_body(x: &[f32]) {}
    fn with_result(x: &[f32]) -> f32;
    fn generic<U>(x: &[f32]);
    fn with_pattern(_: u32);
    fn writes_const(#[assume_const] x: &mut [f32]);
    fn bind(x: &[f32]);
}

fn main() {}
