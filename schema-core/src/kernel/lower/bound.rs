//! Upper bounds of unsigned values. An index that is known to be in range needs no check, and a
//! kernel with no checks needs no question to the device when its output is read.

use super::Body;
use crate::kernel::ir::{Binary, Expr, Math, Op, Query, Shape, Type};

impl Body<'_> {
    /// The most that an unsigned integer can be.
    pub(super) fn most(&self, value: &Expr) -> Option<u64> {
        let scalar = value.scalar();
        if !matches!(value.ty, Type::Scalar(_)) || scalar.is_signed() || scalar.is_float() {
            return None;
        }
        let of = |index: usize| self.most(&value.operands[index]);
        let both = |combine: fn(u64, u64) -> Option<u64>| combine(of(0)?, of(1)?);
        let divisor = || u64::try_from(value.operands[1].integer()?).ok();
        let most = match value.op {
            Op::Constant(bits) => Some(bits),
            Op::Variable(variable) if !self.variables[variable].mutable => {
                self.bounds.get(&variable).copied()
            }
            Op::Same | Op::Cast => of(0),
            Op::Binary(Binary::Add) => both(u64::checked_add),
            Op::Binary(Binary::Mul) => both(u64::checked_mul),
            Op::Binary(Binary::BitAnd) | Op::Math(Math::Min) => both(|a, b| Some(a.min(b))),
            Op::Binary(Binary::Div) => of(0).and_then(|most| most.checked_div(divisor()?)),
            Op::Binary(Binary::Rem) => divisor().and_then(|it| it.checked_sub(1)),
            Op::Binary(Binary::Shr) => of(0).and_then(|most| Some(most >> divisor()?)),
            Op::Part(query) if value.operands[0].ty.shape() == Some(&Shape::Item) => {
                let [x, y, z] = self.shared.module.group.unwrap_or([1; 3]);
                let sizes = [x.saturating_mul(y).saturating_mul(z), x, y, z];
                let size = query.checked_sub(Query::LocalIndex as usize).and_then(|it| sizes.get(it));
                size.and_then(|size| (*size as u64).checked_sub(1))
            }
            _ => None,
        };
        // A result that may have wrapped can be anything.
        Some(most.map_or(scalar.max(), |most| most.min(scalar.max())))
    }

    /// `index < len`, for a `len` that is known.
    pub(super) fn is_below(&self, index: &Expr, len: usize) -> bool {
        self.most(index).is_some_and(|most| most < len as u64)
    }
}
