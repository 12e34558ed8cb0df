//! Turns the syntax of a kernel, and of all that it calls, into a [`Module`].
//!
//! rustc has accepted the code already, so this checks only what a device cannot do. An expression
//! becomes statements for its effects and checks, and a pure [`Expr`] for its value.

mod call;
mod constant;
mod control;
mod expr;
mod iterate;
mod operator;
mod origin;
mod pattern;
mod place;

use super::ir::bounds::Bounds;
use super::ir::{
    self, Expr, Module, Op, Origin, Parameter, Query, Shape, Space, Statement, Type, Variable, hoist, uniform,
};
use super::syntax::{Fact, Function};
use super::{Kernel, Site};
use crate::{Error, Result};
use std::collections::{BTreeMap, HashMap};
use std::thread;

const STACK: usize = 256 << 20;
const EMPTY_ARRAY: &str = "a device has no arrays of length 0: give it at least one element";

/// Why there is no value.
enum Stop {
    /// Control never gets there.
    Diverged,
    Refused(Site, String),
}

type Flow<T = Expr> = std::result::Result<T, Stop>;

/// What the functions of one kernel share.
struct Lowering {
    module: Module,
    /// For each origin, a lower one that it equals, or itself.
    origins: Vec<usize>,
    depth: usize,
}

/// Where the branches of an `if`, a `match`, a loop or a block meet.
#[derive(Default)]
struct Join {
    is_reached: bool,
    /// Holds the value, unless that is `()`.
    variable: Option<usize>,
}

/// One function in the making.
struct Body<'a> {
    shared: &'a mut Lowering,
    function: &'a Function,
    result: Type,
    site: Site,
    variables: Vec<Variable>,
    /// The variable of each local.
    locals: HashMap<usize, usize>,
    /// The bounds of what each unsigned variable starts as.
    bounds: HashMap<usize, Bounds>,
    /// Variables that are declared before they have a value.
    deferred: Vec<usize>,
    /// Those of them whose type is not known yet.
    untyped: Vec<usize>,
    /// One for each label, and the label for each of the source's.
    joins: Vec<Join>,
    labels: HashMap<usize, usize>,
    /// The declarations of temporaries that may be referred to outside their block.
    lasting: Vec<Statement>,
    /// Those that a shared reference is taken to. Each has an origin of its own until the function
    /// ends, which shows where such references go.
    temporaries: BTreeMap<usize, (Origin, Site)>,
    out: Vec<Statement>,
    /// Whether it can return an invalid value, after a fault.
    aborts: bool,
}

/// It recurses through every expression and call, so it gets a stack that the caller's may not match.
pub(super) fn lower(kernel: &Kernel) -> Result<Module> {
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || module(kernel)) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => module(kernel),
        }
    })
}

fn module(kernel: &Kernel) -> Result<Module> {
    let function = (kernel.describe)();
    let name = function.source.name;
    let module = Module {
        name,
        functions: Vec::new(),
        parameters: kernel.parameters.into(),
        tables: Vec::new(),
        faults: Vec::new(),
        group: kernel.group,
        fast_math: kernel.fast_math,
        spaces: Vec::new(),
    };
    let mut lowering = Lowering { module, origins: (0..Space::ALL.len()).collect(), depth: 0 };
    let ty = |(index, parameter): (usize, &Parameter)| {
        let space = if *parameter == Parameter::Local { Space::Local } else { Space::Global };
        function.ty(index).with_origins(&mut || space.into())
    };
    let parameters: Vec<_> = kernel.parameters.iter().enumerate().map(ty).collect();
    let site = function.source.site;
    let refuse = |Site { file, line }, reason| Error::Kernel { kernel: name, file, line, reason };
    if parameters.iter().any(|ty| ty.any_pointer(&|it| it.to.is_empty_array())) {
        return Err(refuse(site, EMPTY_ARRAY.into()));
    }
    if let Err(Stop::Refused(site, reason)) = lowering.function(&function, parameters, site) {
        return Err(refuse(site, reason));
    }
    let space = |origin| Space::ALL.get(lowering.root(Origin(origin))).copied().unwrap_or(Space::Private);
    let spaces = (0..lowering.origins.len()).map(space).collect();
    let mut module = Module { spaces, ..lowering.module };

    let plain = module.entry().body.clone();
    module.functions.iter_mut().for_each(|function| hoist::checks(function, kernel.fast_math));
    // Moving a check out of a loop, or letting an item leave one when it faults, can make a value
    // that a barrier depends on differ within a group. Such a kernel goes without.
    uniform::mark(&mut module, true)
        .or_else(|_| {
            module.functions.last_mut().into_iter().for_each(|entry| entry.body.clone_from(&plain));
            uniform::mark(&mut module, false)
        })
        .map_err(|site| refuse(site, uniform::REFUSAL.into()))?;
    Ok(module)
}

impl Function {
    fn ty(&self, fact: usize) -> Type {
        match self.facts[fact] {
            Fact::Type(ty) | Fact::Constant(ty, _) | Fact::Operator(ty, _) => ty(),
            Fact::Callee(_) => unreachable!("the macro never asks for the type of a callee"),
        }
    }
}

impl Lowering {
    /// Adds a function, and tells whether it aborts.
    fn function(&mut self, function: &Function, parameters: Vec<Type>, caller: Site) -> Flow<bool> {
        let source = function.source;
        let result = self.fresh(&function.ty(parameters.len()));
        let (variables, locals, bounds, deferred, untyped, joins, labels, lasting, out) = Default::default();
        let site = if source.site.file.is_empty() { caller } else { source.site };
        #[rustfmt::skip]
        let mut body = Body {
            shared: self, function, result, site, aborts: false, temporaries: BTreeMap::new(),
            variables, locals, bounds, deferred, untyped, joins, labels, lasting, out,
        };
        let count = parameters.len();
        let (statements, _) = body.capture(|body| {
            body.bind_parameters(parameters)?;
            let value = body.expr(&source.body)?;
            body.leave(value)
        })?;
        body.settle_temporaries(count)?;
        let Body { result, variables, mut lasting, aborts, .. } = body;
        lasting.extend(statements);
        let functions = &mut self.module.functions;
        let uses_faults = ir::any_statement(&lasting, &mut |it| {
            matches!(it, Statement::Check(..) | Statement::OnFault(_))
                || it.callee().is_some_and(|callee| functions[callee].uses_faults)
                || it.exprs().iter().any(|expr| expr.any(&mut |expr| expr.op == Op::Faulted))
        });
        functions.push(ir::Function {
            name: source.name,
            parameters: count,
            variables,
            result,
            body: lasting,
            uses_faults,
        });
        Ok(aborts)
    }
}

impl Body<'_> {
    fn refuse<T>(&self, reason: impl Into<String>) -> Flow<T> {
        Err(Stop::Refused(self.site, reason.into()))
    }

    /// The type that a fact tells, with references of its own.
    fn ty(&mut self, fact: usize) -> Flow<Type> {
        let ty = self.function.ty(fact);
        if ty.any_pointer(&|it| it.to == Type::cycle()) {
            return self
                .refuse("a type cannot refer to itself in a kernel: hold an index into a slice instead");
        }
        Ok(self.shared.fresh(&ty))
    }

    fn new_variable(&mut self, name: &'static str, ty: Type, mutable: bool) -> usize {
        self.variables.push(Variable { name, ty, mutable });
        self.variables.len() - 1
    }

    /// The bounds of an unsigned integer, wherever it is used.
    fn bounds(&self, value: &Expr) -> Option<Bounds> {
        value.bounds(&|leaf| match leaf.op {
            Op::Variable(variable) if !self.variables[variable].mutable => {
                self.bounds.get(&variable).copied()
            }
            Op::Part(query) if leaf.operands[0].ty.shape() == Some(&Shape::Item) => {
                let [x, y, z] = self.shared.module.group.unwrap_or([1; 3]);
                let sizes = [x.saturating_mul(y).saturating_mul(z), x, y, z];
                let size = sizes.get(query.checked_sub(Query::LocalIndex as usize)?)?;
                Some(Bounds::up_to(*size as u64).below())
            }
            _ => None,
        })
    }

    fn read(&self, variable: usize) -> Expr {
        Expr::new(self.variables[variable].ty.clone(), Op::Variable(variable), [])
    }

    fn declare(&mut self, name: &'static str, value: Expr, mutable: bool) -> usize {
        let variable = self.new_variable(name, value.ty.clone(), mutable);
        self.bounds.extend(self.bounds(&value).map(|bounds| (variable, bounds)));
        self.out.push(Statement::Let(variable, value.plain()));
        variable
    }

    /// Evaluates it now.
    fn temporary(&mut self, name: &'static str, value: Expr) -> Expr {
        let variable = self.declare(name, value, false);
        self.read(variable)
    }

    /// The same value as something cheap to repeat, which no later statement changes.
    fn stable(&mut self, value: Expr) -> Expr {
        fn is_stable(value: &Expr, variables: &[Variable]) -> bool {
            match value.op {
                Op::Constant(_) | Op::Zero | Op::Table(_) => true,
                Op::Variable(variable) => !variables[variable].mutable,
                Op::Part(_) | Op::Same | Op::Cast => is_stable(&value.operands[0], variables),
                _ => false,
            }
        }
        match value.op {
            _ if is_stable(&value, &self.variables) => value,
            Op::Make(_) => {
                let operands = value.operands.into_iter().map(|part| self.stable(part)).collect();
                Expr { operands, ..value }
            }
            _ => self.temporary("value", value),
        }
    }

    /// The statements that `lower` makes, and its value unless it diverges.
    fn capture<T>(&mut self, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Vec<Statement>, Option<T>)> {
        let outer = std::mem::take(&mut self.out);
        let value = lower(self);
        let statements = std::mem::replace(&mut self.out, outer);
        match value {
            Ok(value) => Ok((statements, Some(value))),
            Err(Stop::Diverged) => Ok((statements, None)),
            Err(refusal) => Err(refusal),
        }
    }

    /// Lowers `count` operands from the first to the last. One that a later one could change is
    /// evaluated before that.
    fn in_order(&mut self, count: usize, mut lower: impl FnMut(&mut Self, usize) -> Flow) -> Flow<Vec<Expr>> {
        let mut writes = |statement: &Statement| {
            let can_write = |it: &Expr| it.ty.any_pointer(&|pointer| pointer.unique);
            matches!(statement, Statement::Assign(..))
                || statement.callee().is_some() && statement.exprs()[0].operands.iter().any(can_write)
        };
        let mut values = Vec::new();
        for index in 0..count {
            let mark = self.out.len();
            let value = lower(self, index)?;
            if ir::any_statement(&self.out[mark..], &mut writes) {
                let later = self.out.split_off(mark);
                values = values.into_iter().map(|earlier| self.stable(earlier)).collect();
                self.out.extend(later);
            }
            values.push(value);
        }
        Ok(values)
    }

    /// Notes a fault unless the condition holds, and gives the condition.
    fn check(&mut self, condition: Expr, reason: &'static str) -> Expr {
        if condition.integer() == Some(1) {
            return condition;
        }
        let faults = &mut self.shared.module.faults;
        let fault = faults.iter().position(|it| *it == (reason, self.site)).unwrap_or(faults.len());
        faults.extend((fault == faults.len()).then_some((reason, self.site)));
        let ok = if condition.integer().is_some() { condition } else { self.temporary("ok", condition) };
        self.out.push(Statement::Check(ok.clone(), fault));
        ok
    }
}
