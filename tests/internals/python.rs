//! Writes the Python package's methods from the catalogue, and its exceptions from the codes.

use crate::config::Settings;
use crate::error::Code;
use crate::session::{Client, Host};
use crate::tools::{Listing, Toolbox};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

const GENERATED: &str = "# Generated. To update: PORTHOLE_BLESS=1 cargo test references\n";
const TOOLS: &str = r#"# ruff: noqa: E501
# fmt: off
"""A method for each tool."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Generic, Literal, TypeAlias, TypeVar

R = TypeVar("R")
Location: TypeAlias = str | Mapping[str, Any]
FilePath: TypeAlias = str | PathLike[str]


class Tools(ABC, Generic[R]):
    """Each method returns an `R`: the result, or in async code a coroutine for it."""

    @abstractmethod
    def _call(self, tool: str, arguments: Mapping[str, object]) -> R: ...

    def call(self, tool: str, /, **arguments: object) -> R:
        """Any tool by its name, such as one that a page offers."""
        return self._call(tool, arguments)
"#;
const ERRORS: &str = r#""""An exception for each code of a refusal."""

from ._exceptions import PortholeError as PortholeError
from ._exceptions import Refusal as Refusal
from ._exceptions import ServerError as ServerError
"#;

pub fn tools() -> String {
    let settings = Settings::from_pairs(&[("ALLOW_ACTING", "1"), ("PACKS", "all,playwright")]).unwrap();
    let methods: String =
        Toolbox::new(Client::new(Host::new(settings))).catalogue.listings().iter().map(method).collect();
    format!("{GENERATED}{TOOLS}{methods}")
}

pub fn errors() -> String {
    let classes: String =
        Code::iter().map(|code| format!("\n\nclass {code:?}(Refusal):\n    code = \"{code}\"\n")).collect();
    format!("{GENERATED}{ERRORS}{classes}")
}

/// The required arguments may go by position, or else the first. The rest are keywords, so that more can be added.
fn method(tool: &Listing) -> String {
    let mut properties = tool.schema["properties"].as_object().unwrap().clone();
    // The tool list leaves these out where they matter least, but every tool takes them.
    for handle in ["page", "session"] {
        properties.entry(handle).or_insert(json!({ "type": "string" }));
    }
    let required = tool.schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let (mut first, mut rest): (Vec<_>, Vec<_>) =
        properties.iter().partition(|(name, _)| required.contains(&json!(name)));
    let stands_first = match tool.name.as_str() {
        "type_text" => 2,
        "get_page_view" => 0,
        _ => usize::from(first.is_empty() && !["page", "session"].contains(&rest[0].0.as_str())),
    };
    first.extend(rest.drain(..stands_first));
    let parameter = |(name, schema): &(&String, &Value)| {
        let optional = if required.contains(&json!(name)) { "" } else { " | None = None" };
        format!("        {}: {}{optional},\n", identifier(name), annotation(name, schema))
    };
    let [first, rest] = [first, rest].map(|group| group.iter().map(parameter).collect::<String>());
    let note =
        |(name, schema): (&String, &Value)| Some(format!("\n        {name}: {}", schema["description"].as_str()?));
    let notes: String = properties.iter().filter_map(note).collect();
    let doc = format!("{}{}{notes}", tool.description, if notes.is_empty() { "" } else { "\n" }).replace('\\', r"\\");
    let passed: Vec<_> = properties.keys().map(|name| format!("{name:?}: {}", identifier(name))).collect();
    format!(
        "\n    def {name}(\n        self,\n{first}        *,\n{rest}    ) -> R:\n        \"\"\"{doc}\n        \"\"\"\n        \
         return self._call({name:?}, {{{}}})\n",
        passed.join(", "),
        name = tool.name,
    )
}

fn identifier(name: &str) -> String {
    let is_keyword = ["as", "class", "for", "from", "global", "if", "in", "is", "not", "or", "with"].contains(&name);
    if is_keyword { format!("{name}_") } else { name.to_owned() }
}

/// Some arguments take more than a flat schema can say.
fn annotation(name: &str, schema: &Value) -> String {
    if let Some(words) = schema["enum"].as_array() {
        return format!("Literal[{}]", words.iter().map(Value::to_string).collect::<Vec<_>>().join(", "));
    }
    match (name, schema["type"].as_str().unwrap()) {
        ("location" | "to" | "within", "string") => "Location".into(),
        ("path" | "files" | "auth_state" | "save_body_to", "string") => "FilePath".into(),
        ("arg", _) => "object".into(),
        ("submit", _) => "bool | str".into(),
        ("fields", "array") if schema["items"]["type"] == "object" => {
            "Mapping[str, Any] | Sequence[Mapping[str, Any]]".into()
        }
        (_, "array") => format!("Sequence[{}]", annotation(name, &schema["items"])),
        (_, "object") => "Mapping[str, Any]".into(),
        (_, "integer") => "int".into(),
        (_, "number") => "float".into(),
        (_, "boolean") => "bool".into(),
        _ => "str".into(),
    }
}
