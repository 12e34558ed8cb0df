//! What stops a work-item where ordinary Rust would panic.

use crate::Error;
use std::cell::Cell;

/// A line of a kernel's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The file.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
}

impl Site {
    pub(crate) const NONE: Self = Self { file: "", line: 0 };

    pub(crate) fn fault(self, kernel: &'static str, reason: &'static str) -> Error {
        Error::Fault { kernel, file: self.file, line: self.line, reason }
    }
}

pub(crate) const INDEX: &str = "an index is out of range";
pub(crate) const RANGE: &str = "a range is not inside its slice";
pub(crate) const DIVISION: &str = "an integer division by zero, or of the type's minimum by -1";
pub const ZERO_STEP: &str = "a step or the size of a chunk is 0";

/// Why native code stopped, and where. A built-in function leaves the site to its caller.
pub(crate) type Cause = (&'static str, Option<&'static Site>);

thread_local! {
    static LATEST: Cell<Cause> = const { Cell::new(("", None)) };
}

/// This thread's latest fault, on its way out of native code. It has no bytes: any that overlapped
/// a value in an [`Outcome`] would keep that value's floats out of registers.
#[derive(Clone, Copy, Debug)]
pub struct Fault(());

/// The result of native code.
pub type Outcome<T> = Result<T, Fault>;

impl Fault {
    /// Notes one that has no site yet.
    #[cold]
    pub fn new(reason: &'static str) -> Self {
        LATEST.set((reason, None));
        Self(())
    }

    /// Gives it a site, unless it has one.
    #[cold]
    #[must_use]
    pub fn at(self, site: &'static Site) -> Self {
        let (reason, own) = self.cause();
        LATEST.set((reason, own.or(Some(site))));
        self
    }

    /// Only the thread that faulted can tell.
    pub(crate) fn cause(self) -> Cause {
        LATEST.get()
    }
}

/// Passes a step on, unless it is 0.
#[inline(always)]
pub fn step(step: usize) -> Outcome<usize> {
    if step == 0 { Err(Fault::new(ZERO_STEP)) } else { Ok(step) }
}
