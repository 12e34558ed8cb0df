//! Calls. Each gets its own copy of the function, whose references can so point anywhere.

use super::place::{offset, slice};
use super::{Body, Flow};
use crate::kernel::ir::{Binary, Expr, Math, Op, Statement, Type};
use crate::kernel::syntax::{Expr as Node, Fact, Function, Intrinsic};

/// No kernel nests calls this deep, unless a function calls itself.
const DEEPEST: usize = 48;
const MOST_CALLS: usize = 50_000;

impl Body<'_> {
    pub(super) fn call(&mut self, fact: usize, arguments: &'static [Node]) -> Flow {
        let Fact::Callee(describe) = self.function.facts[fact] else {
            unreachable!("the macro numbers its facts")
        };
        self.invoke(&describe(), &arguments.iter().collect::<Vec<_>>())
    }

    pub(super) fn invoke(&mut self, function: &Function, arguments: &[&'static Node]) -> Flow {
        let arguments = self.in_order(arguments.len(), |body, index| {
            let value = body.expr(arguments[index])?;
            if index >= function.source.parameters.len() {
                return Ok(value);
            }
            let declared = body.shared.fresh(&function.ty(index));
            body.coerce(value, &declared)
        })?;
        match function.source.body {
            Node::Intrinsic(intrinsic) => {
                Ok(self.intrinsic(intrinsic, arguments, function.ty(function.source.parameters.len())))
            }
            _ => self.enter(function, arguments),
        }
    }

    pub(super) fn enter(&mut self, function: &Function, arguments: Vec<Expr>) -> Flow {
        let name = function.source.name;
        if self.shared.depth == DEEPEST {
            return self.refuse(format!(
                "`{name}` is called recursively, which a device cannot do: use a loop and an array as a stack"
            ));
        }
        if self.shared.module.functions.len() > MOST_CALLS {
            return self.refuse(format!(
                "it has over {MOST_CALLS} calls once every function is inlined: repeat with a loop"
            ));
        }
        let types: Vec<_> =
            (0..arguments.len()).map(|index| self.shared.fresh(&function.ty(index))).collect();
        let arguments: Flow<Vec<_>> =
            arguments.into_iter().zip(&types).map(|(it, ty)| self.coerce(it, ty)).collect();
        let arguments = arguments?;
        self.shared.depth += 1;
        let aborts = self.shared.function(function, types, self.site)?;
        self.shared.depth -= 1;
        let index = self.shared.module.functions.len() - 1;
        let result = self.shared.module.functions[index].result.clone();
        let value = self.effect(name, Expr::new(result, Op::Call(index), arguments));
        if aborts {
            let abort = self.abort();
            self.out.push(Statement::If(Expr::new(Type::BOOL, Op::Faulted, []), vec![abort], Vec::new()));
        }
        Ok(value)
    }

    fn effect(&mut self, name: &'static str, value: Expr) -> Expr {
        if value.ty.is_unit() {
            self.out.push(Statement::Eval(value));
            return Expr::unit();
        }
        self.temporary(name, value)
    }

    fn math(&mut self, function: Math, mut operands: Vec<Expr>) -> Expr {
        if function != Math::Abs || operands[0].scalar().is_float() {
            return Expr::math(function, operands);
        }
        // A driver's own `abs` may take the type's minimum for an overflow, which is undefined.
        let value = self.stable(operands.remove(0));
        if !value.scalar().is_signed() {
            return value;
        }
        Expr::math(Math::Max, vec![value.like(0).binary(Binary::Sub, value.clone()), value])
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, mut arguments: Vec<Expr>, result: Type) -> Expr {
        match intrinsic {
            Intrinsic::Zero => return Expr::zero(result),
            Intrinsic::Make => return Expr::make(result, arguments),
            Intrinsic::Math(function) => {
                return self.by_lane(arguments, |body, lanes| body.math(function, lanes));
            }
            Intrinsic::Atomic(change) => {
                return self.effect("old", Expr::new(result, Op::Atomic(change), arguments));
            }
            _ => {}
        }
        let first = arguments.remove(0).plain();
        match intrinsic {
            Intrinsic::Wrapping(operator) => self.arithmetic(operator, first, arguments.remove(0)),
            Intrinsic::Convert if matches!(result, Type::Scalar(_)) => {
                first.cast(Expr::zero(result).scalar())
            }
            Intrinsic::Convert | Intrinsic::Splat => {
                let first = self.stable(first);
                let lane =
                    |index| if first.ty.len() == 0 { first.clone() } else { first.clone().part(index) };
                Expr::make(result.clone(), (0..result.len()).map(lane))
            }
            Intrinsic::Bits => Expr::new(result, Op::Bits, [first]),
            Intrinsic::Dot => {
                let (first, second) = (self.stable(first), self.stable(arguments.remove(0)));
                let product = |body: &mut Self, lane| {
                    body.arithmetic(Binary::Mul, first.clone().part(lane), second.clone().part(lane))
                };
                (1..first.ty.len()).fold(product(self, 0), |sum, lane| {
                    let product = product(self, lane);
                    self.arithmetic(Binary::Add, sum, product)
                })
            }
            Intrinsic::Part(index) => Self::look_through(first).part(index),
            Intrinsic::Query(query) => first.part(query as usize),
            Intrinsic::Inside => offset(first.part(0).plain(), arguments.remove(0)),
            Intrinsic::RunInside => {
                slice(offset(first.part(0).plain(), arguments.remove(0)), arguments.remove(0))
            }
            Intrinsic::Unchecked => {
                // The caller's promise may rest on a check that has just failed.
                let ok = Expr::new(Type::BOOL, Op::Faulted, []).not();
                let index = self.temporary("index", ok.select(arguments.remove(0), Expr::size(0)));
                offset(first.part(0).plain(), index)
            }
            Intrinsic::Load => self.effect("held", Expr::new(result, Op::Load, [first])),
            _ => {
                self.store(first.deref(), arguments.remove(0));
                Expr::unit()
            }
        }
    }
}
