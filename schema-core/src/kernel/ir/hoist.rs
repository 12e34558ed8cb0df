//! Moves bounds checks out of counting loops.
//!
//! An index that moves by the same stride in every round is in range throughout if it is in the
//! first round and in the last. Otherwise the loop would fault at some point and its work be lost,
//! so it is skipped whole. That leaves the loop as plain as one in C.

use super::{Binary, Compare, Expr, For, Function, Math, Op, Statement, Type, Variable, any_statement};
use crate::reflect::Scalar;
use std::collections::{HashMap, HashSet};

/// A moved check spells out each variable at each use, which can double its size with every `let`.
const MOST_OPERATIONS: usize = 512;

pub(crate) fn checks(function: &mut Function, fast_math: bool) {
    let borrowed = function.borrowed();
    block(&mut function.body, &mut function.variables, &borrowed, fast_math);
}

fn block(
    statements: &mut Vec<Statement>,
    variables: &mut Vec<Variable>,
    borrowed: &HashSet<usize>,
    fast_math: bool,
) {
    for mut statement in std::mem::take(statements) {
        statement.blocks_mut().into_iter().for_each(|inner| block(inner, variables, borrowed, fast_math));
        let moved = if let Statement::For(it) = &mut statement {
            take_checks(it, borrowed, fast_math)
        } else {
            Vec::new()
        };
        let mut all = Expr::truth(true);
        for (condition, fault) in moved {
            let ok = Expr::new(Type::BOOL, Op::Variable(variables.len()), []);
            statements
                .extend([Statement::Let(variables.len(), condition), Statement::Check(ok.clone(), fault)]);
            variables.push(Variable { name: "all_ok", ty: Type::BOOL, mutable: false });
            all = all.and(ok);
        }
        statements.push(if all.integer().is_some() {
            statement
        } else {
            Statement::If(all, vec![statement], Vec::new())
        });
    }
}

/// What is known inside one loop.
struct Rounds<'a> {
    counter: usize,
    start: &'a Expr,
    step: Expr,
    /// The variables that can differ from round to round.
    changing: HashSet<usize>,
    /// The values of those that are set once, at the top level of the body.
    definitions: HashMap<usize, Expr>,
    fast_math: bool,
}

impl Rounds<'_> {
    /// The same expression for use before the loop, if every round gives it one value.
    fn fixed(&self, expr: &Expr) -> Option<Expr> {
        match &expr.op {
            Op::Variable(variable) if self.changing.contains(variable) => {
                self.fixed(self.definitions.get(variable)?)
            }
            Op::Deref if matches!(&expr.operands[0].ty, Type::Pointer(pointer) if pointer.unique) => None,
            Op::Index | Op::Load | Op::Atomic(_) | Op::Call(_) | Op::Faulted => None,
            // A copy may be rounded differently, and the check would then be of another index.
            Op::Binary(_) | Op::Math(_) if self.fast_math && expr.scalar().is_float() => None,
            _ => {
                let operands: Option<Vec<_>> = expr.operands.iter().map(|it| self.fixed(it)).collect();
                Some(Expr::new(expr.ty.clone(), expr.op.clone(), operands?))
                    .filter(|it| it.op != Op::Address || it.operands[0].is_place())
            }
        }
    }

    fn is_counter(&self, expr: &Expr) -> bool {
        matches!(expr.op, Op::Variable(it) if it == self.counter || self.definitions.get(&it).is_some_and(|it| self.is_counter(it)))
    }

    /// An index's value in the first round, and its stride. Both wrap.
    fn line(&self, index: &Expr) -> Option<(Expr, Expr)> {
        if let Some(fixed) = self.fixed(index) {
            return Some((fixed, Expr::size(0)));
        }
        match (&index.op, &index.operands[..]) {
            (_, [inner]) if index.op == Op::Cast && self.is_counter(inner) => {
                Some((self.start.clone().cast(index.scalar()), self.step.clone()))
            }
            _ if self.is_counter(index) => Some((self.start.clone(), self.step.clone())),
            (Op::Variable(variable), _) => self.line(self.definitions.get(variable)?),
            (Op::Binary(operator @ (Binary::Add | Binary::Sub)), [a, b]) => {
                let (a, b) = (self.line(a)?, self.line(b)?);
                Some((a.0.binary(*operator, b.0), a.1.binary(*operator, b.1)))
            }
            (Op::Binary(Binary::Mul), [a, b]) => {
                let ((first, stride), factor) =
                    self.line(a).zip(self.fixed(b)).or_else(|| self.line(b).zip(self.fixed(a)))?;
                Some((first.binary(Binary::Mul, factor.clone()), stride.binary(Binary::Mul, factor)))
            }
            _ => None,
        }
    }
}

/// The values of the variables that a block sets once, unless they are too large to spell out.
fn definitions(block: &[Statement], assigned: &HashSet<usize>) -> HashMap<usize, Expr> {
    fn size(expr: &Expr, sizes: &HashMap<usize, usize>) -> usize {
        let own = if let Op::Variable(variable) = &expr.op { sizes.get(variable) } else { None };
        1 + own.unwrap_or(&0) + expr.operands.iter().map(|it| size(it, sizes)).sum::<usize>()
    }
    let (mut values, mut sizes) = (HashMap::new(), HashMap::new());
    for statement in block {
        if let Statement::Let(variable, value) = statement
            && !assigned.contains(variable)
            && let size @ ..=MOST_OPERATIONS = size(value, &sizes)
        {
            sizes.insert(*variable, size);
            values.insert(*variable, value.clone());
        }
    }
    values
}

/// Whether `first` and the `steps` indices after it are all below `len`, which is under half the
/// range of a `usize`.
fn stays_inside(first: Expr, stride: Expr, steps: Expr, len: Expr) -> Expr {
    let starts_inside = first.clone().compare(Compare::Lt, len.clone());
    let room = len.binary(Binary::Sub, first.clone());
    starts_inside.and(match stride.integer() {
        Some(0) => Expr::truth(true),
        Some(1) => steps.compare(Compare::Lt, room),
        _ => {
            let rises = stride.clone().compare(Compare::Le, Expr::size(usize::MAX / 2));
            let size = rises.clone().select(stride.clone(), Expr::size(0).binary(Binary::Sub, stride));
            let fits = Expr::math(Math::MulHigh, vec![steps.clone(), size.clone()])
                .compare(Compare::Eq, Expr::size(0));
            let room = rises.select(room, first.binary(Binary::Add, Expr::size(1)));
            fits.and(steps.binary(Binary::Mul, size).compare(Compare::Lt, room))
        }
    })
}

/// Takes out the checks that can come before the loop, and gives each with its fault.
fn take_checks(it: &mut For, borrowed: &HashSet<usize>, fast_math: bool) -> Vec<(Expr, usize)> {
    let (mut changing, mut assigned, mut inner_labels) = (borrowed.clone(), borrowed.clone(), HashSet::new());
    let leaves = it.body.iter().filter(|it| !matches!(it, Statement::OnFault(_))).any(|statement| {
        any_statement(std::slice::from_ref(statement), &mut |statement| {
            match statement {
                Statement::Let(variable, _) => _ = changing.insert(*variable),
                Statement::Assign(place, _) => assigned.extend(place.root()),
                Statement::Block(label, _) | Statement::Loop(label, _) => _ = inner_labels.insert(*label),
                Statement::For(inner) => _ = inner_labels.insert(inner.label),
                Statement::Break(label) | Statement::Continue(label) => return !inner_labels.contains(label),
                Statement::Return(_) | Statement::Barrier(_) | Statement::Print(_) => return true,
                _ => {}
            }
            false
        })
    });
    let Some(step) = it.step().filter(|_| !leaves && Type::USIZE == Type::Scalar(Scalar::U64)) else {
        return Vec::new();
    };
    changing.extend(assigned.iter().chain([&it.counter]));
    let rounds = Rounds {
        counter: it.counter,
        start: &it.start,
        step: Expr::size(step as usize),
        changing,
        definitions: definitions(&it.body, &assigned),
        fast_math,
    };
    let is_empty = it.start.clone().compare(Compare::Ge, it.end.clone());
    let count = it
        .end
        .clone()
        .binary(Binary::Sub, it.start.clone())
        .cast(it.start.scalar().unsigned())
        .cast(Scalar::U64);
    let (mut moved, mut proved, mut is_bounded) = (Vec::new(), HashSet::new(), false);
    for statement in &it.body {
        if let Statement::Check(Expr { op: Op::Variable(ok), .. }, fault) = statement
            && let Some(Expr { op: Op::Compare(Compare::Lt), operands, .. }) = rounds.definitions.get(ok)
            && operands[1].op == Op::Part(1)
            && operands[1].operands[0].ty.is_slice()
            && let (Some((first, stride)), Some(len)) =
                (rounds.line(&operands[0]), rounds.fixed(&operands[1]))
        {
            is_bounded |= stride.integer().is_some_and(|stride| stride != 0);
            let steps =
                count.clone().binary(Binary::Sub, Expr::size(1)).binary(Binary::Div, rounds.step.clone());
            moved.push((is_empty.clone().or(stays_inside(first, stride, steps, len)), *fault));
            proved.insert(*ok);
        }
    }
    it.body.retain(|statement| match statement {
        Statement::Let(ok, _) | Statement::Check(Expr { op: Op::Variable(ok), .. }, _) => {
            !proved.contains(ok)
        }
        Statement::OnFault(_) => !is_bounded,
        _ => true,
    });
    unguard(&mut it.body, &proved);
    moved
}

/// Puts `true` for the conditions that were proved, whose variables are gone.
fn unguard(block: &mut [Statement], proved: &HashSet<usize>) {
    fn simplify(expr: &mut Expr, proved: &HashSet<usize>) {
        expr.operands.iter_mut().for_each(|operand| simplify(operand, proved));
        match expr.op {
            Op::Variable(ok) if proved.contains(&ok) => *expr = Expr::truth(true),
            Op::Guard | Op::Select if expr.operands[0].integer() == Some(1) => {
                *expr = expr.operands.remove(1)
            }
            _ => {}
        }
    }
    for statement in block {
        statement.exprs_mut().into_iter().for_each(|expr| simplify(expr, proved));
        statement.blocks_mut().into_iter().for_each(|inner| unguard(inner, proved));
    }
}

impl Statement {
    fn blocks_mut(&mut self) -> Vec<&mut Vec<Self>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Block(_, body) | Self::Loop(_, body) => vec![body],
            Self::For(it) => vec![&mut it.body],
            _ => Vec::new(),
        }
    }

    /// Those that can use a condition, in a loop that neither prints nor returns.
    fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Let(_, it) | Self::Eval(it) | Self::If(it, ..) => vec![it],
            Self::Assign(place, value) => vec![place, value],
            Self::For(it) => vec![&mut it.start, &mut it.end, &mut it.next],
            _ => Vec::new(),
        }
    }
}
