//! Reads the JSON files that people keep and edit, as their editors save them.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::config::{plain_json, text_of_file};
use crate::error::{Code, Error, Reason, Result};

pub fn read_limited(path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
    let failed = |why: std::io::Error| {
        let code = if why.kind() == std::io::ErrorKind::NotFound { Code::NotFound } else { Code::ValidationFailed };
        Error::new(code, format!("Cannot read {}: {why}.", path.display())).because(Reason::File)
    };
    if path.metadata().map_err(failed)?.len() > most_bytes {
        return Err(Error::new(
            Code::ValidationFailed,
            format!("{} is larger than the limit of {} MB.", path.display(), most_bytes >> 20),
        )
        .because(Reason::File));
    }
    std::fs::read(path).map_err(failed)
}

/// Takes comments, trailing commas, and what [`text_of_file`] decodes. Errors name `source` and the place in it.
pub fn read_versioned<T: DeserializeOwned>(bytes: &[u8], source: &str, format: &str, newest: u64) -> Result<T> {
    let invalid = |problem: String| {
        Error::new(Code::ValidationFailed, format!("{source}: {problem}")).because(Reason::FileFormat)
    };
    let text = text_of_file(bytes).map_err(invalid)?;
    let text = plain_json(&text);
    let whole: Value = serde_json::from_str(&text).map_err(|error| match error.is_eof() {
        true => invalid(format!("the file is cut short: {error}.")),
        false => invalid(format!("this is not valid JSON: {error}.")),
    })?;
    match whole["version"].as_u64() {
        None | Some(0) => {
            return Err(invalid(format!(
                "this is not a {format} file: it needs a `version` that is a whole number, such as 1."
            )));
        }
        Some(version) if version > newest => {
            return Err(invalid(format!(
                "`version` is {version}, and this Porthole reads {format} files up to version {newest}. Update Porthole."
            )));
        }
        Some(_) => {}
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text))
        .map_err(|error| invalid(format!("at `{}`: {}.", error.path(), error.inner())))
}
