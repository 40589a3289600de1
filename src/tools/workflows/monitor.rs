//! `monitor`.

use std::sync::Arc;

use chrono::{DateTime, Utc};

use crate::model::text::clip;
use crate::policy::parse_url;
use crate::tools::prelude::*;
use crate::workflow::monitors::{Condition, Monitor, Monitors};

const DEFAULT_MINUTES: f64 = 15.0;
const MINUTES: std::ops::RangeInclusive<f64> = 0.05..=10_080.0;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[schemars(extend("unlisted" = ["pause", "resume"]))]
    action: Option<Deed>,
    /// Or a monitor's name, such as m1
    url: Option<String>,
    condition: Option<Watched>,
    /// The text to watch for
    value: Option<String>,
    /// CSS: the part to watch, or what to count
    selector: Option<String>,
    /// Default 15
    check_interval_minutes: Option<f64>,
    #[schemars(extend("unlisted" = true))]
    label: Option<String>,
    #[schemars(extend("unlisted" = true))]
    since: Option<String>,
}

#[derive(Deserialize, JsonSchema, PartialEq, Clone, Copy)]
#[serde(rename_all = "snake_case")]
enum Deed {
    Add,
    Report,
    CheckNow,
    Remove,
    Pause,
    Resume,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Watched {
    Content,
    TextAppears,
    TextGone,
    SelectorCount,
}

pub fn monitor(monitors: Arc<Monitors>) -> Tool {
    let spec = Spec { name: "monitor".into(), pack: Pack::Workflows, effect: Effect::Reads, gate: Gate::Free, needs: needs::Nothing, dialogs: Dialogs::DoNotMatter, timeout: Duration::from_secs(300), description: "Watch a URL, signed out, while the server runs. report gives changed, unchanged, or stale if the last check failed.".into() };
    Tool::new(spec, move |call, arguments| run(call, monitors.clone(), arguments))
}

async fn run(call: Call, monitors: Arc<Monitors>, arguments: Arguments) -> Result<Reply> {
    let deed = arguments.action.unwrap_or(Deed::Report);
    if deed == Deed::Add {
        return add(&call, &monitors, arguments).await;
    }
    let mut chosen = monitors.all();
    if let Some(wanted) = &arguments.url {
        let has_label = |monitor: &Monitor| monitor.state.lock().label.as_ref() == Some(wanted);
        chosen.retain(|monitor| {
            monitor.name == *wanted || has_label(monitor) || parse_url(wanted).is_ok_and(|url| url == monitor.url)
        });
    }
    if chosen.is_empty() && (arguments.url.is_some() || deed != Deed::Report) {
        return Err(Error::new(Code::NotFound, "There is no such monitor.").hint(r#"monitor(action="report")"#));
    }
    if deed == Deed::Remove {
        if arguments.url.is_none() && chosen.len() > 1 {
            return Err(Error::bad_params("Several monitors are running; `url` names the one to remove.")
                .hint(r#"monitor(action="report")"#));
        }
        chosen.iter().for_each(|monitor| monitors.remove(monitor));
        return Ok(Reply::new().with("removed", chosen.iter().map(|monitor| &monitor.name).collect::<Vec<_>>()));
    }
    for monitor in chosen.iter().filter(|_| deed == Deed::CheckNow) {
        monitors.check(call.client(), monitor).await;
    }
    for monitor in chosen.iter().filter(|_| matches!(deed, Deed::Pause | Deed::Resume)) {
        monitor.state.lock().is_paused = deed == Deed::Pause;
    }
    Ok(report(&chosen, arguments.since.as_deref().map(time_of).transpose()?))
}

/// Without a zone it is UTC, as in reports.
fn time_of(text: &str) -> Result<DateTime<Utc>> {
    let time =
        ["", "Z", ":00Z", "T00:00:00Z"].iter().find_map(|ending| format!("{}{ending}", text.trim()).parse().ok());
    time.ok_or_else(|| Error::bad_params("`since` takes a time such as 2026-01-31T09:30:00Z."))
}

async fn add(call: &Call, monitors: &Arc<Monitors>, arguments: Arguments) -> Result<Reply> {
    let needs = |what: &str| {
        Error::bad_params(format!("That monitor needs {what}."))
            .hint(r#"monitor(action="add", url="https://example.com")"#)
    };
    let url = parse_url(&arguments.url.ok_or_else(|| needs("a `url`"))?)?;
    let value = arguments.value.filter(|text| !text.trim().is_empty());
    let condition =
        match arguments.condition.unwrap_or(if value.is_some() { Watched::TextAppears } else { Watched::Content }) {
            Watched::Content => Condition::Content,
            Watched::TextAppears => Condition::TextAppears(value.ok_or_else(|| needs("a `value`"))?),
            Watched::TextGone => Condition::TextGoes(value.ok_or_else(|| needs("a `value`"))?),
            Watched::SelectorCount if arguments.selector.is_some() => Condition::Count,
            Watched::SelectorCount => return Err(needs("a `selector`")),
        };
    let minutes =
        Some(arguments.check_interval_minutes.unwrap_or(DEFAULT_MINUTES)).filter(|minutes| MINUTES.contains(minutes));
    let minutes = minutes
        .ok_or_else(|| needs(&format!("a `check_interval_minutes` from {} to {}", MINUTES.start(), MINUTES.end())))?;
    call.admit_address(&url).await?;
    let monitor =
        monitors.add(call.client(), url, condition, arguments.selector, Duration::from_secs_f64(minutes * 60.0))?;
    monitor.state.lock().label = arguments.label.map(|label| clip(&label, 100).into_owned());
    monitors.check(call.client(), &monitor).await;
    // A site that is down may come back; a refused address or a bad selector will not.
    let refusal =
        monitor.state.lock().failure.clone().filter(|error| {
            matches!(error.code, Code::BadParams | Code::NavigationBlocked | Code::ConfirmationRequired)
        });
    if let Some(error) = refusal {
        monitors.remove(&monitor);
        return Err(error);
    }
    Ok(report(&[monitor], None))
}

/// A change is reported once, and again to a call that asks for those `since` a time.
fn report(monitors: &[Arc<Monitor>], since: Option<DateTime<Utc>>) -> Reply {
    let mut reply = Reply::new();
    let mut entries = Vec::new();
    for monitor in monitors {
        let mut state = monitor.state.lock();
        let change = match since {
            Some(since) => state.last_change.clone().filter(|(time, _)| *time > since).map(|(_, change)| change),
            None => state.change.take(),
        };
        let status = if state.failure.is_some() {
            "stale"
        } else if change.is_some() {
            "changed"
        } else {
            "unchanged"
        };
        let entry = Reply::new()
            .with("monitor", &monitor.name)
            .with("label", &state.label)
            .with("status", status)
            .with("paused", state.is_paused)
            .with("changed_before_that", state.failure.is_some() && change.is_some());
        let entry = entry.with(
            "now",
            state.seen.as_ref().filter(|_| monitor.condition != Condition::Content && state.failure.is_none()),
        );
        let entry = entry.with("last_good_check", state.checked_at.map(|time| time.format("%FT%TZ").to_string()));
        entries.push(
            entry
                .with("error", state.failure.as_ref().map(|error| error.code))
                .with("every_minutes", monitor.interval.as_secs_f64() / 60.0)
                .header,
        );
        let notes = change.into_iter().chain(state.failure.as_ref().map(|error| error.message.clone()));
        reply =
            reply.line(notes.fold(format!("{} {}", monitor.name, clip(monitor.url.as_str(), 200)), |line, note| {
                format!("{line}\n {note}")
            }));
    }
    reply.with("monitors", entries)
}
