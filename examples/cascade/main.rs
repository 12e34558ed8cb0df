//! Finds faces with a cascade of decision trees over an integral image, after Viola and Jones.
//!
//! The cascade is one buffer, with three runtime arrays and tagged unions. It is a small one for
//! drawn faces, not a trained one.
//!
//! `cargo run --release --example cascade`

mod cascade;
mod detect;
mod faces;
mod reference;

use bufschema::prelude::*;
use std::error::Error;

/// Where the faces of a drawn crowd are found, once every window's result has been checked.
fn search(accelerator: &dyn Accelerator, crowd: &Array2<u32>) -> Result<Vec<[usize; 2]>, Box<dyn Error>> {
    let cascade = faces::cascade();
    let image = Buffer::from_value(accelerator, crowd)?;
    let passed = detect::stages_passed(&Buffer::from_value(accelerator, &cascade)?, &image)?.to_value()?;
    if passed.array != reference::stages_passed(&cascade, crowd) {
        return Err("the result differs from the reference".into());
    }
    let columns = passed.width as usize;
    let found =
        passed.array.iter().enumerate().filter(|(_, passed)| **passed as usize == cascade.stages.len());
    Ok(found.map(|(at, _)| [at % columns, at / columns]).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    let accelerator = bufschema::default_accelerator()?;
    println!("{}\n", Buffer::from_value(&accelerator, &faces::cascade())?.bound());
    let drawn = [[40, 30], [500, 200], [300, 411]];
    let found = search(&accelerator, &faces::crowd(640, 480, &drawn))?;
    println!("Drew faces at {drawn:?}, and {} found {found:?}", accelerator.name());
    Ok(())
}

#[cfg(test)]
#[path = "../../tests/support/accelerators.rs"]
mod accelerators;

#[test]
fn the_drawn_faces_are_found_on_every_accelerator() {
    let drawn = [[0, 0], [50, 13], [77, 43]];
    for accelerator in accelerators::each_accelerator() {
        assert_eq!(search(&accelerator, &faces::crowd(101, 67, &drawn)).unwrap(), drawn);
        assert!(search(&accelerator, &faces::crowd(10, 30, &[])).unwrap().is_empty());
    }
}
