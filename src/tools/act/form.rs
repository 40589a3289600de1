//! `fill_form`.

use serde_json::{Map, Value};

use super::approach::{self, action_facts, again};
use super::choosing::as_switch;
use super::typing::{Entry, control_in};
use super::{Hands, acts};
use crate::browser::Approach;
use crate::config::GateClass;
use crate::model::{Flags, Handle, NodeIx};
use crate::policy::classify::{self, ActionKind};
use crate::policy::{Activity, Request};
use crate::tools::frame::prelude::*;

const MAX_FIELDS: usize = 100;
const EXAMPLE: &str = r#"fill_form(fields=[{"label":"City","value":"Oslo"}])"#;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Each {ref|label|name|css, value|secret_ref}. value: text, an option's label, true/false, or a list
    fields: Vec<Map<String, Value>>,
    /// The form to look in
    location: Option<Location>,
    submit: Option<bool>,
}

struct Field {
    location: Location,
    /// One, except for a multiple choice.
    values: Vec<String>,
    secret_ref: Option<String>,
}

pub fn fill_form() -> Tool {
    let description = "Set several fields in order: text, selects, checkboxes, radios, dates, sliders, editors. Stops at the first that fails.";
    Tool::new(acts("fill_form", description), run)
}

async fn run(call: Call, arguments: Arguments) -> Result<Reply> {
    let fields = parse_fields(arguments.fields, arguments.location.as_ref())
        .map_err(|problem| Error::bad_params(problem).hint(EXAMPLE))?;
    let submit = arguments.submit == Some(true);
    let mut hands = Hands::new(&call, call.read().await?);
    let work = async {
        let numbered = |index: usize, done: usize| {
            let total = fields.len();
            move |mut error: Error| {
                let state = if done == 0 {
                    "No other field was filled".to_owned()
                } else {
                    format!("The {done} before it were filled, the rest were not")
                };
                error.message = format!(
                    "Field {} of {total}: {} {state}{}.",
                    index + 1,
                    error.message,
                    if submit { ", and nothing was submitted" } else { "" }
                );
                error
            }
        };
        // What can be refused is refused before anything is typed. A field may appear only once an earlier one is set.
        let (mut planned, mut class) = (Vec::new(), None);
        for (index, field) in fields.iter().enumerate() {
            let target = match call.locate_again(&field.location, Purpose::Fill).await {
                Err(error) if index > 0 && error.code == Code::NotFound && field.location.handle.is_none() => continue,
                outcome => control_in(outcome.map_err(numbered(index, 0))?),
            };
            let entry = field.entry(&call, &target).map_err(numbered(index, 0))?;
            class = class.or(entry.class());
            planned.push((target.clone(), entry.shown(&target)));
        }
        ask_once(&call, &planned, class, submit).await?;
        let mut filled: Vec<Handle> = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let setting = async {
                let target = match call.locate(&field.location, Purpose::Fill).await {
                    Err(error) if error.code == Code::NotFound => {
                        hands.settled().await.and(call.locate(&field.location, Purpose::Fill).await)
                    }
                    outcome => outcome,
                };
                let target = control_in(target?);
                filled.push(target.handle());
                hands.set(target, &field.values, field.secret_ref.clone()).await
            };
            setting.await.map_err(numbered(index, index))?;
        }
        if submit {
            let reading = hands.settled().await?;
            let last = filled.iter().rev().find_map(|&handle| reading.refs.resolve(&reading.snapshot, handle).ok());
            let last = last.ok_or_else(|| {
                Error::new(
                    Code::StaleAnchor,
                    "The fields were filled, and then their form went; nothing was submitted.",
                )
            })?;
            hands.submit(&Target { reading, ix: last }).await?;
        }
        Ok(())
    };
    let work = work.await;
    Ok(hands.finish_after(work).await?.with("filled", fields.len()))
}

/// One entry for each field: {"City": "Oslo"} is read as labels and their values.
pub fn spelled_out(given: Vec<Map<String, Value>>) -> Vec<Map<String, Value>> {
    let has_value =
        |field: &Map<String, Value>| ["value", "secret_ref", "checked"].iter().any(|key| field.contains_key(*key));
    let by_label = |(label, value): (String, Value)| {
        let key = if label.parse::<Handle>().is_ok() { "ref" } else { "label" };
        Map::from_iter([(key.to_owned(), label.into()), ("value".to_owned(), value)])
    };
    let is_plain = |field: &Map<String, Value>| {
        !has_value(field)
            && Location::parse(&field.clone().into()).is_err()
            && !field.contains_key("ref")
            && !field.contains_key("location")
    };
    given
        .into_iter()
        .flat_map(|field| if is_plain(&field) { field.into_iter().map(by_label).collect() } else { vec![field] })
        .collect()
}

fn parse_fields(given: Vec<Map<String, Value>>, form: Option<&Location>) -> Result<Vec<Field>, String> {
    let given = spelled_out(given);
    if !(1..=MAX_FIELDS).contains(&given.len()) {
        return Err(format!("`fields` holds from 1 to {MAX_FIELDS} fields."));
    }
    let parse = |(index, mut field): (usize, Map<String, Value>)| {
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut take = |key: &str| field.shift_remove(key).filter(|value| !value.is_null());
        let (value, secret_ref) =
            (take("value").or(take("checked")), take("secret_ref").map(text).filter(|name| !name.is_empty()));
        let values = match value {
            None if secret_ref.is_none() => {
                return Err(format!("Field {} needs a `value` or a `secret_ref`.", index + 1));
            }
            Some(Value::Array(values)) => values.into_iter().map(text).collect(),
            value => value.into_iter().map(text).collect(),
        };
        let described = take("location").unwrap_or(field.into());
        let mut location = Location::parse(&described).map_err(|problem| format!("Field {}: {problem}.", index + 1))?;
        location.within = location.within.or_else(|| form.cloned().map(Box::new));
        Ok(Field { location, values, secret_ref })
    };
    given.into_iter().enumerate().map(parse).collect()
}

impl Field {
    fn entry(&self, call: &Call, target: &Target) -> Result<Entry> {
        Entry::new(call, target, Some(self.values.join(", ")), self.secret_ref.clone())
    }
}

/// If filling needs a person's yes, asks now for all of the call, its submission included. Returns the first field, found afresh.
pub async fn ask_once(
    call: &Call,
    fields: &[(Target, String)],
    class: Option<GateClass>,
    submits: bool,
) -> Result<Target> {
    let request = Request::new(Activity::Fill, &call.tab().url()).with(class);
    let (first, last) = (&fields[0].0, &fields[fields.len() - 1].0);
    if !call.would_ask(&request) {
        return Ok(first.clone());
    }
    first.handle();
    let before = approach::reach(call, last.clone(), Approach::Keys).await?;
    let mut facts = action_facts(&before, ActionKind::Submit, "");
    facts.form.iter_mut().flat_map(|form| &mut form.fields).for_each(|field| field.filled |= field.is_password());
    let finding = classify::action(&facts).filter(|_| submits);
    let destination = facts.form.as_ref().map(|form| format!("{} {}", form.method.to_uppercase(), form.action));
    let intent = Intent::new(
        request.with(finding.map(|finding| finding.class)),
        if submits { "fill in and submit a form" } else { "fill in a form" },
    );
    let intent = intent.target([facts.heading.clone(), destination.clone().unwrap_or_default()].join("\n").trim());
    call.authorise(intent.values(fields.iter().map(|(_, shown)| shown.as_str()).collect::<Vec<_>>().join("\n")))
        .await?;
    let now = approach::reach(call, again(call, &before.target).await?, Approach::Keys).await?;
    if now.facts.form != before.facts.form {
        return Err(Error::new(
            Code::TargetChanged,
            "The form changed while the person was asked, so nothing was done.",
        )
        .because(Reason::Swapped));
    }
    again(call, first).await
}

impl Hands {
    /// Gives any kind of control a value.
    pub(super) async fn set(&mut self, target: Target, values: &[String], secret_ref: Option<String>) -> Result<()> {
        let (node, snapshot) = (target.node().clone(), &target.reading.snapshot);
        let value = values.join(", ");
        let checkables = |range: std::ops::Range<NodeIx>| -> Vec<NodeIx> {
            range.filter(|&ix| snapshot[ix].is_checkable()).collect()
        };
        let members = checkables(snapshot.inside(target.ix));
        match &*node.role {
            _ if secret_ref.is_some() => {
                self.enter_text(target.clone(), &Entry::new(&self.call, &target, Some(value), secret_ref)?).await
            }
            _ if node.extra().input_type == "file" => {
                Err(Error::bad_params("A file input is set by upload_file, in the files pack.")
                    .page_text(target.line()))
            }
            _ if node.is_checkable() => {
                match as_switch(&value).filter(|on| *on || &*node.role != "radio" || value == "false") {
                    Some(wanted) => self.set_checked(target, wanted).await,
                    None if &*node.role == "radio" => {
                        let group = snapshot
                            .ancestors(target.ix)
                            .map(|above| checkables(snapshot.inside(above)))
                            .find(|group| group.len() > 1);
                        let radios: Vec<NodeIx> = group
                            .unwrap_or(vec![target.ix])
                            .into_iter()
                            .filter(|&ix| &*snapshot[ix].role == "radio")
                            .collect();
                        self.choose_in_group(&target, &radios, values).await
                    }
                    None => Err(Error::bad_params("A checkbox takes true or false.").page_text(target.line())),
                }
            }
            "combobox" | "listbox" if !node.extra().options.is_empty() => self.select_native(target, values).await,
            "slider" | "spinbutton" if !node.has(Flags::EDITABLE) => self.step_to(target, &value).await,
            "combobox" | "listbox" | "button" | "clickable"
                if node.is_field() || node.has(Flags::EXPANDED | Flags::COLLAPSED) || &*node.role == "clickable" =>
            {
                self.select_drawn(target, values).await
            }
            _ if !members.is_empty() => self.choose_in_group(&target, &members, values).await,
            role => {
                self.enter_text(target.clone(), &Entry::new(&self.call, &target, Some(value), None)?).await?;
                // Text is left as it is, for the suggestions that it may have opened.
                if role == "spinbutton" { self.commit_field().await } else { Ok(()) }
            }
        }
    }
}
