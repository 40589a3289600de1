//! Turns what a person did in a tab into a workflow, by the calls with which an agent would have done it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::file::Workflow;
use super::recorder::assemble;
use crate::browser::Button;
use crate::error::{Code, Error, Result};
use crate::interaction::person::{Act, Deed, Spot};
use crate::policy::Vault;
use crate::session::Step as Called;
use crate::store::Record;

/// `ended_at` is the address that the last deed led to, if that is known.
pub(crate) fn workflow_of(name: &str, deeds: &[Deed], ended_at: Option<&str>, vault: &Vault) -> Result<Workflow> {
    let called = |(index, deed): (usize, &Deed)| {
        let refuse = |why| Error::new(Code::ValidationFailed, format!("A step cannot be replayed, since {why}."));
        let (tool, mut arguments) = call_of(&deed.act).map_err(refuse)?;
        arguments.as_object_mut().into_iter().for_each(|given| given.retain(|_, value| !value.is_null()));
        let secret = arguments.get_mut("secret_ref").map(Value::take);
        vault.redact_json(&mut arguments);
        secret.into_iter().for_each(|name| arguments["secret_ref"] = name);
        let next = deeds[index + 1..].iter().find(|next| next.page == deed.page).map(|next| next.url.as_str());
        let url_after =
            next.or(ended_at.filter(|_| index + 1 == deeds.len())).map(|url| vault.redact(url).into_owned());
        let anchors = serde_json::from_value(arguments["fields"][0]["anchor"].clone()).into_iter().collect();
        let (page, url) = (Some(deed.page.clone()), Some(vault.redact(&deed.url).into_owned()));
        let record = Record { page, url, ..Record::new(tool, arguments) };
        Ok(Arc::new(Called { index, anchors, url_after, ..Called::of(record) }))
    };
    if deeds.is_empty() {
        return Err(Error::new(Code::ValidationFailed, "Nothing has been recorded yet."));
    }
    assemble(name, &deeds.iter().enumerate().map(called).collect::<Result<Vec<_>>>()?, None, false)
}

fn call_of(act: &Act) -> Result<(&'static str, Value), &'static str> {
    Ok(match act {
        Act::Open(url) => ("navigate", json!({ "url": url })),
        Act::Back => ("navigate", json!({ "action": "back" })),
        Act::Reload => ("navigate", json!({ "action": "reload" })),
        Act::Click { on, button, count, modifiers } => {
            let (button, count) = ((*button != Button::Left).then_some(button), (*count > 1).then_some(count.min(&3)));
            let modifiers = (!modifiers.is_empty()).then_some(modifiers);
            (
                "click",
                json!({ "location": location(on)?, "button": button, "click_count": count, "modifiers": modifiers }),
            )
        }
        Act::Drag { from, to } => ("drag", json!({ "location": location(from)?, "to": location(to)? })),
        Act::Type { field, text, adds } => {
            ("type_text", json!({ "location": location(field)?, "text": text, "clear_first": !adds }))
        }
        Act::TypeSecret { field, name } => {
            let name = name.clone().unwrap_or_else(|| secret_name(field));
            ("type_text", json!({ "location": location(field)?, "secret_ref": name }))
        }
        Act::Set { field, value } => {
            ("fill_form", json!({ "fields": [{ "anchor": location(field)?["anchor"], "value": value }] }))
        }
        Act::Press { on, chord } => {
            ("press_keys", json!({ "location": on.as_ref().map(location).transpose()?, "keys": chord }))
        }
        Act::Answer { accept, text } => {
            ("handle_dialog", json!({ "action": if *accept { "accept" } else { "dismiss" }, "prompt_text": text }))
        }
        Act::Lost(why) => return Err(why),
    })
}

fn location(spot: &Spot) -> Result<Value, &'static str> {
    match spot {
        Spot::Anchor(anchor) if anchor.indistinct => Err("nothing but its position tells its target from a twin"),
        Spot::Anchor(anchor) => Ok(json!({ "anchor": anchor })),
        Spot::Words(words) => Ok(json!({ "text": words, "exact": true })),
    }
}

/// After its field, as far as a variable's name can hold that.
fn secret_name(field: &Spot) -> String {
    let label = match field {
        Spot::Anchor(anchor) => String::from(anchor.name.clone()),
        Spot::Words(words) => words.clone(),
    };
    let words: Vec<&str> = label.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "PASSWORD".to_owned() } else { words.join("_").to_ascii_uppercase() }
}
