//! `for` loops. Every iterator that a kernel has can give its length and any of its items at once.

use super::place::{element, offset, slice};
use super::{Body, Flow};
use crate::kernel::fault::ZERO_STEP;
use crate::kernel::ir::{Binary, Compare, Expr, For, Math, Op, Shape, Statement, Type};
use crate::kernel::syntax::{Expr as Node, Iterator, Pattern};

struct Sequence {
    len: Expr,
    item: Box<dyn Fn(Expr) -> Expr>,
    /// Whether it is no longer than something in memory, so that a fault need not cut it short.
    is_bounded: bool,
}

impl Sequence {
    fn new(len: Expr, item: impl Fn(Expr) -> Expr + 'static) -> Self {
        Self { len, item: Box::new(item), is_bounded: true }
    }

    /// Takes its items from other positions.
    fn moved(self, len: Expr, position: impl Fn(Expr) -> Expr + 'static) -> Self {
        Self { len, item: Box::new(move |index| (self.item)(position(index))), is_bounded: self.is_bounded }
    }

    fn map(self, change: impl Fn(Expr, Expr) -> Expr + 'static) -> Self {
        Self { item: Box::new(move |index| change(index.clone(), (self.item)(index))), ..self }
    }
}

fn pair(first: Expr, second: Expr) -> Expr {
    Expr::make(Type::tuple([first.ty.clone(), second.ty.clone()]), [first, second])
}

fn is_short(start: &Expr, end: &Expr) -> bool {
    let is_len = end.op == Op::Part(1) && end.operands[0].ty.is_slice();
    is_len
        || end.integer().is_some_and(|end| {
            end - start.integer().unwrap_or(0) <= 1 << 16
                && (start.integer().is_some() || !start.scalar().is_signed())
        })
}

impl Body<'_> {
    /// A loop from `start` up to `end`.
    pub(super) fn count(
        &mut self,
        label: usize,
        start: Expr,
        end: Expr,
        step: Option<Expr>,
        round: impl FnOnce(&mut Self, Expr) -> Flow<()>,
    ) -> Flow<()> {
        let counter = self.new_variable("i", start.ty.clone(), false);
        self.bounds.extend(self.bounds(&end).map(|end| (counter, end.below())));
        let can_wrap = |step: &Expr| {
            let most = |it: &Expr| self.bounds(it).map_or(u128::from(u64::MAX), |it| it.most.into());
            most(&self.read(counter)) + most(step) > start.scalar().max().into()
        };
        // A compiler cannot count the rounds of a loop that saturates, and so does not unroll it.
        let next = match step {
            Some(step) if can_wrap(&step) => Expr::math(Math::SaturatingAdd, vec![self.read(counter), step]),
            step => self.read(counter).binary(Binary::Add, step.unwrap_or(start.like(1))),
        };
        let (body, _) = self.capture(|body| round(body, body.read(counter)))?;
        self.out.push(Statement::For(Box::new(For { label, counter, start, end, next, body })));
        Ok(())
    }

    pub(super) fn iterate(
        &mut self,
        label: usize,
        pattern: &Pattern,
        iterator: &'static Iterator,
        inner: &'static Node,
    ) -> Flow<()> {
        let (source, step) = match iterator {
            Iterator::StepBy(source @ Iterator::Over(_), step) => (*source, Some(step)),
            other => (other, None),
        };
        let mut direct = None;
        let sequence = if let Iterator::Over(node) = source {
            let value = self.expr(node)?;
            let value = if value.ty.shape().is_some() { self.stable(value.plain()) } else { value };
            let step = step.map(|step| self.step(step)).transpose()?;
            let is_range = value.ty.shape() == Some(&Shape::Range { inclusive: false });
            if is_range && (step.is_none() || !value.clone().part(0).scalar().is_signed()) {
                direct = Some((value.clone().part(0).plain(), value.clone().part(1).plain(), step));
                None
            } else {
                let all = self.over(value)?;
                Some(if let Some(step) = step { Self::step_by(all, step) } else { all })
            }
        } else {
            Some(self.sequence(iterator)?)
        };
        let is_bounded = sequence.as_ref().is_some_and(|it| it.is_bounded)
            || direct.as_ref().is_some_and(|(start, end, _)| is_short(start, end));
        let (start, end, step) = direct.unwrap_or_else(|| {
            let len = sequence.as_ref().map_or(Expr::size(0), |it| it.len.clone());
            (Expr::size(0), self.stable(len), None)
        });
        let step = step.map(|step| {
            let most = Expr::size(usize::try_from(start.scalar().max()).unwrap_or(usize::MAX));
            let step = if step.ty == start.ty {
                step
            } else {
                step.clone().compare(Compare::Lt, most.clone()).select(step, most)
            };
            self.stable(step.cast(start.scalar()))
        });
        self.count(label, start, end, step, |body, counter| {
            body.out.extend((!is_bounded).then(|| Statement::OnFault(Box::new(Statement::Break(label)))));
            // An item is a value, so that a `ref mut` pattern cannot change the counter.
            match (sequence, pattern, &counter.op) {
                (Some(sequence), ..) => body.destructure(pattern, (sequence.item)(counter).into_value())?,
                (
                    None,
                    Pattern::Bind(local, crate::kernel::syntax::Binding::Value, Pattern::Wild),
                    Op::Variable(variable),
                ) => {
                    body.variables[*variable].name = body.function.source.locals[*local];
                    body.locals.insert(*local, *variable);
                }
                (None, ..) => body.destructure(pattern, counter.into_value())?,
            }
            body.expr(inner).map(drop)
        })
    }

    fn size(&mut self, node: &'static Node) -> Flow {
        let value = self.expr(node)?;
        Ok(self.stable(value.plain()))
    }

    /// A size that must not be 0.
    fn step(&mut self, node: &'static Node) -> Flow {
        let step = self.size(node)?;
        let ok = self.check(step.clone().compare(Compare::Ne, Expr::size(0)), ZERO_STEP);
        Ok(self.stable(ok.select(step, Expr::size(1))))
    }

    fn step_by(all: Sequence, step: Expr) -> Sequence {
        let last = all.len.clone().binary(Binary::Sub, Expr::size(1)).binary(Binary::Div, step.clone());
        let len = all
            .len
            .clone()
            .compare(Compare::Eq, Expr::size(0))
            .select(Expr::size(0), last.binary(Binary::Add, Expr::size(1)));
        all.moved(len, move |index| index.binary(Binary::Mul, step.clone()))
    }

    fn stable_elements(&mut self, value: Expr, unique: bool) -> Flow<(Expr, Expr)> {
        let (start, len) = self.elements(value, unique)?;
        Ok((self.stable(start), len))
    }

    fn references(&mut self, value: Expr, unique: bool) -> Flow<Sequence> {
        let (start, len) = self.stable_elements(value, unique)?;
        Ok(Sequence::new(len, move |index| offset(start.clone(), index)))
    }

    fn over(&mut self, value: Expr) -> Flow<Sequence> {
        match (&value.ty, value.ty.shape()) {
            (_, Some(&Shape::Range { inclusive })) => {
                let range = self.stable(value.plain());
                let (start, end) = (range.clone().part(0).plain(), range.part(1).plain());
                let size = Expr::size(0).scalar();
                let mut len =
                    end.clone().binary(Binary::Sub, start.clone()).cast(start.scalar().unsigned()).cast(size);
                if inclusive {
                    let is_small =
                        start.scalar().size() < size.size() || len.integer().is_some_and(|len| len < 1 << 31);
                    len = if is_small {
                        len.binary(Binary::Add, Expr::size(1))
                    } else {
                        Expr::math(Math::SaturatingAdd, vec![len, Expr::size(1)])
                    };
                }
                let has_any =
                    start.clone().compare(if inclusive { Compare::Le } else { Compare::Lt }, end.clone());
                let (len, is_bounded) =
                    (self.stable(has_any.select(len, Expr::size(0))), is_short(&start, &end));
                let item = move |index: Expr| start.clone().binary(Binary::Add, index.cast(start.scalar()));
                Ok(Sequence { is_bounded, ..Sequence::new(len, item) })
            }
            (&Type::Array(_, len), _) => {
                let is_table = matches!(value.op, Op::Table(_));
                let array = if is_table { value } else { self.temporary("array", value) };
                Ok(Sequence::new(Expr::size(len), move |index| element(array.clone(), index).into_value()))
            }
            (Type::Pointer(pointer), _) if matches!(pointer.to, Type::Array(..)) => {
                let unique = pointer.unique;
                self.references(value, unique)
            }
            (_, Some(Shape::Slice)) => self.references(value, false),
            _ => self.refuse("a `for` loop of a kernel runs over a range, an array or a slice"),
        }
    }

    fn sequence(&mut self, iterator: &'static Iterator) -> Flow<Sequence> {
        let lesser = |a: Expr, b: Expr| a.clone().compare(Compare::Lt, b.clone()).select(a, b);
        Ok(match iterator {
            Iterator::Over(node) => {
                let value = self.expr(node)?;
                self.over(value)?
            }
            Iterator::Iter(node, unique) => {
                let value = self.expr(node)?;
                self.references(value, *unique)?
            }
            Iterator::ChunksExact(node, size, unique) => {
                let value = self.expr(node)?;
                let ((start, len), size) = (self.stable_elements(value, *unique)?, self.step(size)?);
                let len = self.stable(len.binary(Binary::Div, size.clone()));
                Sequence::new(len, move |index| {
                    slice(offset(start.clone(), index.binary(Binary::Mul, size.clone())), size.clone())
                })
            }
            Iterator::Windows(node, size) => {
                let value = self.expr(node)?;
                let ((start, len), size) = (self.stable_elements(value, false)?, self.step(size)?);
                let extra = lesser(size.clone().binary(Binary::Sub, Expr::size(1)), len.clone());
                let len = self.stable(len.binary(Binary::Sub, extra));
                Sequence::new(len, move |index| slice(offset(start.clone(), index), size.clone()))
            }
            Iterator::Rev(all) => {
                let all = self.sequence(all)?;
                let (len, last) = (all.len.clone(), all.len.clone().binary(Binary::Sub, Expr::size(1)));
                all.moved(len, move |index| last.clone().binary(Binary::Sub, index))
            }
            Iterator::Copied(all) => self.sequence(all)?.map(|_, item| item.deref().into_value()),
            Iterator::Enumerate(all) => self.sequence(all)?.map(pair),
            Iterator::StepBy(all, step) => {
                let mut all = Self::step_by(self.sequence(all)?, self.step(step)?);
                all.len = self.stable(all.len);
                all
            }
            Iterator::Skip(all, count) => {
                let (all, count) = (self.sequence(all)?, self.size(count)?);
                let len =
                    self.stable(all.len.clone().binary(Binary::Sub, lesser(count.clone(), all.len.clone())));
                all.moved(len, move |index| index.binary(Binary::Add, count.clone()))
            }
            Iterator::Take(all, count) => {
                let (all, count) = (self.sequence(all)?, self.size(count)?);
                Sequence { len: self.stable(lesser(count, all.len)), ..all }
            }
            Iterator::Zip(first, second) => {
                let (first, second) = (self.sequence(first)?, self.sequence(second)?);
                let (len, is_bounded) = (
                    self.stable(lesser(first.len.clone(), second.len)),
                    first.is_bounded || second.is_bounded,
                );
                Sequence { len, is_bounded, ..first.map(move |index, item| pair(item, (second.item)(index))) }
            }
        })
    }
}
