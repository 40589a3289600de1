//! What a person is shown of a target before they allow an action on it, and whether that still holds.

use super::target::Target;
use crate::browser::ElementFacts;
use crate::model::Flags;
use crate::model::text::clip;
use crate::refs::Phrase;

pub(super) fn describe(target: &Target) -> String {
    let ElementFacts { heading, dialog, href, form, submits, .. } = &target.facts;
    let snapshot = &target.element.reading.snapshot;
    let row = target.expected.row.and_then(|id| snapshot.by_id(id)).filter(|_| dialog.is_empty());
    let row = &row.map(|row| snapshot.text(snapshot.span(row), 1200)).unwrap_or_default();
    let mut lines = vec![crate::render::describe::node(snapshot, target.element.ix)];
    lines.extend(
        [("row", row), ("under", heading), ("in", dialog), ("links to", href)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(how, text)| format!("{how}: {}", clip(text, 300))),
    );
    lines.extend(
        // Without an address or a method of its own, a form is most likely sent by a script.
        form.iter()
            .filter(|form| *submits && (form.method != "get" || form.action != target.facts.frame_url))
            .map(|form| format!("sends: {} {}", form.method.to_uppercase(), form.action)),
    );
    lines.join("\n")
}

/// What the target's form holds. Secret fields are only said to be filled.
pub(super) fn sent_values(target: &Target) -> Vec<String> {
    let snapshot = &target.element.reading.snapshot;
    let Some(form) = &target.facts.form else { return Vec::new() };
    let is_listed = |ix: &usize| form.fields.iter().any(|field| field.label == *snapshot[*ix].name);
    let fields: Vec<usize> = match snapshot.enclosing(target.element.ix, |above| above.is_form()) {
        Some(region) => snapshot.inside(region).collect(),
        None => snapshot.all().filter(|&ix| snapshot[ix].is_field()).filter(is_listed).collect(),
    };
    // A drawn select shows its choice in its own way, so the native one behind it is asked.
    let selects = form.fields.iter().filter(|field| field.kind == "select");
    let is_select =
        |ix: usize| selects.clone().any(|field| !field.label.is_empty() && field.label == *snapshot[ix].name);
    let chosen = selects.clone().filter(|field| !field.chosen.is_empty()).map(|field| {
        let name = if field.label.is_empty() { &field.name } else { field.label.trim_end_matches(':') };
        format!("{} = {}", clip(name, 80), field.chosen)
    });
    let is_own = |&ix: &usize| snapshot[ix].is_field() && snapshot[ix].extra().options.is_empty() && !is_select(ix);
    let visible = fields.into_iter().filter(is_own).filter_map(|ix| {
        let node = &snapshot[ix];
        let value = match node.value.as_deref() {
            _ if node.has(Flags::FILLED) => crate::policy::MASK,
            _ if node.has(Flags::CHECKED) => "checked",
            value => value.filter(|value| !value.is_empty())?,
        };
        Some(format!(
            "{} = {}",
            clip(if node.name.is_empty() { &node.extra().hint } else { node.name.trim_end_matches(':') }, 80),
            value.replace('\n', " ")
        ))
    });
    let is_token = |name: &str| {
        ["csrf", "xsrf", "token", "nonce", "viewstate"].iter().any(|word| name.to_lowercase().contains(word))
    };
    let hidden =
        form.fields.iter().filter(|field| field.kind == "hidden" && !field.value.is_empty() && !is_token(&field.name));
    visible
        .chain(chosen)
        .chain(hidden.map(|field| format!("{} = {} (hidden)", field.name, clip(&field.value, 100))))
        .collect()
}

/// Whether what a person was shown still holds. A countdown may run on.
pub(super) fn is_unchanged(seen: &Target, now: &Target) -> bool {
    let (was, is) = (&seen.facts, &now.facts);
    let row = |target: &Target| {
        let snapshot = &target.element.reading.snapshot;
        let holder = target
            .expected
            .row
            .and_then(|id| snapshot.by_id(id))
            .or(snapshot.enclosing(target.element.ix, |above| above.is_form()));
        holder.map(|holder| snapshot.text(snapshot.span(holder), 2000)).unwrap_or_default()
    };
    let words = [(&was.text, &is.text), (&was.heading, &is.heading), (&was.dialog, &is.dialog)];
    (&was.href, &was.method, was.submits, &was.form, &was.frame_url)
        == (&is.href, &is.method, is.submits, &is.form, &is.frame_url)
        && words.iter().all(|(was, is)| Phrase::say_the_same(was, is))
        && Phrase::say_the_same(&seen.element.node().name, &now.element.node().name)
        && Phrase::say_the_same(&row(seen), &row(now))
        && sent_values(seen) == sent_values(now)
}
