//! An audit record in a person's words: what was done to which control, what was sent, who decided, and how it ended.

use serde_json::{Value, json};

use crate::model::Handle;
use crate::model::text::clip;
use crate::policy::{Approval, Vault};
use crate::refs::Anchor;
use crate::store::{Fate, Granted, Record, WriteRecord};

const MAX_WRITES: usize = 8;

/// Masked again, for secrets that were learnt after the call.
pub(super) fn describe(record: &Record, vault: &Vault) -> Value {
    let shown = |text: &str| clip(&vault.redact(text), 200).into_owned();
    let anchor = record.anchor.clone().and_then(|anchor| serde_json::from_value::<Anchor>(anchor).ok());
    let names = [&record.client, &record.session, &record.page].into_iter().flatten();
    let mut writes: Vec<&WriteRecord> = record.writes.iter().collect();
    writes.sort_by_key(|write| trouble(write).is_none());
    let (outcome, is_good) = outcome(record);
    json!({
        "time": record.time,
        "tool": record.tool.replace('_', " "),
        "target": anchor.as_ref().map(|anchor| shown(&anchor.to_string().replace("{}", "#"))),
        "arguments": shown(&arguments(&record.arguments, anchor.is_some())),
        "place": shown(&names.map(String::as_str).collect::<Vec<_>>().join(" · ")),
        "url": record.url.as_deref().map(shown),
        "writes": writes.into_iter().take(MAX_WRITES).map(|write| shown(&write_line(write))).collect::<Vec<_>>(),
        "decisions": decisions(record),
        "outcome": outcome,
        "is_good": is_good,
    })
}

/// A ref means nothing to a person, so one is left out where the target is named.
fn arguments(given: &Value, has_target: bool) -> String {
    let is_ref = |name: &str, value: &Value| {
        has_target
            && (name == "location"
                || name == "ref"
                || name == "to" && value.as_str().is_some_and(|it| it.parse::<Handle>().is_ok()))
    };
    match given {
        Value::Object(fields) => {
            let named = fields.iter().filter(|(name, value)| !is_ref(name, value));
            named
                .map(|(name, value)| format!("{name}: {}", arguments(value, has_target)))
                .collect::<Vec<_>>()
                .join(", ")
        }
        Value::Array(items) => items.iter().map(|item| arguments(item, has_target)).collect::<Vec<_>>().join("; "),
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn write_line(write: &WriteRecord) -> String {
    let fate = match (write.fate, &write.answer) {
        (Fate::Sent, Some(answer)) => format!("sent → {answer}"),
        (Fate::Sent, None) => "sent".to_owned(),
        _ => "not sent".to_owned(),
    };
    format!("{}{}: {fate}", if write.late { "later, " } else { "" }, write.request)
}

/// `None` for a write that is known to have gone well. A message has no answer to wait for.
fn trouble(write: &WriteRecord) -> Option<String> {
    match (write.fate, write.answer.as_deref()) {
        (Fate::Declined, _) => Some("declined".to_owned()),
        (Fate::Sent, Some(answer)) if answer.starts_with(['2', '3']) => None,
        (Fate::Sent, Some(status)) if status.parse::<u16>().is_ok() => Some(format!("site said {status}")),
        (Fate::Sent, Some("failed")) => Some("failed".to_owned()),
        (Fate::Sent, None) if write.request.starts_with("a ") => None,
        (Fate::Sent, _) => Some("no answer".to_owned()),
        _ => Some("not sent".to_owned()),
    }
}

fn outcome(record: &Record) -> (String, bool) {
    let own = (record.outcome != "ok" && record.caused_at.is_none()).then(|| match record.reason.as_deref() {
        Some(reason @ ("declined" | "unanswered" | "cancelled")) => reason.to_owned(),
        _ => record.outcome.to_lowercase().replace('_', " "),
    });
    own.or_else(|| record.writes.iter().find_map(trouble)).map_or(("ok".to_owned(), true), |words| (words, false))
}

fn decisions(record: &Record) -> Vec<String> {
    let of_writes = record.writes.iter().filter_map(|write| {
        Some((
            write.fate == Fate::Sent,
            Granted { class: Some(write.class), manner: write.manner?, grant: write.grant },
        ))
    });
    let (yeses, noes) = (record.approvals.iter().map(|it| (true, *it)), record.declined.iter().map(|it| (false, *it)));
    let mut all: Vec<(bool, Granted)> = yeses.chain(noes).collect();
    // A write that went by its action's yes was no decision of its own.
    let is_news =
        |(agreed, write): &(bool, Granted)| !all.iter().any(|(own, it)| own == agreed && it.manner == write.manner);
    all.extend(of_writes.filter(is_news).collect::<Vec<_>>());
    let mut lines: Vec<String> = Vec::new();
    for (agreed, Granted { class, manner, grant }) in all {
        let who = match manner {
            Approval::Free => continue,
            Approval::Kept(_) => &format!("your grant {}", grant.unwrap_or_default()),
            Approval::ControlPage => "you, here",
            Approval::Elicitation | Approval::Mrtr => "you, in the client",
            Approval::Terminal => "you, in the terminal",
            Approval::Remembered => "your earlier answer",
            Approval::TestOrigin => "TEST_ORIGINS",
            Approval::Preauth => "PREAUTH",
            Approval::Scope => "CONSENT=full",
            Approval::Token => "a confirm_token",
            Approval::Offline => "an offline replay",
        };
        let class = class.map(|class| format!(" ({class})")).unwrap_or_default();
        let line = format!("{} by {who}{class}", if agreed { "Allowed" } else { "Declined" });
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}
