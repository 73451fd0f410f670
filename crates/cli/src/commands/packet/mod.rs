mod receive;
mod send;

use crate::failure::Result;

/// Send and receive signed packets, which need no connection and cannot be replayed
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  printf 21.5 | byname packet send -k sensor-17.key --counter 1 --base64 > packets.txt
  byname packet receive -a authority.pub --from-prefix sensor- --state gateway.state < packets.txt")]
pub struct Packet {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Send(send::Send),
    Receive(receive::Receive),
}

impl Packet {
    pub fn run(&self) -> Result<()> {
        match &self.action {
            Action::Send(command) => command.run(),
            Action::Receive(command) => command.run(),
        }
    }
}
