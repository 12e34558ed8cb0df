//! Traits that are bound to OpenCL C.

use crate::accelerators::each_opencl;
use crate::messages::refused;
use bufschema::prelude::*;

#[derive(Schema)]
struct Signal {
    samples: Vec<f32>,
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Window {
    start: u32,
    end: u32,
}

const SCALE: f32 = 2.0;

#[opencl::program(
    file = "tests/runtime/kernels/signal.cl",
    include_dir = "tests/runtime/kernels/include",
    define(SCALE = SCALE, SHIFT = "(1 - 0.5f)"),
    option = "-cl-mad-enable"
)]
trait Signals {
    fn transform(s: &mut Signal, window: Window);
    fn reverse(#[assume_const] from: &[f32], tile: Local<f32>, to: &mut [f32]);
}

#[test]
fn a_file_is_bound_with_its_includes_macros_and_schemas() {
    for cl in each_opencl() {
        let signals = SignalsProgram::bind(&cl).unwrap();
        let mut signal = Buffer::from_value(&cl, &Signal { samples: vec![1.0, 2.0, 3.0, 4.0] }).unwrap();
        let mut out = F32Array::create(&cl, 4).unwrap();
        unsafe {
            signals.transform(4, &mut signal, Window { start: 1, end: 3 }).unwrap();
            signals.reverse(Grid::new(4).group(4), signal.parts().samples, Local::new(4), &mut out).unwrap();
        }
        assert_eq!(out.to_vec().unwrap(), [4.0, 6.5, 4.5, 1.0]);
    }
}

#[test]
fn a_macro_can_be_changed_at_run_time() {
    let cl = OpenCl::new().unwrap();
    let signals = SignalsProgram::bind_with(&cl, |program| program.define("SHIFT", 100)).unwrap();
    let mut signal = Buffer::from_value(&cl, &Signal { samples: vec![1.0] }).unwrap();
    unsafe { signals.transform(1, &mut signal, Window { start: 0, end: 1 }) }.unwrap();
    assert_eq!(signal.read().unwrap().samples, [102.0]);
    let broken = SignalsProgram::bind_with(&cl, |program| program.define("SHIFT", "missing"));
    refused(broken, &["tests/runtime/kernels/include/affine.h:3:"]);
}

const LEGACY: &str = "typedef struct { uint start, end; } window_t;
    kernel void widths(global uint *from, global uint *to, window_t grid) { *to = *from + grid.end - grid.start; }";

#[opencl::program(source = LEGACY, existing(window_t = Window))]
trait Legacy {
    fn widths(from: SameAs, to: &mut Buffer<Array<u32>>, grid: Window);
}

#[test]
fn an_existing_source_is_bound_unchanged() {
    let cl = OpenCl::new().unwrap();
    let mut x = U32Array::from_slice(&cl, &[10]).unwrap();
    unsafe { LegacyProgram::bind(&cl).unwrap().widths(1, SameAs(1), &mut x, Window { start: 2, end: 7 }) }
        .unwrap();
    assert_eq!(x.to_vec().unwrap(), [15]);
}

#[test]
fn every_signature_is_checked_when_it_is_bound() {
    macro_rules! bind {
        ($($method:tt)*) => {{
            #[opencl::program(source = "kernel void scale(global float *x, float by) { *x *= by; }")]
            #[allow(dead_code, reason = "it never binds")]
            trait Wrong { $($method)*; }
            WrongProgram::bind(&OpenCl::new().unwrap())
        }};
    }
    refused(bind!(fn scale(x: &mut [f32], by: f64)), &["`scale`", "float by", "f64"]);
    refused(bind!(fn scale(x: &mut [i32], by: f32)), &["global float *x", "i32"]);
    refused(bind!(fn scale(x: &[f32], by: f32)), &["only borrowed for reading"]);
    refused(bind!(fn scale(x: &mut [f32])), &["takes 2", "got 1"]);
    refused(bind!(fn scales(x: &mut [f32], by: f32)), &["no kernel `scales`", "has: scale"]);
}
