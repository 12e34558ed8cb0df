//! Device functions, methods, operators, traits and generics.

use crate::accelerators::each_accelerator;
use bufschema::kernel::{Float, Number};
use bufschema::prelude::*;

mod complex {
    use bufschema::kernel::Number;
    use bufschema::prelude::*;
    use std::ops::{Add, AddAssign, Mul, Neg};

    #[derive(Schema, Clone, Copy, Debug)]
    #[repr(C)]
    pub struct Complex<T> {
        pub re: T,
        pub im: T,
    }

    #[device]
    impl<T: Number> Complex<T> {
        pub const I: Self = Self { re: T::ZERO, im: T::ONE };

        pub fn new(re: T, im: T) -> Self {
            Self { re, im }
        }

        /// It has the name of a built-in method.
        pub fn abs(&self) -> T {
            self.re * self.re + self.im * self.im
        }

        pub fn turn(&mut self) {
            *self = *self * Self::I;
        }
    }

    #[device]
    impl<T: Number> Mul for Complex<T> {
        type Output = Self;

        fn mul(self, other: Self) -> Self::Output {
            Self::new(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
        }
    }

    #[device]
    impl Add<Complex<f32>> for f32 {
        type Output = Complex<f32>;

        fn add(self, mut other: Complex<f32>) -> Complex<f32> {
            other += self;
            other
        }
    }

    #[device]
    impl<T: Number> AddAssign<T> for Complex<T> {
        fn add_assign(&mut self, other: T) {
            self.re += other;
        }
    }

    #[device]
    impl Neg for Complex<f32> {
        type Output = Self;

        fn neg(self) -> Self {
            Complex { re: -self.re, im: -self.im }
        }
    }

    #[device]
    pub fn square<T: Number>(value: Complex<T>) -> Complex<T> {
        value * value
    }
}

use complex::{Complex, square as squared};

#[test]
fn methods_and_operators_work_across_modules() {
    #[device]
    fn f(z: Complex<f32>) -> [Complex<f32>; 2] {
        let mut all = [[-z, 1.5 + complex::square(z)]; 2];
        all[1][usize::from(z.re > 0.0)].turn();
        all[1][0] += squared(Complex::new(2, 3)).abs() as f32 + all[0][1].abs();
        all[1]
    }
    agree!(f: Complex<f32> => [Complex<f32>; 2], [Complex::new(1.0, 2.0), Complex::new(-0.5, 0.25)]);
}

#[test]
fn a_function_takes_references_into_any_memory() {
    const TABLE: [u32; 2] = [1000, 2000];
    #[device]
    fn sum(values: &[u32]) -> u32 {
        let mut sum = 0;
        for value in values {
            sum += value;
        }
        sum
    }
    #[kernel]
    fn sums(all: &[u32], #[each] out: &mut u32) {
        *out = sum(all) + sum(&TABLE) + sum(&[all[0], 100]);
    }
    for (_, outputs) in crate::agree::everywhere(&[1, 2, 3], |on, all, out| sums::launch(on, 3, (all, out))) {
        assert_eq!(outputs, [3107; 3]);
    }
}

#[device]
trait Shape {
    const SIDES: u32;

    fn side(&self) -> f32;

    fn perimeter(&self) -> f32 {
        self.side() * Self::SIDES as f32
    }
}

#[device]
impl Shape for f32 {
    const SIDES: u32 = 4;

    fn side(&self) -> f32 {
        *self
    }
}

#[device]
impl Shape for Float2 {
    const SIDES: u32 = 3;

    fn side(&self) -> f32 {
        self.length()
    }
}

#[test]
fn a_kernel_is_generic_over_a_trait() {
    #[kernel]
    fn measure<S: Shape + Element>(#[each] shape: &S, #[each] out: &mut f32) {
        *out = shape.perimeter() + S::side(shape);
    }
    let squares =
        crate::agree::everywhere(&[2.0f32], |on, shapes, out| measure::launch(on, 1, (shapes, out)));
    let triangles = crate::agree::everywhere(&[Float2::new(3.0, 4.0)], |on, shapes, out| {
        measure::launch(on, 1, (shapes, out))
    });
    assert!(squares.iter().all(|(_, out)| out == &[10.0]) && triangles.iter().all(|(_, out)| out == &[20.0]));
}

#[test]
fn a_kernel_is_generic_over_numbers_and_constants() {
    #[kernel]
    fn power<T: Number, F: Float, const N: usize, const ROOT: bool>(
        offset: F,
        #[each] x: T,
        #[each] y: &mut F,
    ) {
        let mut product = T::ONE;
        for factor in [x; N] {
            product *= factor;
        }
        *y = if ROOT { product.cast::<F>().sqrt() } else { product.cast() } + offset.max(F::ZERO);
    }
    for accelerator in each_accelerator() {
        let (bytes, halves) = (
            U8Array::from_slice(&accelerator, &[7]).unwrap(),
            F16Array::from_slice(&accelerator, &[f16::from_f32(1.5)]).unwrap(),
        );
        let (mut single, mut double) =
            (F32Array::create(&accelerator, 1).unwrap(), F64Array::create(&accelerator, 1).unwrap());
        power::launch::<_, _, 3, false>(&accelerator, 1, (0.5, &bytes, &mut single)).unwrap();
        power::launch::<_, _, 4, true>(&accelerator, 1, (-1.0, &halves, &mut double)).unwrap();
        assert_eq!((single.to_vec().unwrap()[0], double.to_vec().unwrap()[0]), (87.5, 2.25));
    }
}

#[test]
fn items_inside_a_body_need_no_mark() {
    #[device]
    fn f(x: u32) -> u32 {
        struct Pair(u32, u32);
        fn total(Pair(a, b): Pair) -> u32 {
            a + b
        }
        total(Pair(x, 2 * x))
    }
    agree!(f: u32 => u32, 0..3);
}

#[test]
fn what_no_device_can_do_is_refused_everywhere() {
    #[kernel]
    fn mixed(all: &[f32], #[each] out: &mut f32) {
        let own = *out;
        let chosen = if own > 0.0 { &own } else { &all[0] };
        *out = *chosen;
    }
    for accelerator in each_accelerator() {
        let (all, mut out) =
            (F32Array::create(&accelerator, 1).unwrap(), F32Array::create(&accelerator, 1).unwrap());
        let error = mixed::launch(&accelerator, 1, (&all, &mut out)).unwrap_err().to_string();
        assert!(
            error.contains("functions.rs:") && error.contains("both a local variable and a buffer"),
            "{error}"
        );
    }
}

#[test]
fn recursion_is_refused() {
    #[device]
    fn fibonacci(n: u32) -> u32 {
        if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) }
    }
    #[kernel]
    fn deep(#[each] n: &mut u32) {
        *n = fibonacci(*n);
    }
    let host = Host::new();
    let error = deep::launch(&host, 1, &mut U32Array::create(&host, 1).unwrap()).unwrap_err().to_string();
    assert!(error.contains("`fibonacci` is called recursively"), "{error}");
}

#[test]
fn a_macro_that_writes_a_function_has_locals_of_its_own() {
    macro_rules! plus_ten {
        ($x:ident, $value:expr) => {
            #[device]
            fn f($x: u32) -> u32 {
                let x = 10;
                $value + x
            }
        };
    }
    plus_ten!(x, x * 2);
    agree!(f: u32 => u32, 0..3);
}
