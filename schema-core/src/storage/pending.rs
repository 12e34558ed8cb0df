//! The commands that may still use one side of a buffer.

use super::{Bytes, overlap};
use crate::backend::{Access, Token};
use crate::{Accelerator, Error};
use smallvec::SmallVec;
use std::sync::Arc;

/// Uses of bytes by queued commands. It may overstate them, never understate.
#[derive(Default)]
pub(super) struct Pending {
    uses: SmallVec<[Use; 3]>,
}

struct Use {
    bytes: Bytes,
    access: Access,
    token: Token,
}

impl Pending {
    /// Beyond this, uses are merged, so that a search stays short.
    const MOST: usize = 128;

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.uses.is_empty()
    }

    /// What must end before `bytes` get this access.
    #[inline]
    pub(super) fn before(&self, bytes: &Bytes, access: Access) -> Token {
        let conflicts = |other: &&Use| {
            (access == Access::Write || other.access == Access::Write) && overlap(&other.bytes, bytes)
        };
        self.uses.iter().filter(conflicts).fold(Token::DONE, |all, other| all.join(other.token))
    }

    /// The places within `bytes` at which a large write ends, in order, and then their own end.
    pub(super) fn seams(&self, bytes: &Bytes) -> SmallVec<[usize; 4]> {
        const LARGE: usize = 256 << 10;
        let writes = self.uses.iter().filter(|it| it.access == Access::Write && it.bytes.len() >= LARGE);
        let ends =
            writes.map(|it| it.bytes.end).filter(|&end| bytes.start + LARGE < end && end + LARGE < bytes.end);
        let mut seams: SmallVec<_> = ends.chain([bytes.end]).collect();
        seams.sort_unstable();
        seams.dedup();
        seams
    }

    pub(super) fn all(&self) -> Token {
        self.uses.iter().fold(Token::DONE, |all, other| all.join(other.token))
    }

    /// After a failure: waits for every command, reports what the failed ones wrote, and forgets
    /// them all, so that they don't fail every later command too.
    pub(super) fn drain(
        &mut self,
        accelerator: &dyn Accelerator,
        mut spoiled: impl FnMut(Bytes, &Arc<Error>),
    ) {
        for Use { bytes, access, token } in self.uses.drain(..) {
            if let (Err(cause), Access::Write) = (accelerator.wait(token), access) {
                spoiled(bytes, &Arc::new(cause));
            }
        }
    }

    /// Notes a command that follows what [`before`](Self::before) gave for it.
    #[inline]
    pub(super) fn record(&mut self, bytes: Bytes, access: Access, token: Token) {
        match self.uses.last_mut() {
            // The same use again, as in a loop of launches.
            Some(last) if last.access == access && last.bytes == bytes => last.token = last.token.join(token),
            _ => self.record_new(bytes, access, token),
        }
    }

    fn record_new(&mut self, bytes: Bytes, access: Access, token: Token) {
        if token == Token::DONE || bytes.is_empty() {
            return;
        }
        if access == Access::Write {
            self.uses.retain(|old| old.bytes.start < bytes.start || old.bytes.end > bytes.end);
        }
        let is_full = self.uses.len() >= Self::MOST;
        let alike = |old: &&mut Use| old.access == access && (is_full || old.bytes == bytes);
        match self.uses.iter_mut().find(alike) {
            Some(old) => {
                old.bytes = old.bytes.start.min(bytes.start)..old.bytes.end.max(bytes.end);
                old.token = old.token.join(token);
            }
            None => self.uses.push(Use { bytes, access, token }),
        }
    }

    /// Forgets the commands that have ended.
    pub(super) fn retire(&mut self, ended: Token) {
        self.uses.retain(|old| !ended.covers(old.token));
    }
}
