//! Values that live as long as an accelerator does.
//!
//! A kernel or a buffer keeps its context alive, so the context cannot own one. The user's handles
//! own these values instead, and the values are made from a handle that owns none.

use crate::OpenCl;
use bufschema_core::Result;
use std::any::Any;
use std::sync::{Arc, PoisonError, RwLock, Weak};

type Values = RwLock<Vec<Arc<dyn Any + Send + Sync>>>;

/// A handle's link to the kept values.
#[derive(Clone)]
pub(crate) enum Kept {
    Owned(Arc<Values>),
    Inside(Weak<Values>),
}

impl Default for Kept {
    fn default() -> Self {
        Self::Owned(Arc::default())
    }
}

fn find<T: Any + Send + Sync>(values: &[Arc<dyn Any + Send + Sync>]) -> Option<Arc<T>> {
    values.iter().find(|value| value.is::<T>())?.clone().downcast().ok()
}

impl OpenCl {
    /// This accelerator's one value of type `T`, which `make` makes on first use. A library keeps
    /// its kernels and scratch buffers this way, in a type of its own.
    ///
    /// The value is dropped with the accelerator: what `make` builds from its argument does not
    /// keep the value alive. Threads that ask at once may each call `make`, and all get one result.
    ///
    /// # Errors
    /// `make` failed. The next call tries again.
    pub fn kept<T: Any + Send + Sync>(&self, make: fn(&OpenCl) -> Result<T>) -> Result<Arc<T>> {
        let values = match &self.kept {
            Kept::Owned(values) => values,
            Kept::Inside(values) => &values.upgrade().unwrap_or_default(),
        };
        if let Some(value) = find(&values.read().unwrap_or_else(PoisonError::into_inner)) {
            return Ok(value);
        }
        // No lock is held, so `make` can ask for other values.
        let inside = Self { context: self.context.clone(), kept: Kept::Inside(Arc::downgrade(values)) };
        let made = Arc::new(make(&inside)?);
        let mut values = values.write().unwrap_or_else(PoisonError::into_inner);
        Ok(find(&values).unwrap_or_else(|| {
            values.push(made.clone());
            made
        }))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Kernel, OpenCl};
    use bufschema_core::F32Array;
    use std::sync::Arc;

    #[test]
    fn a_kept_value_is_made_once_and_ends_with_the_accelerator() {
        let make = |cl: &OpenCl| -> bufschema_core::Result<(Kernel, F32Array)> {
            Ok((cl.program("kernel void k() {}").build()?.kernel("k")?, F32Array::create(cl, 4)?))
        };
        let cl = OpenCl::new().unwrap();
        let value = Arc::downgrade(&cl.kept(make).unwrap());
        let context = Arc::downgrade(&cl.context);
        assert_eq!(Arc::as_ptr(&cl.clone().kept(make).unwrap()), value.as_ptr());
        drop(cl);
        assert_eq!((value.strong_count(), context.strong_count()), (0, 0));
    }
}
