use byname::text::Printable;
use byname_client::protocol::Time;
use byname_server::{operator::Action, store::AuditRecord};

use crate::{
    failure::{About, Result},
    input::Inputs,
    names,
    operator::OperatorArgs,
    output,
    report::Report,
    when::{self, When},
};

/// Print the server's audit log of issued and refused keys, oldest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname audit -a acme/authority.pub
  byname audit -a acme/authority.pub --id kim@example.org --since 2027-01-01 --json
  byname audit --server https://keys.example.org --login --since 1d")]
pub struct Audit {
    /// Print every field, with one JSON object per line
    #[arg(long)]
    json: bool,

    /// Show only records in which this id is the requester or owns the key
    #[arg(long)]
    id: Option<String>,

    /// Show only records from this date or time on, or from this long ago, such as 1d
    #[arg(long, value_name = "TIME", value_parser = when::past)]
    since: Option<When>,

    #[command(flatten)]
    operator: OperatorArgs,
}

impl Audit {
    pub fn run(&self) -> Result<()> {
        let id = self.id.as_deref().map(names::parse_id).transpose()?;
        let now = when::now()?;
        let since = self.since.map(|it| it.resolve_backwards(now)).transpose().about("--since")?;
        self.operator.with_target(&Inputs::default(), false, async |mut target| {
            let mut next = Some(0);
            while let Some(position) = next {
                let page = target
                    .perform(&Action::Audit { id: id.clone(), since: since.map(Time), position })
                    .await?;
                let records = page.records;
                next = page.position.filter(|&it| it > position);
                let lines: Vec<_> =
                    records.iter().map(if self.json { as_json } else { as_line }).collect();
                if !lines.is_empty() {
                    output::print(lines.join("\n"))?;
                }
            }
            Ok(())
        })
    }
}

fn given(field: &str) -> Option<&str> {
    Some(field).filter(|field| !field.is_empty())
}

fn as_json(record: &AuditRecord) -> String {
    let report = Report::default().text("time", record.time).text("event", &record.event);
    let identity = given(&record.identity).map(Printable);
    (identity.into_iter().fold(report, |report, identity| report.json("identity", identity)))
        .text_if("use", given(&record.key_use))
        .text_if("authority", given(&record.fingerprint))
        .text_if("credential", given(&record.credential))
        .text_if("requester", given(&record.requester))
        .text_if("subject", given(&record.subject))
        .text_if("client", given(&record.client))
        .text_if("error", given(&record.error))
        .text_if("reason", given(&record.reason))
        .to_json()
}

fn as_line(record: &AuditRecord) -> String {
    let AuditRecord {
        time, event, identity, key_use, credential, requester, client, reason, ..
    } = record;
    let by = given(credential).map(|_| format!("by {requester} ({credential}, {client})"));
    let fields = [identity, key_use, &by.unwrap_or_default(), reason];
    let fields: Vec<_> = fields.into_iter().filter_map(|field| given(field)).collect();
    Printable(format_args!("{time}  {event:<10}  {}", fields.join("  "))).to_string()
}
