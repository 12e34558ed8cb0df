use bufschema::prelude::*;

#[opencl::program]
trait NoSource {}

#[opencl::program(source = "", file = "kernels.cl")]
trait TwoSources {}

#[opencl::program(source = "", defines(N = 1))]
trait Misspelled {}

#[opencl::program(file = "/no/such/kernels.cl", include_dir = "/no/such/folder")]
trait Missing {}

fn main() {}
