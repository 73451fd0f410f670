//! The client's decisions, against scripted servers and a clock that takes no time. `tests/system/server`
//! runs the client against real servers.

mod files;
mod fixture;
mod generations;
mod logins;
mod parsers;
mod retries;
mod shares;
mod stamps;
mod statuses;
mod trust;
mod trust_list;
