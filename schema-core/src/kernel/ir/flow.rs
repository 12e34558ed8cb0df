//! Follows the bounds of a function's unsigned variables through its branches and loops.
//!
//! The index of a stack is the usual case: it is tested before it falls, and checked before it
//! rises. So it fits 32 bits, and most of its checks never fail.
//!
//! The first pass takes what a loop changes to be anything at the start of a round. Each later pass
//! takes what the one before it found there. So every pass is right, and none has to be the last.

use super::bounds::Bounds;
use super::{Binary, Compare, Expr, Function, Op, Statement, Type, any_statement};
use crate::reflect::Scalar;
use std::collections::{HashMap, HashSet};

const PASSES: usize = 3;
/// These two keep the time in proportion to the function's size.
const MOST_FOLLOWED: usize = 32;
const DEEPEST_DEFINITION: u32 = 8;

/// What is known of a function, if a failed check ends its work-item at once.
#[derive(Debug, Default)]
pub struct Flow {
    /// Whether each variable that is a check's condition is always true there.
    conditions: HashMap<usize, bool>,
    narrow: HashSet<usize>,
}

impl Flow {
    /// Follows one function.
    pub fn of(function: &Function) -> Self {
        let (mut assigned, addressed) = (HashSet::new(), function.addressed());
        any_statement(&function.body, &mut |statement| {
            if let Statement::Assign(place, _) = statement {
                assigned.extend(place.root());
            }
            false
        });
        let own = || (function.parameters..function.variables.len()).filter(|it| !addressed.contains(it));
        let any = |variable: usize| Some((variable, Bounds::of(&function.variables[variable].ty)?));
        let is_followed = |it: &usize| assigned.contains(it) && function.variables[*it].ty != Type::BOOL;
        let start: State = own().filter(is_followed).filter_map(any).take(MOST_FOLLOWED).collect();
        if start.is_empty() {
            return Self::default();
        }
        let fixed = own().filter(|it| !assigned.contains(it)).collect();
        let mut pass = Pass::new(&fixed, &start, HashMap::new());
        for _ in 0..PASSES {
            pass = Pass::new(&fixed, &start, pass.rounds);
            pass.block(&function.body);
        }
        let is_wide = |variable: usize| function.variables[variable].ty == Type::Scalar(Scalar::U64);
        let narrow = pass.related.into_iter().filter(|it| is_wide(*it) && !pass.wide.contains(it)).collect();
        Self { conditions: pass.conditions, narrow }
    }

    /// Whether the check with this condition never fails.
    pub fn always_holds(&self, condition: &Expr) -> bool {
        matches!(condition.op, Op::Variable(ok) if self.conditions.get(&ok) == Some(&true))
    }

    /// Whether a variable of 64 bits is known to need only 32. Nothing then takes its address.
    pub fn is_narrow(&self, variable: usize) -> bool {
        self.narrow.contains(&variable)
    }
}

/// The bounds of the variables that are followed, at one point.
type State = HashMap<usize, Bounds>;

/// `None` is a point that is never reached.
fn join(a: Option<State>, b: Option<State>) -> Option<State> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.into_iter().map(|(it, bounds)| (it, bounds.or(b[&it]))).collect()),
        (a, b) => a.or(b),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Jump {
    Break(usize),
    Continue(usize),
}

struct Pass<'a> {
    /// The variables that never change.
    fixed: &'a HashSet<usize>,
    unknown: &'a State,
    state: Option<State>,
    fixed_bounds: HashMap<usize, Bounds>,
    /// The values of fixed variables, since a followed one last changed.
    definitions: HashMap<usize, &'a Expr>,
    jumps: HashMap<Jump, State>,
    /// The state at the start of any round of each loop, by its label: from the last pass, and this.
    last_rounds: HashMap<usize, State>,
    rounds: HashMap<usize, State>,
    /// The followed variables, and the fixed ones that are worked out from them.
    related: HashSet<usize>,
    /// The variables that may get a value beyond 32 bits.
    wide: HashSet<usize>,
    conditions: HashMap<usize, bool>,
}

impl<'a> Pass<'a> {
    fn new(fixed: &'a HashSet<usize>, unknown: &'a State, last_rounds: HashMap<usize, State>) -> Self {
        let (fixed_bounds, definitions, jumps, rounds, related, wide, conditions) = Default::default();
        let state = Some(unknown.clone());
        Self {
            fixed,
            unknown,
            state,
            fixed_bounds,
            definitions,
            jumps,
            last_rounds,
            rounds,
            related,
            wide,
            conditions,
        }
    }

    fn bounds(&self, value: &Expr) -> Option<Bounds> {
        value.bounds(&|leaf| {
            let Op::Variable(variable) = &leaf.op else { return None };
            self.state.as_ref()?.get(variable).or(self.fixed_bounds.get(variable)).copied()
        })
    }

    fn block(&mut self, statements: &'a [Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Statement) {
        match statement {
            Statement::Let(variable, value)
            | Statement::Assign(Expr { op: Op::Variable(variable), .. }, value) => {
                self.set(*variable, value);
            }
            Statement::Check(condition, _) => {
                if let Op::Variable(ok) = condition.op {
                    let holds = self.definitions.get(&ok).is_some_and(|it| self.is_certain(it));
                    *self.conditions.entry(ok).or_insert(true) &= holds;
                }
                self.assume(condition, true, DEEPEST_DEFINITION);
            }
            Statement::If(condition, then, otherwise) => {
                let before = self.state.clone();
                self.assume(condition, false, DEEPEST_DEFINITION);
                let if_false = std::mem::replace(&mut self.state, before);
                self.assume(condition, true, DEEPEST_DEFINITION);
                self.block(then);
                let after = std::mem::replace(&mut self.state, if_false);
                self.block(otherwise);
                self.meet(after);
            }
            Statement::Block(label, inner) => {
                self.block(inner);
                self.land(Jump::Break(*label));
            }
            Statement::Loop(label, inner) => {
                self.repeat(*label, inner);
                self.state = self.jumps.remove(&Jump::Break(*label));
            }
            Statement::For(it) => {
                let counter = self.bounds(&it.end).filter(|_| self.fixed.contains(&it.counter));
                self.fixed_bounds.extend(counter.map(|end| (it.counter, end.below())));
                self.repeat(it.label, &it.body);
                self.land(Jump::Break(it.label));
            }
            Statement::Break(label) => self.jump(Jump::Break(*label)),
            Statement::Continue(label) => self.jump(Jump::Continue(*label)),
            Statement::Return(_) => self.state = None,
            Statement::Together(inner) => self.statement(inner),
            _ => {}
        }
    }

    fn set(&mut self, variable: usize, value: &'a Expr) {
        let bounds = if value.ty.is_unit() { Some(Bounds::up_to(0)) } else { self.bounds(value) };
        self.wide.extend(bounds.is_none_or(|it| it.most > u32::MAX.into()).then_some(variable));
        if let Some(unknown) = self.unknown.get(&variable) {
            self.related.insert(variable);
            self.definitions.clear();
            self.state.iter_mut().for_each(|state| _ = state.insert(variable, bounds.unwrap_or(*unknown)));
        } else if self.fixed.contains(&variable) {
            self.definitions.insert(variable, value);
            self.fixed_bounds.extend(bounds.map(|bounds| (variable, bounds)));
            let is_followed =
                &mut |it: &Expr| matches!(&it.op, Op::Variable(it) if self.unknown.contains_key(it));
            self.related.extend(value.any(is_followed).then_some(variable));
        }
    }

    fn meet(&mut self, other: Option<State>) {
        self.state = join(self.state.take(), other);
    }

    fn jump(&mut self, jump: Jump) {
        let all = join(self.state.take(), self.jumps.remove(&jump));
        self.jumps.extend(all.map(|state| (jump, state)));
    }

    fn land(&mut self, jump: Jump) {
        let jumped = self.jumps.remove(&jump);
        self.meet(jumped);
    }

    /// Follows a loop's body, and leaves the state at the start of any round.
    fn repeat(&mut self, label: usize, body: &'a [Statement]) {
        let (first, later) = (self.state.clone(), self.last_rounds.get(&label).unwrap_or(self.unknown));
        if let Some(state) = &mut self.state {
            any_statement(body, &mut |statement| {
                if let Statement::Assign(Expr { op: Op::Variable(changed), .. }, _) = statement {
                    state.extend(later.get_key_value(changed));
                }
                false
            });
        }
        self.definitions.clear();
        self.block(body);
        self.land(Jump::Continue(label));
        self.meet(first);
        let all = join(self.state.clone(), self.rounds.remove(&label));
        self.rounds.extend(all.map(|state| (label, state)));
    }

    fn is_certain(&self, condition: &Expr) -> bool {
        let (Op::Compare(Compare::Lt), [a, b]) = (&condition.op, &condition.operands[..]) else {
            return false;
        };
        self.bounds(a).zip(self.bounds(b)).is_some_and(|(a, b)| a.most < b.least)
    }

    /// Narrows the state to where a condition has this truth.
    fn assume(&mut self, condition: &Expr, truth: bool, depth: u32) {
        match (&condition.op, &condition.operands[..], truth) {
            (Op::Variable(variable), ..) if depth > 0 => {
                if let Some(definition) = self.definitions.get(variable) {
                    self.assume(definition, truth, depth - 1);
                }
            }
            (Op::Not, [inner], _) => self.assume(inner, !truth, depth),
            (Op::Binary(Binary::BitAnd), both, true) | (Op::Binary(Binary::BitOr), both, false) => {
                both.iter().for_each(|it| self.assume(it, truth, depth.saturating_sub(1)));
            }
            (Op::Compare(how), [a, b], _) => match (how, truth) {
                (Compare::Lt, true) | (Compare::Ge, false) => self.order(a, b, 1),
                (Compare::Le, true) | (Compare::Gt, false) => self.order(a, b, 0),
                (Compare::Gt, true) | (Compare::Le, false) => self.order(b, a, 1),
                (Compare::Ge, true) | (Compare::Lt, false) => self.order(b, a, 0),
                (Compare::Ne, true) | (Compare::Eq, false) if b.integer() == Some(0) => self.order(b, a, 1),
                _ => {}
            },
            _ => {}
        }
    }

    /// Narrows the state to where `high` is at least `gap` above `low`.
    fn order(&mut self, low: &Expr, high: &Expr, gap: u64) {
        let (Some(a), Some(b)) = (self.bounds(low), self.bounds(high)) else { return };
        self.confine(low, Bounds::up_to(b.most.saturating_sub(gap)), DEEPEST_DEFINITION);
        self.confine(high, Bounds { least: a.least.saturating_add(gap), most: u64::MAX }, DEEPEST_DEFINITION);
    }

    /// Narrows the state to where a value is within some bounds.
    fn confine(&mut self, value: &Expr, to: Bounds, depth: u32) {
        let stays_below = |inner: &Expr, added: u64| {
            let most = self.bounds(inner).and_then(|it| it.most.checked_add(added));
            most.is_some_and(|most| most <= value.scalar().max()) && inner.ty != Type::BOOL
        };
        match (&value.op, &value.operands[..]) {
            (Op::Variable(variable), _) => {
                if let Some(old) = self.state.as_mut().and_then(|state| state.get_mut(variable)) {
                    let both = Bounds { least: old.least.max(to.least), most: old.most.min(to.most) };
                    *old = if both.least <= both.most { both } else { *old };
                } else if let (Some(definition), 1..) = (self.definitions.get(variable), depth) {
                    self.confine(definition, to, depth - 1);
                }
            }
            (Op::Cast, [inner]) if stays_below(inner, 0) => self.confine(inner, to, depth),
            (Op::Binary(Binary::Add), [inner, Expr { op: Op::Constant(added), .. }])
                if stays_below(inner, *added) =>
            {
                let [least, most] = [to.least, to.most].map(|it| it.saturating_sub(*added));
                self.confine(inner, Bounds { least, most }, depth);
            }
            _ => {}
        }
    }
}
