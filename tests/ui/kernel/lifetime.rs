use bufschema::ArrayRef;
use bufschema::prelude::*;

#[kernel]
fn keeps(values: ArrayRef<'static, u32>, #[each] x: &mut u32) {
    *x = values.array[0];
}

fn main() {}
