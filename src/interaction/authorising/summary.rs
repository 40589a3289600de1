//! What a person is shown of a target before they allow an action on it, and whether that still holds.

use url::Url;

use crate::browser::ElementFacts;
use crate::interaction::aiming::target::Target;
use crate::model::text::clip;
use crate::model::{Flags, Kind, Snapshot};
use crate::policy::Vault;
use crate::policy::classify::{FieldFacts, FormFacts, RequestFacts, Shape, commands};
use crate::policy::writes::{Channel, Entered, Write, is_weighty, summary};
use crate::refs::Phrase;
use crate::session::Control;

const MAX_FORMLESS_NODES: usize = 300;
/// With more, those that the agent left alone are only counted.
const MAX_UNCHANGED: usize = 12;

pub(in crate::interaction) fn control(target: &Target, link: &'static str) -> Control {
    let ElementFacts { heading, dialog, .. } = &target.facts;
    let (snapshot, ix) = (&target.element.reading.snapshot, target.element.ix);
    let row = target.expected.row.and_then(|id| snapshot.by_id(id)).map(|row| snapshot.text(snapshot.span(row), 1200));
    let title = snapshot.enclosing(ix, |above| above.is_dialog()).map(|dialog| snapshot[dialog].name.to_string());
    let places = if dialog.is_empty() { [row, Some(heading.clone())] } else { [title, Some(heading.clone())] };
    let node = &snapshot[ix];
    // A person knows a nameless switch by its setting, and an icon by its tooltip.
    let setting = (node.name.is_empty() && node.is_on().is_some()).then(|| snapshot.twin_label(ix)).flatten();
    let names = [setting.as_deref().unwrap_or(""), snapshot.identity_name(ix), &node.extra().icon];
    let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or(&target.facts.text);
    let places = places.map(|place| place.filter(|place| place != name));
    let name = if name.is_empty() { snapshot[ix].shown_role() } else { name };
    Control {
        link,
        name: name.into(),
        place: places.into_iter().flatten().find(|it| !it.is_empty()).unwrap_or_default().into(),
    }
}

/// Where it leads, and what its dialog says.
pub(in crate::interaction) fn describe(target: &Target) -> String {
    let ElementFacts { dialog, href, form, submits, frame_url, .. } = &target.facts;
    // Without an address or a method of its own, a form is most likely sent by a script.
    let form = form.as_ref().filter(|form| *submits && (form.method != "get" || form.action != *frame_url));
    let sends = form.map(|form| format!("{} {}", form.method.to_uppercase(), form.action)).unwrap_or_default();
    let href = &href.split('?').next().unwrap_or_default().to_owned();
    let parts =
        [("sends", &sends), ("links to", href), ("in", dialog)].into_iter().filter(|(_, text)| !text.is_empty());
    let element = crate::render::describe::node(&target.element.reading.snapshot, target.element.ix);
    parts.fold(element, |line, (how, text)| format!("{line}; {how}: {}", clip(text, 300)))
}

/// What "remember" covers: this button, sending this form to this endpoint.
pub(super) fn shape(target: &Target, destination: &Url) -> Shape {
    let facts = &target.facts;
    let fields = facts.form.iter().flat_map(|form| &form.fields).map(|field| (field.name.clone(), field.value.clone()));
    let fields: Vec<_> = destination.query_pairs().into_owned().chain(fields).collect();
    let form = facts.form.as_ref().filter(|_| facts.submits);
    let method = form.map(|form| form.method.as_str()).or(Some(facts.method.as_str()).filter(|it| !it.is_empty()));
    let node = target.element.node();
    let button = form.filter(|_| node.is_field()).map_or(&*node.name, |form| &form.submit_label);
    let commands = [commands(&fields), vec![format!("by {button}")]].concat();
    Shape::new(method.unwrap_or("GET"), destination, &commands, fields.iter().map(|(name, _)| name.as_str()))
}

/// What a link's query says.
pub(super) fn link_values(target: &Target, vault: &Vault) -> Vec<String> {
    let leads_on = |href: &&String| href.split('#').next() != target.facts.frame_url.split('#').next();
    let Some(url) = Some(&target.facts.href).filter(leads_on).and_then(|href| Url::parse(href).ok()) else {
        return Vec::new();
    };
    summary(&Write::new(&RequestFacts::of_link(&url), Channel::Request), None, &[], vault)
}

/// What the target's form holds, with what the agent changed first, and what it was before.
pub(super) fn changed_first(target: &Target, entered: &[Entered]) -> Vec<String> {
    let with_past = |line: &String| {
        let entry =
            entered.iter().rfind(|it| line.strip_prefix(&it.label).is_some_and(|rest| rest.starts_with(" = ")))?;
        let now = Entered { value: line[entry.label.len() + 3..].to_owned(), ..entry.clone() };
        // Fields of one name, as in a table's rows, are told apart by their values.
        let is_alone = entry.is_choice || now.value.trim() == entry.value.replace('\n', " ").trim();
        is_alone.then(|| now.line())
    };
    let values = sent_values(target);
    let mut lines: Vec<String> = values.iter().filter_map(with_past).collect();
    // One that the form shows in another way, as an editor or a chip does.
    let is_shown = |it: &&Entered| lines.iter().any(|line| line.starts_with(&format!("{} = ", it.label)));
    let in_form = |it: &&Entered| values.iter().any(|line| line.contains(it.value.lines().next().unwrap_or_default()));
    let elsewhere: Vec<String> = entered.iter().filter(|it| !is_shown(it)).filter(in_form).map(Entered::line).collect();
    lines.extend(elsewhere);
    let mut others: Vec<String> = values.into_iter().filter(|line| with_past(line).is_none()).collect();
    let count = others.len();
    if !lines.is_empty() && count > MAX_UNCHANGED {
        others.retain(|line| is_weighty(line) || line.contains(crate::policy::MASK));
        others.truncate(MAX_UNCHANGED);
        others.push(format!("(and {} fields that the agent left as they were)", count - others.len()));
    }
    lines.append(&mut others);
    lines
}

/// Secret fields are only said to be filled.
fn sent_values(target: &Target) -> Vec<String> {
    let snapshot = &target.element.reading.snapshot;
    let formless = FormFacts::default();
    let form = target.facts.form.as_ref().unwrap_or(&formless);
    let is_listed = |ix: &usize| form.fields.iter().any(|field| field.label == *snapshot[*ix].name);
    let fields: Vec<usize> = match snapshot.enclosing(target.element.ix, |above| above.is_form()) {
        Some(region) => snapshot.inside(region).collect(),
        None if target.facts.form.is_none() => around(target),
        None => snapshot.all().filter(|&ix| snapshot[ix].is_field()).filter(is_listed).collect(),
    };
    // A drawn select shows its choice in its own way, so the native one behind it is asked.
    let selects = form.fields.iter().filter(|field| field.kind == "select");
    let is_select =
        |ix: usize| selects.clone().any(|field| !field.label.is_empty() && field.label == *snapshot[ix].name);
    let chosen = selects.clone().filter(|field| !field.chosen.is_empty()).map(|field| {
        let name = if field.label.is_empty() { &field.name } else { field.label.trim_end_matches([':', '*', ' ']) };
        format!("{} = {}", clip(name, 80), field.chosen)
    });
    let is_own = |&ix: &usize| {
        snapshot[ix].is_field()
            && (target.facts.form.is_none() || snapshot[ix].extra().options.is_empty())
            && !is_select(ix)
    };
    let visible = fields.into_iter().filter(is_own).filter_map(|ix| {
        let node = &snapshot[ix];
        let value = match node.value.as_deref() {
            _ if node.has(Flags::FILLED) => crate::policy::MASK,
            _ if node.has(Flags::CHECKED) => "checked",
            value => value.filter(|value| !value.is_empty())?,
        };
        Some(format!("{} = {}", snapshot.field_label(ix), value.replace('\n', " ")))
    });
    let is_token = |name: &str| {
        ["csrf", "xsrf", "token", "nonce", "viewstate"].iter().any(|word| name.to_lowercase().contains(word))
    };
    let hidden =
        form.fields.iter().filter(|field| field.kind == "hidden" && !field.value.is_empty() && !is_token(&field.name));
    visible
        .chain(chosen)
        .chain(hidden.map(|field| match record_with_id(snapshot, field) {
            Some(record) => format!("{} = {} ({record})", field.name, field.value),
            None => format!("{} = {} (hidden)", field.name, clip(&field.value, 100)),
        }))
        .collect()
}

/// A bulk form holds ids, and its page links to their records.
fn record_with_id(snapshot: &Snapshot, field: &FieldFacts) -> Option<String> {
    let ending = field.name.trim_end_matches("[]").ends_with("ids").then(|| format!("/{}", field.value))?;
    let link = snapshot
        .all()
        .find(|&ix| snapshot[ix].is_link() && snapshot[ix].value.as_deref().is_some_and(|it| it.ends_with(&ending)))?;
    let record = snapshot.enclosing(link, |above| above.is_record()).unwrap_or(link);
    Some(clip(&snapshot.text(snapshot.span(record), 200), 80).into_owned())
}

/// Without a form: its dialog, or else the nearest part of the page that has a filled field.
fn around(target: &Target) -> Vec<usize> {
    let (snapshot, ix) = (&target.element.reading.snapshot, target.element.ix);
    let is_filled =
        |ix: usize| snapshot[ix].is_field() && snapshot[ix].value.as_deref().is_some_and(|it| !it.is_empty());
    let mut parts = snapshot.ancestors(ix).take_while(|&above| snapshot.span(above).len() <= MAX_FORMLESS_NODES);
    let nearest = || parts.find(|&above| snapshot[above].kind == Kind::Row || snapshot.inside(above).any(is_filled));
    let whole = Some(snapshot.all()).filter(|all| all.len() <= MAX_FORMLESS_NODES);
    let part = snapshot.enclosing(ix, |above| above.is_dialog()).or_else(nearest).map(|part| snapshot.inside(part));
    part.or(whole).into_iter().flatten().filter(|&other| other != ix).collect()
}

/// Whether what a person was shown still holds. A countdown may run on.
pub(in crate::interaction) fn is_unchanged(seen: &Target, now: &Target) -> bool {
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
