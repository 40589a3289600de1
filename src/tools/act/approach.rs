//! The first net: gets within reach of a target, judges it, asks if need be, and checks it again just before acting.

use std::sync::Arc;

use tokio::time::Instant;
use url::Url;

use crate::browser::{Approach, ElementFacts, Expected, Point, Prepared, Problem};
use crate::config::GateClass;
use crate::model::text::{clip, fold};
use crate::model::{Flags, Kind};
use crate::policy::classify::{self, ActionFacts, ActionKind, Finding};
use crate::policy::{Activity, PageText, Permit, Request};
use crate::refs::Phrase;
use crate::tools::frame::prelude::*;

/// Long enough for a spinner to go or a panel to slide in, and short enough to be a quick refusal.
const PATIENCE: Duration = Duration::from_millis(700);
const RETRY_INTERVAL: Duration = Duration::from_millis(50);
const MAX_REDRAWS: u32 = 12;

/// What is about to be done to a target.
pub struct Gesture {
    pub approach: Approach,
    pub activity: Activity,
    /// `None` for input that activates nothing by itself, such as typing or hovering.
    pub activates: Option<ActionKind>,
    pub key: String,
    /// For the prompt: "click".
    pub verb: &'static str,
    pub classes: Vec<GateClass>,
    pub values: PageText,
}

impl Gesture {
    pub fn new(approach: Approach, activity: Activity, activates: Option<ActionKind>, verb: &'static str) -> Self {
        Self {
            approach,
            activity,
            activates,
            key: String::new(),
            verb,
            classes: Vec::new(),
            values: PageText::default(),
        }
    }
}

/// A target that is within reach.
pub struct Reached {
    pub target: Target,
    pub expected: Expected,
    pub point: Point,
    pub facts: ElementFacts,
}

pub async fn again(call: &Call, target: &Target) -> Result<Target> {
    call.locate_again(&target.handle().into(), Purpose::Press).await
}

pub async fn reach(call: &Call, mut target: Target, approach: Approach) -> Result<Reached> {
    let tab = call.tab();
    let (started, mut redraws) = (Instant::now(), 0);
    target.handle();
    loop {
        if target.node().has(Flags::CROSS_ORIGIN) {
            return Err(Error::new(
                Code::UnsupportedContent,
                "That frame belongs to another origin, and is never entered.",
            )
            .because(Reason::CrossOrigin));
        }
        let expected = expectation(&target);
        let mut prepared = tab.unless_dialog(tab.page.prepare(&expected, approach)).await?;
        if approach == Approach::Keys && is_behind_modal(&target) {
            prepared.problem = Some(Problem::Covered);
        }
        match prepared.problem {
            None => {
                return Ok(Reached {
                    target,
                    expected,
                    point: prepared.point.unwrap_or(Point { x: 0.0, y: 0.0 }),
                    facts: prepared.facts,
                });
            }
            Some(Problem::Changed) if redraws < MAX_REDRAWS => redraws += 1,
            Some(Problem::Changed) => return Err(restless(&target)),
            Some(_) if started.elapsed() < PATIENCE => tokio::time::sleep(RETRY_INTERVAL).await,
            Some(_) => return Err(obstacle(&target, &prepared)),
        }
        target = again(call, &target).await?;
    }
}

pub fn restless(target: &Target) -> Error {
    Error::new(Code::TargetChanged, "The page keeps redrawing under the target, so nothing was done.")
        .because(Reason::Restless)
        .retryable()
        .page_text(target.line())
}

fn expectation(target: &Target) -> Expected {
    let (snapshot, anchor) =
        (&target.reading.snapshot, target.reading.refs.anchor_of(target.handle()).unwrap_or_default());
    let row = anchor
        .row_node(snapshot, &target.reading.refs.surroundings, target.ix)
        .filter(|&row| !matches!(snapshot[row].kind, Kind::Frame));
    // Only words that the row itself shows can be looked for in it.
    let pieces = row
        .into_iter()
        .flat_map(|row| snapshot.inside(row).take(400))
        .filter(|&ix| snapshot[ix].kind == Kind::Text || snapshot[ix].is_link());
    let shown = fold(&pieces.map(|ix| clip(snapshot.own_words(ix), 200)).collect::<Vec<_>>().join(" "));
    let is_shown = |token: &String| {
        shown.match_indices(token.as_str()).any(|(at, _)| !shown[at + token.len()..].starts_with(char::is_alphabetic))
    };
    Expected {
        id: target.node().id,
        row: row.map(|row| snapshot[row].id),
        tokens: anchor.row_tokens().into_iter().filter(is_shown).collect(),
    }
}

/// The keyboard can reach a field behind a dialog, but a person cannot.
fn is_behind_modal(target: &Target) -> bool {
    let snapshot = &target.reading.snapshot;
    let is_modal = |ix| snapshot[ix].has(Flags::MODAL);
    let inside = is_modal(target.ix) || snapshot.enclosing(target.ix, |above| above.has(Flags::COVER)).is_some();
    !inside && !target.node().has(Flags::FOCUSED) && snapshot.all().any(is_modal)
}

fn obstacle(target: &Target, prepared: &Prepared) -> Error {
    let snapshot = &target.reading.snapshot;
    let refusal = match prepared.problem {
        Some(Problem::Disabled) => {
            Error::new(Code::ValidationFailed, "The target is disabled, so nothing was done.").because(Reason::Disabled)
        }
        Some(Problem::Covered) => {
            let parts: Vec<_> = prepared.by.iter().filter_map(|&id| snapshot.by_id(id)).collect();
            let is_cover = |ix: &usize| snapshot[*ix].has(Flags::COVER);
            let modal = || snapshot.all().find(|&ix| snapshot[ix].has(Flags::MODAL));
            let cover = parts.iter().copied().find(is_cover).or_else(modal).or(parts.first().copied());
            let refusal = Error::new(
                Code::ModalBlocked,
                "The target is covered by something else, so nothing was done. Deal with that first.",
            )
            .because(Reason::Covered);
            let Some(cover) = cover else {
                return refusal.page_text(format!("{}\ncovered by an element without text", target.line()));
            };
            let controls = snapshot
                .inside(cover)
                .filter(|&ix| snapshot[ix].kind == Kind::Control && !snapshot[ix].is_link())
                .take(5);
            let controls: String = controls.map(|ix| format!("\n {}", target.reading.line(ix))).collect();
            let hint = format!(r#"get_page_view(location="{}")"#, target.reading.name(cover));
            return refusal.hint(hint).page_text(format!(
                "{}\ncovered by {}{controls}",
                target.line(),
                target.reading.line(cover)
            ));
        }
        _ => Error::new(
            Code::ValidationFailed,
            "No point of the target can be brought under the pointer, so nothing was done.",
        )
        .because(Reason::Unreachable),
    };
    refusal.page_text(target.line())
}

/// Reaches the target and gets the permit for a gesture. `seen` is what an earlier try was allowed on.
pub async fn clear(
    call: &Call,
    target: Target,
    gesture: &Gesture,
    seen: Option<(&Reached, Arc<Permit>)>,
) -> Result<(Reached, Arc<Permit>)> {
    let reached = reach(call, target, gesture.approach).await?;
    let (request, finding) = judge(call, &reached, gesture)?;
    if let Some((_, permit)) = seen.filter(|(seen, _)| is_unchanged(seen, &reached)) {
        return Ok((reached, permit));
    }
    let (asks, offlist) = (call.would_ask(&request), request.classes.contains(&GateClass::NavigationOfflist));
    if asks {
        call.tab().page.release_guard().await?;
    }
    let mut values = gesture.values.clone();
    if gesture.activates.is_some() {
        values.push_line(sent_values(&reached).join("\n"));
    }
    let verb = if gesture.activates.is_some() && reached.facts.submits { "submit a form" } else { gesture.verb };
    let intent = Intent::new(request, verb).target(describe(&reached)).values(values);
    let permit = call.authorise(Intent { reason: finding.map(|finding| finding.reason), ..intent }).await?;
    if let (true, Ok(link)) = (offlist, Url::parse(&reached.facts.href)) {
        call.session().reach.open(&link, &permit);
    }
    if !asks {
        return Ok((reached, permit));
    }
    let swapped = |now: String| {
        let message = "The target or its form changed while the person was asked, so nothing was done.";
        Error::new(Code::TargetChanged, message).because(Reason::Swapped).page_text(now)
    };
    let target = match again(call, &reached.target).await {
        Err(error) if matches!(error.code, Code::StaleAnchor | Code::TargetChanged) => {
            return Err(swapped(error.page_text.unwrap_or_default().into()));
        }
        outcome => outcome?,
    };
    let now = reach(call, target, gesture.approach).await?;
    if !is_unchanged(&reached, &now) {
        call.tab().page.release_guard().await?;
        return Err(swapped(format!("now: {}", now.target.line())));
    }
    Ok((now, permit))
}

fn judge(call: &Call, reached: &Reached, gesture: &Gesture) -> Result<(Request, Option<Finding>)> {
    let finding = gesture.activates.and_then(|kind| classify::action(&action_facts(reached, kind, &gesture.key)));
    let link = Url::parse(&reached.facts.href)
        .ok()
        .filter(|link| gesture.activates.is_some() && link.scheme().starts_with("http"));
    let offlist = link
        .map(|link| call.session().reach.check_navigation(&link).map_err(|error| error.page_text(link.as_str())))
        .transpose()?;
    let request = Request::new(gesture.activity, &call.tab().url()).with(gesture.classes.iter().copied());
    Ok((request.with(finding.map(|finding| finding.class)).with(offlist.flatten()), finding))
}

pub fn action_facts(reached: &Reached, kind: ActionKind, key: &str) -> ActionFacts {
    let (snapshot, facts) = (&reached.target.reading.snapshot, reached.facts.clone());
    let control =
        snapshot.by_id(facts.control).filter(|&ix| snapshot[ix].kind == Kind::Control).unwrap_or(reached.target.ix);
    let name = snapshot.identity_name(control);
    ActionFacts {
        kind,
        key: key.to_owned(),
        role: snapshot[control].role.to_string(),
        label: if facts.text.is_empty() || facts.text == name || snapshot[control].is_field() {
            name.to_owned()
        } else {
            format!("{name}\n{}", facts.text)
        },
        ..facts.into()
    }
}

fn describe(reached: &Reached) -> String {
    let ElementFacts { heading, dialog, href, form, submits, .. } = &reached.facts;
    let snapshot = &reached.target.reading.snapshot;
    let row = reached.expected.row.and_then(|id| snapshot.by_id(id)).filter(|_| dialog.is_empty());
    let row = &row.map(|row| snapshot.text(snapshot.span(row), 1200)).unwrap_or_default();
    let mut lines = vec![crate::render::describe::node(snapshot, reached.target.ix)];
    lines.extend(
        [("row", row), ("under", heading), ("in", dialog), ("links to", href)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(how, text)| format!("{how}: {}", clip(text, 300))),
    );
    lines.extend(
        // Without an address or a method of its own, a form is most likely sent by a script.
        form.iter()
            .filter(|form| *submits && (form.method != "get" || form.action != reached.facts.frame_url))
            .map(|form| format!("sends: {} {}", form.method.to_uppercase(), form.action)),
    );
    lines.join("\n")
}

/// What the target's form holds. Secret fields are only said to be filled.
fn sent_values(reached: &Reached) -> Vec<String> {
    let snapshot = &reached.target.reading.snapshot;
    let Some(form) = &reached.facts.form else { return Vec::new() };
    let is_listed = |ix: &usize| form.fields.iter().any(|field| field.label == *snapshot[*ix].name);
    let fields: Vec<usize> = match snapshot.enclosing(reached.target.ix, |above| above.is_form()) {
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
fn is_unchanged(seen: &Reached, now: &Reached) -> bool {
    let (was, is) = (&seen.facts, &now.facts);
    let row = |reached: &Reached| {
        let snapshot = &reached.target.reading.snapshot;
        let holder = reached
            .expected
            .row
            .and_then(|id| snapshot.by_id(id))
            .or(snapshot.enclosing(reached.target.ix, |above| above.is_form()));
        holder.map(|holder| snapshot.text(snapshot.span(holder), 2000)).unwrap_or_default()
    };
    let words = [(&was.text, &is.text), (&was.heading, &is.heading), (&was.dialog, &is.dialog)];
    (&was.href, &was.method, was.submits, &was.form, &was.frame_url)
        == (&is.href, &is.method, is.submits, &is.form, &is.frame_url)
        && words.iter().all(|(was, is)| Phrase::say_the_same(was, is))
        && Phrase::say_the_same(&seen.target.node().name, &now.target.node().name)
        && Phrase::say_the_same(&row(seen), &row(now))
        && sent_values(seen) == sent_values(now)
}
