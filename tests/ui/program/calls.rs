use bufschema::prelude::*;

#[opencl::program(source = "")]
trait Scale {
    fn scale(x: &mut [f32], by: f32);
}

fn wrong_type(program: &ScaleProgram, mut x: F32Array) {
    let _ = unsafe { program.scale(1, &mut x, 2.0f64) };
}

fn without_unsafe(program: &ScaleProgram, mut x: F32Array) {
    let _ = program.scale(1, &mut x, 2.0);
}

fn while_viewed(program: &ScaleProgram, mut x: F32Array) {
    let view = x.read().unwrap();
    let _ = unsafe { program.scale(1, &mut x, 2.0) };
    let _ = view.array[0];
}

fn main() {}
