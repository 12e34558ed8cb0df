//! Generated code depends on no name in the user's scope, and passes the user's lints.

pub mod kernels;
pub mod schemas;

/// `crate = ...` serves a crate that only reaches the library through another.
pub mod indirect {
    pub use gpu as reexported;

    /// A record.
    #[derive(reexported::Schema, Clone, Copy, Debug)]
    #[schema(crate = self::reexported)]
    #[repr(C)]
    pub struct Meters(pub f32);
}

/// A typed program.
#[gpu::opencl::program(source = "kernel void double_it(global Meters *m) { m->_0 *= 2; }")]
pub trait Lengths {
    /// Doubles a length.
    fn double_it(m: &mut indirect::Meters);
}

#[cfg(test)]
mod tests {
    use crate::indirect::Meters;
    use crate::schemas::{All, AllDims, Mode, Shape};
    use crate::{Lengths, LengthsProgram};
    use gpu::prelude::*;

    #[test]
    fn the_schemas_work() {
        let dims = AllDims { n: 2, records: 1, inner: ArrayDims { length: 3 } };
        let mut buffer = All::<u8, 2>::bind(dims).unwrap().allocate(&Host::new()).unwrap();
        buffer.write().unwrap().grid[[1, 2]] = Mode::On;
        let all = buffer.to_value().unwrap();
        assert!(matches!((all.grid[5], &all.shapes[..]), (Mode::On, [Shape::Empty, _, _])));
    }

    #[test]
    fn the_program_works() {
        let cl = OpenCl::new().unwrap();
        let mut length = Buffer::from_value(&cl, &Meters(1.5)).unwrap();
        // SAFETY: the kernel writes the one value.
        unsafe { LengthsProgram::bind(&cl).unwrap().double_it(1, &mut length) }.unwrap();
        assert_eq!(length.read().unwrap().0.to_bits(), 3f32.to_bits());
    }
}
