//! Pictures, to and from PNG files.

#![allow(dead_code, reason = "each example uses some of it")]

use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};
use std::error::Error;
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::Path;

/// The most pixels that are decoded, since a small file can claim any size.
const MOST_PIXELS: usize = 1 << 28;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Rows of red, green, blue and alpha, from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// A picture whose pixel at `(x, y)` is `colour(x, y)`.
    pub fn from_fn(width: usize, height: usize, mut colour: impl FnMut(usize, usize) -> [u8; 4]) -> Self {
        Self { width, height, pixels: (0..width * height).map(|at| colour(at % width, at / width)).collect() }
    }

    /// Reads a PNG of any colour type and depth.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(path).map_err(|error| format!("cannot read {}: {error}", path.display()).into())
    }

    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.encode(path).map_err(|error| format!("cannot write {}: {error}", path.display()).into())
    }

    fn decode(path: &Path) -> Result<Self> {
        let mut decoder = Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(Transformations::ALPHA | Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let (width, height) = (reader.info().width as usize, reader.info().height as usize);
        let size = reader.output_buffer_size().filter(|_| width.saturating_mul(height) <= MOST_PIXELS);
        let mut bytes = vec![0; size.ok_or(format!("{width}×{height} is over {MOST_PIXELS} pixels"))?];
        let frame = reader.next_frame(&mut bytes)?;
        let pixel = |samples: &[u8]| match *samples {
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue, alpha] => [red, green, blue, alpha],
            _ => unreachable!("the decoder adds alpha"),
        };
        let pixels =
            bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(pixel).collect();
        Ok(Self { width: frame.width as usize, height: frame.height as usize, pixels })
    }

    fn encode(&self, path: &Path) -> Result<()> {
        let file = BufWriter::new(File::create(path)?);
        let mut encoder = Encoder::new(file, self.width.try_into()?, self.height.try_into()?);
        encoder.set_color(ColorType::Rgba);
        encoder.set_depth(BitDepth::Eight);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}
