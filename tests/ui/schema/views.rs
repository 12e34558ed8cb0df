use bufschema::prelude::*;

fn main() -> bufschema::Result<()> {
    let mut buffer = F32Array::create(&Host::new(), 1)?;
    buffer.write_field(Array::LENGTH)?;
    Ok(())
}
