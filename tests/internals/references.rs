//! Holds the generated files equal to what the code says now.

use std::fmt::Write;

use strum::{EnumMessage, IntoEnumIterator};

use super::{python, settings};
use crate::config::{Choice, Pack};
use crate::error::Reason;
use crate::pipeline::tool_reference;

fn tools() -> String {
    let tools = crate::tools::declarations();
    let mut text = String::from(
        "# Tools\n\n<!-- Generated from the catalogue. To update: PORTHOLE_BLESS=1 cargo test references -->\n\n\
         Every tool also takes `page` or `session`; left out, they mean the current one. [Research](research.md) explains\n\
         results and refs, and [Act on a page](acting.md) `location`. A tool marked *acts* is offered only with `--allow-acting`.\n",
    );
    for pack in Pack::all().filter(|pack| tools.iter().any(|tool| tool.spec.pack == *pack)) {
        let _ = write!(text, "\n## Pack `{}`\n", pack.name());
        tools.iter().filter(|tool| tool.spec.pack == pack).for_each(|tool| text.push_str(&tool_reference(tool)));
    }
    text.push_str("\n## Reasons\n\nA refusal's `reason` tells apart the causes that share its code.\n\n");
    text.push_str("| Reason | Meaning |\n|---|---|\n");
    for reason in Reason::iter() {
        let _ = writeln!(text, "| `{}` | {} |", reason.name(), reason.get_documentation().unwrap_or_default());
    }
    text
}

#[test]
fn references_are_current() {
    for (path, text) in [
        ("docs/tools.md", tools()),
        ("docs/settings.md", settings::reference()),
        ("python/porthole/_tools.py", python::tools()),
        ("python/porthole/errors.py", python::errors()),
    ] {
        if std::env::var_os("PORTHOLE_BLESS").is_some() {
            std::fs::write(path, &text).unwrap();
        }
        let held = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(held == text, "{path} is stale: run PORTHOLE_BLESS=1 cargo test references");
    }
}
