//! What the README's program is compared with: structured data and halves, through `ocl`.

use encase::{ShaderType, StorageBuffer};
use half::bf16;

#[derive(ShaderType)]
struct Samples {
    gain: f32,
    #[shader(size(runtime))]
    values: Vec<f32>,
}

const SOURCE: &str = "kernel void scale(global const float *samples, global ushort *out) {
    out[get_global_id(0)] = as_uint(samples[0] * samples[1 + get_global_id(0)]) >> 16;
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut bytes = StorageBuffer::new(Vec::<u8>::new());
    bytes.write(&Samples { gain: 2.0, values: vec![1.0, 2.0, 3.0] })?;
    let bytes = bytes.into_inner();
    let device = ocl::ProQue::builder().src(SOURCE).dims(3).build()?;
    let samples = device.buffer_builder().len(bytes.len()).copy_host_slice(&bytes).build()?;
    let (out, mut bits) = (device.create_buffer::<u16>()?, vec![0; 3]);
    unsafe { device.kernel_builder("scale").arg(&samples).arg(&out).build()?.enq()? };
    out.read(&mut bits).enq()?;
    println!("{:?}", bits.into_iter().map(bf16::from_bits).collect::<Vec<_>>());
    Ok(())
}
