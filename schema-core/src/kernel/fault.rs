//! What stops a work-item where ordinary Rust would panic.

use crate::Error;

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

/// A fault on its way out of native code.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub(crate) reason: &'static str,
    /// A built-in function leaves this to its caller.
    pub(crate) site: Option<&'static Site>,
}

/// The result of native code.
pub type Outcome<T> = Result<T, Fault>;

impl Fault {
    /// One that has no site yet.
    #[inline(always)]
    pub const fn new(reason: &'static str) -> Self {
        Self { reason, site: None }
    }

    /// Gives it a site, unless it has one.
    #[inline(always)]
    #[must_use]
    pub fn at(self, site: &'static Site) -> Self {
        unlikely();
        Self { site: self.site.or(Some(site)), ..self }
    }
}

#[cold]
#[inline(always)]
fn unlikely() {}

/// Passes a step on, unless it is 0.
#[inline(always)]
pub fn step(step: usize) -> Outcome<usize> {
    if step == 0 { Err(Fault::new(ZERO_STEP)) } else { Ok(step) }
}
