//! The commands, each with its flags and examples in a file of its own.

mod audit;
mod batch;
mod ceremony;
mod completions;
mod connect;
mod decrypt;
mod encrypt;
mod export;
mod extract;
mod fetch;
mod identity;
mod inspect;
mod invite;
mod listen;
mod man_pages;
mod open;
mod packet;
mod recipient;
mod rekey;
mod revoke;
mod schemes;
mod seal;
mod serve;
mod setup;
mod sign;
mod stamp;
mod status;
mod trust;
mod verify;

use crate::failure::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Setup(setup::Setup),
    Ceremony(ceremony::Ceremony),
    Extract(extract::Extract),
    Encrypt(encrypt::Encrypt),
    Decrypt(decrypt::Decrypt),
    Rekey(rekey::Rekey),
    Sign(sign::Sign),
    Verify(verify::Verify),
    Stamp(stamp::Stamp),
    Seal(seal::Seal),
    Open(open::Open),
    Packet(packet::Packet),
    Listen(listen::Listen),
    Connect(connect::Connect),
    Serve(serve::Serve),
    Invite(invite::Invite),
    Revoke(revoke::Revoke),
    Status(status::Status),
    Audit(audit::Audit),
    Fetch(fetch::Fetch),
    Trust(trust::Trust),
    Identity(identity::Identity),
    Recipient(recipient::Recipient),
    Export(export::Export),
    Inspect(inspect::Inspect),
    Schemes(schemes::Schemes),
    Completions(completions::Completions),
    ManPages(man_pages::ManPages),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Setup(command) => command.run(),
            Self::Ceremony(command) => command.run(),
            Self::Extract(command) => command.run(),
            Self::Encrypt(command) => command.run(),
            Self::Decrypt(command) => command.run(),
            Self::Rekey(command) => command.run(),
            Self::Stamp(command) => command.run(),
            Self::Status(command) => command.run(),
            Self::Trust(command) => command.run(),
            Self::Sign(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Seal(command) => command.run(),
            Self::Open(command) => command.run(),
            Self::Packet(command) => command.run(),
            Self::Listen(command) => command.run(),
            Self::Connect(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Invite(command) => command.run(),
            Self::Revoke(command) => command.run(),
            Self::Audit(command) => command.run(),
            Self::Fetch(command) => command.run(),
            Self::Identity(command) => command.run(),
            Self::Recipient(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Schemes(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::ManPages(command) => command.run(),
        }
    }
}
