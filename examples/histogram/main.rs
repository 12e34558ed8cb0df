//! Prints the histogram of a picture: work-group memory, a barrier and atomics.
//!
//! `cargo run --release --example histogram -- [IMAGE.png]`

#[cfg(test)]
#[path = "../../tests/support/accelerators.rs"]
mod accelerators;
#[path = "../support/command.rs"]
mod command;
mod kernel;
#[path = "../support/picture.rs"]
mod picture;
#[cfg(test)]
mod tests;

use bufschema::prelude::*;
use command::Result;
use kernel::{LEVELS, histogram};
use picture::Picture;

const USAGE: &str = "histogram [IMAGE.png]

Prints how many pixels have which levels of red, green and blue, from 0 to 255. Alpha is left out,
and a 16-bit sample counts by its upper 8 bits. Without a file it generates a picture.";

fn main() -> std::process::ExitCode {
    command::main(USAGE, |accelerator, path| {
        let picture = path.map_or_else(|| Ok(ripples(1920, 1080)), Picture::read)?;
        let counts = count(accelerator, &picture)?;
        if counts != reference(&picture) {
            return Err("the counts differ from those of a plain loop".into());
        }
        println!("{}×{} pixels, counted as by a plain loop\n", picture.width, picture.height);
        print(&counts);
        Ok(())
    })
}

fn ripples(width: usize, height: usize) -> Picture {
    Picture::from_fn(width, height, |x, y| {
        let (x, y) = (x as f32 / width as f32, y as f32 / height as f32);
        [x * y, (x + y) / 2.0, 0.5 + 0.4 * (40.0 * x.hypot(y)).sin(), 1.0].map(|it| (it * 255.0) as u8)
    })
}

/// The levels of red, then those of green, then those of blue.
fn count(accelerator: &dyn Accelerator, picture: &Picture) -> Result<Vec<u32>> {
    let mut pixels = Buffer::<Array<Uchar4>>::create(accelerator, picture.pixels.len())?;
    pixels.write()?.array.iter_mut().zip(&picture.pixels).for_each(|(to, from)| *to = (*from).into());
    let mut counts = U32Array::create(accelerator, 3 * LEVELS)?;
    histogram::launch(accelerator, kernel::items(pixels.len()), (&pixels, &mut counts))?;
    Ok(counts.to_vec()?)
}

fn reference(picture: &Picture) -> Vec<u32> {
    let mut counts = vec![0; 3 * LEVELS];
    for pixel in &picture.pixels {
        (0..3).for_each(|channel| counts[channel * LEVELS + usize::from(pixel[channel])] += 1);
    }
    counts
}

fn print(counts: &[u32]) {
    const ROWS: usize = 16;
    let sums: Vec<u64> =
        counts.chunks(LEVELS / ROWS).map(|levels| levels.iter().sum::<u32>().into()).collect();
    let most = sums.iter().fold(1, |most, sum| most.max(*sum));
    println!(" levels {:>10}{:>27}{:>27}", "red", "green", "blue");
    for (row, level) in (0..LEVELS).step_by(LEVELS / ROWS).enumerate() {
        let cell = |sum: &u64| format!("{sum:10} {:16}", "█".repeat((16 * sum / most) as usize));
        let cells: String = sums[row..].iter().step_by(ROWS).map(cell).collect();
        println!("{level:3}-{:<3} {}", level + LEVELS / ROWS - 1, cells.trim_end());
    }
}
