//! Places and references: fields, indices, borrows, coercions and assignment.

use super::{Body, Flow};
use crate::kernel::fault::{INDEX, RANGE};
use crate::kernel::ir::{Binary, Compare, Expr, Op, Shape, Space, Statement, Type};
use crate::kernel::syntax::Expr as Node;

/// How many references stand before the value.
fn depth(ty: &Type) -> usize {
    if let Type::Pointer(pointer) = ty { 1 + depth(&pointer.to) } else { ty.is_slice().into() }
}

/// The element of an array, or at a distance from a pointer.
pub(super) fn element(whole: Expr, index: Expr) -> Expr {
    Expr::new(whole.ty.part(0), Op::Index, [whole, index])
}

/// A pointer at a distance from another.
pub(super) fn offset(start: Expr, distance: Expr) -> Expr {
    if distance.integer() == Some(0) {
        start
    } else {
        Expr::new(start.ty.clone(), Op::Address, [element(start, distance)])
    }
}

pub(super) fn slice(start: Expr, len: Expr) -> Expr {
    Expr::make(start.ty.clone().slice(), [start, len])
}

fn guard(ok: Expr, index: Expr) -> Expr {
    match ok.integer() {
        Some(_) => ok.select(index, Expr::size(0)),
        None => Expr::new(Type::USIZE, Op::Guard, [ok, index]),
    }
}

impl Body<'_> {
    /// Follows references, as `.` does.
    pub(super) fn look_through(mut value: Expr) -> Expr {
        while matches!(value.ty, Type::Pointer(_)) {
            value = value.deref();
        }
        value
    }

    /// Evaluates what a place is taken from. A computed reference is kept, since the place may only
    /// be used after what it was computed from has changed.
    pub(super) fn base(&mut self, node: &'static Node) -> Flow {
        let value = self.expr(node)?;
        Ok(if matches!(value.ty, Type::Pointer(_)) && !value.is_place() { self.stable(value) } else { value })
    }

    /// The same place, as if it were borrowed now: assigning to a reference on its way doesn't move it.
    pub(super) fn pinned(&mut self, mut place: Expr) -> Expr {
        if matches!(place.op, Op::Deref | Op::Part(_) | Op::Index) {
            let whole = place.operands.remove(0);
            let is_pointer = matches!(whole.ty, Type::Pointer(_));
            place.operands.insert(0, if is_pointer { self.stable(whole) } else { self.pinned(whole) });
        }
        place
    }

    pub(super) fn field_index(&self, ty: &Type, name: &str) -> Flow<usize> {
        let index = match ty {
            Type::Vector(..) => {
                "xyzw".find(name).or_else(|| usize::from_str_radix(name.strip_prefix('s')?, 16).ok())
            }
            _ => ty.fields().iter().rposition(|field| field.name == name),
        };
        index.map_or_else(
            || {
                self.refuse(format!(
                    "`{name}` is not a field of the value itself: `Deref` does not work in a kernel"
                ))
            },
            Ok,
        )
    }

    pub(super) fn field(&mut self, whole: Expr, name: &str) -> Flow {
        let whole = Self::look_through(whole);
        let index = self.field_index(&whole.ty, name)?;
        Ok(whole.part(index))
    }

    pub(super) fn address(&mut self, mut place: Expr, unique: bool) -> Expr {
        if place.op == Op::Same && place.ty.is_slice() {
            return place.plain();
        }
        if !unique && !place.is_place() && Self::is_constant(&place) {
            place = self.table(place);
        }
        if !place.is_place() || unique && place.origin() == Space::Constant.into() {
            let variable = self.new_variable("temporary", place.ty.clone(), true);
            self.lasting.push(Statement::Let(variable, Expr::zero(place.ty.clone())));
            self.out.push(Statement::Assign(self.read(variable), place.plain()));
            place = self.read(variable);
            if !unique {
                self.temporaries.insert(variable, (self.shared.new_origin(), self.site));
            }
        }
        if let Some(variable) = place.root().filter(|_| unique) {
            self.variables[variable].mutable = true;
        }
        // A reborrow keeps its type: what a `&mut` points to may change as soon as the reborrow ends.
        if place.op == Op::Deref {
            return place.operands.remove(0);
        }
        Expr::new(place.ty.clone().pointer(self.origin(&place), unique), Op::Address, [place])
    }

    /// The start and the length of a slice or an array, behind any references.
    pub(super) fn elements(&mut self, value: Expr, unique: bool) -> Flow<(Expr, Expr)> {
        let value = Self::look_through(value);
        if let Type::Array(_, len) = value.ty {
            let array = self.address(value, unique).deref();
            let start = self.address(element(array, Expr::size(0)), unique);
            return Ok((start, Expr::size(len)));
        }
        if !value.ty.is_slice() {
            return self.refuse_elements(&value.ty);
        }
        let slice = self.stable(value.plain());
        Ok((slice.clone().part(0).plain(), slice.part(1).plain()))
    }

    fn refuse_elements<T>(&self, ty: &Type) -> Flow<T> {
        self.refuse(format!(
            "`{}` is not a slice or an array, and a kernel cannot use its `Deref` or its iterators: \
            get the elements from a field or a `#[device]` method",
            ty.name()
        ))
    }

    /// Adds or follows references, and turns an array into a slice, as a call does for `target`.
    fn adapt(&mut self, mut value: Expr, target: &Type) -> Flow {
        if target.is_slice() {
            if value.ty.is_slice() {
                return Ok(value.plain());
            }
            let (start, len) =
                self.elements(value, matches!(target.part(0), Type::Pointer(it) if it.unique))?;
            return Ok(slice(start, len));
        }
        while depth(&value.ty) > depth(target) {
            value = value.deref();
        }
        Ok(match (target, &value.op) {
            (Type::Pointer(pointer), _) if depth(&value.ty) < depth(target) => {
                self.address(value, pointer.unique)
            }
            (Type::Struct(it), Op::Make(_)) if it.name == "Tuple" && target.has_pointers() => {
                let parts = value.operands.into_iter().zip(&it.fields);
                let parts: Vec<_> =
                    parts.map(|(part, field)| self.adapt(part, &field.ty)).collect::<Flow<_>>()?;
                Expr::make(Type::tuple(parts.iter().map(|it| it.ty.clone())), parts)
            }
            _ => value,
        })
    }

    pub(super) fn coerce(&mut self, value: Expr, target: &Type) -> Flow {
        let value = self.adapt(value, target)?;
        self.unify(&value.ty, target)?;
        Ok(value.plain())
    }

    pub(super) fn index(&mut self, whole: &'static Node, index: &'static Node) -> Flow {
        let whole = Self::look_through(self.base(whole)?);
        let whole = match whole.ty {
            Type::Array(..) if whole.is_place() => whole,
            Type::Array(..) => self.address(whole, false).deref(),
            _ => self.stable(whole.plain()),
        };
        if let Node::Range(start, end, inclusive) = *index {
            let whole = self.pinned(whole);
            let mut bounds = self
                .in_order(2, |body, side| [start, end][side].map_or(Ok(Expr::size(0)), |it| body.expr(it)))?;
            return self.sub_slice(
                whole,
                bounds.remove(0),
                bounds.pop().filter(|_| end.is_some()),
                inclusive,
            );
        }
        let index = self.expr(index)?;
        let index = self.stable(index.plain());
        if let Some(&Shape::Range { inclusive }) = index.ty.shape() {
            return self.sub_slice(whole, index.clone().part(0), Some(index.part(1)), inclusive);
        }
        let (whole, index, is_inside) = match whole.ty {
            Type::Array(_, len) if self.bounds(&index).is_some_and(|it| it.most < len as u64) => {
                return Ok(element(whole, index));
            }
            Type::Array(_, len) => (whole, index.clone(), index.compare(Compare::Lt, Expr::size(len))),
            _ if whole.ty.is_slice() => {
                (whole.clone().part(0), index.clone(), index.compare(Compare::Lt, whole.part(1)))
            }
            _ if whole.ty.shape() != Some(&Shape::Shaped) => return self.refuse_elements(&whole.ty),
            _ => {
                let (mut position, mut is_inside) = (Expr::size(0), Expr::truth(true));
                for axis in 0..index.ty.len() {
                    let (index, len) = (index.clone().part(axis), whole.clone().part(1).part(axis));
                    is_inside = is_inside.and(index.clone().compare(Compare::Lt, len.clone()));
                    position = if axis == 0 {
                        index
                    } else {
                        position.binary(Binary::Mul, len).binary(Binary::Add, index)
                    };
                }
                (whole.part(0).part(0), position, is_inside)
            }
        };
        let ok = self.check(is_inside, INDEX);
        Ok(element(whole, guard(ok, index)))
    }

    fn sub_slice(&mut self, whole: Expr, from: Expr, to: Option<Expr>, inclusive: bool) -> Flow {
        let can_write = whole.origin() != Space::Constant.into()
            && whole.root().is_none_or(|it| self.variables[it].mutable);
        let (start, len) = self.elements(whole, can_write)?;
        let (from, mut to) =
            (self.stable(from.plain()), to.map_or(len.clone(), |to| self.stable(to.plain())));
        let fits = match inclusive {
            false if to == len => Expr::truth(true),
            false => to.clone().compare(Compare::Le, len),
            true => to.clone().compare(Compare::Lt, len),
        };
        to = to.binary(Binary::Add, Expr::size(inclusive.into()));
        let ok = self.check(fits.and(from.clone().compare(Compare::Le, to.clone())), RANGE);
        let len = self.stable(ok.select(to.binary(Binary::Sub, from.clone()), Expr::size(0)));
        // An item that carries on after a fault needs an element even in an empty slice: the old start.
        let from = if from.integer() == Some(0) {
            from
        } else {
            guard(len.clone().compare(Compare::Ne, Expr::size(0)), from)
        };
        let slice = slice(offset(start, from), len);
        Ok(Expr::new(slice.ty.clone(), Op::Same, [slice]))
    }

    pub(super) fn assign(&mut self, target: &'static Node, value: Expr) -> Flow<()> {
        match *target {
            Node::Tuple(targets) | Node::Array(_, targets) => {
                let value = self.stable(value.plain());
                let mut parts = targets.iter().enumerate();
                return parts.try_for_each(|(index, target)| self.assign(target, value.clone().part(index)));
            }
            Node::Local(local) => {
                let variable = self.locals[&local];
                if let Some(position) = self.untyped.iter().position(|it| *it == variable) {
                    self.untyped.swap_remove(position);
                    self.variables[variable].ty = value.ty.clone();
                }
            }
            _ => {}
        }
        let mut both =
            self.in_order(2, |body, index| if index == 0 { Ok(value.clone()) } else { body.expr(target) })?;
        let (place, value) = (both.remove(1), both.remove(0));
        let value = self.coerce(value, &place.ty)?;
        self.store(place, value);
        Ok(())
    }

    pub(super) fn store(&mut self, place: Expr, value: Expr) {
        if place.is_place() {
            self.out.push(Statement::Assign(place, value.plain()));
        }
    }
}
