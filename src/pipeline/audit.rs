//! Writes each call to the audit log and to its client's trail, redacted.

use std::sync::Arc;

use serde_json::Value;

use super::Call;
use super::asking::late_writes::post_late_writes;
use crate::error::{Code, Error, Reason};
use crate::model::text::clip;
use crate::policy::MASK;
use crate::session::{Session, Step, Tab};
use crate::store::Record;

const MAX_AUDITED_CHARS: usize = 20_000;

/// A cancelled call may already have acted, so it is recorded too.
pub(super) struct AuditIfCancelled(pub Option<Call>);

impl Drop for AuditIfCancelled {
    fn drop(&mut self) {
        if let Some(call) = self.0.take() {
            call.audit(Some(&Error::new(Code::Conflict, "The call was cancelled.").because(Reason::Cancelled)));
        }
    }
}

impl Call {
    /// From here on its writes are late, and only the shapes that a person was shown go unasked.
    fn end_action(&self, record: &Record, session: Option<&Arc<Session>>, tab: Option<&Tab>) {
        let slim = Record { arguments: Value::Null, approvals: Vec::new(), declined: Vec::new(), ..record.clone() };
        let untold = {
            let mut progress = self.cause.progress();
            progress.ended = Some((std::time::Instant::now(), slim));
            progress.entries[progress.told..].to_vec()
        };
        untold.iter().for_each(|entry| tab.iter().for_each(|tab| tab.notify(entry.line())));
        self.client().consent.end_action(self.cause.id);
        if let Some(session) = session {
            session.note_call_ended();
            post_late_writes(session);
        }
    }

    pub(super) fn audit(&self, refusal: Option<&Error>) {
        let notes = self.notes.lock();
        let vault = self.vault();
        let redacted = |mut value: Value| {
            vault.redact_json(&mut value);
            value
        };
        let mut arguments = self.arguments.clone();
        // A refused call never learnt whether its text was meant for a password field.
        let never_learnt =
            refusal.is_some_and(|error| !matches!(error.code, Code::ConfirmationRequired | Code::AuthRequired));
        let is_cut = bound(&mut arguments, notes.withheld || never_learnt);
        let anchors: Vec<_> = notes
            .anchors
            .iter()
            .filter_map(|anchor| serde_json::from_value(redacted(serde_json::to_value(anchor).ok()?)).ok())
            .collect();
        let record = Record {
            session: notes.session.as_ref().map(|session| session.name.clone()),
            page: notes.tab.as_ref().map(|tab| tab.name.clone()),
            url: notes.url.as_ref().map(|url| clip(&vault.redact(url), 2000).into_owned()),
            anchor: anchors.first().and_then(|anchor| serde_json::to_value(anchor).ok()),
            client: self.client().name.get().cloned(),
            approvals: notes.approvals.clone(),
            declined: notes.declined.clone(),
            reason: refusal.and_then(|error| error.reason).map(|reason| reason.name().to_owned()),
            outcome: refusal.map_or("ok".to_owned(), |error| error.code.to_string()),
            ..Record::new(&self.tool.spec.name, redacted(arguments))
        };
        self.end_action(&record, notes.session.as_ref(), notes.tab.as_deref());
        let writes = self.cause.progress().entries.iter().filter(|entry| !entry.record.late).cloned().collect();
        self.client().host.record(record.clone(), writes);
        let url_after = notes.tab.as_ref().map(|tab| vault.redact(&tab.page.url()).into_owned());
        let left_page = !anchors.is_empty() && notes.tab.as_ref().is_some_and(|tab| tab.untouched.lock().is_none());
        let was_there_at_first = !anchors.is_empty() && !notes.target_came_later;
        let completions = notes.completions.clone();
        let filled = (refusal.is_some() && notes.fields_filled > 0).then(|| {
            let mut fields = self.arguments["fields"].clone();
            bound(&mut fields, notes.withheld);
            (notes.fields_filled, redacted(fields))
        });
        let session = notes.session.as_ref();
        self.client().trail.push(Step {
            index: 0,
            cause: self.cause.clone(),
            record,
            anchors,
            completions,
            filled,
            uncaught_errors: session.map(|session| session.problems.lock().uncaught_errors),
            refused_write: session.and_then(|session| session.traffic.lock().take_refused_write()).map(|answer| {
                (answer.request.method.clone(), vault.redact(&answer.request.url).into_owned(), answer.status)
            }),
            was_there_at_first,
            left_page,
            url_after,
            is_cut,
        });
    }
}

/// Cuts long strings, and with `withhold` masks the values meant for fields. Returns whether it cut any.
fn bound(value: &mut Value, withhold: bool) -> bool {
    let inner: Vec<bool> = match value {
        Value::String(text) if text.chars().count() > MAX_AUDITED_CHARS => {
            *text = clip(text, MAX_AUDITED_CHARS).into_owned();
            return true;
        }
        Value::Array(items) => items.iter_mut().map(|item| bound(item, withhold)).collect(),
        Value::Object(fields) => fields.iter_mut().map(|(name, field)| bound_field(name, field, withhold)).collect(),
        _ => Vec::new(),
    };
    inner.contains(&true)
}

fn bound_field(name: &str, field: &mut Value, withhold: bool) -> bool {
    let names_something = [
        "location",
        "within",
        "to",
        "ref",
        "label",
        "name",
        "role",
        "css",
        "tool",
        "action",
        "url",
        "query",
        "secret_ref",
        "condition",
        "match",
    ]
    .contains(&name);
    if withhold && !names_something && (field.is_string() || field.is_number() && name == "value") {
        *field = MASK.into();
    }
    bound(field, withhold && !names_something)
}
