//! Complex numbers as elements. They are records: `float2` asks for twice their alignment.

use super::record::record;
use num_complex::Complex;

record!(Complex<T> { re: T, im: T });
