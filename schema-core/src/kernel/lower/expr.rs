//! Expressions: each node goes to the file that knows its kind.

use super::{Body, EMPTY_ARRAY, Flow};
use crate::kernel::ir::{Expr, Op, Piece, Shape, Statement, Type};
use crate::kernel::syntax::{self, Expr as Node};
use crate::reflect::Scalar;

impl Body<'_> {
    /// Gives a place if the node is one, and else a value.
    pub(super) fn expr(&mut self, node: &'static Node) -> Flow {
        match *node {
            Node::At(line, inner) => {
                let outer = std::mem::replace(&mut self.site.line, line);
                let value = self.expr(inner);
                self.site.line = outer;
                value
            }
            Node::Local(local) => Ok(self.read(self.locals[&local])),
            Node::Constant(fact) => self.constant(fact),
            Node::Field(whole, name) => {
                let whole = self.base(whole)?;
                self.field(whole, name)
            }
            Node::Index(whole, index) => self.index(whole, index),
            Node::Deref(pointer) => {
                let pointer = self.base(pointer)?;
                match &pointer.ty {
                    Type::Pointer(_) => Ok(pointer.deref()),
                    ty if ty.is_slice() => Ok(Expr::new(ty.clone(), Op::Same, [pointer])),
                    wrapper => self.refuse_deref(wrapper),
                }
            }
            _ => self.value(node).map(Expr::into_value),
        }
    }

    pub(super) fn all(&mut self, nodes: &'static [Node]) -> Flow<Vec<Expr>> {
        self.in_order(nodes.len(), |body, index| body.expr(&nodes[index]))
    }

    pub(super) fn pair(&mut self, first: &'static Node, second: &'static Node) -> Flow<(Expr, Expr)> {
        let mut both = self.in_order(2, |body, index| body.expr([first, second][index]))?;
        Ok((both.remove(0), both.remove(0)))
    }

    fn value(&mut self, node: &'static Node) -> Flow {
        match *node {
            Node::Tuple(nodes) => {
                let parts = self.all(nodes)?;
                Ok(Expr::make(Type::tuple(parts.iter().map(|it| it.ty.clone())), parts))
            }
            Node::Array(fact, nodes) => {
                let (parts, ty) = (self.all(nodes)?, self.array_type(fact)?);
                let parts: Flow<Vec<_>> = parts.into_iter().map(|it| self.coerce(it, &ty.part(0))).collect();
                Ok(Expr::make(ty, parts?))
            }
            Node::Repeat(fact, node) => self.repeat(fact, node),
            Node::Make(fact, name, fields, base) => self.make(fact, name, fields, base),
            Node::Range(Some(start), Some(end), inclusive) => {
                let (start, end) = self.pair(start, end)?;
                Ok(Expr::make(start.ty.clone().range(inclusive), [start, end]))
            }
            Node::Range(..) => self.refuse("a range needs both ends here"),
            Node::Borrow(place, unique) => {
                let place = self.expr(place)?;
                Ok(self.address(place, unique))
            }
            Node::Cast(fact, node) => {
                let (value, ty) = (self.expr(node)?, self.ty(fact)?);
                match (&ty, value.ty.shape()) {
                    (Type::Scalar(to), Some(Shape::Enum(_))) => Ok(value.part(0).plain().cast(*to)),
                    (Type::Scalar(to), _) => Ok(value.cast(*to)),
                    _ => self.coerce(value, &ty),
                }
            }
            Node::Negate(fact, node) => self.unary(fact, Op::Negate, node),
            Node::Not(fact, node) => self.unary(fact, Op::Not, node),
            Node::Binary(fact, operator, left, right) => self.binary(fact, operator, left, right),
            Node::Compare(how, left, right) => {
                let (left, right) = self.pair(left, right)?;
                self.compare(how, left, right)
            }
            Node::And(left, right) => self.lazy(left, right, true),
            Node::Or(left, right) => self.lazy(left, right, false),
            Node::Assign(place, value) => {
                let value = self.expr(value)?;
                self.assign(place, value).map(|()| Expr::unit())
            }
            Node::Update(fact, operator, place, value, order) => {
                self.update(fact, operator, place, value, order)
            }
            Node::Call(fact, arguments) => self.call(fact, arguments),
            Node::Let(pattern, ty, value, otherwise) => self.let_statement(pattern, ty, value, otherwise),
            Node::Block(statements, value) => {
                statements.iter().try_for_each(|statement| self.expr(statement).map(drop))?;
                self.expr(value)
            }
            Node::Assert(condition, reason) => {
                let condition = self.expr(condition)?;
                self.check(condition, reason);
                Ok(Expr::unit())
            }
            Node::Print(pieces) => self.print(pieces),
            Node::Barrier => {
                self.out.push(Statement::Barrier(self.site));
                Ok(Expr::unit())
            }
            _ => self.control(node),
        }
    }

    fn array_type(&mut self, fact: usize) -> Flow<Type> {
        match self.ty(fact)? {
            Type::Array(_, 0) => self.refuse(EMPTY_ARRAY),
            ty => Ok(ty),
        }
    }

    fn repeat(&mut self, fact: usize, node: &'static Node) -> Flow {
        let (value, ty) = (self.expr(node)?, self.array_type(fact)?);
        let (value, &Type::Array(_, len)) = (self.coerce(value, &ty.part(0))?, &ty) else {
            unreachable!("`[x; n]` is an array")
        };
        if !value.any(&mut |it| !matches!(it.op, Op::Constant(0) | Op::Zero | Op::Make(_))) {
            return Ok(Expr::zero(ty));
        }
        let value = self.stable(value);
        let array = self.declare("array", Expr::zero(ty), true);
        let label = self.new_label();
        self.count(label, Expr::size(0), Expr::size(len), None, |body, index| {
            let element = Expr::new(value.ty.clone(), Op::Index, [body.read(array), index]);
            body.out.push(Statement::Assign(element, value));
            Ok(())
        })?;
        Ok(self.read(array))
    }

    fn make(
        &mut self,
        fact: usize,
        name: &str,
        fields: &'static [(&str, Node)],
        base: Option<&'static Node>,
    ) -> Flow {
        let ty = self.ty(fact)?;
        let variant = self.variant(&ty, name)?;
        let record = variant.as_ref().map_or(Some(ty.clone()), |it| it.field.map(|field| ty.part(field)));
        let record = record.unwrap_or_else(Type::unit);
        let indices: Flow<Vec<_>> = fields.iter().map(|(name, _)| self.field_index(&record, name)).collect();
        let mut indices = indices?;
        let mut values = self.in_order(fields.len() + usize::from(base.is_some()), |body, position| {
            let Some((_, node)) = fields.get(position) else {
                return base.map_or(Ok(Expr::unit()), |it| body.expr(it));
            };
            let value = body.expr(node)?;
            body.coerce(value, &record.part(indices[position]))
        })?;
        if let Some(base) = values.pop_if(|_| base.is_some()) {
            let base = self.stable(base);
            for index in 0..record.len() {
                if !indices.contains(&index) {
                    values.push(self.coerce(base.clone().part(index), &record.part(index))?);
                    indices.push(index);
                }
            }
        }
        Ok(match variant {
            Some(variant) => Self::make_variant(ty, &variant, indices, values),
            None => {
                let mut parts: Vec<_> = indices.into_iter().zip(values).collect();
                parts.sort_by_key(|(index, _)| *index);
                let (indices, values): (_, Vec<_>) = parts.into_iter().unzip();
                Expr::new(ty, Op::Make(indices), values)
            }
        })
    }

    fn print(&mut self, pieces: &'static [syntax::Piece]) -> Flow {
        let mut out = Vec::new();
        for piece in pieces {
            match piece {
                syntax::Piece::Text(text) => out.push(Piece::Text(text)),
                syntax::Piece::Value(node, decimals) => {
                    let value = Self::look_through(self.expr(node)?);
                    let Type::Scalar(scalar) = value.ty else {
                        return self.refuse("a kernel prints only numbers and `bool`s: print the fields");
                    };
                    let value = value.cast(if scalar.is_half() { Scalar::F32 } else { scalar });
                    out.push(Piece::Value(self.stable(value), *decimals));
                }
            }
        }
        self.out.push(Statement::Print(out));
        Ok(Expr::unit())
    }
}
