//! Finds what a whole work-group does alike, and refuses a barrier anywhere else.

use super::{Expr, Module, Op, Parameter, Query, Shape, Statement, any_statement};
use crate::kernel::Site;
use std::collections::HashSet;

pub(crate) const REFUSAL: &str = "only some items of a group may reach this barrier, since it is under a \
    condition, or after a `return`, `break` or `panic!`, that depends on the item or on shared memory: \
    put the condition around the work, and the barrier outside it. Before a barrier, index a slice or use \
    `copied` in place of `unwrap` on a reference";

#[derive(Default)]
struct Analysis {
    /// For each function, whether its result can differ between items with the same arguments.
    unsteady: Vec<bool>,
    /// The variables and the labels that may differ within a group.
    variables: HashSet<usize>,
    labels: HashSet<usize>,
    /// The loops around the current statement.
    loops: Vec<usize>,
    /// Whether some items may have returned.
    has_left: bool,
    lets_leave: bool,
    /// How many statements so far can fault in only some items.
    own_faults: usize,
    marks: bool,
    refused: Option<Site>,
}

/// Marks statements of the kernel as [`Statement::Together`], if it has barriers. With `lets_leave`,
/// an item's own fault ends the loops around it that have none.
pub(crate) fn mark(module: &mut Module, lets_leave: bool) -> Result<(), Site> {
    if !has_barrier(&module.entry().body) {
        return Ok(());
    }
    let mut analysis = Analysis { lets_leave, ..Analysis::default() };
    for function in &module.functions {
        let is_unsteady = any_statement(&function.body, &mut |statement| {
            statement.exprs().iter().any(|expr| expr.any(&mut |it| analysis.is_unsteady(&it.op)))
        });
        analysis.unsteady.push(is_unsteady);
    }
    let own = |(_, it): &(usize, &Parameter)| matches!(it, Parameter::Item | Parameter::Each);
    analysis.variables = module.parameters.iter().enumerate().filter(own).map(|(index, _)| index).collect();
    let Some(entry) = module.functions.last_mut() else { return Ok(()) };
    analysis.variables.extend(entry.borrowed());
    while !analysis.marks {
        let known = analysis.variables.len() + analysis.labels.len();
        analysis.pass(&mut entry.body);
        analysis.marks = known == analysis.variables.len() + analysis.labels.len();
    }
    analysis.pass(&mut entry.body);
    analysis.refused.map_or(Ok(()), Err)
}

fn has_barrier(block: &[Statement]) -> bool {
    any_statement(block, &mut |it| matches!(it, Statement::Barrier(_)))
}

impl Analysis {
    fn pass(&mut self, body: &mut [Statement]) {
        self.has_left = false;
        self.block(body, false);
    }

    fn is_unsteady(&self, op: &Op) -> bool {
        matches!(op, Op::Load | Op::Atomic(_) | Op::Faulted)
            || matches!(op, Op::Call(function) if self.unsteady[*function])
    }

    fn differs(&self, expr: &Expr) -> bool {
        match expr.op {
            Op::Variable(variable) => self.variables.contains(&variable),
            Op::Part(query) if expr.operands[0].ty.shape() == Some(&Shape::Item) => {
                query < Query::Count as usize
            }
            _ => self.is_unsteady(&expr.op) || expr.operands.iter().any(|it| self.differs(it)),
        }
    }

    fn block(&mut self, block: &mut [Statement], is_apart: bool) {
        for statement in block {
            let is_apart = is_apart || self.has_left;
            let differs = is_apart || statement.exprs().into_iter().any(|it| self.differs(it));
            match statement {
                Statement::Let(variable, _) => self.variables.extend(differs.then_some(*variable)),
                Statement::Assign(place, _) => self.variables.extend(place.root().filter(|_| differs)),
                Statement::If(_, then, otherwise) => {
                    self.block(then, differs);
                    self.block(otherwise, differs);
                }
                Statement::Block(label, body) => self.block(body, is_apart || self.labels.contains(label)),
                Statement::Loop(label, body) => self.repeat(*label, body, is_apart),
                Statement::For(it) => {
                    self.variables.extend((differs || self.labels.contains(&it.label)).then_some(it.counter));
                    self.repeat(it.label, &mut it.body, differs);
                }
                Statement::Break(label) | Statement::Continue(label) => {
                    self.labels.extend(is_apart.then_some(*label))
                }
                Statement::Return(_) => self.leave(is_apart),
                Statement::OnFault(exit) => self.leave(is_apart && matches!(**exit, Statement::Return(_))),
                Statement::Barrier(site) if is_apart && self.marks => {
                    self.refused = self.refused.or(Some(*site))
                }
                _ => {}
            }
            let uses_faults = matches!(statement, Statement::Check(..) | Statement::OnFault(_))
                || statement.callee().is_some();
            self.own_faults += usize::from(uses_faults && differs);
            if self.marks && uses_faults && !differs {
                *statement = Statement::Together(Box::new(statement.clone()));
            }
        }
    }

    fn repeat(&mut self, label: usize, body: &mut [Statement], is_apart: bool) {
        self.loops.push(label);
        let before = self.own_faults;
        self.block(body, is_apart || self.labels.contains(&label));
        self.loops.pop();
        let can_leave = matches!(body.first(), Some(Statement::OnFault(_))) && !has_barrier(body);
        self.labels.extend((self.lets_leave && can_leave && self.own_faults > before).then_some(label));
    }

    fn leave(&mut self, is_apart: bool) {
        if is_apart {
            self.has_left = true;
            self.labels.extend(&self.loops);
        }
    }
}
