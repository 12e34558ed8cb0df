//! The scalar and vector types that OpenCL C has built in.

use bufschema_core::reflect::{Kind, Scalar, Type};
use std::fmt;

const NAMES: [(Scalar, &str); 11] = [
    (Scalar::I8, "char"),
    (Scalar::U8, "uchar"),
    (Scalar::I16, "short"),
    (Scalar::U16, "ushort"),
    (Scalar::I32, "int"),
    (Scalar::U32, "uint"),
    (Scalar::I64, "long"),
    (Scalar::U64, "ulong"),
    (Scalar::F16, "half"),
    (Scalar::F32, "float"),
    (Scalar::F64, "double"),
];

/// A built-in type. A scalar has one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Builtin {
    pub(crate) scalar: Scalar,
    pub(crate) lanes: usize,
}

/// The type that holds the bits of a scalar on every device.
pub(crate) fn stored(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Bool => Scalar::U8,
        Scalar::F16 | Scalar::Bf16 => Scalar::U16,
        other => other,
    }
}

impl Builtin {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().flat_map(|&(scalar, _)| [1, 2, 3, 4, 8, 16].map(|lanes| Self { scalar, lanes }))
    }

    /// From a name as a driver reports it.
    pub(crate) fn parse(name: &str) -> Option<Self> {
        let name = name.replace("unsigned ", "u").replace("signed ", "");
        Self::all().find(|builtin| builtin.to_string() == name)
    }

    /// The type in which a scalar or a vector is stored.
    pub(crate) fn storing(ty: &Type) -> Option<Self> {
        match ty.kind {
            Kind::Scalar(scalar) => Some(Self { scalar: stored(scalar), lanes: 1 }),
            Kind::Vector(scalar, lanes) => Some(Self { scalar: stored(scalar), lanes }),
            _ => None,
        }
    }

    pub(crate) fn size(self) -> usize {
        self.scalar.size() * self.lanes.next_power_of_two()
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name =
            NAMES.iter().find(|(scalar, _)| *scalar == self.scalar).map_or(self.scalar.name(), |it| it.1);
        if self.lanes == 1 { f.write_str(name) } else { write!(f, "{name}{}", self.lanes) }
    }
}
