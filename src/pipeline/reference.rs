//! Writes `docs/tools.md` from the catalogue.

use std::fmt::Write;

use serde_json::Value;
use strum::{EnumMessage, IntoEnumIterator};

use super::{Effect, Gate, Tool};
use crate::config::{Choice, Pack};
use crate::error::Reason;

pub fn reference(tools: &[Tool]) -> String {
    let mut text = String::from(
        "# Tools\n\n<!-- Generated from the catalogue. To update: PORTHOLE_BLESS=1 cargo test references -->\n\n\
         Every tool also takes `page` or `session`; left out, they mean the current one. [Reading](reading.md) explains\n\
         results, refs and `location`. A tool marked *acts* is offered only with `--allow-acting`.\n",
    );
    for pack in Pack::all().filter(|pack| tools.iter().any(|tool| tool.spec.pack == *pack)) {
        let _ = write!(text, "\n## Pack `{}`\n", pack.name());
        tools.iter().filter(|tool| tool.spec.pack == pack).for_each(|tool| write_tool(&mut text, tool));
    }
    text.push_str("\n## Reasons\n\nA refusal's `reason` tells apart the causes that share its code.\n\n");
    text.push_str("| Reason | Meaning |\n|---|---|\n");
    for reason in Reason::iter() {
        let _ = writeln!(text, "| `{}` | {} |", reason.name(), reason.get_documentation().unwrap_or_default());
    }
    text
}

pub fn tool_reference(tool: &Tool) -> String {
    let mut text = String::new();
    write_tool(&mut text, tool);
    text
}

fn write_tool(text: &mut String, tool: &Tool) {
    let spec = &tool.spec;
    let effect = match spec.effect {
        Effect::Reads | Effect::Steers | Effect::SteersOn(_) | Effect::Relays => String::new(),
        Effect::Acts => " *Acts.*".to_owned(),
        Effect::ActsOn(actions) | Effect::Mixed { acts: actions, .. } => {
            format!(" *Acts with `{}`.*", actions.join("`, `"))
        }
    };
    let gate =
        if let Gate::Upfront(_, Some(class)) = spec.gate { format!(" *Gate: `{class}`.*") } else { String::new() };
    let _ = write!(text, "\n### `{}`\n\n{}{effect}{gate}\n", spec.name, spec.description);
    let schema = &tool.schema;
    for (index, (name, property)) in schema["properties"].as_object().into_iter().flatten().enumerate() {
        if index == 0 {
            text.push_str("\n| Argument | Takes | Notes |\n|---|---|---|\n");
        }
        let required = schema
            .get("required")
            .and_then(Value::as_array)
            .is_some_and(|names| names.iter().any(|other| other == name));
        let words = property["enum"]
            .as_array()
            .map(|words| words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "));
        let takes = words.unwrap_or_else(|| property["type"].as_str().unwrap_or_default().to_owned());
        let notes = property["description"].as_str().unwrap_or_default().replace('|', "\\|");
        let _ = writeln!(text, "| `{name}`{} | {takes} | {notes} |", if required { " (required)" } else { "" });
    }
}
