//! Renders marbles of glass, metal and clay. The kernel is ordinary Rust: enums with data, `match`,
//! `Option` and `?`, methods, references, and an array as a stack.
//!
//! `cargo run --release --example path-tracer -- [OUT.png]`

#[cfg(test)]
#[path = "../../tests/support/accelerators.rs"]
mod accelerators;
#[path = "../support/command.rs"]
mod command;
mod kernel;
#[path = "../support/picture.rs"]
mod picture;
mod scene;

use bufschema::prelude::*;
use command::Result;
use kernel::{Camera, Scene, path_tracer, shade};
use picture::Picture;
use std::path::Path;

const USAGE: &str = "path-tracer [OUT.png]

Renders a scene of spheres, into marbles.png unless a file is named.";

fn main() -> std::process::ExitCode {
    command::main(USAGE, |accelerator, path| {
        let (path, size) = (path.unwrap_or(Path::new("marbles.png")), [960, 540]);
        let camera = Camera::new(size, 48);
        let picture = render(accelerator, camera, size)?;
        check(&picture, camera, 499)?;
        picture.write(path)?;
        println!("wrote {}; one pixel in 499 was checked against a plain loop", path.display());
        Ok(())
    })
}

fn render(accelerator: &dyn Accelerator, camera: Camera, [width, height]: [usize; 2]) -> Result<Picture> {
    let scene = Buffer::from_value(accelerator, &Scene::new(scene::marbles(), 2))?;
    let mut pixels = Array2::create(accelerator, [height, width])?;
    path_tracer::launch(accelerator, [width, height], (&scene, camera, &mut pixels))?;
    let pixels = pixels.read()?.array;
    Ok(Picture::from_fn(width, height, |x, y| pixels[[y, x]].to_array()))
}

/// Compares every `step`th pixel with a plain call that has no tree, and so tries every sphere.
fn check(picture: &Picture, camera: Camera, step: usize) -> Result<()> {
    let scene = Buffer::from_value(&Host::new(), &Scene::new(scene::marbles(), usize::MAX))?;
    let (mut checked, mut different) = (0, 0);
    for (at, found) in picture.pixels.iter().enumerate().step_by(step) {
        let expected = shade(scene.read()?, camera, at % picture.width, at / picture.width);
        (checked, different) = (checked + 1, different + usize::from(expected.to_array() != *found));
    }
    // A ray that grazes a sphere can, by rounding, miss its box.
    if different > checked / 200 {
        return Err(format!("{different} of {checked} pixels differ from those of a plain loop").into());
    }
    Ok(())
}

#[test]
fn the_picture_is_that_of_a_plain_loop() {
    let (size, camera) = ([48, 27], Camera::new([48, 27], 2));
    let expected = render(&Host::new(), camera, size).unwrap();
    check(&expected, camera, 1).unwrap();
    let [red, green, ..] = expected.pixels[10 * 48 + 12];
    assert!(red > 60 && green < red / 2 + 10, "the marble on the left is {red}, {green}");
    for accelerator in accelerators::each_opencl() {
        assert_eq!(render(&accelerator, camera, size).unwrap(), expected, "{accelerator:?}");
    }
}
