//! Functions and their statements.

use super::{Names, Printer};
use crate::c::quoted;
use crate::rust::shape::Ending;
use bufschema_core::backend::ir::{
    Binary, Expr, Flow, For, Function, Op, Parameter, Piece, Shape, Statement, Type,
};
use bufschema_core::reflect::Scalar;
use std::collections::HashSet;
use std::fmt::Display;

/// Indented lines of C.
#[derive(Default)]
pub(super) struct Lines {
    pub(super) text: String,
    depth: usize,
}

impl Lines {
    pub(super) fn line(&mut self, line: impl Display) {
        let line = line.to_string();
        self.depth -= usize::from(line.starts_with('}'));
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
        self.depth += usize::from(line.ends_with('{'));
    }
}

/// The function that is being printed.
struct Body<'a> {
    function: &'a Function,
    out: Lines,
    /// The labels of the loops around.
    loops: Vec<usize>,
    /// The C labels that a `goto` names.
    targets: HashSet<String>,
}

impl Body<'_> {
    fn jump(&mut self, label: usize, keyword: &str, target: &str) -> String {
        if self.loops.last() == Some(&label) {
            return format!("{keyword};");
        }
        self.targets.insert(format!("{target}_{label}"));
        format!("goto {target}_{label};")
    }

    fn land(&mut self, label: usize, target: &str) {
        if let Some(name) = self.targets.take(&format!("{target}_{label}")) {
            self.out.line(format!("{name}:;"));
        }
    }
}

impl Printer<'_> {
    /// What comes before a function's name, and what comes after it.
    pub(super) fn function(&mut self, function: &Function) -> (String, String) {
        let mut names = Names::default();
        self.variables = function.variables.iter().map(|it| names.variable(it.name)).collect();
        self.flow = if self.carries_on() { Flow::default() } else { Flow::of(function) };
        let declare =
            |index: usize| self.types.declaration(&function.variables[index].ty, &self.variables[index]);
        let mut parameters: Vec<_> = (0..function.parameters).map(declare).collect();
        parameters.extend((self.can_fault() && function.uses_faults).then(|| {
            if self.variant.ending == Ending::Exit { "const FaultNote *fault" } else { "uint *fault" }.into()
        }));
        let mut body = Body { function, out: Lines::default(), loops: Vec::new(), targets: HashSet::new() };
        body.out.line(format!(
            "({}) {{",
            if parameters.is_empty() { "void".into() } else { parameters.join(", ") }
        ));
        if self.carries_on()
            && std::ptr::eq(function, self.module.entry())
            && self.module.any_statement(|it| matches!(it, Statement::Together(_)))
        {
            body.out.line("uint group_fault = 0;");
        }
        let statements = match &function.body[..] {
            [before @ .., Statement::Return(value)] if value.ty.is_unit() => before,
            all => all,
        };
        self.block(statements, &mut body);
        body.out.line("}");
        (
            if function.result.is_unit() { "void ".into() } else { self.types.prefix(&function.result) },
            body.out.text,
        )
    }

    fn block(&mut self, statements: &[Statement], body: &mut Body<'_>) {
        statements.iter().for_each(|statement| self.statement(statement, body));
    }

    /// A statement that takes one line.
    fn simple(&mut self, statement: &Statement, body: &mut Body<'_>) -> Option<String> {
        let fault = if self.is_together { "group_fault" } else { "*fault" };
        Some(match statement {
            Statement::Let(variable, value) => {
                let ty = &body.function.variables[*variable].ty;
                let value = if value.ty.is_unit() { self.zero(ty) } else { self.initializer(value) };
                // NVIDIA's compiler fills and copies an array in pieces as large as its alignment.
                let is_array = matches!(ty, Type::Array(..)) && self.variant.is_narrow;
                let aligned = if is_array { " __attribute__((aligned(16)))" } else { "" };
                let ty = if self.flow.is_narrow(*variable) { &Type::Scalar(Scalar::U32) } else { ty };
                format!("{}{aligned} = {value};", self.types.declaration(ty, &self.variables[*variable]))
            }
            Statement::Assign(place, value) => format!("{} = {};", self.place(place), self.value(value)),
            Statement::Eval(value) => format!("{};", self.value(value)),
            Statement::Break(label) => body.jump(*label, "break", "end"),
            Statement::Continue(label) => body.jump(*label, "continue", "next"),
            Statement::Return(_) if body.function.result.is_unit() => "return;".into(),
            Statement::Return(value) => format!("return {};", self.value(value)),
            Statement::Check(condition, index) if self.variant.ending == Ending::Exit => {
                format!("if ({}) BUFSCHEMA_EXIT(fault, {})", self.negated(condition), index + 1)
            }
            Statement::Check(condition, index) if !self.carries_on() => {
                format!(
                    "if ({}) {{ *fault = {}; {} }}",
                    self.negated(condition),
                    index + 1,
                    self.give_up(body)
                )
            }
            Statement::Check(condition, index) => {
                format!("if ({} && !{fault}) {fault} = {};", self.negated(condition), index + 1)
            }
            Statement::OnFault(exit) if self.carries_on() => {
                format!("if ({fault}) {}", self.simple(exit, body)?)
            }
            Statement::Barrier(_) if self.module.parameters.contains(&Parameter::Cells) => {
                "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);".into()
            }
            Statement::Barrier(_) => "barrier(CLK_LOCAL_MEM_FENCE);".into(),
            Statement::Print(pieces) => self.print(pieces),
            _ => return None,
        })
    }

    /// Leaves the function after a fault. Nobody looks at its result.
    fn give_up(&mut self, body: &Body<'_>) -> String {
        match &body.function.result {
            ty if ty.is_unit() => "return;".into(),
            ty => format!("return ({}){};", self.types.name(ty), self.zero(ty)),
        }
    }

    fn statement(&mut self, statement: &Statement, body: &mut Body<'_>) {
        if matches!(statement, Statement::Check(condition, _) if self.flow.always_holds(condition)) {
            return;
        }
        if let Some(line) = self.simple(statement, body) {
            body.out.line(line);
            let may_fault = statement.callee().is_some_and(|it| self.module.functions[it].uses_faults);
            if may_fault && self.can_fault() && self.variant.ending == Ending::Return {
                let exit = self.give_up(body);
                body.out.line(format!("if (*fault) {exit}"));
            }
            return;
        }
        match statement {
            Statement::If(Expr { op: Op::Faulted, .. }, _, otherwise) if !self.carries_on() => {
                self.block(otherwise, body)
            }
            Statement::Together(inner) if !self.carries_on() => self.statement(inner, body),
            Statement::If(condition, then, otherwise) => self.branches("", condition, then, otherwise, body),
            Statement::Block(label, inner) => {
                body.out.line("{");
                self.block(inner, body);
                body.out.line("}");
                body.land(*label, "end");
            }
            Statement::Loop(label, inner) => self.repeat("for (;;) {", *label, inner, body),
            Statement::For(it) => {
                let For { label, counter, start, end, next, body: inner } = &**it;
                let name = self.variables[*counter].clone();
                let is_plain = next.op == Op::Binary(Binary::Add) && it.step() == Some(1);
                let step =
                    if is_plain { format!("{name}++") } else { format!("{name} = {}", self.value(next)) };
                let (first, end) = (self.value(start), self.operand(end));
                let head = format!(
                    "for ({} = {first}; {name} < {end}; {step}) {{",
                    self.types.declaration(&start.ty, &name)
                );
                // Items part at a branch, and the copies of an unrolled body would keep them apart.
                if self.variant.has_ptx && it.rounds().is_none() && self.has_branches(inner) {
                    body.out.line("#pragma unroll 1");
                } else if self.is_long_and_light(it) {
                    body.out.line("#pragma unroll 8");
                }
                self.repeat(&head, *label, inner, body);
            }
            Statement::Together(inner) => {
                self.is_together = true;
                self.statement(inner, body);
                self.is_together = false;
                if self.can_fault()
                    && !matches!(**inner, Statement::OnFault(_))
                    && inner.callee().is_none_or(|it| self.module.functions[it].uses_faults)
                {
                    body.out.line("if (!*fault) *fault = group_fault;");
                }
            }
            _ => {}
        }
    }

    /// Whether `test` holds for a statement of a block, or of a function that it calls.
    pub(super) fn reaches(&self, block: &[Statement], test: &mut impl FnMut(&Statement) -> bool) -> bool {
        block.iter().any(|it| {
            test(it)
                || it.blocks().into_iter().any(|inner| self.reaches(inner, test))
                || it.callee().is_some_and(|callee| self.reaches(&self.module.functions[callee].body, test))
        })
    }

    fn has_branches(&self, block: &[Statement]) -> bool {
        self.reaches(
            block,
            &mut |it| matches!(it, Statement::If(condition, ..) if condition.op != Op::Faulted),
        )
    }

    /// Whether a loop goes over a whole slice with a few plain statements. Drivers unroll those too little.
    fn is_long_and_light(&self, it: &For) -> bool {
        let mut room = 0..16;
        let is_plain =
            |it: &Statement| matches!(it, Statement::Let(..) | Statement::Assign(..) | Statement::Return(_));
        it.end.op == Op::Part(1)
            && it.end.operands[0].ty.shape() == Some(&Shape::Slice)
            && !self.reaches(&it.body, &mut |it| !is_plain(it) || room.next().is_none())
    }

    fn branches(
        &mut self,
        lead: &str,
        condition: &Expr,
        then: &[Statement],
        otherwise: &[Statement],
        body: &mut Body<'_>,
    ) {
        let condition = self.value(condition);
        if let ("", [exit @ (Statement::Break(_) | Statement::Continue(_) | Statement::Return(_))], []) =
            (lead, then, otherwise)
        {
            let exit = self.simple(exit, body).unwrap_or_default();
            return body.out.line(format!("if ({condition}) {exit}"));
        }
        body.out.line(format!("{lead}if ({condition}) {{"));
        self.block(then, body);
        match otherwise {
            [] => {}
            [Statement::If(condition, then, otherwise)] => {
                return self.branches("} else ", condition, then, otherwise, body);
            }
            _ => {
                body.out.line("} else {");
                self.block(otherwise, body);
            }
        }
        body.out.line("}");
    }

    fn repeat(&mut self, head: &str, label: usize, inner: &[Statement], body: &mut Body<'_>) {
        body.out.line(head);
        body.loops.push(label);
        self.block(inner, body);
        body.loops.pop();
        body.land(label, "next");
        body.out.line("}");
        body.land(label, "end");
    }

    fn print(&mut self, pieces: &[Piece]) -> String {
        let (mut format, mut arguments) = (String::new(), String::new());
        for piece in pieces {
            let (value, decimals) = match piece {
                Piece::Text(text) => {
                    format += &text.replace('%', "%%");
                    continue;
                }
                Piece::Value(value, decimals) => (value, decimals),
            };
            let (scalar, value) = (value.scalar(), self.operand(value));
            let (code, argument) = match (scalar, decimals) {
                // `%s` takes only a literal. `%.0x` prints an `f` for 15, and nothing for 0.
                (Scalar::Bool, _) => {
                    let letters = ["0 : 15", "'t' : 'a'", "'r' : 'l'", "'u' : 's'"];
                    (".0x%c%c%ce".into(), letters.map(|pair| format!("{value} ? {pair}")).join(", "))
                }
                (Scalar::F32 | Scalar::F64, Some(decimals)) => (format!(".{decimals}f"), value),
                (Scalar::F32, None) => (".9g".into(), value),
                (Scalar::F64, None) => (".17g".into(), value),
                _ if scalar.is_signed() => ("ld".into(), format!("(long)({value})")),
                _ => ("lu".into(), format!("(ulong)({value})")),
            };
            format = format + "%" + &code;
            arguments = arguments + ", " + &argument;
        }
        format!("printf({}{arguments});", quoted(&format))
    }
}
