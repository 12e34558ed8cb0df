//! Arithmetic, casts and methods mean what they do in release-mode Rust.

use bufschema::prelude::*;

const EDGES: [i64; 20] = [
    0,
    1,
    -1,
    2,
    3,
    7,
    -8,
    33,
    65,
    127,
    -128,
    255,
    32767,
    -32768,
    0x1234_5678_9abc,
    i32::MAX as i64,
    i32::MIN as i64,
    1 << 32,
    i64::MAX,
    i64::MIN,
];
const FLOATS: [f64; 20] = [
    0.0,
    -0.0,
    1.0,
    -1.5,
    0.5,
    2.5,
    0.1,
    -0.999,
    127.9,
    -129.0,
    255.5,
    65520.0,
    2147483648.0,
    -2147483904.0,
    4294967296.0,
    1e19,
    -1e30,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

fn pairs<T: Copy>(values: [T; 20]) -> impl Iterator<Item = [T; 2]> {
    values.into_iter().flat_map(move |a| values.map(|b| [a, b]))
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        mod $ty {
            use super::*;

            #[test]
            fn operators_wrap_and_methods_agree() {
                #[device]
                fn operators([a, b]: [$ty; 2]) -> [$ty; 8] {
                    [a + b, a - b, a * b, a << b, a >> b, (a & b) | (!a ^ b), a.pow(b as u32 % 70), (a * b) >> 1]
                }
                agree!(operators: [$ty; 2] => [$ty; 8], pairs(EDGES.map(|it| it as $ty)), |[a, b]: [$ty; 2]| [
                    a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_shl(b as u32), a.wrapping_shr(b as u32),
                    (a & b) | (!a ^ b), a.wrapping_pow(b as u32 % 70), a.wrapping_mul(b) >> 1,
                ]);

                #[device]
                fn methods([a, b]: [$ty; 2]) -> [$ty; 24] {
                    let by = if a.checked_div(b).is_some() { b } else { 5 };
                    [
                        a / by, a % by, a.div_euclid(by), a.rem_euclid(by), a.min(b), a.max(b), a.clamp(3, 99), a.abs_diff(b) as $ty,
                        a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b), a.checked_add(b).unwrap_or(42),
                        a.checked_sub(b).unwrap_or(42), a.checked_rem(b).unwrap_or(42), a.wrapping_neg(), a.rotate_left(b as u32),
                        a.rotate_right(b as u32), a.swap_bytes(), a.reverse_bits(), a.count_ones() as $ty, a.leading_zeros() as $ty,
                        a.trailing_zeros() as $ty, a.max(1).ilog2() as $ty, a.max(0).isqrt(),
                    ]
                }
                agree!(methods: [$ty; 2] => [$ty; 24], pairs(EDGES.map(|it| it as $ty)));
            }
        }
    )*};
}

integers!(i8 u16 i32 u32 i64 u64);

#[test]
fn methods_of_one_signedness_agree() {
    #[device]
    fn f([a, b]: [i64; 2]) -> [i64; 8] {
        let (small, by) = (a as u16 as usize, b as u8 as usize + 1);
        let whole = [
            small.div_ceil(by),
            small.next_multiple_of(by),
            small.next_power_of_two(),
            small.is_power_of_two() as usize,
        ];
        [
            a.wrapping_abs(),
            a.signum(),
            (a as i8).unsigned_abs().into(),
            -(a as i8 as i64),
            whole[0] as i64,
            whole[1] as i64,
            whole[2] as i64,
            whole[3] as i64,
        ]
    }
    agree!(f: [i64; 2] => [i64; 8], pairs(EDGES));
}

#[test]
fn casts_truncate_extend_and_saturate() {
    #[device]
    fn from_integer(x: i64) -> [f64; 8] {
        [
            x as i8 as f64,
            x as i8 as u32 as f64,
            x as u16 as i64 as f64,
            x as i32 as u64 as f64,
            (x as f32).into(),
            x as u64 as f32 as f64,
            x as f64,
            (x > 0) as u8 as f64,
        ]
    }
    agree!(from_integer: i64 => [f64; 8], EDGES);

    #[device]
    fn from_float(x: f64) -> [i64; 12] {
        let y = x as f32;
        [
            y as i8 as i64,
            y as u8 as i64,
            y as i16 as i64,
            y as i32 as i64,
            y as u32 as i64,
            y as i64,
            y as u64 as i64,
            x as u16 as i64,
            x as i32 as i64,
            x as u32 as i64,
            x as i64,
            x as usize as i64,
        ]
    }
    agree!(from_float: f64 => [i64; 12], FLOATS);
}

macro_rules! floats {
    ($($ty:ident $ulps:literal)*) => {$(
        mod $ty {
            use super::*;

            #[test]
            fn exact_operations_agree_to_the_bit() {
                #[device]
                fn f([a, b]: [$ty; 2]) -> [$ty; 24] {
                    let flags = [a < b, a == b, a != b, a >= b, a.is_nan(), a.is_finite(), a.is_infinite(), b.is_sign_negative() && !b.is_nan()];
                    let mut bits = 0;
                    for flag in flags {
                        bits = bits * 2 + u32::from(flag);
                    }
                    [
                        a + b, a - b, a * b, a / b, a % b, -a, a * 0.1 + b, a.mul_add(0.1, b), a.min(b) + 0.0, a.max(b) + 0.0, a.abs(), a.sqrt(),
                        a.floor(), a.ceil(), a.round(), a.round_ties_even(), a.trunc(), a.fract(), a.signum(), a.clamp(-1.0, 2.0),
                        a.rem_euclid(b), a.to_radians(), $ty::from_bits(a.abs().max(0.0).to_bits() >> 1), bits as $ty,
                    ]
                }
                agree!(f: [$ty; 2] => [$ty; 24], pairs(FLOATS.map(|it| it as $ty)));
            }

            #[test]
            fn functions_of_extremes_that_the_compiler_knows_are_right() {
                #[device]
                fn all(x: $ty) -> [$ty; 21] {
                    [
                        x.floor(), x.ceil(), x.round(), x.round_ties_even(), x.trunc(), x.exp(), x.exp2(), x.exp_m1(), x.ln(), x.sin(), x.tan(),
                        x.sinh(), x.cosh(), x.tanh(), x.cbrt(), x.atan(), x.powf(0.5), (2.0 as $ty).powf(x), x.hypot(1.0), x.atan2(1.0), 3.0 % x,
                    ]
                }
                #[device]
                fn f(zero: u8) -> [[$ty; 21]; 4] {
                    [all($ty::NAN), all($ty::INFINITY), all(-1e12), all(if zero == 0 { $ty::NAN } else { zero as $ty })]
                }
                for (name, outputs) in results!(f: u8 => [[$ty; 21]; 4], &[0]) {
                    for (index, (found, expected)) in outputs[0].as_flattened().iter().zip(f(0).as_flattened()).enumerate() {
                        let is_close = expected.is_finite() && (found - expected).abs() <= $ulps * $ty::EPSILON * expected.abs();
                        assert!(is_close || found.to_string() == expected.to_string(), "{found} for {expected} at {index} on {name}");
                    }
                }
            }

            #[test]
            fn transcendentals_are_within_opencls_bounds() {
                #[device]
                fn f(x: $ty) -> [$ty; 24] {
                    [
                        x.exp(), x.exp2(), x.exp_m1(), x.ln(), x.log2(), x.log10(), x.ln_1p(), x.log(3.0), x.sin(), x.sin_cos().1, x.tan(), x.asin(),
                        x.acos(), x.atan(), x.atan2(-2.0), x.sinh(), x.cosh(), x.tanh(), x.asinh(), x.atanh(), x.powf(1.7), x.powi(-3), x.cbrt(), x.hypot(3.0),
                    ]
                }
                let inputs = [0.01, 0.3, 0.5, 0.9];
                for (name, outputs) in results!(f: $ty => [$ty; 24], &inputs) {
                    for (found, expected) in outputs.as_flattened().iter().zip(inputs.map(f).as_flattened()) {
                        assert!((found - expected).abs() <= $ulps * $ty::EPSILON * expected.abs(), "{found} for {expected} on {name}");
                    }
                }
            }
        }
    )*};
}

floats!(f32 17.0 f64 17.0);

#[test]
fn sixteen_bit_floats_round_after_each_operation() {
    #[device]
    fn f([a, b]: [f32; 2]) -> [f32; 8] {
        let (h, k, p, q) = (f16::from_f32(a), f16::from_f32(b), bf16::from_f32(a), bf16::from_f32(b));
        let mut sum = p;
        sum += q * bf16::ONE;
        [
            (h * k + h).to_f32(),
            f32::from(-h / k),
            (sum - q).to_f32(),
            (p / q).into(),
            (h < k) as u8 as f32,
            (p == q) as u8 as f32,
            h.is_nan() as u8 as f32,
            f16::from_bits(0x3555).to_f32(),
        ]
    }
    agree!(f: [f32; 2] => [f32; 8], pairs(FLOATS.map(|it| it as f32)));
}

#[test]
fn vectors_work_lane_by_lane() {
    #[device]
    fn floats([a, b]: [Float3; 2]) -> [Float3; 5] {
        let mut c = -a * 2.0 + 0.5 * b;
        c /= Float3::splat(4.0);
        c.y += a.dot(b);
        let lane = &mut c.z;
        *lane -= a.distance(b);
        [
            c,
            a.cross(b).normalize(),
            a.min(b).abs(),
            Float3::from([a.length(), b.to_array()[1], f32::from(a == b)]),
            Float3 { x: 1.0, ..b },
        ]
    }
    let (a, b) = (Float3::new(1.5, -2.0, 0.3), Float3::new(0.7, 4.0, -9.0));
    agree!(floats: [Float3; 2] => [Float3; 5], [[a, b], [b, b]]);

    #[device]
    fn integers(a: Char4) -> [Char4; 2] {
        [a * a + 100, -a / Char4::new(1, 2, 3, a.dot(Char4::splat(0)) + 4)]
    }
    agree!(integers: Char4 => [Char4; 2], [Char4::new(-128, 16, 7, -9)], |_| [Char4::new(100, 100, -107, -75), Char4::new(-128, -8, -2, 2)]);

    #[device]
    fn halves(a: Half8) -> Half8 {
        let mut b = (a * a - a).max(a);
        b.s7 = a.s0;
        b
    }
    agree!(halves: Half8 => Half8, [Half8::from([0.1, 2.0, -3.0, 300.0, 1.5, 0.7, 9.0, 4.0].map(f16::from_f32))]);
}

#[test]
fn fast_math_is_close() {
    #[kernel(fast_math)]
    fn wave(#[each] x: f32, #[each] y: &mut f32) {
        *y = (x.sin() + x.exp()) / x.sqrt();
    }
    let inputs = [0.25, 1.0, 2.5];
    for (name, outputs) in crate::agree::everywhere(&inputs, |on, x, y| wave::launch(on, 3, (x, y))) {
        for (x, found) in inputs.into_iter().zip(outputs) {
            let mut expected = 0.0;
            wave(x, &mut expected);
            assert!((found / expected - 1.0).abs() < 1e-3, "{found} for {expected} on {name}");
        }
    }
}

#[test]
fn the_magnitude_of_the_minimum_wraps() {
    #[device]
    fn f(value: i32) -> [i64; 4] {
        let (known, size) = (i64::MIN.wrapping_abs(), value.wrapping_abs());
        [known ^ value as i64, i32::MIN.unsigned_abs() as i64, size as i64, (size < 0) as i64]
    }
    agree!(f: i32 => [i64; 4], [0, -1, i32::MIN, i32::MAX]);
}

#[test]
fn the_least_short_is_its_own_negation() {
    #[device]
    fn f(x: i16) -> [i64; 6] {
        let wide = i32::from(x);
        let negations =
            [x.wrapping_neg(), x.wrapping_abs(), (!x).wrapping_add(1), -wide as i16, wide.abs() as i16];
        let [a, b, c, d, e] = negations;
        [a.into(), b.into(), c.into(), d.into(), e.into(), (a < 0).into()]
    }
    agree!(f: i16 => [i64; 6], [i16::MIN, -1, 0, i16::MAX]);
}
