//! The counts of pictures of many sizes, and of each kind of PNG.

use super::*;
use png::{BitDepth, ColorType};

#[test]
fn counts_are_those_of_a_plain_loop() {
    for accelerator in accelerators::each_accelerator() {
        for picture in [ripples(0, 0), ripples(1, 1), ripples(128, 128), ripples(331, 107)] {
            assert_eq!(count(&accelerator, &picture).unwrap(), reference(&picture), "{accelerator:?}");
        }
    }
}

/// Each is a row of three pixels: white, black and white.
#[test]
fn every_kind_of_png_gives_the_same_counts() {
    let kinds: [(_, _, &[u8]); 9] = [
        (ColorType::Grayscale, BitDepth::One, &[0b1010_0000]),
        (ColorType::Grayscale, BitDepth::Four, &[0xf0, 0xf0]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[255, 1, 0, 200, 255, 255]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[255, 0, 0, 9, 255, 255]),
        (ColorType::Indexed, BitDepth::Two, &[0b0001_0000]),
        (ColorType::Indexed, BitDepth::Eight, &[0, 1, 0]),
        (ColorType::Rgb, BitDepth::Eight, &[255, 255, 255, 0, 0, 0, 255, 255, 255]),
        (ColorType::Rgb, BitDepth::Sixteen, &[[255; 6], [0; 6], [255; 6]].concat()),
        (ColorType::Rgba, BitDepth::Eight, &[255, 255, 255, 7, 0, 0, 0, 255, 255, 255, 255, 0]),
    ];
    let mut channel = [0; LEVELS];
    (channel[0], channel[255]) = (1, 2);
    for (colour, depth, row) in kinds {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut encoder = png::Encoder::new(&file, 3, 1);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == ColorType::Indexed {
            encoder.set_palette(&[255, 255, 255, 0, 0, 0]);
        }
        encoder.write_header().unwrap().write_image_data(row).unwrap();
        let counts = count(&Host::new(), &Picture::read(&file).unwrap()).unwrap();
        assert_eq!(counts, channel.repeat(3), "{colour:?}, {depth:?}");
    }
}
