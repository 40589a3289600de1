//! A tool's entry in `docs/tools.md`, which the shell shows too.

use std::fmt::Write;

use serde_json::Value;

use super::{Effect, Gate, Tool};

pub fn tool_reference(tool: &Tool) -> String {
    let mut text = String::new();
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
    text
}
