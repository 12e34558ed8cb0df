//! Counts the steps that each pixel's point takes to leave the Mandelbrot set's disc.

use bufschema::prelude::*;

/// Part of the complex plane.
#[derive(Schema, Clone, Copy)]
#[repr(C)]
pub struct Window {
    pub top_left: Float2,
    pub pixel_size: f32,
    /// A point that stays for this many steps counts as part of the set.
    pub limit: u32,
}

impl Window {
    /// The whole set, on a picture of this size.
    pub fn whole([width, height]: [usize; 2]) -> Self {
        let pixel_size = 2.4 / width.min(height) as f32;
        let to_corner = Float2::new(-(width as f32), height as f32) * (pixel_size / 2.0);
        Self { top_left: Float2::new(-0.7, 0.0) + to_corner, pixel_size, limit: 500 }
    }
}

#[kernel]
pub fn mandelbrot(item: Item, window: Window, #[each] steps: &mut u32) {
    let c = window.top_left + Float2::new(item.x() as f32, -(item.y() as f32)) * window.pixel_size;
    let (mut x, mut y, mut count) = (0.0, 0.0, 0);
    while count < window.limit && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + c.x, 2.0 * x * y + c.y);
        count += 1;
    }
    *steps = count;
}
