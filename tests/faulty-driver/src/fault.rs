//! Decides which calls fail.

/// A way to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// One call returns this error.
    Once(i32),
    /// One call and all after it return this error.
    FromThenOn(i32),
    /// One command is accepted, but fails on the device.
    OnDevice,
}

/// The fault to come.
#[derive(Default)]
pub struct Faults {
    /// The fault, and how many calls that could have it succeed first.
    pub planned: Option<(Fault, usize)>,
    /// The first function that it struck.
    pub struck: Option<&'static str>,
}

impl Faults {
    fn strikes(&mut self, function: &'static str) -> bool {
        let Some((fault, spared)) = &mut self.planned else { return false };
        if *spared > 0 {
            *spared -= 1;
            return false;
        }
        if !matches!(fault, Fault::FromThenOn(_)) {
            self.planned = None;
        }
        self.struck.get_or_insert(function);
        true
    }

    /// The error that this call returns, if any.
    pub(crate) fn refusal(&mut self, function: &'static str) -> Option<i32> {
        let Some((Fault::Once(code) | Fault::FromThenOn(code), _)) = self.planned else { return None };
        self.strikes(function).then_some(code)
    }

    /// Whether this command fails on the device.
    pub(crate) fn aborts(&mut self, function: &'static str) -> bool {
        matches!(self.planned, Some((Fault::OnDevice, _))) && self.strikes(function)
    }
}

/// Makes a call, unless it is refused.
pub(crate) fn refusable(function: &'static str, call: impl FnOnce() -> i32) -> i32 {
    let refusal = crate::state().faults.refusal(function);
    refusal.unwrap_or_else(call)
}

/// Makes a call that no caller can do without, and may then report a failure.
pub(crate) fn misreported(function: &'static str, code: i32) -> i32 {
    refusable(function, || code)
}
