//! Reads a CSV, TSV or JSON file of rows, and matches its columns to a workflow's parameters.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::error::{Code, Error, Reason, Result};
use crate::model::text::{clip, counted};
use crate::store::{plain_json, read_limited, text_of_file};
use crate::workflow::file::parameters::Values;

const MAX_BYTES: u64 = 32 << 20;
const MAX_ROWS: usize = 10_000;
/// A title and notes may stand above the header.
const HEADER_WITHIN: usize = 20;
/// The first is in no file, so that a single column keeps its commas.
const SEPARATORS: [u8; 5] = [0x1f, b',', b';', b'\t', b'|'];
/// A last line of our own. An open quotation mark swallows it, which the parser does not report.
const END: &str = "\u{1}";

type Declared = BTreeMap<String, Value>;
/// The header, and the rows under it.
type Table = (Vec<String>, Vec<Vec<String>>);

pub struct Sheet {
    /// The parameters that have a column, in the file's order.
    pub parameters: Vec<String>,
    /// Columns that name no parameter.
    pub unused: Vec<String>,
    pub rows: Vec<Values>,
}

impl Sheet {
    /// `given` are the values that all rows share.
    pub fn read(path: &Path, declared: &Declared, given: &Values) -> Result<Self> {
        let invalid = |problem: String| {
            let message = format!("{}: {problem} Nothing was run.", path.display());
            Error::new(Code::ValidationFailed, message).because(Reason::FileFormat).hint("list_workflows()")
        };
        if declared.is_empty() {
            return Err(invalid("the workflow has no parameters for its columns to fill.".into()));
        }
        let bytes = read_limited(path, MAX_BYTES)?;
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(invalid("this is a workbook. Save its sheet as CSV UTF-8.".into()));
        }
        let text = text_of_file(&bytes).map_err(invalid)?.replace("\r\n", "\n").replace('\r', "\n");
        if text.contains('\0') {
            return Err(invalid("this is not text, or is UTF-16 without its mark. Save the file as UTF-8.".into()));
        }
        let is_named_csv = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
        let is_json = !is_named_csv && plain_json(&text).trim_start().starts_with(['[', '{']);
        let table = if is_json { from_json(&plain_json(&text)) } else { from_csv(&text, declared) };
        let (header, rows) = table.map_err(invalid)?;
        let columns = format!("its columns: {}", clip(&header.join(" | "), 400));
        Self::matched((header, rows), declared, given).map_err(|problem| invalid(problem).page_text(columns))
    }

    fn matched((header, rows): Table, declared: &Declared, given: &Values) -> Result<Self, String> {
        let (mut places, mut unused): (Vec<(usize, &String)>, Vec<String>) = (Vec::new(), Vec::new());
        for (at, column) in header.iter().enumerate() {
            match parameter_of(column, declared) {
                Some(name) if places.iter().any(|(_, other)| *other == name) => {
                    return Err(format!("two columns stand for the parameter `{name}`."));
                }
                Some(name) if given.contains_key(name) => {
                    return Err(format!("`{name}` has a column, and was also given one value for all rows."));
                }
                Some(name) => places.push((at, name)),
                None if column.is_empty() => {}
                None => unused.push(column.clone()),
            }
        }
        if places.is_empty() {
            let names: Vec<&str> = declared.keys().map(String::as_str).collect();
            return Err(format!("no column is named as a parameter. The header should name: {}.", names.join(", ")));
        }
        let has_value = |name: &String| given.contains_key(name) || places.iter().any(|(_, other)| *other == name);
        // Beside a column that fits nothing, a default would hide a misspelt header.
        let missing =
            declared.iter().find(|(name, default)| !has_value(name) && (default.is_null() || !unused.is_empty()));
        if let Some((name, _)) = missing {
            return Err(format!("no column is named `{name}`. Name one so, or give `{name}` one value for all rows."));
        }
        if !(1..=MAX_ROWS).contains(&rows.len()) {
            return Err(format!("it has {}, and a run takes from 1 to {MAX_ROWS}.", counted(rows.len(), "row")));
        }
        let values = |row: &Vec<String>| -> Values {
            places.iter().map(|(at, name)| ((*name).clone(), row.get(*at).cloned().unwrap_or_default())).collect()
        };
        let rows: Vec<Values> = rows.iter().map(values).collect();
        for (_, name) in places.iter().filter(|(_, name)| declared[*name].is_null()) {
            let empty: Vec<String> = (1..)
                .zip(&rows)
                .filter(|(_, row)| row[*name].is_empty())
                .map(|(number, _)| format!("{number}"))
                .collect();
            if !empty.is_empty() {
                let (rows, numbers) = (if empty.len() == 1 { "row" } else { "rows" }, empty.join(", "));
                return Err(format!(
                    "`{name}` is required, and empty in {rows} {} under the header.",
                    clip(&numbers, 100)
                ));
            }
        }
        Ok(Self { parameters: places.into_iter().map(|(_, name)| name.clone()).collect(), unused, rows })
    }
}

/// "First Name" and `first_name` have one key.
fn key(name: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    name.nfc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn parameter_of<'a>(column: &str, declared: &'a Declared) -> Option<&'a String> {
    declared.keys().find(|name| *name == column).or_else(|| declared.keys().find(|name| key(name) == key(column)))
}

/// Each record that is not blank, with the offset at which it begins.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, Vec<String>)> {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let cells = |record: csv::StringRecord| {
        let offset = record.position().map_or(0, |position| position.byte() as usize);
        (offset, record.iter().map(|cell| cell.trim().to_owned()).collect::<Vec<_>>())
    };
    reader.into_records().flatten().map(cells).filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
}

/// The header is the line, and the separator the one, that names the most parameters.
fn from_csv(text: &str, declared: &Declared) -> Result<Table, String> {
    if text.trim().is_empty() {
        return Err("the file is empty.".into());
    }
    let text = format!("{text}\n{END}");
    let (mut best, mut separator, mut above) = ((0, 0), b',', 0);
    for candidate in SEPARATORS {
        for (index, (_, cells)) in records(&text, candidate).take(HEADER_WITHIN).enumerate() {
            let named = cells.iter().filter(|cell| parameter_of(cell, declared).is_some()).count();
            if named > best.0 || named > 0 && index == above && (named, cells.len()) > best {
                (best, separator, above) = ((named, cells.len()), candidate, index);
            }
        }
    }
    let line = |offset: usize| {
        let start = text.len() - text[offset..].trim_start_matches('\n').len();
        1 + text[..start].matches('\n').count()
    };
    let mut rows: Vec<(usize, Vec<String>)> = records(&text, separator).skip(above).collect();
    if let Some((offset, _)) = rows.pop().filter(|(_, last)| *last != [END]) {
        return Err(format!("a quotation mark on line {} is never closed.", line(offset)));
    }
    let mut rows = rows.into_iter();
    let (_, header) = rows.next().ok_or("the file is empty.")?;
    let checked = |(offset, cells): (usize, Vec<String>)| {
        if best.0 == 0 || cells.iter().skip(header.len()).all(String::is_empty) {
            return Ok(cells);
        }
        Err(format!(
            "line {} has {} cells, and the header {}. Put quotation marks around a value that holds {:?}.",
            line(offset),
            cells.len(),
            header.len(),
            char::from(separator)
        ))
    };
    // Files that were joined repeat their header.
    let rows = rows.filter(|(_, cells)| *cells != header).map(checked).collect::<Result<_, _>>()?;
    Ok((header, rows))
}

/// An array of objects, alone or as an object's only value; or an object on each line.
fn from_json(text: &str) -> Result<Table, String> {
    // Raw, so that a number keeps its digits.
    type Object = BTreeMap<String, Box<RawValue>>;
    let objects: serde_json::Result<Vec<Object>> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text),
        false => serde_json::Deserializer::from_str(text).into_iter().collect(),
    };
    let objects = objects.map_err(|error| match error.is_data() {
        true => format!("line {} should hold an object for a row.", error.line()),
        false => format!("this is not valid JSON: {error}."),
    })?;
    if let [only] = &objects[..]
        && let [inner] = only.values().collect::<Vec<_>>()[..]
        && inner.get().starts_with('[')
        && text.trim_start().starts_with('{')
    {
        return from_json(inner.get());
    }
    let (mut header, mut rows): Table = Default::default();
    for (number, object) in (1..).zip(&objects) {
        let mut row = Vec::new();
        for (name, raw) in object {
            let at = header.iter().position(|other| key(other) == key(name)).unwrap_or(header.len());
            header.extend((at == header.len()).then(|| name.trim().to_owned()));
            row.resize(row.len().max(at + 1), String::new());
            if !row[at].is_empty() {
                return Err(format!("row {number} has two keys that differ only in case or punctuation."));
            }
            row[at] = match raw.get() {
                "null" => String::new(),
                nested if nested.starts_with(['[', '{']) => {
                    return Err(format!("row {number} holds a list or an object, where a text or a number should be."));
                }
                plain => serde_json::from_str::<String>(plain).unwrap_or_else(|_| plain.to_owned()).trim().to_owned(),
            };
        }
        rows.extend(row.iter().any(|cell| !cell.is_empty()).then_some(row));
    }
    if rows.is_empty() { Err("it has no rows.".into()) } else { Ok((header, rows)) }
}
