//! Results that are too large for a call: a whole text, a whole table, a picture at full size.
//!
//! Tools write only in the server's own folders. The command then takes the file from there, as `mv` would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::{Map, Value, json};
use tempfile::TempPath;

use super::link::Link;
use super::output::{Parts, Printer, harmless, write_page_text};
use crate::error::{Code, Error, Result};
use crate::mcp::background::Returned;

/// The most that `get_text` returns in one call.
const CHARS_PER_CALL: usize = 1_000_000;

pub(super) async fn whole_text(link: &Link, mut arguments: Map<String, Value>, printer: Printer) -> Result<ExitCode> {
    if arguments.contains_key("max_chars") || arguments.contains_key("start_index") {
        return Err(Error::bad_params("--all goes with neither --max-chars nor --start-index."));
    }
    arguments.insert("max_chars".into(), CHARS_PER_CALL.into());
    let (mut text, mut start, mut first_total) = (String::new(), 0, None);
    loop {
        let returned = link.call("get_text", arguments.clone()).await?;
        if returned.is_error {
            return Ok(printer.refusal(&returned));
        }
        let parts = Parts::of(&returned);
        let number = |key: &str| parts.header.get(key).and_then(Value::as_u64);
        let (total, next) = (number("total_chars").unwrap_or(0), number("next_start_index"));
        if *first_total.get_or_insert(total) != total {
            eprintln!("porthole: The page's text changed while it was read. Wait for the page, and try again.");
            return Ok(ExitCode::FAILURE);
        }
        text.push_str(without_notices(parts.body, (next.unwrap_or(total) - start) as usize));
        let Some(next) = next else {
            if printer.json {
                crate::cli::print(&Value::from(Parts { body: &text, ..parts }.into_json()).to_string());
            } else {
                write_page_text(&(text.trim_end_matches('\n').to_owned() + "\n"));
                tell(parts.footer);
            }
            return Ok(ExitCode::SUCCESS);
        };
        start = next;
        arguments.insert("start_index".into(), next.into());
        arguments.extend(parts.header.get("page").map(|page| ("page".to_owned(), page.clone())));
    }
}

/// Notices go to stderr. Only the text's known length tells them from its own lines that begin alike.
fn without_notices(mut body: &str, chars: usize) -> &str {
    while body.starts_with("! ") {
        let (notice, rest) = body.split_once('\n').unwrap_or((body, ""));
        if rest.chars().count() < chars {
            break;
        }
        tell(notice);
        body = rest;
    }
    body
}

fn tell(text: &str) {
    if !text.is_empty() {
        eprintln!("{}", harmless(text));
    }
}

pub(super) async fn whole_table(
    link: &Link,
    arguments: Map<String, Value>,
    as_csv: bool,
    printer: Printer,
) -> Result<ExitCode> {
    let (returned, file) = save(link, "export_data", arguments, if as_csv { "csv" } else { "json" }).await?;
    let Some(file) = file else { return Ok(printer.refusal(&returned)) };
    let table = fs::read_to_string(&file).map_err(|why| cannot("read", &file, why))?;
    let mut parts = Parts::of(&returned);
    parts.header.retain(|key, _| key != "path" && key != "bytes");
    tell(parts.body);
    if printer.json {
        crate::cli::print(&Value::from(Parts { body: &table, ..parts }.into_json()).to_string());
    } else {
        write_page_text(&table);
        // It says if the page holds more rows than were drawn.
        tell(&Value::from(parts.header).to_string());
        tell(parts.footer);
    }
    Ok(ExitCode::SUCCESS)
}

pub(super) async fn screenshot(link: &Link, arguments: Map<String, Value>, printer: Printer) -> Result<ExitCode> {
    let named = Path::new(arguments["path"].as_str().unwrap_or_default().trim());
    let extension = named.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !["png", "jpg", "jpeg"].contains(&extension.as_str()) {
        return Err(Error::bad_params(format!("{:?} ends in neither .png nor .jpg.", named.display())));
    }
    let target = std::path::absolute(named).map_err(|why| cannot("write", named, why))?;
    let unwritable = |why| cannot("write", &target, why);
    let folder = target.parent().unwrap_or(&target);
    if !folder.is_dir() {
        return Err(Error::bad_params(format!("There is no folder {}.", folder.display())));
    }
    let (mut returned, file) = save(link, "take_screenshot", arguments, &extension).await?;
    if let Some(file) = file {
        let mut header = Parts::of(&returned).header;
        header.insert("path".into(), json!(target.to_string_lossy()));
        header.extend(target.exists().then(|| ("replaced".to_owned(), true.into())));
        let copy = tempfile::NamedTempFile::new_in(folder).map_err(unwritable)?;
        fs::copy(&file, &copy).map_err(unwritable)?;
        copy.persist(&target).map_err(|failure| unwritable(failure.error))?;
        let first_line = returned.text.find('\n').unwrap_or(returned.text.len());
        returned.text.replace_range(..first_line, &Value::from(header).to_string());
    }
    Ok(printer.result(&returned))
}

/// Has a tool save a file in the download folder, which goes when its path is dropped.
async fn save(
    link: &Link,
    tool: &str,
    mut arguments: Map<String, Value>,
    extension: &str,
) -> Result<(Returned, Option<TempPath>)> {
    arguments.insert("path".into(), format!(".shell-{:016x}.{extension}", rand::random::<u64>()).into());
    let returned = link.call(tool, arguments).await?;
    let path = Parts::of(&returned).header.get("path").and_then(Value::as_str).map(PathBuf::from);
    Ok((returned, path.and_then(|path| TempPath::try_from_path(path).ok())))
}

fn cannot(verb: &str, path: &Path, why: std::io::Error) -> Error {
    Error::new(Code::ValidationFailed, format!("Cannot {verb} {}: {why}.", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notice_is_told_from_text_that_begins_alike() {
        assert_eq!(without_notices("! an alert closed\n! Mind the gap\nBye", 18), "! Mind the gap\nBye");
        assert_eq!(without_notices("! an alert closed", 0), "");
    }
}
