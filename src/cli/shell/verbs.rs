//! The short verbs. Each names a tool, and says which of its arguments stand without a flag.

use clap::ArgMatches;
use serde_json::{Map, Value, json};

use super::call::{append, standard_input};
use crate::error::{Error, Result};
use crate::model::Handle;

/// Begins the id of each of a tool's arguments, to keep it apart from the settings and the verb's own switches.
pub(super) const ARGUMENT: &str = "argument:";

pub(super) struct Verb {
    pub name: &'static str,
    pub tool: &'static str,
    /// The arguments that are given by position.
    pub words: &'static [&'static str],
    pub shape: Shape,
    /// Arguments that hold unless a flag says otherwise.
    pub presets: &'static [(&'static str, &'static str)],
    /// Where the tool's own description would mislead.
    pub about: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Plain,
    /// Its words are joined into one argument.
    Phrase,
    Fields,
    Typing,
    Script,
    Tabs,
    Text,
    Table,
    Shot,
    Close,
}

const fn verb(name: &'static str, tool: &'static str, words: &'static [&'static str], shape: Shape) -> Verb {
    Verb { name, tool, words, shape, presets: &[], about: None }
}

#[rustfmt::skip]
pub(super) static VERBS: &[Verb] = &[
    verb("open", "navigate", &["url"], Shape::Plain).preset(&[("read", "true")], "Open a URL or a link's ref, and read the page"),
    verb("back", "navigate", &[], Shape::Plain).preset(&[("action", "back"), ("read", "true")], "Go back, and read the page"),
    verb("view", "get_page_view", &["location"], Shape::Plain),
    verb("find", "find_elements", &["query"], Shape::Phrase),
    verb("text", "get_text", &["location"], Shape::Text),
    verb("table", "get_table", &["location"], Shape::Table),
    verb("click", "click", &["location"], Shape::Plain),
    verb("hover", "hover", &["location"], Shape::Plain),
    verb("type", "type_text", &["location", "text"], Shape::Typing),
    verb("fill", "fill_form", &["fields"], Shape::Fields),
    verb("press", "press_keys", &["keys"], Shape::Phrase),
    verb("script", "run_script", &["code"], Shape::Script).preset(&[], "Run JavaScript in Playwright's words; - takes it from standard input"),
    verb("scroll", "scroll", &["action"], Shape::Plain),
    verb("wait", "wait_for", &["value"], Shape::Phrase),
    verb("dialog", "handle_dialog", &["action"], Shape::Plain),
    verb("shot", "take_screenshot", &["path"], Shape::Shot).preset(&[], "Save a picture of the page, with secrets masked"),
    verb("tabs", "manage_tabs", &["action", "url"], Shape::Tabs).preset(&[], "List the tabs, or: open URL, select p2, close p2"),
    verb("resume", "resume", &[], Shape::Plain).preset(&[], "Go on with a paused script, ask again for an approval, or wait for a sign-in"),
    verb("close", "manage_session", &[], Shape::Close).preset(&[("action", "close")], "Close this session's browser, with its tabs and cookies"),
];

impl Verb {
    const fn preset(self, presets: &'static [(&'static str, &'static str)], about: &'static str) -> Self {
        Self { presets, about: Some(about), ..self }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        VERBS.iter().find(|verb| verb.name == name)
    }

    /// Values stay text: the server reads them by the tool's schema.
    pub fn arguments(&self, matches: &ArgMatches) -> Result<Map<String, Value>> {
        let mut arguments: Map<_, _> =
            self.presets.iter().map(|(name, value)| ((*name).into(), json!(value))).collect();
        for (id, name) in matches.ids().filter_map(|id| Some((id.as_str(), id.as_str().strip_prefix(ARGUMENT)?))) {
            let words: Vec<&str> = matches.get_many::<String>(id).into_iter().flatten().map(String::as_str).collect();
            let is_positional = self.words.contains(&name);
            let value = match (name, &words[..]) {
                ("fields", _) if is_positional => fields(&words)?,
                ("location", [word]) => location(word),
                ("code", ["-"]) if self.shape == Shape::Script => standard_input()?.into(),
                ("text", [word]) if is_positional => refuse_stray_flag(word)?.into(),
                (_, [word]) => (*word).into(),
                _ if is_positional => words.join(" ").into(),
                _ => words.into(),
            };
            arguments.insert(name.to_owned(), value);
        }
        if self.shape == Shape::Typing && matches.get_flag("stdin") {
            arguments.insert("text".into(), standard_input()?.into());
        }
        let opens = arguments.get("action").and_then(Value::as_str).is_some_and(|it| it.eq_ignore_ascii_case("open"));
        if self.shape == Shape::Tabs
            && !opens
            && let Some(page) = arguments.shift_remove("url")
        {
            arguments.insert("page".into(), page);
        }
        Ok(arguments)
    }
}

/// Other browser tools write a ref as `@e8`.
fn as_ref(word: &str) -> Option<&str> {
    Some(word.trim().trim_start_matches('@')).filter(|bare| bare.parse::<Handle>().is_ok())
}

/// A ref, JSON, or else a control's name.
fn location(word: &str) -> Value {
    match as_ref(word) {
        Some(handle) => handle.into(),
        None if word.trim_start().starts_with('{') => word.into(),
        None => json!({ "name": word }),
    }
}

/// A label that is repeated takes all its values, for a multiple choice.
fn fields(words: &[&str]) -> Result<Value> {
    let mut values = Map::new();
    for word in words {
        let Some((label, value)) = word.split_once('=').filter(|(label, _)| !label.trim().is_empty()) else {
            return Err(Error::bad_params(format!(
                "{word:?} is not LABEL=VALUE or REF=VALUE. Quote a pair that has spaces, and name a button as --submit=NAME."
            )));
        };
        append(&mut values, label.trim(), value.into());
    }
    let field = |(label, value): (String, Value)| match as_ref(&label) {
        Some(handle) => json!({ "ref": handle, "value": value }),
        None => json!({ "label": label, "value": value }),
    };
    Ok(values.into_iter().map(field).collect())
}

/// Text may begin with a dash, but a misspelt flag must not be typed into the page.
fn refuse_stray_flag(text: &str) -> Result<&str> {
    let name = text.strip_prefix("--").and_then(|rest| rest.split('=').next()).unwrap_or_default();
    let is_like_a_flag = name.starts_with(char::is_alphabetic) && !name.contains(char::is_whitespace);
    if is_like_a_flag && !std::env::args_os().any(|word| word == "--") {
        return Err(Error::bad_params(format!("There is no flag --{name}. To type it as text, put -- before it.")));
    }
    Ok(text)
}
