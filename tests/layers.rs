//! Holds the order of the modules, and which of them may use which crate.

use std::path::{Path, PathBuf};

/// A module imports only from the rows above its own.
const ROWS: [&[&str]; 15] = [
    &["error", "runtime"],
    &["config", "model"],
    &["refs", "render", "policy", "extract"],
    &["http"],
    &["packages"],
    &["driver", "egress", "store"],
    &["browser"],
    &["session"],
    &["interaction"],
    &["pipeline"],
    &["workflow"],
    &["script"],
    &["tools"],
    &["mcp", "control"],
    &["cli"],
];

const SOLE_USERS: [(&str, &[&str]); 9] = [
    ("tiktoken_rs::", &["render"]),
    ("jsonrpsee::", &["driver"]),
    ("zip::", &["driver", "packages", "workflow"]),
    ("reqwest::", &["http", "packages"]),
    ("rquickjs::", &["script"]),
    ("rmcp::", &["mcp"]),
    ("axum::", &["mcp", "control", "cli"]),
    ("clap::", &["cli"]),
    ("libc::", &["runtime"]),
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// The modules that a file names through `crate::`, in braces or not.
fn imports(source: &str) -> Vec<String> {
    let mut found = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let (mut depth, mut at_start) = (0, true);
        for piece in rest.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
            if at_start && !word.is_empty() {
                found.push(word.to_owned());
                at_start = false;
            }
            depth += i32::from(piece.ends_with('{')) - i32::from(piece.ends_with('}'));
            at_start |= depth == 1 && piece.ends_with(',');
            if depth == 0 {
                break;
            }
        }
    }
    found
}

#[test]
fn modules_import_only_from_above() {
    assert_eq!(imports("use crate::{a::{b, c}, d}; crate::e::f()"), ["a", "d", "e"]);
    let row = |module: &str| {
        ROWS.iter().position(|row| row.contains(&module)).unwrap_or_else(|| panic!("{module} has no row"))
    };
    for file in
        sources(Path::new("src")).into_iter().filter(|file| file.extension().is_some_and(|ending| ending == "rs"))
    {
        let module = file.iter().nth(1).unwrap().to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main", "alias"].contains(&module) {
            continue;
        }
        let source = std::fs::read_to_string(&file).unwrap();
        for import in imports(&source).iter().filter(|import| *import != module) {
            assert!(row(import) < row(module), "{} imports {import}", file.display());
        }
        for (name, users) in SOLE_USERS {
            assert!(!source.contains(name) || users.contains(&module), "{} uses {name}", file.display());
        }
    }
}

#[test]
fn no_pack_imports_another() {
    let named = regex::Regex::new(r"(?:crate::tools|super::super)::(\w+|\{)").unwrap();
    let beside = regex::Regex::new(r"\bsuper::(\w+|\{)").unwrap();
    for file in sources(Path::new("src/tools")).into_iter().filter(|file| file.iter().count() > 3) {
        let (pack, source) = (file.iter().nth(2).unwrap(), std::fs::read_to_string(&file).unwrap());
        let from_root = beside.captures_iter(&source).filter(|_| file.ends_with("mod.rs"));
        for import in named.captures_iter(&source).chain(from_root) {
            let is_allowed =
                ["arguments", "media", "paging", "transfer", "prelude"].contains(&&import[1]) || *pack == import[1];
            assert!(is_allowed, "{} imports {}", file.display(), &import[0]);
        }
    }
}

#[test]
fn interaction_knows_no_json() {
    for file in sources(Path::new("src/interaction")) {
        let source = std::fs::read_to_string(&file).unwrap();
        assert!(!source.contains("json!") && !source.contains("use serde_json"), "{}", file.display());
    }
}
