//! The least and the most that an unsigned value can be. An index that is known to be in range needs
//! no check, and a kernel with no checks needs no question to the device when its output is read.

use super::{Binary, Expr, Math, Op, Type};

/// Both are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub(crate) least: u64,
    pub(crate) most: u64,
}

impl Bounds {
    pub(crate) fn up_to(most: u64) -> Self {
        Self { least: 0, most }
    }

    /// Those of every value of an unsigned type.
    pub(super) fn of(ty: &Type) -> Option<Self> {
        let Type::Scalar(scalar) = ty else { return None };
        (!scalar.is_signed() && !scalar.is_float()).then(|| Self::up_to(scalar.max()))
    }

    /// Those of a value that is within either.
    pub(super) fn or(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    /// Those of a counter that stays below such a value.
    pub(crate) fn below(self) -> Self {
        Self::up_to(self.most.saturating_sub(1))
    }
}

impl Expr {
    /// The bounds of an unsigned integer. `known` gives those of variables and other leaves.
    pub(crate) fn bounds(&self, known: &impl Fn(&Self) -> Option<Bounds>) -> Option<Bounds> {
        let any = Bounds::of(&self.ty)?;
        // A result that may have wrapped can be anything.
        Some(self.unwrapped_bounds(known).filter(|it| it.most <= any.most).unwrap_or(any))
    }

    fn unwrapped_bounds(&self, known: &impl Fn(&Self) -> Option<Bounds>) -> Option<Bounds> {
        let of = |index: usize| self.operands[index].bounds(known);
        let rising = |combine: fn(u64, u64) -> Option<u64>| {
            let (a, b) = (of(0)?, of(1)?);
            Some(Bounds { least: combine(a.least, b.least)?, most: combine(a.most, b.most)? })
        };
        let divisor = || u64::try_from(self.operands[1].integer()?).ok();
        match self.op {
            Op::Constant(bits) => Some(Bounds { least: bits, most: bits }),
            Op::Same | Op::Cast => of(0),
            Op::Binary(Binary::Add) => rising(u64::checked_add),
            Op::Binary(Binary::Mul) => rising(u64::checked_mul),
            Op::Math(Math::Min) => rising(|a, b| Some(a.min(b))),
            Op::Binary(Binary::Sub) => {
                let (a, b) = (of(0)?, of(1)?);
                Some(Bounds { least: a.least.checked_sub(b.most)?, most: a.most - b.least })
            }
            Op::Binary(Binary::BitAnd) => Some(Bounds::up_to(of(0)?.most.min(of(1)?.most))),
            Op::Binary(Binary::Div) => of(0)?.most.checked_div(divisor()?).map(Bounds::up_to),
            Op::Binary(Binary::Rem) => divisor()?.checked_sub(1).map(Bounds::up_to),
            Op::Binary(Binary::Shr) => Some(Bounds::up_to(of(0)?.most >> divisor()?)),
            Op::Part(1) if self.operands[0].ty.is_slice() => Some(Bounds::up_to(isize::MAX as u64)),
            _ => known(self),
        }
    }
}
