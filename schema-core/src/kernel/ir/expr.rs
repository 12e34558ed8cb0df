//! Builds expressions, and folds those whose values are known.

use super::{Binary, Compare, Expr, Math, Op, Origin, Space, Type};
use crate::reflect::Scalar;

impl Expr {
    pub(crate) fn new(ty: Type, op: Op, operands: impl IntoIterator<Item = Self>) -> Self {
        let keeps_place = matches!(op, Op::Part(_) | Op::Index);
        let operand = |(index, it): (usize, Self)| if keeps_place && index == 0 { it } else { it.plain() };
        Self { operands: operands.into_iter().enumerate().map(operand).collect(), ty, op }
    }

    /// Without the mark that tells a value from a place.
    pub(crate) fn plain(mut self) -> Self {
        if self.op == Op::Same { self.operands.remove(0).plain() } else { self }
    }

    pub(crate) fn constant(scalar: Scalar, bits: u64) -> Self {
        Self::new(Type::Scalar(scalar), Op::Constant(bits & u64::MAX >> (64 - 8 * scalar.size())), [])
    }

    pub(crate) fn truth(value: bool) -> Self {
        Self::constant(Scalar::Bool, value.into())
    }

    pub(crate) fn size(value: usize) -> Self {
        Self::new(Type::USIZE, Op::Constant(value as u64), [])
    }

    pub(crate) fn zero(ty: Type) -> Self {
        let op = if matches!(ty, Type::Scalar(_)) { Op::Constant(0) } else { Op::Zero };
        Self::new(ty, op, [])
    }

    pub(crate) fn unit() -> Self {
        Self::zero(Type::unit())
    }

    /// A constant of this expression's scalar type.
    pub(crate) fn like(&self, bits: u64) -> Self {
        Self::constant(self.scalar(), bits)
    }

    /// The type of a scalar, or of a vector's lanes.
    pub fn scalar(&self) -> Scalar {
        self.ty.lane().unwrap_or(Scalar::Bool)
    }

    /// The value of a constant integer or `bool`.
    pub fn integer(&self) -> Option<i128> {
        let (Op::Constant(bits), false) = (&self.op, self.scalar().is_float()) else { return None };
        let unused = 64 - 8 * self.scalar().size();
        Some(if self.scalar().is_signed() {
            ((bits << unused) as i64 >> unused).into()
        } else {
            (*bits).into()
        })
    }

    pub(crate) fn make(ty: Type, parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<_> = parts.into_iter().collect();
        Self::new(ty, Op::Make((0..parts.len()).collect()), parts)
    }

    pub(crate) fn part(mut self, index: usize) -> Self {
        if let Op::Make(parts) = &self.op
            && let Some(position) = parts.iter().position(|part| *part == index)
        {
            return self.operands.swap_remove(position).into_value();
        }
        Self::new(self.ty.part(index), Op::Part(index), [self])
    }

    /// Whether it names memory, as opposed to a temporary value.
    pub fn is_place(&self) -> bool {
        match self.op {
            Op::Variable(_) | Op::Table(_) | Op::Deref => true,
            Op::Part(_) | Op::Index => {
                matches!(self.operands[0].ty, Type::Pointer(_)) || self.operands[0].is_place()
            }
            _ => false,
        }
    }

    /// The memory that a place is in.
    pub fn origin(&self) -> Origin {
        match (&self.op, self.operands.first()) {
            (Op::Table(_), _) => Space::Constant.into(),
            (_, Some(Self { ty: Type::Pointer(pointer), .. })) => pointer.origin,
            (_, Some(whole)) => whole.origin(),
            (_, None) => Space::Private.into(),
        }
    }

    /// The variable that a place is part of.
    pub(crate) fn root(&self) -> Option<usize> {
        match self.op {
            Op::Variable(variable) => Some(variable),
            Op::Part(_) | Op::Index if !matches!(self.operands[0].ty, Type::Pointer(_)) => {
                self.operands[0].root()
            }
            _ => None,
        }
    }

    /// Marks it as a temporary, so that a reference to it is not one to what it was read from.
    pub(crate) fn into_value(self) -> Self {
        if self.is_place() && !self.ty.is_slice() {
            Self::new(self.ty.clone(), Op::Same, [self])
        } else {
            self
        }
    }

    pub(crate) fn deref(mut self) -> Self {
        self = self.plain();
        if self.op == Op::Address {
            self.operands.remove(0)
        } else {
            Self::new(self.ty.part(0), Op::Deref, [self])
        }
    }

    pub(crate) fn binary(self, operator: Binary, other: Self) -> Self {
        match (operator, self.integer(), other.integer()) {
            (Binary::BitAnd, Some(1), _) if self.ty == Type::BOOL => other,
            (Binary::BitAnd, _, Some(1)) if self.ty == Type::BOOL => self,
            (Binary::Add, Some(0), _) | (Binary::Mul, Some(1), _) => other,
            (Binary::Mul, Some(0), _) => self,
            (Binary::Add | Binary::Sub, _, Some(0)) | (Binary::Mul | Binary::Div, _, Some(1)) => self,
            (Binary::Add, Some(a), Some(b)) => self.like((a + b) as u64),
            (Binary::Sub, Some(a), Some(b)) => self.like((a - b) as u64),
            (Binary::Mul, Some(a), Some(b)) => self.like(a.wrapping_mul(b) as u64),
            (Binary::Div, Some(a), Some(b)) if b != 0 => self.like((a / b) as u64),
            (Binary::BitAnd, Some(a), Some(b)) => self.like((a & b) as u64),
            (Binary::Shl, Some(a), Some(b)) => self.like((a << b) as u64),
            (Binary::Shr, Some(a), Some(b)) => self.like((a >> b) as u64),
            _ => Self::new(self.ty.clone(), Op::Binary(operator), [self, other]),
        }
    }

    pub(crate) fn and(self, other: Self) -> Self {
        self.binary(Binary::BitAnd, other)
    }

    pub(crate) fn or(self, other: Self) -> Self {
        match (self.integer(), other.integer()) {
            (Some(0), _) | (_, Some(1)) => other,
            (Some(1), _) | (_, Some(0)) => self,
            _ => self.binary(Binary::BitOr, other),
        }
    }

    pub(crate) fn not(mut self) -> Self {
        match self.op {
            Op::Constant(bits) if self.ty == Type::BOOL => Self::truth(bits == 0),
            Op::Not => self.operands.remove(0),
            _ => Self::new(self.ty.clone(), Op::Not, [self]),
        }
    }

    pub(crate) fn compare(self, how: Compare, other: Self) -> Self {
        let (Some(a), Some(b)) = (self.integer(), other.integer()) else {
            return Self::new(Type::BOOL, Op::Compare(how), [self, other]);
        };
        Self::truth([a == b, a != b, a < b, a <= b, a > b, a >= b][how as usize])
    }

    pub(crate) fn select(self, then: Self, otherwise: Self) -> Self {
        match self.integer() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Self::new(then.ty.clone(), Op::Select, [self, then, otherwise]),
        }
    }

    pub(crate) fn cast(self, to: Scalar) -> Self {
        let from = self.scalar();
        match self.integer() {
            _ if from == to => self,
            Some(value) if !to.is_float() => Self::constant(to, value as u64),
            _ if (from.is_half() || to.is_half()) && ![from, to].contains(&Scalar::F32) => {
                self.cast(Scalar::F32).cast(to)
            }
            _ => Self::new(Type::Scalar(to), Op::Cast, [self]),
        }
    }

    pub(crate) fn math(function: Math, operands: Vec<Self>) -> Self {
        let scalar = operands[0].scalar();
        let wide = scalar.widened();
        Self::new(Type::Scalar(wide), Op::Math(function), operands.into_iter().map(|it| it.cast(wide)))
            .cast(scalar)
    }

    /// Whether `test` holds for it or for an expression inside it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any(test))
    }
}

impl Scalar {
    /// Whether it is a float of any width.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// Whether it is a 16-bit float.
    pub const fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16)
    }

    /// The type that arithmetic on it is done in.
    pub(crate) const fn widened(self) -> Self {
        if self.is_half() { Self::F32 } else { self }
    }

    /// The integer of the same size without a sign.
    pub const fn unsigned(self) -> Self {
        match self.size() {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }
}
