//! Filters a picture, from PNG to PNG, and checks the result against a plain loop.
//!
//! `cargo run --release --example filter -- blur|sharpen|edges INPUT.png OUTPUT.png`

#[path = "support/picture.rs"]
mod picture;

use bufschema::prelude::*;
use picture::Picture;
use std::error::Error;
use std::ffi::OsString;
use std::process::ExitCode;

/// A square of weights around a pixel. Its side is odd.
#[derive(Schema)]
struct Filter {
    side: u32,
    divisor: i32,
    #[schema(shape = [side, side])]
    weights: Vec<i32>,
}

impl Filter {
    fn named(name: &str) -> Option<Self> {
        let bell = [1, 4, 6, 4, 1];
        let (side, divisor, weights) = match name {
            "blur" => (5, 256, bell.iter().flat_map(|y| bell.map(|x| x * y)).collect()),
            "sharpen" => (3, 1, vec![0, -1, 0, -1, 5, -1, 0, -1, 0]),
            "edges" => (3, 1, vec![-1, -1, -1, -1, 8, -1, -1, -1, -1]),
            _ => return None,
        };
        Some(Self { side, divisor, weights })
    }
}

/// Pixels beyond the border repeat the nearest one, and alpha is kept.
#[kernel]
fn convolve(item: Item, filter: FilterRef, image: Array2Ref<[u8; 4]>, #[each] out: &mut [u8; 4]) {
    let (side, width, height) = (filter.side as usize, image.width as usize, image.height as usize);
    let (x, y) = (item.x(), item.y());
    let mut sums = [0; 3];
    for dy in 0..side {
        let row = (y + dy).saturating_sub(side / 2).min(height - 1);
        for dx in 0..side {
            let pixel = image.array[[row, (x + dx).saturating_sub(side / 2).min(width - 1)]];
            for channel in 0..3 {
                sums[channel] += filter.weights[[dy, dx]] * pixel[channel] as i32;
            }
        }
    }
    *out = image.array[[y, x]];
    for channel in 0..3 {
        out[channel] = ((sums[channel] + *filter.divisor / 2) / *filter.divisor).clamp(0, 255) as u8;
    }
}

fn apply(accelerator: &dyn Accelerator, filter: &Filter, picture: &Picture) -> bufschema::Result<Picture> {
    let Picture { width, height, .. } = *picture;
    let filter = Buffer::from_value(accelerator, filter)?;
    let image = Array2::from_slice(accelerator, [height, width], &picture.pixels)?;
    let mut out = Array2::create(accelerator, [height, width])?;
    convolve::launch(accelerator, [width, height], (&filter, &image, &mut out))?;
    Ok(Picture { width, height, pixels: out.to_vec()? })
}

fn reference(filter: &Filter, picture: &Picture) -> Picture {
    let (Picture { width, height, pixels }, side) = (picture, filter.side as usize);
    let near =
        |at: usize, step: usize, len: usize| (at + step).clamp(side / 2, len - 1 + side / 2) - side / 2;
    Picture::from_fn(*width, *height, |x, y| {
        std::array::from_fn(|channel| {
            let term = |(at, weight): (usize, &i32)| {
                weight
                    * i32::from(
                        pixels[near(y, at / side, *height) * width + near(x, at % side, *width)][channel],
                    )
            };
            let sum: i32 = filter.weights.iter().enumerate().map(term).sum();
            if channel == 3 {
                pixels[y * width + x][3]
            } else {
                (f64::from(sum) / f64::from(filter.divisor)).round() as u8
            }
        })
    })
}

fn run(arguments: &[OsString]) -> Result<(), Box<dyn Error>> {
    const USAGE: &str = "usage: filter blur|sharpen|edges INPUT.png OUTPUT.png";
    let [name, input, output] = arguments else { return Err(USAGE.into()) };
    let (filter, picture) = (name.to_str().and_then(Filter::named).ok_or(USAGE)?, Picture::read(input)?);
    let accelerator = bufschema::default_accelerator()?;
    let filtered = apply(&accelerator, &filter, &picture)?;
    if filtered != reference(&filter, &picture) {
        return Err("the result differs from the reference".into());
    }
    filtered.write(output)?;
    println!("Filtered {}×{} pixels on {}", picture.width, picture.height, accelerator.name());
    Ok(())
}

fn main() -> ExitCode {
    let outcome = run(&std::env::args_os().skip(1).collect::<Vec<_>>());
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[cfg(test)]
#[path = "../tests/support/accelerators.rs"]
mod accelerators;

#[test]
fn each_filter_matches_the_reference_on_every_accelerator() {
    let mut random = fastrand::Rng::with_seed(1);
    for (width, height) in [(1, 1), (37, 21)] {
        let picture = Picture::from_fn(width, height, |_, _| random.u32(..).to_le_bytes());
        for accelerator in accelerators::each_accelerator() {
            for filter in ["blur", "sharpen", "edges"].map(|name| Filter::named(name).unwrap()) {
                assert_eq!(apply(&accelerator, &filter, &picture).unwrap(), reference(&filter, &picture));
            }
        }
    }
}

#[test]
fn a_png_of_any_colour_type_goes_from_file_to_file() {
    use png::{BitDepth::*, ColorType::*};
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.png", "out.png"].map(|name| folder.path().join(name));
    let whites = [
        (Grayscale, One, 1),
        (Grayscale, Sixteen, 2),
        (GrayscaleAlpha, Eight, 2),
        (Indexed, One, 1),
        (Rgb, Sixteen, 6),
    ];
    for (colour, depth, bytes) in whites {
        let mut encoder = png::Encoder::new(std::fs::File::create(&input).unwrap(), 1, 1);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == Indexed {
            encoder.set_palette(&[0, 0, 0, 255, 255, 255][..]);
        }
        encoder.write_header().unwrap().write_image_data(&vec![255; bytes]).unwrap();
        run(&["blur".into(), input.clone().into(), output.clone().into()]).unwrap();
        assert_eq!(Picture::read(&output).unwrap().pixels, [[255; 4]]);
    }
}
