use bufschema::prelude::*;

#[derive(Schema)]
struct Image {
    width: u32,
    scale: f32,
    #[schema(len = widht)]
    missing: Vec<u8>,
    #[schema(len = width * scale)]
    fractional: Vec<u8>,
    #[schema(len = missing)]
    of_an_array: Vec<u8>,
    #[schema(len = width % 2)]
    remainder: Vec<u8>,
    #[schema(len = "width")]
    quoted: Vec<u8>,
    #[schema(shape = width)]
    no_brackets: Vec<u8>,
    #[schema(len = width, shape = [width])]
    both: Vec<u8>,
    #[schema(len = width)]
    not_a_vec: [u8; 4],
}

#[derive(Schema)]
#[schema(layout = "c")]
struct Late {
    #[schema(len = count)]
    values: Vec<f32>,
    count: u32,
}

fn main() {}
