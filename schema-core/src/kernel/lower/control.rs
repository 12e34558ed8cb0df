//! Branches, loops and jumps.

use super::pattern::Bindings;
use super::{Body, Flow, Join, Stop};
use crate::kernel::ir::{Compare, Expr, Op, Statement, any_statement};
use crate::kernel::syntax::{Expr as Node, Pattern};

/// A branch, which is taken if the value matches the pattern and then every condition holds.
struct Arm {
    pattern: Option<(&'static Pattern, Expr)>,
    conditions: &'static [Node],
    body: &'static Node,
}

/// The value that a block gives the variable, if that is all that it does.
fn only_value(block: &[Statement], variable: usize) -> Option<Expr> {
    match block {
        [Statement::Assign(place, value)] if place.op == Op::Variable(variable) => Some(value.clone()),
        [Statement::If(condition, then, otherwise)] => {
            Some(condition.clone().select(only_value(then, variable)?, only_value(otherwise, variable)?))
        }
        _ => None,
    }
}

impl Body<'_> {
    pub(super) fn control(&mut self, node: &'static Node) -> Flow {
        match *node {
            Node::If(arms) => {
                let arms: Vec<_> =
                    arms.iter().map(|(conditions, body)| Arm { pattern: None, conditions, body }).collect();
                self.joined(None, |body, join| body.arms(&arms, join))
            }
            Node::Match(value, arms) => {
                let value = self.scrutinee(value)?;
                let arms = arms.iter().map(|(it, conditions, body)| Arm {
                    pattern: Some((it, value.clone())),
                    conditions,
                    body,
                });
                let arms: Vec<_> = arms.collect();
                self.joined(None, |body, join| body.arms(&arms, join))
            }
            Node::Labelled(label, inner) => self.joined(Some(label), |body, label| {
                let (block, _) = body.capture(|body| body.deliver(label, inner))?;
                body.out.push(Statement::Block(label, block));
                Ok(())
            }),
            Node::Loop(label, conditions, inner) => {
                self.joined(Some(label), |body, label| body.repeat_while(label, conditions, inner))
            }
            Node::For(label, pattern, iterator, inner) => self.joined(Some(label), |body, label| {
                body.iterate(label, pattern, iterator, inner)?;
                body.joins[label].is_reached = true;
                Ok(())
            }),
            Node::Break(label, value) => {
                let label = self.labels[&label];
                self.deliver(label, value)?;
                self.jump(Statement::Break(label))
            }
            Node::Continue(label) => self.jump(Statement::Continue(self.labels[&label])),
            Node::Return(value) => {
                let value = self.expr(value)?;
                self.leave(value)
            }
            Node::Try(option) => {
                let option = self.expr(option)?;
                let option = self.stable(option.plain());
                let is_some = option.clone().part(0).compare(Compare::Ne, Expr::zero(option.ty.part(0)));
                self.unless(is_some, |body| body.jump(Statement::Return(Expr::zero(body.result.clone()))))?;
                Ok(option.part(1).part(0))
            }
            Node::Panic(reason) => {
                self.check(Expr::truth(false), reason);
                let abort = self.abort();
                self.jump(abort)
            }
            _ => unreachable!("the macro puts no other node here"),
        }
    }

    fn jump<T>(&mut self, statement: Statement) -> Flow<T> {
        self.out.push(statement);
        Err(Stop::Diverged)
    }

    pub(super) fn leave(&mut self, value: Expr) -> Flow {
        let value = self.coerce(value, &self.result.clone())?;
        self.jump(Statement::Return(value))
    }

    /// Leaves the function after a fault.
    pub(super) fn abort(&mut self) -> Statement {
        self.aborts |= !self.result.has_zero();
        Statement::Return(Expr::zero(self.result.clone()))
    }

    pub(super) fn new_label(&mut self) -> usize {
        self.joins.push(Join::default());
        self.joins.len() - 1
    }

    /// Runs `leave`, which diverges, unless the condition holds.
    pub(super) fn unless(&mut self, condition: Expr, leave: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        match condition.integer() {
            Some(0) => leave(self),
            Some(_) => Ok(()),
            None => {
                let (block, _) = self.capture(leave)?;
                self.out.push(Statement::If(condition.not(), block, Vec::new()));
                Ok(())
            }
        }
    }

    /// Lowers something with several ways to its value, and gives that value.
    fn joined(
        &mut self,
        source_label: Option<usize>,
        lower: impl FnOnce(&mut Self, usize) -> Flow<()>,
    ) -> Flow {
        let label = self.new_label();
        self.labels.extend(source_label.map(|it| (it, label)));
        let (mut block, _) = self.capture(|body| lower(body, label))?;
        let Join { is_reached, variable } = self.joins[label];
        let mut value = Expr::unit();
        if let Some(variable) = variable {
            let last = block.len().saturating_sub(1);
            if let (None, Some(only)) = (source_label, only_value(&block[last..], variable))
                && !any_statement(
                    &block[..last],
                    &mut |it| matches!(it, Statement::Assign(place, _) if place.op == Op::Variable(variable)),
                )
            {
                block.truncate(last);
                value = only;
            } else {
                value = self.read(variable);
                self.out.push(Statement::Let(variable, Expr::unit()));
            }
        }
        self.out.extend(block);
        if is_reached { Ok(value) } else { Err(Stop::Diverged) }
    }

    /// Makes the node's value that of a join.
    fn deliver(&mut self, label: usize, node: &'static Node) -> Flow<()> {
        let value = self.expr(node)?;
        self.joins[label].is_reached = true;
        if !value.ty.is_unit() {
            let variable = self.joins[label]
                .variable
                .unwrap_or_else(|| self.new_variable("result", value.ty.clone(), true));
            self.joins[label].variable = Some(variable);
            let place = self.read(variable);
            let value = self.coerce(value, &place.ty)?;
            self.store(place, value);
        }
        Ok(())
    }

    fn condition(&mut self, node: &'static Node) -> Flow<(Expr, Bindings)> {
        if let Node::Matches(pattern, value) = *node {
            let value = self.scrutinee(value)?;
            return self.test(pattern, value);
        }
        Ok((self.expr(node)?.plain(), Vec::new()))
    }

    /// The test with this index among an arm's pattern and conditions.
    fn arm_test(&mut self, arm: &Arm, index: usize) -> Flow<(Expr, Bindings)> {
        match &arm.pattern {
            Some((pattern, value)) if index == 0 => self.test(pattern, value.clone()),
            _ => self.condition(&arm.conditions[index - usize::from(arm.pattern.is_some())]),
        }
    }

    fn arms(&mut self, arms: &[Arm], join: usize) -> Flow<()> {
        let [arm, rest @ ..] = arms else { return Err(Stop::Diverged) };
        let tests = usize::from(arm.pattern.is_some()) + arm.conditions.len();
        if tests > 1 {
            let (taken, skipped) = (self.new_label(), self.new_label());
            let (attempt, _) = self.capture(|body| {
                for index in 0..tests {
                    let (holds, bindings) = body.arm_test(arm, index)?;
                    body.unless(holds, |body| body.jump(Statement::Break(skipped)))?;
                    body.bind(bindings);
                }
                body.deliver(join, arm.body)?;
                body.jump::<()>(Statement::Break(taken))
            })?;
            let (others, _) = self.capture(|body| body.arms(rest, join))?;
            self.out
                .push(Statement::Block(taken, [vec![Statement::Block(skipped, attempt)], others].concat()));
            return Ok(());
        }
        let (holds, bindings) =
            if tests == 0 { (Expr::truth(true), Vec::new()) } else { self.arm_test(arm, 0)? };
        let take = |body: &mut Self| {
            body.bind(bindings);
            body.deliver(join, arm.body)
        };
        match holds.integer() {
            Some(0) => self.arms(rest, join),
            // rustc has checked that some arm matches.
            _ if rest.is_empty() => take(self),
            Some(_) => take(self),
            None => {
                let (then, otherwise) =
                    (self.capture(take)?.0, self.capture(|body| body.arms(rest, join))?.0);
                self.out.push(Statement::If(holds, then, otherwise));
                Ok(())
            }
        }
    }

    fn repeat_while(&mut self, label: usize, conditions: &'static [Node], inner: &'static Node) -> Flow<()> {
        self.joins[label].is_reached = !conditions.is_empty();
        let (mut block, _) = self.capture(|body| {
            for condition in conditions {
                let (holds, bindings) = body.condition(condition)?;
                body.unless(holds, |body| body.jump(Statement::Break(label)))?;
                body.bind(bindings);
            }
            body.expr(inner)
        })?;
        // The code after it may count on a variable that is first set inside it, and is zeros until then.
        let Join { is_reached, variable } = self.joins[label];
        let is_needed = |it: usize| {
            (variable == Some(it) || self.deferred.contains(&it)) && !self.variables[it].ty.has_zero()
        };
        let mut sets_needed =
            |it: &Statement| matches!(it, Statement::Assign(place, _) if place.root().is_some_and(is_needed));
        let can_break = is_reached && !any_statement(&block, &mut sets_needed);
        let exit = if can_break { Statement::Break(label) } else { self.abort() };
        block.insert(0, Statement::OnFault(Box::new(exit)));
        self.out.push(Statement::Loop(label, block));
        Ok(())
    }
}
