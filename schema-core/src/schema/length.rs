//! Length expressions.

/// The length of an array along one axis. It is computed in checked 64-bit signed arithmetic.
#[derive(Clone, Copy, Debug)]
pub enum Expr {
    /// A constant.
    Const(i128),
    /// The value of the length field with this index.
    Field(usize),
    /// An operation on two expressions.
    Binary(&'static Expr, Operator, &'static Expr),
}

/// An operator of a length expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `+`.
    Add,
    /// `-`.
    Sub,
    /// `*`.
    Mul,
    /// `/`, rounding towards zero.
    Div,
}

/// Why a length has no value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Invalid {
    Overflow,
    DivisionByZero,
    Negative(i64),
}

impl Expr {
    #[inline]
    pub(crate) fn length(&self, field: &impl Fn(usize) -> usize) -> Result<usize, Invalid> {
        match *self {
            Self::Field(index) => Ok(field(index)),
            _ => match self.value(field)? {
                value @ ..0 => Err(Invalid::Negative(value)),
                value => usize::try_from(value).map_err(|_| Invalid::Overflow),
            },
        }
    }

    #[inline(always)]
    fn value(&self, field: &impl Fn(usize) -> usize) -> Result<i64, Invalid> {
        match *self {
            Self::Const(value) => i64::try_from(value).map_err(|_| Invalid::Overflow),
            Self::Field(index) => i64::try_from(field(index)).map_err(|_| Invalid::Overflow),
            Self::Binary(left, operator, right) => operator.apply(left, right, field),
        }
    }
}

impl Operator {
    fn apply(self, left: &Expr, right: &Expr, field: &impl Fn(usize) -> usize) -> Result<i64, Invalid> {
        let (left, right) = (left.value(field)?, right.value(field)?);
        match self {
            Self::Add => left.checked_add(right),
            Self::Sub => left.checked_sub(right),
            Self::Mul => left.checked_mul(right),
            Self::Div if right == 0 => return Err(Invalid::DivisionByZero),
            Self::Div => left.checked_div(right),
        }
        .ok_or(Invalid::Overflow)
    }
}
