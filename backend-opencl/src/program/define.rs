//! The values of macros.

/// A value for [`ProgramBuilder::define`](crate::ProgramBuilder::define): a number, a `bool` (as 1
/// or 0), or text, which is taken as C.
pub trait MacroValue {
    /// It, spelled in OpenCL C.
    fn to_c(&self) -> String;
}

impl<T: MacroValue + ?Sized> MacroValue for &T {
    fn to_c(&self) -> String {
        (**self).to_c()
    }
}

impl MacroValue for bool {
    fn to_c(&self) -> String {
        u8::from(*self).to_c()
    }
}

// Integers have no suffix, so that they can be pasted into names, as in `float4`.
macro_rules! as_displayed {
    ($($ty:ty),*) => {$(
        impl MacroValue for $ty {
            fn to_c(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

as_displayed!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, str, String, std::fmt::Arguments<'_>);

// `Display` would print 2.0 as `2`, and `1 / SCALE` would then be 0.
macro_rules! floats {
    ($($ty:ty: $suffix:literal),*) => {$(
        impl MacroValue for $ty {
            fn to_c(&self) -> String {
                match *self {
                    value if value.is_nan() => "NAN".into(),
                    Self::INFINITY => "INFINITY".into(),
                    Self::NEG_INFINITY => "-INFINITY".into(),
                    value => format!("{value:?}{}", $suffix),
                }
            }
        }
    )*};
}

floats!(f32: "f", f64: "");
