//! Vector types have OpenCL's layout and OpenCL's arithmetic.

use crate::{assert_edits, device, each_opencl, kernel};
use bufschema::prelude::*;

macro_rules! every_vector {
    ($($lane:ident: $($name:ident)*;)*) => {
        #[test]
        fn every_vector_has_the_size_and_alignment_of_opencl() {
            let cl = device();
            let mut program = cl.program("kernel void run(int unused) {}").option("-Werror");
            $(
                for (layout, lanes) in [$((size_of::<$name>(), align_of::<$name>())),*].into_iter().zip([2, 4, 4, 8, 16]) {
                    assert_eq!(layout, (lanes * size_of::<$lane>(), lanes * size_of::<$lane>()));
                }
                // The declarations make the device's compiler confirm it.
                program = program$(.declare::<$name>())*;
            )*
            program.build().unwrap();
        }
    };
}

every_vector! {
    i8: Char2 Char3 Char4 Char8 Char16;
    u8: Uchar2 Uchar3 Uchar4 Uchar8 Uchar16;
    i16: Short2 Short3 Short4 Short8 Short16;
    u16: Ushort2 Ushort3 Ushort4 Ushort8 Ushort16;
    i32: Int2 Int3 Int4 Int8 Int16;
    u32: Uint2 Uint3 Uint4 Uint8 Uint16;
    i64: Long2 Long3 Long4 Long8 Long16;
    u64: Ulong2 Ulong3 Ulong4 Ulong8 Ulong16;
    f16: Half2 Half3 Half4 Half8 Half16;
    bf16: Bfloat2 Bfloat3 Bfloat4 Bfloat8 Bfloat16;
    f32: Float2 Float3 Float4 Float8 Float16;
    f64: Double2 Double3 Double4 Double8 Double16;
}

#[test]
fn three_lanes_take_three_values_and_the_room_of_four() {
    let before = [Float3::new(1.0, 2.0, 3.0), [4.0, 5.0, 6.0].into()];
    assert_eq!((size_of_val(&before), <[f32; 3]>::from(before[1])), (32, [4.0, 5.0, 6.0]));
    assert_edits("float3", &before, "m[1] = m[0].zyx;", &[before[0], Float3::new(3.0, 2.0, 1.0)]);
}

#[test]
fn wide_vectors_name_their_lanes_as_opencl_does() {
    let before = Uchar16::from(std::array::from_fn(|lane| lane as u8));
    assert_edits("uchar16", &before, "m->sa = m->sf + m->s9;", &Uchar16 { sa: 24, ..before });
}

#[test]
fn integer_arithmetic_agrees_with_the_device() {
    let (a, b) = (Int4::new(7, -9, 100, 0), Int4::new(2, 4, -7, 5));
    let mut sum = a;
    sum += b;
    sum *= 3;
    let body = "int4 a = m[0], b = m[1]; m[0] = (a + b) * 3; m[1] = a / b - 2 * -a * b; m[2] = min(a, b); m[3] = max(a, b);";
    assert_edits("int4", &[a, b, a, a], body, &[sum, a / b - 2 * -a * b, a.min(b), a.max(b)]);
    assert_eq!(a.dot(b), -722);
}

#[test]
fn geometry_agrees_with_the_device() {
    let source = "kernel void run(global float3 *out, float3 a, float3 b) {
        out[0] = cross(a, b);
        out[1] = normalize(a);
        out[2] = (float3)(dot(a, b), length(a), distance(a, b));
    }";
    let b = Float3::new(-2.0, 0.5, 7.0);
    for cl in each_opencl() {
        let (run, mut out) =
            (kernel::<Float3>(&cl, source), Buffer::<Array<Float3>>::create(&cl, 3).unwrap());
        for a in [Float3::new(3.0, -4.0, 12.0), Float3::splat(0.0)] {
            unsafe { run.launch(1, (&mut out, a, b)) }.unwrap();
            let expected = [a.cross(b), a.normalize(), Float3::new(a.dot(b), a.length(), a.distance(b))];
            for (found, expected) in out.to_vec().unwrap().into_iter().zip(expected) {
                assert!(
                    found.distance(expected) <= 1e-6 * expected.length(),
                    "{found:?} is not {expected:?}"
                );
            }
        }
    }
    assert_eq!(
        Double4::new(1.0, 0.0, 0.0, 9.0).cross([0.0, 1.0, 0.0, 9.0].into()).to_array(),
        [0.0, 0.0, 1.0, 0.0]
    );
}
