//! `type_text` and `press_keys`.

use super::submit;
use crate::interaction::{Entry, Format, Interaction, Place, keys};
use crate::tools::prelude::*;

const MAX_DELAY_MS: u64 = 1000;
const MAX_PRESSES: usize = 200;

#[derive(Deserialize, JsonSchema, Default)]
pub struct Typing {
    /// Default: the focused field
    pub location: Option<Location>,
    pub text: Option<String>,
    /// A secret's name, for passwords
    pub secret_ref: Option<String>,
    /// Replace the content instead of adding to it
    pub clear_first: Option<bool>,
    /// Only these words of it; the rest keeps its format
    pub replace: Option<String>,
    /// Insert before these words
    pub before: Option<String>,
    pub after: Option<String>,
    pub press_enter: Option<bool>,
    /// Then submit its form: true, or a button's name
    #[schemars(with = "Option<String>")]
    pub submit: Option<serde_json::Value>,
    /// Between keys
    pub delay_ms: Option<u64>,
    pub format: Option<TextFormat>,
    #[expect(dead_code, reason = "the pipeline reads it")]
    pub(crate) read: Option<bool>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub enum TextFormat {
    Text,
    Markdown,
    Paste,
}

impl From<TextFormat> for Format {
    fn from(format: TextFormat) -> Self {
        match format {
            TextFormat::Text => Self::Text,
            TextFormat::Markdown => Self::Markdown,
            TextFormat::Paste => Self::Paste,
        }
    }
}

impl Typing {
    fn place(&self) -> Result<Option<Place>> {
        let given = |words: &Option<String>| words.clone().filter(|words| !words.is_empty());
        let places = [
            given(&self.replace).map(Place::Replacing),
            given(&self.before).map(Place::Before),
            given(&self.after).map(Place::After),
        ];
        let mut places = places.into_iter().flatten();
        match (places.next(), places.next()) {
            (Some(_), Some(_)) => Err(Error::bad_params("Give one of `replace`, `before` and `after`.")),
            (Some(_), _) if self.clear_first == Some(true) || self.secret_ref.is_some() => Err(Error::bad_params(
                "`replace`, `before` and `after` go with neither `clear_first` nor `secret_ref`.",
            )),
            (place, _) => Ok(place),
        }
    }
}

pub fn type_text() -> Tool {
    let spec = Spec {
        name: "type_text".into(),
        pack: Pack::Lite,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(58),
        description: "Type into a field or an editor, and check that it kept the text.".into(),
    };
    Tool::new(spec, |call: PageCall, arguments: Typing| async move {
        let place = arguments.place()?;
        let target = match (&arguments.location, place.as_ref().and_then(Place::words)) {
            (location, Some(words)) => {
                let within = match location {
                    Some(location) => Some(call.actor().locate_again(location, Purpose::Fill).await?),
                    None => None,
                };
                let within =
                    within.map(|part| Some(part.clone().field()).filter(|it| it.node().is_field()).unwrap_or(part));
                let field = call.actor().occurrence(within.as_ref(), words).await?.field;
                call.actor().record(&field);
                field
            }
            (Some(location), None) => call.locate(location, Purpose::Fill).await?,
            (None, None) => call
                .actor()
                .focused()
                .await?
                .inspect(|target| call.actor().record(target))
                .ok_or_else(|| Error::bad_params("No field has the focus, so type_text needs a `location`."))?,
        };
        type_into(&call, target, arguments).await
    })
}

fn delay(milliseconds: Option<u64>) -> Result<Option<Duration>> {
    if milliseconds.is_some_and(|delay| delay > MAX_DELAY_MS) {
        return Err(Error::bad_params(format!("`delay_ms` is at most {MAX_DELAY_MS}.")));
    }
    Ok(milliseconds.filter(|delay| *delay > 0).map(Duration::from_millis))
}

pub async fn type_into(call: &PageCall, target: Element, arguments: Typing) -> Result<Reply> {
    let (field, place) = (target.field(), arguments.place()?);
    let mut entry = Entry::new(call.actor(), &field, arguments.text.map(|text| vec![text]), arguments.secret_ref)?;
    entry.replace = arguments.clear_first.unwrap_or(entry.class().is_some());
    let has_caret =
        call.tab().document().caret_in == Some(field.node().id) && field.node().has(crate::model::Flags::FOCUSED);
    entry.place = place.or((has_caret && !entry.replace).then_some(Place::Caret));
    entry.delay = delay(arguments.delay_ms)?;
    entry.format = arguments.format.map(Format::from).unwrap_or_default();
    let (enter, submit) = (arguments.press_enter == Some(true), submit::requested(arguments.submit));
    let mut interaction = Interaction::new(call.actor(), field.reading.clone());
    let work = async {
        let field = call
            .actor()
            .ask_once(&[(field.clone(), entry.shown(&field))], entry.class(), enter || submit.is_some())
            .await?;
        interaction.write(field.clone(), &entry).await?;
        if let Some(how) = &submit {
            interaction.submit(&field, how, true).await?;
        } else if enter {
            interaction.press_enter(&field).await?;
        }
        Ok(())
    };
    let work = work.await;
    interaction.finish(work).await.map(Reply::from)
}

#[derive(Deserialize, JsonSchema)]
struct Pressing {
    /// Such as "Enter" or "Control+a Backspace"
    #[schemars(with = "String")]
    keys: serde_json::Value,
    /// Default: whatever has the focus
    location: Option<Location>,
    repeat: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    delay_ms: Option<u64>,
    #[expect(dead_code, reason = "the pipeline reads it")]
    read: Option<bool>,
}

pub fn press_keys() -> Tool {
    let spec = Spec {
        name: "press_keys".into(),
        pack: Pack::Lite,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(58),
        description: "Press keys or chords in turn.".into(),
    };
    Tool::new(spec, |call: PageCall, Pressing { keys, location, repeat, delay_ms, .. }| async move {
        let listed = keys
            .as_str()
            .and_then(|text| serde_json::from_str::<Vec<String>>(text).ok())
            .or_else(|| serde_json::from_value(keys.clone()).ok());
        let text = listed.map_or_else(|| keys.as_str().unwrap_or_default().to_owned(), |keys| keys.join(" "));
        let target = match &location {
            Some(location) => Some(call.locate(location, Purpose::Press).await?),
            None => None,
        };
        press_on(&call, target, &text, repeat.unwrap_or(1), delay(delay_ms)?.unwrap_or_default()).await
    })
}

pub async fn press_on(
    call: &PageCall,
    target: Option<Element>,
    text: &str,
    repeat: usize,
    delay: Duration,
) -> Result<Reply> {
    let chords = keys::sequence(text)?;
    call.client().consent.check_keys(&chords.join(" "))?;
    if !(1..=MAX_PRESSES).contains(&chords.len().saturating_mul(repeat)) {
        return Err(Error::bad_params(format!("One call presses from 1 to {MAX_PRESSES} keys, repeats included.")));
    }
    let mut interaction = Interaction::new(call.actor(), call.read().await?);
    let pressed = interaction.press_keys(target, &chords, repeat, delay).await;
    interaction.finish(pressed).await.map(Reply::from)
}
