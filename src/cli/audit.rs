//! `porthole audit`.

use serde_json::json;

use crate::config::Choice;
use crate::error::Result;
use crate::model::text::clip;
use crate::policy::Approval;
use crate::refs::Anchor;
use crate::session::Host;
use crate::store::{AuditFilter, Record, WriteRecord};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Only calls of this tool
    #[arg(long)]
    tool: Option<String>,
    /// Only calls on addresses that contain this
    #[arg(long)]
    url: Option<String>,
    /// How many of the latest records to print; 0 for all
    #[arg(long, default_value_t = 100)]
    limit: usize,
    /// One JSON record to a line
    #[arg(long)]
    json: bool,
}

pub(super) fn run(host: &Host, arguments: &Arguments) -> Result<()> {
    let filter =
        AuditFilter { tool: arguments.tool.as_deref(), url: arguments.url.as_deref(), ..AuditFilter::default() };
    let records = host.audit.read(&filter)?;
    if records.is_empty() {
        eprintln!("No audit records match in {}.", host.settings.state_dir.display());
    }
    let skipped = if arguments.limit == 0 { 0 } else { records.len().saturating_sub(arguments.limit) };
    for record in &records[skipped..] {
        super::print(&if arguments.json { json!(record).to_string() } else { line(record) });
    }
    Ok(())
}

fn line(record: &Record) -> String {
    let anchor = record.anchor.clone().and_then(|anchor| serde_json::from_value::<Anchor>(anchor).ok());
    let subject = anchor.map_or_else(
        || if record.arguments.is_null() { String::new() } else { record.arguments.to_string() },
        |anchor| anchor.to_string(),
    );
    let gated = record.approvals.iter().filter(|granted| granted.manner != Approval::Free);
    let word = |value: serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let how =
        |manner: Approval, grant: Option<u32>| grant.map_or_else(|| word(json!(manner)), |id| format!("grant {id}"));
    let approvals: String = gated
        .map(|it| format!(" [{}: {}]", it.class.map_or("strict", Choice::name), how(it.manner, it.grant)))
        .collect();
    let declined: String = record.declined.iter().map(|no| format!(" [declined: {}]", how(no.manner, None))).collect();
    let write = |write: &WriteRecord| {
        let late = if write.late { "later, " } else { "" };
        let manner = write.manner.map(|it| format!(" by {}", how(it, write.grant)));
        format!(" [{late}{}: {}{}]", write.request, word(json!(write.fate)), manner.unwrap_or_default())
    };
    let writes: String = record.writes.iter().map(write).collect();
    let client = record.client.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    let time = record.time.format("%Y-%m-%d %H:%M:%SZ");
    let line = format!(
        "{time}{client} {} {} → {}{approvals}{declined}{writes} {}",
        record.tool,
        clip(&subject, 100),
        record.outcome,
        clip(record.url.as_deref().unwrap_or_default(), 100)
    );
    // A page's words must not steer the terminal.
    line.trim_end().replace(char::is_control, " ")
}
