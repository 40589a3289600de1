//! What a person is shown of a target before they allow an action on it, and whether that still holds.

use crate::browser::ElementFacts;
use crate::interaction::aiming::target::Target;
use crate::interaction::intent::Control;
use crate::model::text::clip;
use crate::model::{Flags, Kind};
use crate::policy::classify::FormFacts;
use crate::refs::Phrase;

const MAX_FORMLESS_NODES: usize = 300;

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
    let parts =
        [("sends", &sends), ("links to", href), ("in", dialog)].into_iter().filter(|(_, text)| !text.is_empty());
    let element = crate::render::describe::node(&target.element.reading.snapshot, target.element.ix);
    parts.fold(element, |line, (how, text)| format!("{line}; {how}: {}", clip(text, 300)))
}

/// What the target's form holds. Secret fields are only said to be filled.
pub(in crate::interaction) fn sent_values(target: &Target) -> Vec<String> {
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
        let name = if field.label.is_empty() { &field.name } else { field.label.trim_end_matches(':') };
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
