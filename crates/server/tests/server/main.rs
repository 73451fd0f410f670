//! The key server on `SQLite`, called in process. The tests sign the tokens and move the clock.

mod backups;
mod enrolment;
mod http;
mod invitations;
mod mail;
mod opening;
mod policy;
mod published;
mod reissues;
mod renewal;
mod store;
mod support;
mod tokens;

use std::fs;

use support::{RELEASE_1, Site};

/// What the tests in `store` need of a database. The target `postgres` has its own.
struct Database;

impl Database {
    fn attach(_: &mut Site) -> Self {
        Self
    }

    fn with_release_1(site: &mut Site) -> Self {
        fs::copy(format!("{RELEASE_1}/acme/byname.db"), site.path("acme/byname.db")).unwrap();
        Self
    }
}
