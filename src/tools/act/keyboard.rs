//! `type_text` and `press_keys`.

use super::approach::again;
use super::form::ask_once;
use super::typing::{Entry, field_in, refuse_literal_password};
use super::{Hands, acts, keys};
use crate::policy::classify::ActionKind;
use crate::policy::{Activity, Request};
use crate::tools::frame::prelude::*;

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
    pub press_enter: Option<bool>,
    /// Then submit its form
    pub submit: Option<bool>,
    /// Type key by key
    pub delay_ms: Option<u64>,
}

pub fn type_text() -> Tool {
    Tool::new(
        acts("type_text", "Type into a field, and check that it kept the text."),
        |call: Call, arguments: Typing| async move {
            let target = match &arguments.location {
                Some(location) => call.locate(location, Purpose::Fill).await?,
                None => focused(&call)
                    .await?
                    .inspect(|target| call.record_target(target))
                    .ok_or_else(|| Error::bad_params("No field has the focus, so type_text needs a `location`."))?,
            };
            type_into(&call, target, arguments).await
        },
    )
}

pub async fn type_into(call: &Call, target: Target, arguments: Typing) -> Result<Reply> {
    if arguments.delay_ms.is_some_and(|delay| delay > MAX_DELAY_MS) {
        return Err(Error::bad_params(format!("`delay_ms` is at most {MAX_DELAY_MS}.")));
    }
    let field = field_in(target);
    let mut entry = Entry::new(call, &field, arguments.text, arguments.secret_ref)?;
    entry.replace = arguments.clear_first.unwrap_or(entry.class().is_some());
    entry.delay = arguments.delay_ms.filter(|delay| *delay > 0).map(Duration::from_millis);
    let (enter, submit) = (arguments.press_enter == Some(true), arguments.submit == Some(true));
    let mut hands = Hands::new(call, field.reading.clone());
    let work = async {
        let field = ask_once(call, &[(field.clone(), entry.shown(&field))], entry.class(), enter || submit).await?;
        hands.enter_text(field.clone(), &entry).await?;
        if submit {
            hands.submit(&field).await?;
        } else if enter {
            hands.press(again(call, &field).await?, "Enter", ActionKind::Enter).await?;
        }
        Ok(())
    };
    let work = work.await;
    hands.finish_after(work).await
}

async fn focused(call: &Call) -> Result<Option<Target>> {
    let tab = call.tab();
    let Some(id) = tab.unless_dialog(tab.page.focused()).await? else { return Ok(None) };
    let reading = call.read().await?;
    Ok(reading.snapshot.by_id(id).map(|ix| Target { reading, ix }))
}

#[derive(Deserialize, JsonSchema)]
struct Pressing {
    /// Such as "Enter" or "Control+a Backspace"
    #[schemars(with = "String")]
    keys: serde_json::Value,
    /// Default: whatever has the focus
    location: Option<Location>,
    repeat: Option<usize>,
}

pub fn press_keys() -> Tool {
    Tool::new(
        acts("press_keys", "Press keys or chords in turn."),
        |call: Call, Pressing { keys, location, repeat }| async move {
            let listed = keys
                .as_str()
                .and_then(|text| serde_json::from_str::<Vec<String>>(text).ok())
                .or_else(|| serde_json::from_value(keys.clone()).ok());
            let text = listed.map_or_else(|| keys.as_str().unwrap_or_default().to_owned(), |keys| keys.join(" "));
            let target = match &location {
                Some(location) => Some(call.locate(location, Purpose::Press).await?),
                None => None,
            };
            press_on(&call, target, &text, repeat.unwrap_or(1)).await
        },
    )
}

/// Each key is judged by what has the focus when its turn comes, so Tab and then Enter cannot slip past the gate.
pub async fn press_on(call: &Call, mut target: Option<Target>, text: &str, repeat: usize) -> Result<Reply> {
    let chords = keys::sequence(text)?;
    call.client().consent.check_keys(&chords.join(" "))?;
    if !(1..=MAX_PRESSES).contains(&chords.len().saturating_mul(repeat)) {
        return Err(Error::bad_params(format!("One call presses from 1 to {MAX_PRESSES} keys, repeats included.")));
    }
    let tab = call.tab();
    let mut hands = Hands::new(call, call.read().await?);
    let work = async {
        for (index, chord) in chords.iter().cycle().take(chords.len() * repeat).enumerate() {
            let activates = ["Enter", "Space"].iter().any(|key| chord.ends_with(key));
            if index > 0 && activates {
                hands.settled().await?;
            }
            let receiver = match target.take() {
                None if activates || keys::types_character(chord) => focused(call).await?,
                named => named,
            };
            if let Some(field) = receiver.as_ref().filter(|_| keys::types_character(chord)) {
                refuse_literal_password(field, chord)?;
            }
            match receiver {
                Some(receiver) => hands.press(receiver, chord, ActionKind::Key).await?,
                None => {
                    let permit = call
                        .authorise(
                            Intent::new(Request::new(Activity::Key, &tab.url()), "press a key")
                                .values(format!("key = {chord}")),
                        )
                        .await?;
                    let pressing =
                        async { tab.page.start_action().await.and(tab.page.key_press(&permit, chord).await) };
                    hands.permitted(&permit, &[]).await?.run(pressing).await?;
                }
            }
        }
        Ok(())
    };
    let work = work.await;
    hands.finish_after(work).await
}
