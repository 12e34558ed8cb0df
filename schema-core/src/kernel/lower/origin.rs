//! Finds the memory that each reference points into, which Rust's types don't tell.

use super::{Body, Flow, Lowering};
use crate::kernel::ir::{Expr, Origin, Pointer, Space, Type};

impl Lowering {
    pub(super) fn root(&self, Origin(mut origin): Origin) -> usize {
        while self.origins[origin] != origin {
            origin = self.origins[origin];
        }
        origin
    }

    pub(super) fn new_origin(&mut self) -> Origin {
        self.origins.push(self.origins.len());
        Origin(self.origins.len() - 1)
    }

    pub(super) fn fresh(&mut self, ty: &Type) -> Type {
        ty.with_origins(&mut || self.new_origin())
    }
}

impl Body<'_> {
    /// The memory that a place is in.
    pub(super) fn origin(&self, place: &Expr) -> Origin {
        let temporary = place.root().and_then(|variable| self.temporaries.get(&variable));
        temporary.map_or_else(|| place.origin(), |(origin, _)| *origin)
    }

    fn merge(&mut self, a: Origin, b: Origin) -> Flow<()> {
        let (a, b) = (self.shared.root(a), self.shared.root(b));
        let (low, high) = (a.min(b), a.max(b));
        if low != high && high < Space::ALL.len() {
            let names = ["a local variable", "a buffer", "`#[local]` memory", "a constant"];
            return self.refuse(format!(
                "one reference cannot point to both {} and {}: copy the value instead",
                names[low], names[high]
            ));
        }
        self.shared.origins[high] = low;
        Ok(())
    }

    /// Notes that the references in two types point into the same kinds of memory. The types only
    /// differ where rustc has coerced one in a way that a kernel cannot.
    pub(super) fn unify(&mut self, a: &Type, b: &Type) -> Flow<()> {
        match (a, b) {
            (Type::Pointer(a), Type::Pointer(b)) => {
                self.merge(a.origin, b.origin)?;
                self.unify(&a.to, &b.to)
            }
            (Type::Array(first, _), Type::Array(second, _)) if a.is_like(b) => self.unify(first, second),
            _ if a.is_like(b) => {
                a.fields().iter().zip(b.fields()).try_for_each(|(a, b)| self.unify(&a.ty, &b.ty))
            }
            _ => match [a, b].into_iter().find(|it| it.shape().is_some() && !it.is_slice()) {
                Some(wrapper) => self.refuse_deref(wrapper),
                None => self.refuse(
                    "an array becomes a slice only as an argument or under a type's name: write `&array[..]`",
                ),
            },
        }
    }

    pub(super) fn refuse_deref<T>(&self, wrapper: &Type) -> Flow<T> {
        self.refuse(format!(
            "`Deref` does not work in a kernel: reach into `{}` with a field or a `#[device]` method",
            wrapper.name()
        ))
    }

    /// Places the temporaries among the function's variables. Rust lets a reference to one outlive
    /// the function if its value is constant, but on a device it would dangle.
    pub(super) fn settle_temporaries(&mut self, parameters: usize) -> Flow<()> {
        let temporaries = std::mem::take(&mut self.temporaries);
        let escapes = |(origin, _): &&(Origin, _)| {
            let is_it = |it: &Pointer| self.shared.root(it.origin) == self.shared.root(*origin);
            let can_hold = |it: &Pointer| it.unique && it.to.any_pointer(&is_it);
            self.result.any_pointer(&is_it)
                || self.variables[..parameters].iter().any(|it| it.ty.any_pointer(&can_hold))
        };
        let escaping = temporaries.values().find(escapes).map(|(_, site)| *site);
        for (origin, site) in temporaries.into_values() {
            self.site = site;
            self.merge(origin, Space::Private.into())?;
        }
        let Some(site) = escaping else { return Ok(()) };
        self.site = site;
        self.refuse(
            "a reference to this value cannot leave its function: name the value in a `const` that \
            holds no references, or return a copy",
        )
    }
}
