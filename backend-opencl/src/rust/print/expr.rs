//! Expressions. Signed arithmetic goes through unsigned types, since C's must not overflow.

use super::Printer;
use bufschema_core::backend::ir::{Atomic, Binary, Expr, Math, Op, Type};
use bufschema_core::reflect::Scalar;

/// How tightly an expression binds, from the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Postfix,
    Prefix,
    Product,
    Sum,
    Comparison,
    And,
    /// It gets parentheses inside any operator.
    Loose,
}

struct Text(String, Level);

impl Text {
    /// With parentheses, if it binds less tightly than `level`.
    fn at(self, level: Level) -> String {
        if self.1 <= level { self.0 } else { format!("({})", self.0) }
    }

    fn cast(self, ty: &str) -> Self {
        Self(format!("({ty}){}", self.at(Level::Prefix)), Level::Prefix)
    }

    fn prefixed(self, operator: &str) -> Self {
        Self(format!("{operator}{}", self.at(Level::Postfix)), Level::Prefix)
    }

    fn choose(self, then: Self, otherwise: Self) -> Self {
        Self(format!("{} ? {} : {}", self.at(Level::And), then.at(Level::And), otherwise.0), Level::Loose)
    }
}

fn call(function: &str, arguments: impl IntoIterator<Item = Text>) -> Text {
    Text(
        format!("{function}({})", arguments.into_iter().map(|it| it.0).collect::<Vec<_>>().join(", ")),
        Level::Postfix,
    )
}

fn math_name(function: Math, scalar: Scalar, is_fast: bool) -> String {
    let name = match function {
        Math::Min | Math::Max | Math::Abs if scalar.is_float() => {
            return format!("f{function:?}").to_lowercase();
        }
        Math::RoundTiesEven => "rint",
        Math::Ln => "log",
        Math::Ln1p => "log1p",
        Math::Powf => "pow",
        Math::MulAdd => "fma",
        Math::CountOnes => "popcount",
        Math::LeadingZeros => "clz",
        Math::MulHigh => "mul_hi",
        Math::RotateLeft => "rotate",
        Math::SaturatingAdd => "add_sat",
        Math::SaturatingSub => "sub_sat",
        _ => &format!("{function:?}").to_lowercase(),
    };
    let has_native = ["sqrt", "exp", "exp2", "log", "log2", "log10", "sin", "cos", "tan"].contains(&name);
    if is_fast && has_native && scalar == Scalar::F32 { format!("native_{name}") } else { name.into() }
}

impl Printer<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> String {
        self.text(expr).0
    }

    /// The value, where `&&` or `<` may stand beside it.
    pub(super) fn operand(&mut self, expr: &Expr) -> String {
        self.text(expr).at(Level::Sum)
    }

    pub(super) fn negated(&mut self, condition: &Expr) -> String {
        self.text(condition).prefixed("!").0
    }

    pub(super) fn place(&mut self, expr: &Expr) -> String {
        if let Op::Variable(variable) = expr.op {
            self.variables[variable].clone()
        } else {
            self.located(expr).0
        }
    }

    /// The value, where braces need no type before them.
    pub(super) fn initializer(&mut self, expr: &Expr) -> String {
        match (&expr.op, &expr.ty) {
            (Op::Zero, Type::Struct(_) | Type::Array(..)) => "{}".into(),
            (Op::Make(_), Type::Array(..)) => {
                format!(
                    "{{{{{}}}}}",
                    expr.operands.iter().map(|it| self.member(it)).collect::<Vec<_>>().join(", ")
                )
            }
            (Op::Make(parts), Type::Struct(it)) => {
                let named = self.types.named(it);
                let field = |(part, value): (&usize, &Expr)| {
                    format!(".{} = {}", named.fields[*part], self.member(value))
                };
                format!("{{{}}}", parts.iter().zip(&expr.operands).map(field).collect::<Vec<_>>().join(", "))
            }
            _ => self.value(expr),
        }
    }

    pub(super) fn zero(&mut self, ty: &Type) -> String {
        match ty {
            Type::Struct(_) | Type::Array(..) => "{}".into(),
            Type::Vector(..) => format!("({})(0)", self.types.name(ty)),
            Type::Scalar(_) | Type::Pointer(_) => "0".into(),
        }
    }

    /// A place, or part of a value.
    fn located(&mut self, expr: &Expr) -> Text {
        let whole = match (&expr.op, expr.operands.first()) {
            (Op::Part(_) | Op::Index, Some(whole)) => whole,
            _ => return self.text(expr),
        };
        let mut start = |arrow: bool| match whole.op {
            Op::Deref if arrow => self.text(&whole.operands[0]).at(Level::Postfix) + "->",
            _ => self.located(whole).at(Level::Postfix) + ".",
        };
        let text = match (&expr.op, &whole.ty) {
            (Op::Part(lane), Type::Vector(_, 2..=4)) => start(false) + &"xyzw"[*lane..=*lane],
            (Op::Part(lane), Type::Vector(..)) => format!("{}s{lane:x}", start(false)),
            (Op::Part(field), Type::Struct(it)) => start(true) + &self.types.named(it).fields[*field],
            (Op::Part(index), _) => format!("{}at[{index}]", start(true)),
            (_, Type::Array(..)) => start(true) + &format!("at[{}]", self.index(&expr.operands[1])),
            _ => format!("{}[{}]", self.text(whole).at(Level::Postfix), self.index(&expr.operands[1])),
        };
        Text(text, Level::Postfix)
    }

    /// An index that is in range. Saying that it is narrow lets the compiler work it out that way.
    fn index(&mut self, index: &Expr) -> String {
        let text = self.text(index);
        if self.narrows_indices && index.integer().is_none() { text.cast("uint").0 } else { text.0 }
    }

    fn text(&mut self, expr: &Expr) -> Text {
        let (operands, scalar) = (&expr.operands[..], expr.scalar());
        match (&expr.op, operands) {
            (Op::Constant(bits), _) => self.constant(expr, *bits),
            (Op::Variable(variable), _) => {
                let name = Text(self.variables[*variable].clone(), Level::Postfix);
                if self.flow.is_narrow(*variable) { name.cast("ulong") } else { name }
            }
            (Op::Table(table), _) => Text(format!("table_{table}"), Level::Postfix),
            (Op::Zero | Op::Make(_), _) if matches!(expr.ty, Type::Struct(_) | Type::Array(..)) => {
                Text(format!("({}){}", self.types.name(&expr.ty), self.initializer(expr)), Level::Prefix)
            }
            (Op::Zero, _) => Text("(0)".into(), Level::Postfix).cast(&self.types.name(&expr.ty)),
            (Op::Make(_), lanes) => {
                let mut lanes: Vec<_> = lanes.iter().map(|lane| self.exact(lane)).collect();
                if self.types.pads_vectors && lanes.len() == 3 {
                    lanes.push(
                        Text("0".into(), Level::Postfix).cast(&self.types.scalar(operands[0].scalar())),
                    );
                }
                call("", lanes).cast(&self.types.name(&expr.ty))
            }
            // Unlike a clamped index, this keeps a run of reads in a row, so they can be merged.
            (Op::Index, [start, Expr { op: Op::Guard, operands: guard, .. }])
                if self.carries_on()
                    && matches!((&start.ty, &expr.ty), (Type::Pointer(_), Type::Scalar(_))) =>
            {
                let element = format!("{}[{}]", self.text(start).at(Level::Postfix), self.index(&guard[1]));
                self.text(&guard[0]).choose(Text(element, Level::Postfix), self.constant(expr, 0))
            }
            (Op::Part(_) | Op::Index, _) => self.located(expr),
            (Op::Deref, [pointer]) => self.text(pointer).prefixed("*"),
            // Another item may be writing the cell, so an index must be read once, and then checked.
            (Op::Load, [pointer]) if !expr.ty.lane().is_some_and(Scalar::is_float) => {
                let volatile = format!("volatile {}", self.types.name(&pointer.ty));
                self.text(pointer).cast(&volatile).prefixed("*")
            }
            (Op::Load, [Expr { op: Op::Address, operands: place, .. }]) => self.text(&place[0]),
            (Op::Load, [pointer]) => self.text(pointer).prefixed("*"),
            (Op::Address, [place]) => self.address(&expr.ty, place),
            (Op::Binary(operator), [left, right]) => self.binary(*operator, left, right),
            (Op::Compare(how), [left, right]) => {
                let symbol = ["==", "!=", "<", "<=", ">", ">="][*how as usize];
                Text(
                    format!(
                        "{} {symbol} {}",
                        self.number(left).at(Level::Sum),
                        self.number(right).at(Level::Sum)
                    ),
                    Level::Comparison,
                )
            }
            (Op::Negate, [value]) if scalar.is_float() => self.text(value).prefixed("-"),
            (Op::Negate, [value]) => {
                let negated = self.unsigned(value).prefixed("-");
                self.truncated(negated, scalar)
            }
            (Op::Not, [value]) if scalar == Scalar::Bool => self.text(value).prefixed("!"),
            (Op::Not, [value]) => {
                let complement = self.text(value).prefixed("~");
                self.narrowed(complement, scalar)
            }
            (Op::Select, [condition, then, otherwise]) => {
                self.text(condition).choose(self.text(then), self.text(otherwise))
            }
            (Op::Guard, [_, index]) if !self.carries_on() => self.text(index),
            (Op::Guard, [ok, index]) => {
                self.text(ok).choose(self.text(index), Text("0".into(), Level::Postfix))
            }
            (Op::Cast, [value]) => self.cast(value, scalar),
            (Op::Bits, [value]) if scalar.size() == 2 => self.text(value),
            (Op::Bits, [value]) => call(&format!("as_{}", self.types.scalar(scalar)), [self.text(value)]),
            (Op::Math(function), _) => {
                use Math::{Abs, Copysign, Max, Min, MulAdd, Sqrt};
                let is_instruction =
                    !scalar.is_float() || matches!(function, Min | Max | Abs | Sqrt | Copysign | MulAdd);
                let argument = |it| if is_instruction { self.exact(it) } else { self.hidden(it) };
                let arguments: Vec<_> = operands.iter().map(argument).collect();
                call(&math_name(*function, scalar, self.module.fast_math), arguments)
            }
            (Op::Faulted, _) => Text(if self.carries_on() { "*fault" } else { "0" }.into(), Level::Prefix),
            (Op::Atomic(change), _) => self.atomic(*change, expr),
            (Op::Call(function), _) => {
                let mut arguments: Vec<_> = operands.iter().map(|it| self.text(it)).collect();
                let fault = if self.is_together { "&group_fault" } else { "fault" };
                arguments.extend(
                    (self.can_fault() && self.module.functions[*function].uses_faults)
                        .then(|| Text(fault.into(), Level::Prefix)),
                );
                call(&self.functions[*function], arguments)
            }
            _ => self.text(&operands[0]),
        }
    }

    fn constant(&mut self, expr: &Expr, bits: u64) -> Text {
        let float = |value: f64, digits: String, suffix| match value {
            _ if value.is_nan() => format!("(0.0{suffix} / 0.0{suffix})"),
            _ if value.is_infinite() => format!("({:?}{suffix} / 0.0{suffix})", value.signum()),
            _ => digits + suffix,
        };
        let (scalar, integer) = (expr.scalar(), expr.integer().unwrap_or(bits.into()));
        self.types.scalar(scalar);
        let text = match scalar {
            // NVIDIA's compiler leaves a division by zero until run time.
            Scalar::F32 if !self.is_table && !f32::from_bits(bits as u32).is_finite() => {
                format!("as_float({bits:#x}u)")
            }
            Scalar::F64 if !self.is_table && !f64::from_bits(bits).is_finite() => {
                format!("as_double({bits:#x}ul)")
            }
            Scalar::F32 => {
                float(f32::from_bits(bits as u32).into(), format!("{:?}", f32::from_bits(bits as u32)), "f")
            }
            Scalar::F64 => float(f64::from_bits(bits), format!("{:?}", f64::from_bits(bits)), ""),
            Scalar::F16 | Scalar::Bf16 => format!("{bits:#06x}"),
            Scalar::I32 if integer == i32::MIN.into() => "INT_MIN".into(),
            Scalar::I64 if integer == i64::MIN.into() => "LONG_MIN".into(),
            Scalar::U32 => format!("{integer}u"),
            Scalar::I64 => format!("{integer}l"),
            Scalar::U64 => format!("{integer}ul"),
            _ => integer.to_string(),
        };
        let level = if text.starts_with('-') { Level::Prefix } else { Level::Postfix };
        Text(text, level)
    }

    fn address(&mut self, pointer: &Type, place: &Expr) -> Text {
        match (&place.op, place.operands.first()) {
            // A lane has no address of its own.
            (Op::Part(lane), Some(vector @ Expr { ty: Type::Vector(..), .. })) => {
                let first = self.located(vector).prefixed("&").cast(&self.types.name(pointer));
                Text(format!("{} + {lane}", first.0), Level::Sum)
            }
            _ => self.located(place).prefixed("&"),
        }
    }

    /// A `bool` as 0 or 1, since a kernel in C may have stored another number. Other values as they are.
    fn number(&mut self, value: &Expr) -> Text {
        let text = self.text(value);
        if value.ty == Type::BOOL && !matches!(value.op, Op::Compare(_) | Op::Not | Op::Constant(_)) {
            text.prefixed("!!")
        } else {
            text
        }
    }

    /// Undoes C's promotion of a narrow integer.
    fn narrowed(&mut self, text: Text, scalar: Scalar) -> Text {
        if scalar.size() < 4 { text.cast(&self.types.scalar(scalar)) } else { text }
    }

    /// The value in its own type, as an overloaded function needs it.
    fn exact(&mut self, value: &Expr) -> Text {
        let text = self.text(value);
        self.narrowed(text, value.scalar())
    }

    /// An argument of a float function that the driver has written in C.
    fn hidden(&mut self, value: &Expr) -> Text {
        let text = self.text(value);
        if !self.variant.hides_floats {
            return text;
        }
        let [ty, bits] = [value.scalar(), value.scalar().unsigned()].map(|it| self.types.scalar(it));
        self.helpers.insert(format!("BUFSCHEMA_HIDE({ty}, {bits})\n"));
        call(&format!("keep_unknown_{ty}"), [text])
    }

    fn unsigned(&mut self, value: &Expr) -> Text {
        match value.scalar() {
            Scalar::U32 | Scalar::U64 => self.text(value),
            Scalar::I64 => self.text(value).cast("ulong"),
            _ => self.text(value).cast("uint"),
        }
    }

    fn binary(&mut self, operator: Binary, left: &Expr, right: &Expr) -> Text {
        let scalar = left.scalar();
        let (symbol, level, operands) = match operator {
            Binary::Rem if scalar.is_float() => return call("fmod", [self.hidden(left), self.hidden(right)]),
            Binary::BitAnd if scalar == Scalar::Bool => ("&&", Level::And, Level::And),
            Binary::BitOr if scalar == Scalar::Bool => ("||", Level::Loose, Level::Comparison),
            Binary::Add => ("+", Level::Sum, Level::Product),
            Binary::Sub => ("-", Level::Sum, Level::Product),
            Binary::Mul => ("*", Level::Product, Level::Prefix),
            Binary::Div => ("/", Level::Product, Level::Prefix),
            Binary::Rem => ("%", Level::Product, Level::Prefix),
            Binary::BitAnd => ("&", Level::Loose, Level::Prefix),
            Binary::BitOr => ("|", Level::Loose, Level::Prefix),
            Binary::BitXor => ("^", Level::Loose, Level::Prefix),
            Binary::Shl => ("<<", Level::Loose, Level::Prefix),
            Binary::Shr => (">>", Level::Loose, Level::Prefix),
        };
        let wraps =
            !scalar.is_float() && matches!(operator, Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl);
        let [first, second] = [left, right].map(|it| match operator {
            _ if wraps => self.unsigned(it),
            Binary::BitXor => self.number(it),
            _ => self.text(it),
        });
        let text = Text(
            format!(
                "{} {symbol} {}",
                first.at(if level <= Level::Sum { level } else { operands }),
                second.at(operands)
            ),
            level,
        );
        if wraps && !matches!(scalar, Scalar::U32 | Scalar::U64) {
            self.truncated(text, scalar)
        } else {
            text
        }
    }

    /// The low bits of an integer. See `ptx.cl`.
    fn truncated(&mut self, text: Text, to: Scalar) -> Text {
        let is_hidden = self.variant.has_ptx && to.size() == 2 && !self.is_table;
        if is_hidden { call("keep_wide", [text]) } else { text }.cast(&self.types.scalar(to))
    }

    fn cast(&mut self, value: &Expr, to: Scalar) -> Text {
        let (from, name) = (value.scalar(), self.types.scalar(to));
        if from.is_half() {
            call(&format!("{}_to_float", self.types.scalar(from)), [self.text(value)])
        } else if to.is_half() {
            call(&format!("float_to_{name}"), [self.text(value)])
        } else if from.is_float() && !to.is_float() {
            // Drivers differ on what their own saturating conversions make of a NaN and of the limits.
            let (source, bits) = (self.types.scalar(from), 8 * to.size() as i32 - i32::from(to.is_signed()));
            let (suffix, most) = (if from == Scalar::F32 { "f" } else { "" }, (1u128 << bits) - 1);
            let (least, limit) = (if to.is_signed() { -(2f64.powi(bits)) } else { 0.0 }, 2f64.powi(bits));
            let function = format!("convert_{source}_to_{name}");
            self.helpers.insert(format!("BUFSCHEMA_SATURATE({function}, {source}, {name}, {least:?}{suffix}, {limit:?}{suffix}, {most}ul)\n"));
            call(&function, [self.text(value)])
        } else if !to.is_float() && to.size() < from.size() {
            let wide = self.text(value);
            self.truncated(wide, to)
        } else {
            self.number(value).cast(&name)
        }
    }

    fn atomic(&mut self, change: Atomic, expr: &Expr) -> Text {
        let scalar = expr.scalar();
        self.has_long_atomics |= scalar.size() == 8;
        let family = if scalar.size() == 8 { "atom" } else { "atomic" };
        let verb = match change {
            Atomic::Swap => "xchg".into(),
            Atomic::CompareExchange => "cmpxchg".into(),
            other => format!("{other:?}").to_lowercase(),
        };
        let mut function = format!("{family}_{verb}");
        if let (true, Type::Pointer(cell)) = (scalar.is_float(), &expr.operands[0].ty) {
            let changed = match change {
                Atomic::Add => "old + value",
                Atomic::Sub => "old - value",
                Atomic::Min => "fmin(old, value)",
                Atomic::Max => "fmax(old, value)",
                _ => "value",
            };
            let (space, ty, bits) = (
                self.types.space(cell.origin).trim(),
                self.types.scalar(scalar),
                self.types.scalar(scalar.unsigned()),
            );
            function = format!("atomic_{verb}_{space}_{ty}");
            self.helpers.insert(format!(
                "BUFSCHEMA_ATOMIC({function}, {space}, {ty}, {bits}, {family}_cmpxchg, {changed})\n"
            ));
        }
        call(&function, expr.operands.iter().map(|it| self.text(it)).collect::<Vec<_>>())
    }
}
