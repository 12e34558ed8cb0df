use bufschema::prelude::*;

#[kernel]
fn saxpy(a: f32, #[each] x: &f32, #[each] y: &mut f32) {
    *y += a * *x;
}

fn of_another_type(host: &Host, x: &U32Array, y: &mut F32Array) {
    saxpy::launch(host, 1, (2u32, x, y));
}

fn read_only(host: &Host, x: &F32Array) {
    saxpy::launch(host, 1, (2.0, x, x));
}

fn aliased(host: &Host, mut y: F32Array) {
    let _ = saxpy::launch(host, 1, (2.0, &y, &mut y));
}

fn main() {}
