//! Reads secrets from a dotenv file, or from the `secrets` of Playwright MCP's configuration file.

use std::collections::BTreeMap;
use std::path::Path;

use dotenv::{EnvLoader, EnvSequence};

use super::{text_of_file, upstream_config};

/// An error never quotes the file.
pub(super) fn read(file: &Path) -> Result<BTreeMap<String, String>, String> {
    let text = text_of_file(&std::fs::read(file).map_err(|why| why.to_string())?)?;
    let pairs: BTreeMap<String, String> = match upstream_config(&text) {
        Ok(mut config) if config["secrets"].is_object() => {
            serde_json::from_value(config["secrets"].take()).map_err(|_| "its `secrets` is not an object of texts")?
        }
        _ if text.trim_start().starts_with('{') => return Err("it is not JSON with an object `secrets`".into()),
        _ => dotenv(&text)?,
    };
    Ok(pairs.into_iter().filter(|(_, value)| !value.is_empty()).collect())
}

/// A `$` stands for itself.
fn dotenv(text: &str) -> Result<BTreeMap<String, String>, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let pairs = EnvLoader::with_reader(text.as_bytes()).sequence(EnvSequence::InputOnly).substitution(false).load();
    let pairs = pairs.map_err(|error| match error {
        dotenv::Error::Parse(why, _) => format!("line {} is not NAME=VALUE", why.line()),
        _ => "it is not a dotenv file".to_owned(),
    })?;
    // Node's dotenv, which Playwright MCP uses, also takes backticks for quotes.
    let unquoted = |value: String| value.strip_prefix('`').and_then(|it| it.strip_suffix('`')).unwrap_or(&value).into();
    Ok(pairs.into_iter().map(|(name, value)| (name, unquoted(value))).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_password_is_read_as_it_was_written() {
        let text = "# note\r\rexport A = pa$$word # note\r\nB='a # b'\nC=\"two\\nlines\"\nD=`x y`\nE=a#b";
        let values: Vec<_> = super::dotenv(text).unwrap().into_values().collect();
        assert_eq!(values, ["pa$$word", "a # b", "two\nlines", "x y", "a#b"]);
        assert_eq!(super::dotenv("A=1\nhunter2\n").unwrap_err(), "line 2 is not NAME=VALUE");
    }
}
