use bufschema::prelude::*;

#[kernel]
fn unsupported(values: &[f32], #[each] out: &mut f32) {
    let double = |x: f32| 2.0 * x;
    let total: f32 = values.iter().sum();
    let name = "text";
    let list = vec![1.0];
    for i in 0.. {
        println!("{i:>5}");
    }
    let (Some(x), _) = (Some(1.0), name) else { return };
    match (Some(x), Some(x)) {
        (Some(y), None) | (None, Some(y)) => *out = double(y) + total + list[0],
        _ => {}
    }
}

fn main() {}
