use std::{
    io::{self, IsTerminal},
    path::Path,
};

use byname_client::{Scope, ServerUrl, TrustList, TrustedAuthority, http::Http};

use crate::{
    accepted, authority,
    client::server_url,
    failure::{About, Failure, Result},
    input::Inputs,
    output::{self, Content, Destination},
    report::Report,
    runtime,
    staged::folder_of,
    state,
    status::StatusArgs,
    terminal,
    trust::Known,
    when,
};

/// Enough of a fingerprint to tell the authorities of one list apart.
const MIN_PREFIX_LEN: usize = 8;

/// Keep a list of the authorities that you trust, so that commands need no -a or --server
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname trust add https://keys.example.org --domain example.org --default
  byname trust add partner.pub --domain example.net
  byname trust list")]
pub struct Trust {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Add(Add),
    /// Print each authority, its server and its domains
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove an authority, such as one that has leaked. Its signatures then no longer count
    Remove {
        /// Its fingerprint, or at least the first 8 digits; or a domain or a server URL that only it has
        #[arg(value_name = "FINGERPRINT")]
        authority: String,
    },
}

/// Add an authority. If it takes over a domain, the earlier one stays for signatures stamped until now
#[derive(clap::Args)]
struct Add {
    /// URL of the key server, or the authority's public file
    #[arg(value_name = "URL|FILE")]
    source: String,

    /// Domain whose addresses the authority speaks for, without its subdomains; may be repeated [default:
    /// the domains of the server's earlier authority]
    #[arg(long = "domain", value_name = "DOMAIN")]
    domains: Vec<String>,

    /// Use the authority for every name that is in no listed domain
    #[arg(long)]
    default: bool,

    /// The authority was replaced: use it only for the signatures that were stamped until now [default: if
    /// its server says that it is retired]
    #[arg(long)]
    earlier: bool,

    /// The fingerprint that the authority's operator gave you [default for a URL: ask on the terminal]
    #[arg(long)]
    fingerprint: Option<String>,

    /// URL of the key server, for a FILE that names none
    #[arg(long, value_name = "URL")]
    server: Option<String>,
}

impl Trust {
    pub fn run(&self) -> Result<()> {
        match &self.action {
            Action::Add(add) => add.run(),
            Action::List { json } => list(*json),
            Action::Remove { authority } => remove(authority),
        }
    }
}

impl Add {
    fn run(&self) -> Result<()> {
        let domains =
            self.domains.iter().map(|it| accepted::domain(it).map(Scope::Domain).about("--domain"));
        let mut scopes = domains.collect::<Result<Vec<_>>>()?;
        scopes.extend(self.default.then_some(Scope::Default));
        let is_url = self.source.contains("://");
        let given = self.fingerprint.as_deref().map(digits).transpose()?;
        let known = self.load(is_url, given.as_deref())?;
        let (fingerprint, server) = (known.params.fingerprint(), known.server.as_ref());
        match given {
            Some(given) if given != fingerprint.to_string() => {
                return Err(Failure::new(format!(
                    "the authority is {fingerprint}, not {given}; nothing was added"
                )));
            }
            None if is_url => confirm(&known)?,
            _ => {}
        }

        let (is_earlier, cut_off) = (self.earlier || is_retired(&known), when::next_second()?);
        let (added, replaced) = edit(|list| {
            // A file could name any server, so only a URL that the user typed passes its domains on.
            if scopes.is_empty() && is_url {
                let at_server = list
                    .authorities()
                    .iter()
                    .filter(|it| it.server().ok().flatten().as_ref() == server);
                let held = at_server
                    .flat_map(TrustedAuthority::scopes)
                    .filter(|(_, until)| until.is_none());
                scopes.extend(held.map(|(scope, _)| scope.clone()));
            }
            if is_earlier {
                list.add_earlier(&known.params, server, &scopes, cut_off);
                return Ok((list.authorities()[0].clone(), Vec::new()));
            }
            let holders = scopes.iter().filter_map(|scope| list.holder(scope));
            let mut replaced: Vec<_> = holders.map(|it| it.fingerprint().to_owned()).collect();
            replaced.retain(|it| *it != fingerprint.to_string());
            replaced.dedup();
            list.add(&known.params, server, &scopes, cut_off);
            Ok((list.authorities()[0].clone(), replaced))
        })?;
        output::print(describe(&added)?.lines().join("\n"))?;
        for earlier in &replaced {
            terminal::note(format_args!(
                "{earlier} now counts only for signatures stamped before {cut_off}"
            ));
            terminal::note(format_args!(
                "hint: if it has leaked, or was added by mistake, run `byname trust remove {earlier}`"
            ));
        }
        if added.scopes().next().is_none() {
            terminal::warn(
                "the authority speaks for no name yet: add it again with --domain or --default",
            );
        }
        // This saves a status that lies beside the file, since the list does not keep the file's place.
        if server.is_none()
            && !StatusArgs::default()
                .follow(&Inputs::default(), &known)
                .map_err(Failure::warn)
                .is_ok_and(|it| it.status().is_some())
        {
            terminal::tell(
                "the authority has no known server, so its revocations are seen only with --status; if it has one, add it again with --server",
            );
        }
        if is_earlier || !replaced.is_empty() {
            when::wait_for(cut_off);
        }
        Ok(())
    }

    fn load(&self, is_url: bool, fingerprint: Option<&str>) -> Result<Known> {
        let typed = self.server.as_deref().map(|url| server_url(url, "--server")).transpose()?;
        if !is_url {
            let file = Path::new(&self.source);
            let params = authority::load(&Inputs::default(), file).map_err(|failure| {
                if file.exists() {
                    failure
                } else {
                    failure.hint("a server's URL starts with https://")
                }
            })?;
            let known = Known::new(&TrustList::default(), params, Some(file))?;
            return Ok(Known { server: typed.or(known.server), ..known });
        }
        if typed.is_some() {
            return Err(Failure::usage("--server is only for a FILE"));
        }
        let url = self.source.trim();
        let server = server_url(url.strip_suffix("/authority.pub").unwrap_or(url), "the URL")?;
        let served =
            async { Ok(byname_client::fetch_authorities(&Http::default(), &server).await?) };
        let mut served = runtime::block_on(served)?;
        let place =
            served.iter().position(|it| Some(&*it.fingerprint().to_string()) == fingerprint);
        let params = served.swap_remove(place.unwrap_or(0));
        authority::warn_if_weak(&params);
        Ok(Known { params, server: Some(server), file: None })
    }
}

/// If the server does not answer, the user's word stands.
fn is_retired(Known { params, server, .. }: &Known) -> bool {
    let Some(server) = server else { return false };
    let fetched =
        async { Ok(byname_client::fetch_status(&Http::default(), &(), params, server).await?) };
    runtime::block_on(fetched).is_ok_and(|it| it.status().is_some_and(|it| it.head().is_retired))
}

/// A fingerprint as it was typed or pasted, in lower case and without separators.
fn digits(typed: &str) -> Result<String> {
    let digits = typed.replace(|c: char| c.is_whitespace() || c == ':', "").to_ascii_lowercase();
    if digits.len() != 64 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(Failure::usage("--fingerprint: a fingerprint has 64 hexadecimal digits"));
    }
    Ok(digits)
}

fn confirm(Known { params, server, .. }: &Known) -> Result<()> {
    let server = server.as_ref().map(ServerUrl::as_str).unwrap_or_default();
    terminal::tell(format_args!("{server} has the authority {}", params.fingerprint()));
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return Err(Failure::usage(
            "there is no terminal on which to confirm the authority; nothing was added",
        )
        .hint(
            "get the fingerprint from the authority's operator, and give it with --fingerprint",
        ));
    }
    terminal::say(
        "Is this the fingerprint that the authority's operator gave you? Type yes or no:",
    );
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).map_err(|error| Failure::reading("the answer", &error))?;
    match &*answer.trim().to_ascii_lowercase() {
        "y" | "yes" => Ok(()),
        _ => Err(Failure::new("nothing was added")),
    }
}

fn list(as_json: bool) -> Result<()> {
    let list = state::trust_list()?;
    let authorities = list.authorities().iter().map(describe).collect::<Result<Vec<_>>>()?;
    if as_json {
        return output::print(Report::default().list("authorities", authorities).to_json());
    }
    if authorities.is_empty() {
        terminal::note("the trust list is empty; add to it with `byname trust add`");
        return Ok(());
    }
    output::print(
        authorities.iter().map(|it| it.lines().join("\n")).collect::<Vec<_>>().join("\n\n"),
    )
}

fn describe(listed: &TrustedAuthority) -> Result<Report> {
    let scopes = listed.scopes().map(|(scope, until)| {
        let report = match scope {
            Scope::Domain(domain) => Report::default().text("domain", domain),
            Scope::Default => Report::default().json("default", true),
        };
        report.text_if("only_stamps_before", until)
    });
    let report = Report::default().text("authority", listed.fingerprint());
    Ok(report.text_if("server", listed.server()?).list("speaks_for", scopes))
}

fn remove(typed: &str) -> Result<()> {
    let (prefix, url) = (typed.trim().to_ascii_lowercase(), typed.parse::<ServerUrl>().ok());
    let domain = accepted::domain(typed).ok().map(Scope::Domain);
    let is_meant = |listed: &&TrustedAuthority| {
        (prefix.len() >= MIN_PREFIX_LEN && listed.fingerprint().starts_with(&prefix))
            || listed.scopes().any(|(scope, _)| Some(scope) == domain.as_ref())
            || (url.is_some() && listed.server().ok().flatten() == url)
    };
    let removed = edit(|list| {
        let meant: Vec<_> = list
            .authorities()
            .iter()
            .filter(is_meant)
            .map(|it| it.fingerprint().to_owned())
            .collect();
        let [fingerprint] = <[_; 1]>::try_from(meant).map_err(|meant| {
            let count =
                if meant.is_empty() { "no such authority" } else { "several such authorities" };
            Failure::new(format!("the trust list has {count}"))
                .hint("give one of the fingerprints that `byname trust list` shows")
        })?;
        list.remove(&fingerprint);
        Ok(fingerprint)
    })?;
    terminal::note(format_args!("removed the authority {removed}"));
    Ok(())
}

/// Commands that change the list take turns.
fn edit<T>(change: impl FnOnce(&mut TrustList) -> Result<T>) -> Result<T> {
    let path = state::trust_list_path().map_err(Failure::new)?;
    output::create_private_folder(folder_of(&path))
        .map_err(|failure| failure.hint("set XDG_CONFIG_HOME to a folder that you can write to"))?;
    let _lock = byname_fs::lock_folder(folder_of(&path));
    let mut list = state::trust_list()?;
    let outcome = change(&mut list)?;
    Destination::new(Some(&path), Content::PublicKey, true)?.write(list.serialize())?;
    Ok(outcome)
}
