//! Holds the order of the modules, and which of them may use which crate.

use std::path::{Path, PathBuf};

/// A module imports only from the rows above its own.
const ROWS: [&[&str]; 9] = [
    &["error"],
    &["config", "model"],
    &["refs", "render", "policy", "extract"],
    &["driver", "egress", "store"],
    &["browser"],
    &["session"],
    &["tools"],
    &["mcp", "control"],
    &["cli"],
];

const SOLE_USERS: [(&str, &[&str]); 7] = [
    ("tiktoken_rs::", &["render"]),
    ("jsonrpsee::", &["driver"]),
    ("zip::", &["driver"]),
    ("reqwest::", &["driver"]),
    ("rmcp::", &["mcp"]),
    ("axum::", &["mcp", "control"]),
    ("clap::", &["cli"]),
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
        if module == "lib" || module == "main" {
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
