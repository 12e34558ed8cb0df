//! Checks a launch of a Rust kernel, and hands it to the accelerator.

use super::argument::{Binding, Bound, Use};
use super::fault::Outcome;
use super::ir::{Module, Parameter};
use super::lower::lower;
use super::native::Frame;
use super::syntax::Function;
use crate::backend::{Access, Region, Token};
use crate::storage::doubts::{self, Doubt, Watches};
use crate::{Accelerator, Completion, Error, Grid, Result};
use std::any::TypeId;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::{PoisonError, RwLock};

/// A Rust kernel with its generic arguments chosen, from its `kernel()` function.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    id: TypeId,
    pub(super) describe: fn() -> Function,
    pub(super) parameters: &'static [Parameter],
    pub(super) group: Option<[usize; 3]>,
    pub(super) fast_math: bool,
    pub(super) run: Run,
}

/// Runs some items natively, or some groups if the kernel has them.
pub(super) type Run = unsafe fn(&Frame<'_>, Range<usize>) -> Outcome<()>;

/// What is kept of a kernel for as long as the program runs.
#[derive(Debug)]
pub(super) struct Prepared {
    module: Result<Module>,
    number: usize,
    /// The nanoseconds that 16 items or groups last took on the host.
    pub(super) cost: AtomicU32,
}

impl Kernel {
    /// # Safety
    /// `run` takes the parameters that `describe` tells, and only this kernel has the type `K`.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn new<K: 'static>(
        _: K,
        describe: fn() -> Function,
        parameters: &'static [Parameter],
        group: Option<Grid>,
        fast_math: bool,
        run: Run,
    ) -> Self {
        Self {
            id: TypeId::of::<K>(),
            describe,
            parameters,
            group: group.map(|it| it.items()),
            fast_math,
            run,
        }
    }

    fn prepared(&self) -> &'static Prepared {
        static ALL: RwLock<BTreeMap<TypeId, &Prepared>> = RwLock::new(BTreeMap::new());
        if let Some(prepared) = ALL.read().unwrap_or_else(PoisonError::into_inner).get(&self.id) {
            return prepared;
        }
        let module = lower(self);
        let mut all = ALL.write().unwrap_or_else(PoisonError::into_inner);
        let number = all.len();
        all.entry(self.id).or_insert_with(|| {
            Box::leak(Box::new(Prepared { module, number, cost: AtomicU32::new(u32::MAX) }))
        })
    }

    /// Its code, for a backend.
    ///
    /// # Errors
    /// It does something that a device cannot, and that only its types show.
    pub fn module(&self) -> Result<&'static Module> {
        self.prepared().module.as_ref().map_err(Error::clone)
    }

    /// # Safety
    /// The arguments are of the types of its parameters.
    #[doc(hidden)]
    pub unsafe fn launch(
        &self,
        accelerator: &dyn Accelerator,
        grid: &Grid,
        arguments: &mut [Binding<'_>],
    ) -> Result<Completion> {
        let prepared = self.prepared();
        let module = prepared.module.as_ref().map_err(Error::clone)?;
        let items =
            items(grid, module.group).map_err(|reason| Error::Grid { kernel: module.name.into(), reason })?;
        let count = items.iter().product();
        for (index, argument) in arguments.iter_mut().enumerate() {
            argument.region().map_or(Ok(()), |region| region.check_owner(accelerator))?;
            trim(argument, count).map_err(|why| wrong_argument(module, index, &why))?;
        }
        let rank = grid
            .rank()
            .max(module.group.map_or(0, |group| 3 - group.iter().rev().take_while(|it| **it == 1).count()));
        let launch = Launch {
            prepared,
            module,
            run: self.run,
            rank,
            items,
            group: module.group.or(grid.group_size()),
            arguments,
        };
        if count == 0 {
            Ok(launch.completion(accelerator, Token::DONE, None))
        } else {
            accelerator.run_kernel(&launch)
        }
    }
}

#[cold]
fn wrong_argument(module: &Module, index: usize, why: &str) -> Error {
    let parameters = module.parameters.iter().zip(&module.entry().variables);
    let mut passed = parameters.filter(|(it, _)| !matches!(it, Parameter::Item | Parameter::Local));
    let name = passed.nth(index).map_or("", |(_, variable)| variable.name);
    Error::Argument { kernel: module.name.into(), reason: format!("`{name}` {why}") }
}

/// The items to run along each axis.
fn items(grid: &Grid, own_group: Option<[usize; 3]>) -> Result<[usize; 3], String> {
    let mut items = grid.items();
    if grid.first_item() != [0; 3] {
        return Err(
            "a Rust kernel takes no offset: pass a slice of a part, or the offset as an argument".into()
        );
    }
    let too_many = || format!("{:?} items are too many to number", grid.items());
    if let Some(group) = own_group.or(grid.group_size()).filter(|group| group.contains(&0)) {
        return Err(format!("groups of {group:?} have no items"));
    }
    if let Some(group) = own_group {
        if let Some(other) = grid.group_size().filter(|other| *other != group) {
            return Err(format!("it has groups of {group:?}, not {other:?}"));
        }
        if group.iter().try_fold(1, |all: usize, size| all.checked_mul(*size)).is_none_or(|size| size > 1024)
        {
            return Err(format!("groups of {group:?} have over 1024 items, which GPUs don't take"));
        }
        for (len, size) in items.iter_mut().zip(group) {
            *len = len.checked_next_multiple_of(size).ok_or_else(too_many)?;
        }
        if items != grid.items() && !grid.rounds_up() {
            let items = grid.items();
            return Err(format!(
                "{items:?} items do not divide into groups of {group:?}: change either, or use `Grid::round_up`"
            ));
        }
    }
    let count = items.iter().try_fold(1, |all: usize, len| all.checked_mul(*len));
    count.filter(|count| *count <= usize::MAX / 2).map(|_| items).ok_or_else(too_many)
}

/// Cuts an argument down to what the launch uses, so that its tail neither moves nor goes stale.
#[inline]
fn trim(argument: &mut Binding<'_>, count: usize) -> Result<(), String> {
    let per_item = argument.bytes_per_item();
    let Bound::Array(region, size, how) = &mut argument.0 else { return Ok(()) };
    let len = || region.bytes.len() / *size;
    match per_item.map(|bytes| bytes.saturating_mul(count)) {
        Some(needed) if needed <= region.bytes.len() => region.bytes.end = region.bytes.start + needed,
        Some(_) => {
            let each = if let Use::Chunks(each) = how { *each } else { 1 };
            return Err(format!(
                "has {} elements, but {count} items need {each} each: launch fewer, or pass a longer array",
                len()
            ));
        }
        None => {
            if let Use::Exactly(needed) = *how
                && len() != needed
            {
                return Err(format!(
                    "has {} elements, but must have exactly {needed}: pass a slice of the part",
                    len()
                ));
            }
        }
    }
    Ok(())
}

/// A checked launch of a Rust kernel, of at least one item.
#[derive(Debug)]
pub struct Launch<'a> {
    pub(super) prepared: &'static Prepared,
    pub(super) run: Run,
    module: &'static Module,
    rank: usize,
    items: [usize; 3],
    group: Option<[usize; 3]>,
    arguments: &'a [Binding<'a>],
}

impl<'a> Launch<'a> {
    /// The kernel's code.
    #[inline]
    pub fn module(&self) -> &'static Module {
        self.module
    }

    /// A small number that only this kernel has, to keep its builds under.
    #[inline]
    pub fn kernel_number(&self) -> usize {
        self.prepared.number
    }

    /// The number of dimensions.
    #[inline]
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The items along each axis. If the kernel has a group, they are whole groups.
    #[inline]
    pub fn items(&self) -> [usize; 3] {
        self.items
    }

    /// The kernel's own group, or else one that the caller suggests, which need not divide the items.
    #[inline]
    pub fn group_size(&self) -> Option<[usize; 3]> {
        self.group
    }

    /// One for each parameter that takes an argument. Those that are written overlap no other.
    #[inline]
    pub fn arguments(&self) -> &'a [Binding<'a>] {
        self.arguments
    }

    /// The regions of the arguments that have one.
    #[inline]
    pub fn regions(&self) -> impl Iterator<Item = &'a Region<'a>> + use<'a> {
        self.arguments.iter().filter_map(Binding::region)
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = &'a Region<'a>> + use<'a> {
        self.regions().filter(|region| region.access() == Access::Write)
    }

    /// Where the launch is to note a fault, if the kernel can have one.
    pub fn doubt(&self, watches: &Watches) -> Option<Doubt> {
        (!self.module.faults.is_empty()).then(|| doubts::next(self.regions(), watches))
    }

    /// The completion of the launch's commands. With a doubt, its outputs cannot be read until
    /// [`Accelerator::verdict`] clears that.
    pub fn completion(
        &self,
        accelerator: &dyn Accelerator,
        token: Token,
        doubt: Option<Doubt>,
    ) -> Completion {
        let handle = self
            .regions()
            .next()
            .map_or_else(|| accelerator.handle(), |it| it.storage.owner.accelerator.clone());
        let doubt = doubt.map(|doubt| doubt.after(token));
        if let Some(doubt) = &doubt {
            self.outputs().for_each(|region| region.storage.doubt(region.bytes(), doubt));
        }
        Completion::new(handle, token).with_doubt(doubt)
    }
}
