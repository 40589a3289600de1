//! Reads secrets from a dotenv file, or from the `secrets` of Playwright MCP's configuration file.
//!
//! As Node's dotenv reads it: a `$` stands for itself, which no crate for the format allows.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::text_of_file;

/// An error never quotes the file.
pub(super) fn read(file: &Path) -> Result<BTreeMap<String, String>, String> {
    let text = text_of_file(&std::fs::read(file).map_err(|why| why.to_string())?)?;
    let pairs = match serde_json::from_str::<Value>(&text) {
        Ok(mut config @ Value::Object(_)) => {
            serde_json::from_value::<BTreeMap<String, String>>(config["secrets"].take())
                .map_err(|_| "its `secrets` is not an object of texts")?
        }
        _ => dotenv(&text.replace("\r\n", "\n").replace('\r', "\n"))?,
    };
    Ok(pairs.into_iter().filter(|(_, value)| !value.is_empty()).collect())
}

fn dotenv(text: &str) -> Result<BTreeMap<String, String>, String> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let value = r#"'(?<single>[^']*)'|"(?<double>(?:\\"|[^"])*)"|`(?<back>[^`]*)`|(?<bare>[^#\n]*)"#;
        Regex::new(&format!(
            r"\A[ \t]*(?:(?:export[ \t]+)?(?<name>[\w.-]+)[ \t]*=[ \t]*(?:{value}))?[ \t]*(?:#.*)?(?:\n|\z)"
        ))
        .expect("a valid pattern")
    });
    let (mut pairs, mut rest) = (BTreeMap::new(), text);
    while !rest.is_empty() {
        let number = || 1 + text[..text.len() - rest.len()].matches('\n').count();
        let line = LINE.captures(rest).ok_or_else(|| format!("line {} is not NAME=VALUE", number()))?;
        let part = |name: &str| line.name(name).map(|it| it.as_str());
        let quoted =
            part("double").map(|it| it.replace(r"\n", "\n")).or(part("single").or(part("back")).map(str::to_owned));
        let value = quoted.unwrap_or_else(|| part("bare").unwrap_or_default().trim().to_owned());
        pairs.extend(part("name").map(|name| (name.to_owned(), value)));
        rest = &rest[line[0].len()..];
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_as_nodes_dotenv_does() {
        let pairs =
            super::dotenv("# note\n\nexport A = pa$$word # note\nB='a # b'\nC=\"two\\nlines\"\nD=`x\ny`").unwrap();
        assert_eq!(pairs.into_values().collect::<Vec<_>>(), ["pa$$word", "a # b", "two\nlines", "x\ny"]);
        assert_eq!(super::dotenv("A=1\nhunter2\n").unwrap_err(), "line 2 is not NAME=VALUE");
    }
}
