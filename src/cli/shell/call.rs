//! `porthole call` and `porthole tools`: any tool by its name.

use std::io::Read;

use clap::ArgMatches;
use serde_json::{Map, Value, json};

use super::output::Printer;
use crate::config::Choice;
use crate::error::{Error, Result};
use crate::mcp::MAX_MESSAGE_BYTES;
use crate::model::text::clip;
use crate::pipeline::Tool;
use crate::tools::declarations;

pub(super) fn parse(matches: &ArgMatches) -> Result<(String, Map<String, Value>)> {
    let given = matches.get_one::<String>("tool").expect("it is required").trim();
    let (name, mut arguments) = match given.split_once('(') {
        Some((name, rest)) => (name, hinted(rest).ok_or_else(|| unreadable(given, "tool(name=JSON, …)"))?),
        None => (given, Map::new()),
    };
    let declared = declared(name);
    for word in matches.get_many::<String>("arguments").into_iter().flatten() {
        if word == "-" {
            arguments.extend(object(&standard_input()?)?);
        } else if word.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']) {
            arguments.extend(object(word)?);
        } else {
            let (key, text) = word.split_once('=').ok_or_else(|| unreadable(word, "KEY=VALUE or a JSON object"))?;
            // The server reads text by the schema only for its own tools.
            let typed = declared.is_none().then(|| serde_json::from_str(text).ok()).flatten();
            append(&mut arguments, key.trim(), typed.unwrap_or(text.into()));
        }
    }
    Ok((declared.map_or(name.to_owned(), |tool| tool.spec.name.to_string()), arguments))
}

fn declared(name: &str) -> Option<Tool> {
    let name = name.trim().to_lowercase().replace('-', "_");
    declarations().into_iter().find(|tool| tool.spec.name == name)
}

fn unreadable(word: &str, wanted: &str) -> Error {
    Error::bad_params(format!("{:?} is not {wanted}.", clip(word, 80)))
}

fn object(text: &str) -> Result<Map<String, Value>> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|why| Error::bad_params(format!("The arguments are not a JSON object: {why}.")))
}

/// The arguments of a call as hints write it, from after its opening bracket.
fn hinted(mut rest: &str) -> Option<Map<String, Value>> {
    let mut arguments = Map::new();
    rest = rest.strip_suffix(')')?;
    while !rest.trim().is_empty() {
        let (name, after) = rest.split_once('=')?;
        let mut values = serde_json::Deserializer::from_str(after).into_iter::<Value>();
        arguments.insert(name.trim().to_owned(), values.next()?.ok()?);
        rest = after[values.byte_offset()..].trim_start().trim_start_matches(',');
    }
    Some(arguments)
}

/// A key that is repeated makes a list.
pub(super) fn append(map: &mut Map<String, Value>, key: &str, value: Value) {
    match map.get_mut(key) {
        None => drop(map.insert(key.to_owned(), value)),
        Some(Value::Array(values)) => values.push(value),
        Some(first) => *first = json!([first, value]),
    }
}

/// As a file's text is meant: without a byte order mark, and with plain line ends.
pub(super) fn standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(MAX_MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|why| Error::bad_params(format!("Standard input cannot be read: {why}.")))? > MAX_MESSAGE_BYTES {
        let limit = MAX_MESSAGE_BYTES >> 20;
        return Err(Error::bad_params(format!("Standard input is over {limit} MiB, which is the limit.")));
    }
    let text = String::from_utf8(bytes).map_err(|_| Error::bad_params("Standard input is not UTF-8 text."))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// Every declared tool, whatever the running server offers.
pub(super) fn describe(name: Option<&String>, printer: Printer) -> Result<()> {
    let missing = |name| unreadable(name, "a tool that `porthole tools` lists");
    let tools = match name {
        Some(name) => vec![declared(name).ok_or_else(|| missing(name))?],
        None => declarations(),
    };
    let entry = |tool: &Tool| {
        let (spec, schema) = (&tool.spec, &*tool.schema);
        json!({ "name": spec.name, "pack": spec.pack.name(), "description": spec.description, "schema": schema })
    };
    let line = |tool: &Tool| format!("{} ({}): {}", tool.spec.name, tool.spec.pack.name(), tool.spec.description);
    let text = match name {
        _ if printer.json => json!({ "tools": tools.iter().map(entry).collect::<Vec<_>>() }).to_string(),
        Some(_) => crate::pipeline::tool_reference(&tools[0]).trim().to_owned(),
        None => tools.iter().map(line).collect::<Vec<_>>().join("\n"),
    };
    crate::cli::print(&text);
    Ok(())
}
