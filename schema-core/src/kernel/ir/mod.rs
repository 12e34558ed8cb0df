//! A kernel as a backend gets it: typed, with nothing generic or implicit left.
//!
//! A fault doesn't stop a work-item. It notes the first one, goes on with harmless values, and
//! leaves its loops. So the code has no hidden exits, and every item reaches every barrier.

pub(crate) mod bounds;
mod expr;
mod flow;
pub(crate) mod hoist;
mod op;
mod types;
pub(crate) mod uniform;

pub use flow::Flow;
pub use op::{Atomic, Binary, Compare, Math, Op, Query};
pub use types::{Field, Origin, Pointer, Shape, Space, Struct, Type, Variant};

use super::Site;
use crate::Error;
use std::collections::HashSet;

/// A kernel, and all that it uses.
#[derive(Debug)]
#[non_exhaustive]
pub struct Module {
    /// The kernel's name.
    pub name: &'static str,
    /// Each comes after those that it calls. The last is what one work-item runs.
    pub functions: Vec<Function>,
    /// Where each parameter of the last function comes from.
    pub parameters: Vec<Parameter>,
    /// Constants that are indexed or referred to.
    pub tables: Vec<Expr>,
    /// What can go wrong, and where.
    pub faults: Vec<(&'static str, Site)>,
    /// The size of a work-group, if the kernel has one.
    pub group: Option<[usize; 3]>,
    /// Whether floats may trade accuracy for speed.
    pub fast_math: bool,
    pub(crate) spaces: Vec<Space>,
}

/// Where a parameter of a kernel comes from. All but `Item` and `Local` take an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// The work-item's place in the launch.
    Item,
    /// Zeroed memory that a work-group shares.
    Local,
    /// The same for every work-item. Unless it refers to memory, it is passed by value.
    Whole,
    /// A reference to cells, or a slice of them.
    Cells,
    /// An element, a reference to it, or a slice, at the work-item's own place in an array.
    Each,
}

impl Module {
    /// The memory that a pointer points into.
    pub fn space(&self, origin: Origin) -> Space {
        self.spaces[origin.0]
    }

    /// What one work-item runs.
    pub fn entry(&self) -> &Function {
        &self.functions[self.functions.len() - 1]
    }

    /// The error for the fault with this index.
    pub fn error(&self, fault: usize) -> Error {
        let (reason, site) = self.faults[fault];
        site.fault(self.name, reason)
    }

    /// Whether `test` holds for one of its statements.
    pub fn any_statement(&self, mut test: impl FnMut(&Statement) -> bool) -> bool {
        self.functions.iter().any(|function| any_statement(&function.body, &mut test))
    }

    /// Whether `test` holds for one of its expressions.
    pub fn any_expr(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        self.any_statement(|statement| statement.exprs().into_iter().any(|expr| expr.any(&mut test)))
    }
}

/// A function, for one set of types and kinds of memory.
#[derive(Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its name in Rust.
    pub name: &'static str,
    /// How many of the first variables are its parameters.
    pub parameters: usize,
    /// Its variables.
    pub variables: Vec<Variable>,
    /// The type that it returns.
    pub result: Type,
    /// Its statements.
    pub body: Vec<Statement>,
    /// Whether it or a function that it calls notes faults, or asks about them.
    pub uses_faults: bool,
}

impl Function {
    /// The variables that a reference is taken to.
    fn addressed(&self) -> HashSet<usize> {
        self.pointed_to(|_| true)
    }

    /// The variables that a `&mut` is taken to.
    fn borrowed(&self) -> HashSet<usize> {
        self.pointed_to(|pointer| pointer.unique)
    }

    fn pointed_to(&self, counts: impl Fn(&Pointer) -> bool) -> HashSet<usize> {
        let mut variables = HashSet::new();
        let mut note = |it: &Expr| {
            if it.op == Op::Address && matches!(&it.ty, Type::Pointer(pointer) if counts(pointer)) {
                variables.extend(it.operands[0].root());
            }
            false
        };
        any_statement(&self.body, &mut |statement| statement.exprs().iter().any(|it| it.any(&mut note)));
        variables
    }
}

/// A variable of a function.
#[derive(Debug)]
#[non_exhaustive]
pub struct Variable {
    /// A name for readers. It need not be unique.
    pub name: &'static str,
    /// Its type.
    pub ty: Type,
    /// Whether it can change after its declaration.
    pub mutable: bool,
}

/// A typed expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// The type of its value.
    pub ty: Type,
    /// What it does.
    pub op: Op,
    /// What it does that with.
    pub operands: Vec<Expr>,
}

/// A step of a function. A label is a number that is unique within it.
#[derive(Clone, Debug)]
pub enum Statement {
    /// Declares a variable. With `()` for its value, it starts as zeros.
    Let(usize, Expr),
    /// Writes a value to a place.
    Assign(Expr, Expr),
    /// Evaluates an expression for its effect.
    Eval(Expr),
    /// Runs one of two blocks.
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// A block that `Break` can leave.
    Block(usize, Vec<Statement>),
    /// Repeats a block.
    Loop(usize, Vec<Statement>),
    /// Counts up to a bound.
    For(Box<For>),
    /// Leaves the block or the loop with this label.
    Break(usize),
    /// Goes on to the next round of the loop with this label.
    Continue(usize),
    /// Leaves the function.
    Return(Expr),
    /// Notes the module's fault with this index, unless the condition holds or one was noted before.
    Check(Expr, usize),
    /// Runs a `Break` or a `Return` if a fault was noted.
    OnFault(Box<Statement>),
    /// A `Check`, an `OnFault` or a call that a whole group runs alike, in a kernel with barriers.
    /// It only sees and notes the faults of other such statements, so the group stays together.
    /// A fault that it notes is then the item's own too.
    Together(Box<Statement>),
    /// Waits for the group, and makes its writes visible.
    Barrier(Site),
    /// Prints the pieces.
    Print(Vec<Piece>),
}

/// A loop that counts.
#[derive(Clone, Debug)]
pub struct For {
    /// Its label.
    pub label: usize,
    /// The variable that counts, which it declares.
    pub counter: usize,
    /// The first value.
    pub start: Expr,
    /// The bound, which the body doesn't change.
    pub end: Expr,
    /// The counter's next value.
    pub next: Expr,
    /// The body.
    pub body: Vec<Statement>,
}

impl For {
    /// How far the counter moves in each round, if that is a constant.
    pub fn step(&self) -> Option<u64> {
        u64::try_from(self.next.operands[1].integer()?).ok()
    }

    /// The most rounds that it runs, if its bounds are constants.
    pub fn rounds(&self) -> Option<i128> {
        Some((self.end.integer()? - self.start.integer()?).max(0))
    }
}

/// Part of a line to print.
#[derive(Clone, Debug)]
pub enum Piece {
    /// Text.
    Text(&'static str),
    /// A scalar, with this many decimals if it is a float.
    Value(Expr, Option<usize>),
}

pub(crate) fn any_statement(block: &[Statement], test: &mut impl FnMut(&Statement) -> bool) -> bool {
    block.iter().any(|it| test(it) || it.blocks().into_iter().any(|block| any_statement(block, test)))
}

impl Statement {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> [&[Self]; 2] {
        match self {
            Self::If(_, then, otherwise) => [then, otherwise],
            Self::Block(_, body) | Self::Loop(_, body) => [body, &[]],
            Self::For(it) => [&it.body, &[]],
            Self::OnFault(inner) | Self::Together(inner) => [std::slice::from_ref(inner), &[]],
            _ => [&[], &[]],
        }
    }

    /// Its own expressions.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Let(_, it) | Self::Eval(it) | Self::If(it, ..) | Self::Return(it) | Self::Check(it, _) => {
                vec![it]
            }
            Self::Assign(place, value) => vec![place, value],
            Self::For(it) => vec![&it.start, &it.end, &it.next],
            Self::Print(pieces) => pieces
                .iter()
                .filter_map(|it| if let Piece::Value(value, _) = it { Some(value) } else { None })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The function that it calls.
    pub fn callee(&self) -> Option<usize> {
        match self {
            Self::Let(_, Expr { op: Op::Call(function), .. })
            | Self::Eval(Expr { op: Op::Call(function), .. }) => Some(*function),
            _ => None,
        }
    }
}
