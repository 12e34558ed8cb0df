//! Draws the Mandelbrot set: a 2-D grid, a record as an argument, and one output for each item.
//!
//! `cargo run --release --example mandelbrot -- [OUT.png]`

#[cfg(test)]
#[path = "../../tests/support/accelerators.rs"]
mod accelerators;
#[path = "../support/command.rs"]
mod command;
mod kernel;
#[path = "../support/picture.rs"]
mod picture;

use bufschema::prelude::*;
use command::Result;
use kernel::{Window, mandelbrot};
use picture::Picture;
use std::path::Path;

const USAGE: &str = "mandelbrot [OUT.png]

Draws the Mandelbrot set, into mandelbrot.png unless a file is named.";

fn main() -> std::process::ExitCode {
    command::main(USAGE, |accelerator, path| {
        let path = path.unwrap_or(Path::new("mandelbrot.png"));
        draw(accelerator, [1600, 1200])?.write(path)?;
        println!("wrote {}; every pixel is as a plain loop has it", path.display());
        Ok(())
    })
}

fn draw(accelerator: &dyn Accelerator, size @ [width, height]: [usize; 2]) -> Result<Picture> {
    let window = Window::whole(size);
    let mut steps = Array2::create(accelerator, [height, width])?;
    mandelbrot::launch(accelerator, size, (window, &mut steps))?;
    let steps = steps.read()?.array;

    // Floats in a kernel round as they do in Rust, so even the set's chaotic edge is the same.
    if (0..height).any(|y| (0..width).any(|x| steps[[y, x]] != reference(window, x, y))) {
        return Err("the picture differs from that of a plain loop".into());
    }
    Ok(Picture::from_fn(width, height, |x, y| colour(steps[[y, x]], window.limit)))
}

fn reference(Window { top_left, pixel_size, limit }: Window, x: usize, y: usize) -> u32 {
    let (real, imaginary) = (top_left.x + x as f32 * pixel_size, top_left.y - y as f32 * pixel_size);
    let square_and_add = |&(a, b): &(f32, f32)| Some((a * a - b * b + real, 2.0 * a * b + imaginary));
    let orbit = std::iter::successors(Some((0.0, 0.0)), square_and_add);
    orbit.take(limit as usize).take_while(|(a, b)| a * a + b * b <= 4.0).count() as u32
}

/// Black inside the set. Towards it, blue turns to gold.
fn colour(steps: u32, limit: u32) -> [u8; 4] {
    let near = if steps == limit { 0.0 } else { 1.0 - (steps as f32 / -24.0).exp() };
    [near * near * 1.2, near.powf(1.4) * 0.9, (near * 2.8).sin() * 0.8, 1.0].map(|it| (it * 255.0) as u8)
}

#[test]
fn the_picture_is_right_and_survives_its_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for accelerator in accelerators::each_accelerator() {
        let picture = draw(&accelerator, [131, 97]).unwrap();
        let is_black = |x: usize, y: usize| picture.pixels[y * 131 + x] == [0, 0, 0, 255];
        assert!(is_black(85, 48) && !is_black(0, 0));
        picture.write(&file).unwrap();
        assert_eq!(Picture::read(&file).unwrap(), picture);
    }
}
