//! Constants, and the values of enums.

use super::place::{element, slice};
use super::{Body, EMPTY_ARRAY, Flow};
use crate::kernel::ir::{Compare, Expr, Op, Shape, Type, Variant};
use crate::kernel::syntax::Fact;
use crate::kernel::value::Constant;

impl Body<'_> {
    pub(super) fn constant(&mut self, fact: usize) -> Flow {
        let (ty, Fact::Constant(_, constant)) = (self.ty(fact)?, &self.function.facts[fact]) else {
            unreachable!("the macro numbers its facts")
        };
        let value = self.constant_of(ty, constant)?;
        let has_array = value.any(&mut |it| matches!(it.ty, Type::Array(..)));
        Ok(if has_array && Self::is_constant(&value) { self.table(value) } else { value })
    }

    fn constant_of(&mut self, ty: Type, constant: &Constant) -> Flow {
        let parts = |body: &mut Self, ty: &Type, skipped: usize, parts: &[Constant]| -> Flow<Vec<_>> {
            parts
                .iter()
                .enumerate()
                .map(|(index, part)| body.constant_of(ty.part(skipped + index), part))
                .collect()
        };
        let value = match (constant, ty.shape()) {
            _ if matches!(ty, Type::Pointer(_)) => {
                let value = self.constant_of(ty.part(0), constant)?;
                self.address(value, false)
            }
            (Constant::Bits(bits), _) => Expr::zero(ty.clone()).like(*bits),
            (Constant::Parts(all), Some(Shape::Slice)) => {
                let array = ty.part(0).part(0).array(all.len().max(1));
                let elements = parts(self, &array, 0, all)?;
                let array = if all.is_empty() { Expr::zero(array) } else { Expr::make(array, elements) };
                let array = self.address(array, false).deref();
                slice(self.address(element(array, Expr::size(0)), false), Expr::size(all.len()))
            }
            (Constant::Parts(_), _) if matches!(ty, Type::Array(_, 0)) => {
                return self.refuse(EMPTY_ARRAY);
            }
            (Constant::Parts(all), _) => Expr::make(ty.clone(), parts(self, &ty, 0, all)?),
            (Constant::Variant(index, all), Some(Shape::Enum(variants))) => {
                let record = variants[*index].field.map_or_else(Type::unit, |field| ty.part(field));
                let skipped = record.fields().len() - all.len();
                let values = parts(self, &record, skipped, all)?;
                Self::make_variant(
                    ty.clone(),
                    &variants[*index],
                    (skipped..skipped + all.len()).collect(),
                    values,
                )
            }
            _ => return self.refuse("a device cannot reach this constant or static: pass it as an argument"),
        };
        self.unify(&value.ty, &ty)?;
        Ok(value)
    }

    pub(super) fn is_constant(value: &Expr) -> bool {
        !value.ty.has_pointers()
            && !value.any(&mut |it| !matches!(it.op, Op::Constant(_) | Op::Zero | Op::Make(_)))
    }

    /// A place in constant memory that holds the value.
    pub(super) fn table(&mut self, value: Expr) -> Expr {
        let (tables, ty) = (&mut self.shared.module.tables, value.ty.clone());
        let index = tables.iter().position(|it| *it == value).unwrap_or(tables.len());
        tables.extend((index == tables.len()).then_some(value));
        Expr::new(ty, Op::Table(index), [])
    }

    /// The variant of this name, if the type is an enum.
    pub(super) fn variant(&self, ty: &Type, name: &str) -> Flow<Option<Variant>> {
        let Some(Shape::Enum(variants)) = ty.shape() else { return Ok(None) };
        match variants.iter().find(|variant| variant.name == name) {
            None => self.refuse(format!(
                "`{name}` is not a variant's own name, nor a constant's in capitals: use one of those"
            )),
            found => Ok(found.cloned()),
        }
    }

    pub(super) fn is_variant(value: &Expr, variant: &Variant) -> Expr {
        let tag = value.clone().part(0);
        let wanted = tag.like(variant.tag);
        tag.compare(Compare::Eq, wanted)
    }

    pub(super) fn make_variant(
        ty: Type,
        variant: &Variant,
        mut indices: Vec<usize>,
        mut values: Vec<Expr>,
    ) -> Expr {
        let tag = Expr::zero(ty.part(0)).like(variant.tag);
        let Some(field) = variant.field else { return Expr::make(ty, [tag]) };
        let record = ty.part(field);
        if matches!(&ty, Type::Struct(it) if it.layout.is_some()) {
            indices.insert(0, 0);
            values.insert(0, tag);
            return Expr::new(ty, Op::Make(vec![field]), [Expr::new(record, Op::Make(indices), values)]);
        }
        Expr::new(ty, Op::Make(vec![0, field]), [tag, Expr::new(record, Op::Make(indices), values)])
    }
}
