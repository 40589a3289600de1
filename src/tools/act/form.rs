//! `fill_form`.

use serde_json::{Map, Value};

use super::keyboard::TextFormat;
use super::submit;
use crate::interaction::{Entry, Format, Interaction, Submit, ambiguous};
use crate::model::form_fields::spelled_out;
use crate::model::text::fold;
use crate::tools::prelude::*;

const MAX_FIELDS: usize = 100;
const EXAMPLE: &str = r#"fill_form(fields=[{"label":"City","value":"Oslo"}])"#;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Each {ref|label|name|css, value|secret_ref, format?}. value: text, an option's label, true/false, or a list
    fields: Vec<Map<String, Value>>,
    /// The form to look in
    location: Option<Location>,
    /// true, or a button's name
    #[schemars(with = "Option<String>")]
    submit: Option<Value>,
    #[expect(dead_code, reason = "the pipeline reads it")]
    read: Option<bool>,
}

struct Field {
    location: Location,
    /// One, except for a multiple choice.
    values: Vec<String>,
    secret_ref: Option<String>,
    format: Format,
    is_list: bool,
    is_exact: bool,
}

pub fn fill_form() -> Tool {
    let spec = Spec { name: "fill_form".into(), pack: Pack::Lite, effect: Effect::Acts, gate: Gate::ByTarget, needs: needs::Page, dialogs: Dialogs::Block, timeout: Duration::from_secs(58), description: "Set several fields in order: text, selects, checkboxes, radios, dates, sliders, editors. Stops at the first that fails.".into() };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let fields = parse_fields(arguments.fields, arguments.location.as_ref())
        .map_err(|problem| Error::bad_params(problem).hint(EXAMPLE))?;
    let how = submit::requested(arguments.submit);
    let submit = how.is_some();
    let mut interaction = Interaction::new(call.actor(), call.read().await?);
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
            let target = match call.actor().locate_again(&field.location, Purpose::Fill).await {
                Err(error) if index > 0 && error.code == Code::NotFound && field.location.handle.is_none() => continue,
                outcome => outcome.map_err(numbered(index, 0))?.control(),
            };
            let entry = field.entry(&call, &target).map_err(numbered(index, 0))?;
            class = class.or(entry.class());
            planned.push((target.clone(), entry.shown(&target)));
        }
        call.actor().ask_once(&planned, class, submit).await?;
        let mut filled: Vec<Element> = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let setting = async {
                let target = match call.locate(&field.location, Purpose::Fill).await {
                    Err(error) if error.code == Code::NotFound => {
                        interaction.settled().await.and(call.locate(&field.location, Purpose::Fill).await)
                    }
                    outcome => outcome,
                };
                let target = target?.control();
                filled.push(target.clone());
                interaction.write(target.clone(), &field.entry(&call, &target)?).await
            };
            setting.await.map_err(numbered(index, index))?;
            call.note_filled(index + 1);
        }
        if let Some(how) = &how {
            let reading = interaction.settled().await?;
            let is_there = |field: &&Element| reading.refs.resolve(&reading.snapshot, field.handle()).is_ok();
            let last = filled.iter().rev().find(is_there).unwrap_or(&filled[filled.len() - 1]);
            interaction.submit(last, how, filled.len() == 1).await?;
        }
        Ok(())
    };
    let work = work.await;
    let stopped_early = work.is_err();
    let outcome = interaction.finish(work).await;
    // Else the page took a value back, and which one is not known here.
    if !stopped_early && outcome.as_ref().is_err_and(|error| error.code == Code::ValidationFailed) {
        call.note_filled(0);
    }
    Ok(Reply::from(outcome?).with("filled", fields.len()))
}

pub async fn fill_one(call: &PageCall, field: Element, value: String, how: Option<Submit>) -> Result<Reply> {
    let mut entry = Entry::new(call.actor(), &field, Some(vec![value]), None)?;
    entry.fills = true;
    let field = call.actor().ask_once(&[(field.clone(), entry.shown(&field))], None, how.is_some()).await?;
    let mut interaction = Interaction::new(call.actor(), field.reading.clone());
    let mut work = interaction.write(field.clone(), &entry).await;
    if let (Ok(()), Some(how)) = (&work, how) {
        work = interaction.submit(&field, &how, true).await;
    }
    interaction.finish(work).await.map(Reply::from)
}

/// For a click on an option of a native select, which is no element of the page. `missing` is the click's refusal.
pub async fn choose_option(call: &PageCall, location: &Location, missing: Error) -> Result<Reply> {
    let name = location.name.as_ref().or(location.text.as_ref());
    let Some(name) = name.filter(|_| location.role.as_deref().is_none_or(|role| role == "option")) else {
        return Err(missing);
    };
    let selects = Location { role: Some("select".into()), within: location.within.clone(), ..Location::default() };
    let (reading, mut found) = call.actor().locate_all(&selects).await?;
    found.retain(|&ix| reading.snapshot[ix].extra().options.iter().any(|label| fold(label) == fold(name)));
    match found[..] {
        [] => Err(missing),
        [ix] => fill_one(call, Element { reading, ix }, name.clone(), None).await,
        _ => Err(ambiguous(&reading, &found)),
    }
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
        let is_list = value.as_ref().is_some_and(Value::is_array);
        let values = match value {
            None if secret_ref.is_none() => {
                return Err(format!("Field {} needs a `value` or a `secret_ref`.", index + 1));
            }
            Some(Value::Array(values)) => values.into_iter().map(text).collect(),
            value => value.into_iter().map(text).collect(),
        };
        let format =
            take("format").map(|format| serde_json::from_value::<TextFormat>(text(format).to_lowercase().into()));
        let format =
            format.transpose().map_err(|_| format!("Field {}: `format` is text, markdown or paste.", index + 1))?;
        let is_exact = match take("match").map(|how| text(how).to_lowercase()).as_deref() {
            None => false,
            Some("exact") => true,
            Some(_) => return Err(format!("Field {}: `match` can only be \"exact\".", index + 1)),
        };
        let described = take("location").unwrap_or(field.into());
        let mut location = Location::parse(&described).map_err(|problem| format!("Field {}: {problem}.", index + 1))?;
        location.within = location.within.or_else(|| form.cloned().map(Box::new));
        Ok(Field {
            location,
            values,
            secret_ref,
            is_list,
            is_exact,
            format: format.map(Format::from).unwrap_or_default(),
        })
    };
    given.into_iter().enumerate().map(parse).collect()
}

impl Field {
    fn entry(&self, call: &PageCall, target: &Element) -> Result<Entry> {
        let mut entry = Entry::new(call.actor(), target, Some(self.values.clone()), self.secret_ref.clone())?;
        (entry.fills, entry.format, entry.is_list) = (true, self.format, self.is_list);
        entry.is_exact = self.is_exact;
        Ok(entry)
    }
}
