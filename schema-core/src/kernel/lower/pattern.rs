//! Patterns: whether a value matches one, and the locals that it then binds.

use super::{Body, Flow, Stop};
use crate::kernel::ir::{Compare, Expr, Statement, Type};
use crate::kernel::syntax::{Binding, Expr as Node, Pattern};
use crate::reflect::Scalar;

/// A local, with the part of the value that it binds.
pub(super) type Bindings = Vec<(usize, Binding, Expr)>;

impl Body<'_> {
    /// Evaluates what a pattern is about to look at, unless it is a place.
    pub(super) fn scrutinee(&mut self, node: &'static Node) -> Flow {
        let value = self.expr(node)?;
        Ok(if value.is_place() { value } else { self.stable(value) })
    }

    /// Whether the value matches, and what to bind if it does.
    pub(super) fn test(&mut self, pattern: &Pattern, value: Expr) -> Flow<(Expr, Bindings)> {
        let mut bindings = Vec::new();
        Ok((self.walk(pattern, value, Binding::Value, &mut bindings)?, bindings))
    }

    pub(super) fn bind(&mut self, bindings: Bindings) {
        for (local, how, value) in bindings {
            let value = match how {
                Binding::Value | Binding::Mutable => value,
                Binding::Ref | Binding::RefMut => self.address(value, how == Binding::RefMut),
            };
            let variable = self.declare(self.function.source.locals[local], value, how == Binding::Mutable);
            self.locals.insert(local, variable);
        }
    }

    /// Binds a pattern that always matches.
    pub(super) fn destructure(&mut self, pattern: &Pattern, value: Expr) -> Flow<()> {
        let is_one = matches!(pattern, Pattern::Bind(_, _, Pattern::Wild));
        let value = if is_one || value.is_place() { value } else { self.stable(value) };
        let (_, bindings) = self.test(pattern, value)?;
        self.bind(bindings);
        Ok(())
    }

    pub(super) fn bind_parameters(&mut self, types: Vec<Type>) -> Flow<()> {
        let source = self.function.source;
        types.into_iter().for_each(|ty| _ = self.new_variable("argument", ty, false));
        for (index, pattern) in source.parameters.iter().enumerate() {
            if let Pattern::Bind(local, how @ (Binding::Value | Binding::Mutable), Pattern::Wild) = *pattern {
                let variable = &mut self.variables[index];
                (variable.name, variable.mutable) = (source.locals[local], how == Binding::Mutable);
                self.locals.insert(local, index);
            } else {
                self.destructure(pattern, self.read(index))?;
            }
        }
        Ok(())
    }

    pub(super) fn let_statement(
        &mut self,
        pattern: &Pattern,
        ty: Option<usize>,
        value: Option<&'static Node>,
        otherwise: Option<&'static Node>,
    ) -> Flow {
        let ty = ty.map(|fact| self.ty(fact)).transpose()?;
        let Some(value) = value else {
            let Pattern::Bind(local, ..) = *pattern else {
                return self.refuse("a `let` with no value can only declare one name");
            };
            let variable = self.new_variable(
                self.function.source.locals[local],
                ty.clone().unwrap_or_else(Type::unit),
                true,
            );
            self.out.push(Statement::Let(variable, Expr::unit()));
            self.locals.insert(local, variable);
            self.deferred.push(variable);
            self.untyped.extend(ty.is_none().then_some(variable));
            return Ok(Expr::unit());
        };
        let mut value = if otherwise.is_some() { self.scrutinee(value)? } else { self.expr(value)? };
        if let Some(ty) = ty.filter(Type::has_pointers) {
            value = self.coerce(value, &ty)?;
        }
        let Some(otherwise) = otherwise else {
            return self.destructure(pattern, value).map(|()| Expr::unit());
        };
        let (matches, bindings) = self.test(pattern, value)?;
        self.unless(matches, |body| body.expr(otherwise).and(Err(Stop::Diverged)))?;
        self.bind(bindings);
        Ok(Expr::unit())
    }

    fn walk(
        &mut self,
        pattern: &Pattern,
        mut value: Expr,
        mut mode: Binding,
        bindings: &mut Bindings,
    ) -> Flow {
        if !matches!(pattern, Pattern::Wild | Pattern::Bind(..) | Pattern::Deref(_) | Pattern::Or(_)) {
            while let Type::Pointer(pointer) = &value.ty {
                mode = if pointer.unique && mode != Binding::Ref { Binding::RefMut } else { Binding::Ref };
                value = value.deref();
            }
        }
        let (name, fields) = match *pattern {
            Pattern::Wild => return Ok(Expr::truth(true)),
            Pattern::Bind(local, how, inner) => {
                bindings.push((local, if how == Binding::Value { mode } else { how }, value.clone()));
                return self.walk(inner, value, mode, bindings);
            }
            Pattern::Deref(inner) if !value.ty.is_slice() => {
                return self.walk(inner, value.deref(), Binding::Value, bindings);
            }
            Pattern::Or(choices) => {
                let mut any =
                    |so_far: Expr, choice| Ok(so_far.or(self.walk(choice, value.clone(), mode, bindings)?));
                return choices.iter().try_fold(Expr::truth(false), &mut any);
            }
            Pattern::Integer(_) | Pattern::Float(..) | Pattern::Constant(_) => {
                return self.against(Compare::Eq, &value, Some(pattern));
            }
            Pattern::Range(start, end, inclusive) => {
                let below = self.against(if inclusive { Compare::Le } else { Compare::Lt }, &value, end)?;
                return Ok(self.against(Compare::Ge, &value, start)?.and(below));
            }
            Pattern::Unit(name) | Pattern::Named(name, _) | Pattern::Positional(name, ..)
                if !value.ty.is_slice() =>
            {
                (name, pattern)
            }
            _ => return self.refuse("a kernel cannot match on a slice: use its `len()`, and index it"),
        };
        let mut matches = Expr::truth(true);
        let mut skipped = 0;
        if let Some(variant) = self.variant(&value.ty, name)? {
            matches = Self::is_variant(&value, &variant);
            skipped = usize::from(matches!(&value.ty, Type::Struct(it) if it.layout.is_some()));
            value = variant.field.map_or_else(Expr::unit, |field| value.part(field));
        } else if matches!(pattern, Pattern::Unit(_)) && (value.ty.shape().is_none() || value.ty.len() > 0) {
            return self
                .refuse(format!("`{name}` is taken for a variant: give a constant a name in capitals"));
        }
        let parts: Vec<(usize, &Pattern)> = match *fields {
            Pattern::Named(_, all) => all
                .iter()
                .map(|(name, it)| Ok((self.field_index(&value.ty, name)?, it)))
                .collect::<Flow<_>>()?,
            Pattern::Positional(_, front, back) => {
                let len = value.ty.len();
                (skipped..).zip(front).chain((len - back.len()..).zip(back)).collect()
            }
            _ => Vec::new(),
        };
        // An absent variant may hold references that point nowhere.
        for (index, pattern) in parts {
            matches =
                self.only_if(matches, |body| body.walk(pattern, value.clone().part(index), mode, bindings))?;
        }
        Ok(matches)
    }

    /// Compares with a literal or a constant, if there is one.
    fn against(&mut self, how: Compare, value: &Expr, bound: Option<&Pattern>) -> Flow {
        let bound = match bound {
            Some(Pattern::Integer(number)) => value.like(*number as u64),
            Some(Pattern::Float(number, _)) if value.scalar() == Scalar::F32 => {
                value.like(number.to_bits().into())
            }
            Some(Pattern::Float(_, number)) => value.like(number.to_bits()),
            Some(Pattern::Constant(fact)) => self.constant(*fact)?,
            _ => return Ok(Expr::truth(true)),
        };
        self.compare(how, value.clone(), bound)
    }
}
