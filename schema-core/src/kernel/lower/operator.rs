//! Operators, with Rust's meaning spelled out.

use super::{Body, Flow};
use crate::kernel::fault::DIVISION;
use crate::kernel::ir::{Binary, Compare, Expr, Op, Shape, Statement, Type};
use crate::kernel::syntax::{Expr as Node, Fact, Function};
use crate::reflect::Scalar;

/// Whether devices have arithmetic on whole vectors of it that means what Rust's does.
fn is_native(lane: Scalar) -> bool {
    matches!(lane, Scalar::F32 | Scalar::F64)
}

impl Body<'_> {
    fn overload(&self, fact: usize) -> Option<Function> {
        if let Fact::Operator(_, function) = self.function.facts[fact] { function() } else { None }
    }

    /// Applies `lane` to scalars, or to each lane of vectors. A scalar is in every lane.
    pub(super) fn by_lane(
        &mut self,
        operands: Vec<Expr>,
        mut lane: impl FnMut(&mut Self, Vec<Expr>) -> Expr,
    ) -> Expr {
        let operands: Vec<_> = operands.into_iter().map(|it| Self::look_through(it).plain()).collect();
        let Some(ty @ Type::Vector(_, lanes)) =
            operands.iter().map(|it| it.ty.clone()).find(|it| matches!(it, Type::Vector(..)))
        else {
            return lane(self, operands);
        };
        let operands: Vec<_> = operands.into_iter().map(|it| self.stable(it)).collect();
        let part = |it: &Expr, index| if it.ty == ty { it.clone().part(index).plain() } else { it.clone() };
        let lanes: Vec<_> =
            (0..lanes).map(|index| lane(self, operands.iter().map(|it| part(it, index)).collect())).collect();
        Expr::make(ty, lanes)
    }

    pub(super) fn unary(&mut self, fact: usize, op: Op, node: &'static Node) -> Flow {
        if let Some(function) = self.overload(fact) {
            return self.invoke(&function, &[node]);
        }
        let value = Self::look_through(self.expr(node)?);
        if is_native(value.scalar()) {
            return Ok(Expr::new(value.ty.clone(), op, [value]));
        }
        Ok(self.by_lane(vec![value], |_, mut operands| {
            let value = operands.remove(0);
            let scalar = value.scalar();
            match op {
                Op::Not => value.not(),
                _ => Expr::new(Type::Scalar(scalar.widened()), Op::Negate, [value.cast(scalar.widened())])
                    .cast(scalar),
            }
        }))
    }

    pub(super) fn binary(
        &mut self,
        fact: usize,
        operator: Binary,
        left: &'static Node,
        right: &'static Node,
    ) -> Flow {
        if let Some(function) = self.overload(fact) {
            return self.invoke(&function, &[left, right]);
        }
        let (left, right) = self.pair(left, right)?;
        Ok(self.arithmetic(operator, left, right))
    }

    pub(super) fn update(
        &mut self,
        fact: usize,
        operator: Binary,
        place: &'static Node,
        value: &'static Node,
        order: Option<usize>,
    ) -> Flow {
        let (value, place) = match order {
            Some(is_place_first) if self.constant(is_place_first)?.integer() == Some(1) => {
                let place = self.expr(place)?;
                let place = self.pinned(place);
                (self.expr(value)?, place)
            }
            _ => self.pair(value, place)?,
        };
        if let Some(function) = self.overload(fact) {
            return self.enter(&function, vec![place, value]);
        }
        let value = self.arithmetic(operator, place.clone(), value);
        self.store(place, value);
        Ok(Expr::unit())
    }

    pub(super) fn arithmetic(&mut self, operator: Binary, left: Expr, right: Expr) -> Expr {
        let (left, right) = (Self::look_through(left), Self::look_through(right));
        if is_native(left.scalar()) {
            let ty = if matches!(left.ty, Type::Vector(..)) { left.ty.clone() } else { right.ty.clone() };
            return Expr::new(ty, Op::Binary(operator), [left, right]);
        }
        self.by_lane(vec![left, right], |body, mut both| {
            body.scalar(operator, both.remove(0), both.remove(0))
        })
    }

    fn scalar(&mut self, operator: Binary, left: Expr, right: Expr) -> Expr {
        let scalar = left.scalar();
        let bits = 8 * scalar.size() as u64;
        match operator {
            _ if scalar.is_half() => {
                left.cast(Scalar::F32).binary(operator, right.cast(Scalar::F32)).cast(scalar)
            }
            Binary::Shl | Binary::Shr => {
                let mask = left.like(bits - 1);
                left.binary(operator, right.cast(scalar).binary(Binary::BitAnd, mask))
            }
            Binary::Div | Binary::Rem if right.integer().is_none_or(|it| it == 0 || it == -1) => {
                let (left, right) = (self.stable(left), self.stable(right));
                let differs = |value: &Expr, bits| value.clone().compare(Compare::Ne, value.like(bits));
                let fits = if scalar.is_signed() {
                    differs(&left, 1 << (bits - 1)).or(differs(&right, u64::MAX))
                } else {
                    Expr::truth(true)
                };
                let ok = self.check(differs(&right, 0).and(fits), DIVISION);
                let one = right.like(1);
                left.binary(operator, ok.select(right, one))
            }
            _ => left.binary(operator, right),
        }
    }

    pub(super) fn compare(&mut self, how: Compare, left: Expr, right: Expr) -> Flow {
        let (left, right) = (Self::look_through(left).plain(), Self::look_through(right).plain());
        if !left.ty.is_like(&right.ty) || left.ty.is_slice() {
            return self.refuse(
                "a kernel cannot compare slices, or values of two types: compare their elements or fields",
            );
        }
        let parts = match &left.ty {
            Type::Scalar(scalar) => {
                let wide = scalar.widened();
                return Ok(left.cast(wide).compare(how, right.cast(wide)));
            }
            other => other.len(),
        };
        let (left, right) = (self.stable(left), self.stable(right));
        let mut equal = Expr::truth(true);
        for index in 0..parts {
            let is_absent = match left.ty.shape() {
                Some(Shape::Enum(variants)) if index > 0 => {
                    let variant = variants.iter().find(|it| it.field == Some(index));
                    variant.map_or(Expr::truth(false), |it| Self::is_variant(&left, it).not())
                }
                _ => Expr::truth(false),
            };
            // An absent variant may hold references that point nowhere.
            let compare = |body: &mut Self| {
                body.compare(Compare::Eq, left.clone().part(index), right.clone().part(index))
            };
            let both = self.only_if(equal.clone().and(is_absent.clone().not()), compare)?;
            equal = if is_absent.integer() == Some(0) { both } else { equal.and(is_absent).or(both) };
            if is_absent_possible(&left.ty) {
                equal = self.stable(equal);
            }
        }
        Ok(if how == Compare::Eq { equal } else { equal.not() })
    }

    /// `condition && value`.
    pub(super) fn only_if(&mut self, condition: Expr, value: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (mut statements, value) = self.capture(value)?;
        if let (Some(value), true) = (&value, statements.is_empty()) {
            return Ok(condition.and(value.clone().plain()));
        }
        let result = self.declare("holds", condition, true);
        statements.extend(value.map(|value| Statement::Assign(self.read(result), value.plain())));
        self.out.push(Statement::If(self.read(result), statements, Vec::new()));
        Ok(self.read(result))
    }

    /// `&&`, or else `||`.
    pub(super) fn lazy(&mut self, left: &'static Node, right: &'static Node, is_and: bool) -> Flow {
        let flip = |value: Expr| if is_and { value.plain() } else { value.plain().not() };
        let left = self.expr(left)?;
        let both = self.only_if(flip(left), |body| body.expr(right).map(flip))?;
        Ok(match both.op {
            Op::Binary(Binary::BitAnd) if !is_and => {
                both.operands.into_iter().map(Expr::not).fold(Expr::truth(false), Expr::or)
            }
            _ => flip(both),
        })
    }
}

fn is_absent_possible(ty: &Type) -> bool {
    matches!(ty.shape(), Some(Shape::Enum(_))) && ty.fields().len() > 1
}
