//! `listen --exec`: a process for each caller, with the connection's data on its standard input and output.

use std::{
    io::{Read, Write},
    net::SocketAddr,
    path::PathBuf,
    process::{Child, ChildStdin, Command, ExitStatus, Stdio},
    sync::{Arc, Mutex, OnceLock, PoisonError},
    thread,
    time::{Duration, Instant},
};

use byname::Identity;

use super::{Established, explain, explain_io, relay::relay, socket::TICK};
use crate::{
    failure::{Failure, Result},
    signals::{self, end_process_group},
};

/// How long a process has to end after SIGTERM, and a caller to finish once the process reads no more.
const GRACE: Duration = Duration::from_secs(2);

pub struct Program {
    path: PathBuf,
    arguments: Vec<String>,
}

impl Program {
    /// Splits the text into words as a shell would, but expands nothing.
    pub fn parse(typed: &str) -> Result<Self> {
        // On Windows, a backslash separates folders.
        let escaped = if cfg!(windows) { typed.replace('\\', "/") } else { typed.into() };
        let mut words =
            shlex::split(&escaped).ok_or_else(|| Failure::usage("a quote is not closed"))?;
        let needs_shell = |word: &&String| {
            let is_bare = typed.split_whitespace().any(|it| it == *word);
            word.starts_with("$BYNAME_")
                || (is_bare && word.contains(['|', '&', ';', '<', '>', '$', '`']))
        };
        if let Some(word) = words.iter().find(needs_shell) {
            return Err(Failure::usage(format!(
                "no shell runs the command, so {word} would be plain text"
            ))
            .hint("put the commands in a script, and name that"));
        }
        if words.is_empty() {
            return Err(Failure::usage("the command is empty"));
        }
        let name = words.remove(0);
        let missing =
            |_| Failure::new(format!("the program {name} is not found, or is not executable"));
        Ok(Self { path: which::which(&name).map_err(missing)?, arguments: words })
    }

    /// The caller gets its receipt only if the process exits with status 0.
    pub fn serve(
        &self,
        established: Established,
        from: SocketAddr,
        idle: Option<Duration>,
    ) -> Result<()> {
        let (socket, mut child) = (established.1.clone(), self.spawn(&established.0.peer, from)?);
        let (mut output, input) =
            child.stdout.take().zip(child.stdin.take()).expect("both are piped");
        let process = Arc::new(Process { child: child.into(), deaf_since: OnceLock::new() });
        let mut feed = Feed { input: Some(input), process: Arc::clone(&process) };
        let read = move |buffer: &mut [u8]| {
            output.read(buffer).map_err(|it| Failure::reading("the command's output", &it))
        };
        let write = move |data: &[u8]| {
            feed.write(data);
            Ok(())
        };

        let relayed = relay(established, idle, read, write, |done| {
            if !done.receiving && process.deaf_since.get().is_some_and(|it| it.elapsed() > GRACE) {
                return Err(Failure::new(
                    "the command reads no more, but the caller is still sending",
                ));
            }
            // Its last words go out first.
            process.status().filter(|_| done.sending).map_or(Ok(()), check_success)
        });
        let served = relayed.and_then(|(writer, reader)| {
            check_success(process.wait(|| socket.check().map_err(|it| explain_io(&it)))?)?;
            writer.finish(reader).map_err(explain)
        });
        if let Err(failure) = &served {
            socket.end(failure);
            process.stop();
        }
        served
    }

    fn spawn(&self, peer: &Identity, from: SocketAddr) -> Result<Child> {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.env("BYNAME_PEER", peer.as_str()).env("BYNAME_PEER_ID", peer.id());
        command.env("BYNAME_PEER_ADDRESS", from.to_string());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut unfinished = signals::unfinished();
        let spawned =
            command.spawn().inspect(|child| _ = unfinished.process_groups.insert(child.id()));
        spawned
            .map_err(|error| Failure::new(format!("cannot run {}: {error}", self.path.display())))
    }
}

fn check_success(status: ExitStatus) -> Result<()> {
    status
        .success()
        .then_some(())
        .ok_or_else(|| Failure::new(format!("the command failed, with {status}")))
}

struct Process {
    child: Mutex<Child>,
    /// When it was first found to have closed its input.
    deaf_since: OnceLock<Instant>,
}

impl Process {
    fn status(&self) -> Option<ExitStatus> {
        self.child.lock().unwrap_or_else(PoisonError::into_inner).try_wait().ok()?
    }

    fn wait<E>(
        &self,
        check: impl Fn() -> std::result::Result<(), E>,
    ) -> std::result::Result<ExitStatus, E> {
        let mut pause = Duration::from_millis(1);
        loop {
            if let Some(status) = self.status() {
                return Ok(status);
            }
            check()?;
            thread::sleep(pause);
            pause = TICK.min(2 * pause);
        }
    }

    /// Ends the process and all that it has started. A group's number is not reused while it has members.
    fn stop(&self) {
        let (start, group) =
            (Instant::now(), self.child.lock().unwrap_or_else(PoisonError::into_inner).id());
        end_process_group(group, false);
        _ = self.wait(|| if cfg!(unix) && start.elapsed() < GRACE { Ok(()) } else { Err(()) });
        end_process_group(group, true);
        let mut child = self.child.lock().unwrap_or_else(PoisonError::into_inner);
        _ = child.kill().and_then(|()| child.wait());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let child = self.child.get_mut().unwrap_or_else(PoisonError::into_inner);
        signals::unfinished().process_groups.remove(&child.id());
    }
}

/// The process's input. It ends only after all of the caller's data, so a cut never looks like the end.
struct Feed {
    input: Option<ChildStdin>,
    process: Arc<Process>,
}

impl Feed {
    fn write(&mut self, data: &[u8]) {
        self.input.take_if(|_| data.is_empty());
        // A command may ignore its input. Its exit status then decides.
        if self.input.as_mut().is_some_and(|input| input.write_all(data).is_err()) {
            _ = self.process.deaf_since.set(Instant::now());
        }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        if self.input.is_some() {
            self.process.stop();
        }
    }
}
