//! The attributes that say when an identity is valid.

use crate::{Epoch, Result, Timestamp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Validity {
    pub(crate) epoch: Option<Epoch>,
    pub(crate) after: Option<Timestamp>,
    pub(crate) until: Option<Timestamp>,
    /// Only a status says when a generation ends.
    pub(crate) generation: u16,
}

impl Validity {
    /// Checks that the identity is valid at some second from `first` to `last`.
    pub(crate) fn check(&self, first: Timestamp, last: Timestamp) -> Result<()> {
        let begins = self.epoch.map(Epoch::first_second).max(self.after);
        if let Some(begins) = begins {
            ensure!(begins <= last, NotYetValid, "the identity is not valid before {begins}");
        }
        let ends = self.epoch.map(Epoch::last_second).into_iter().chain(self.until).min();
        if let Some(ends) = ends {
            ensure!(
                begins.map_or(first, |begins| begins.max(first)) <= ends,
                Expired,
                "the identity expired at {ends}"
            );
        }
        Ok(())
    }
}
