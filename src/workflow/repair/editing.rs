//! Puts repairs into the text of a workflow file. Its comments and its layout stay as they are.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{Repair, successor};
use crate::error::{Code, Error, Reason, Result};
use crate::policy::Vault;
use crate::store::{file_error, plain_json, text_of_file, write_private};
use crate::workflow::file::parameters;

/// One file, before and after its repairs.
pub(crate) struct Edit {
    pub file: PathBuf,
    bytes: Vec<u8>,
    old: String,
    new: String,
}

impl Edit {
    /// One for each file. A step that several flows use is repaired once.
    pub fn all(repairs: &[Repair], vault: &Vault) -> Result<Vec<Self>> {
        let (mut edits, mut done) = (Vec::<Self>::new(), Vec::new());
        let real = |file: &PathBuf| file.canonicalize().unwrap_or_else(|_| file.clone());
        for repair in repairs {
            let (file, pointer) = (&repair.source.file, format!("/steps/{}{}", repair.source.index, repair.pointer));
            if done.contains(&(real(file), pointer.clone())) {
                continue;
            }
            let unfit = |why: &str| {
                let message = format!("{}: step {} cannot be repaired: {why}", file.display(), repair.source.index + 1);
                Error::new(Code::ValidationFailed, message).because(Reason::WorkflowFile)
            };
            let at = edits.iter().position(|edit| real(&edit.file) == real(file)).unwrap_or(edits.len());
            if at == edits.len() {
                let bytes = std::fs::read(file).map_err(|why| file_error("read a workflow", file, &why))?;
                let old = text_of_file(&bytes).map_err(|why| unfit(&why))?;
                edits.push(Self { file: file.clone(), bytes, new: old.clone(), old });
            }
            let mut anchor = repair.anchor.clone();
            vault.redact_json(&mut anchor);
            let repaired = with_anchor(&edits[at].new, &pointer, anchor, repair);
            edits[at].new = repaired.ok_or_else(|| unfit("its target is not written out as an object of its own."))?;
            done.push((real(file), pointer));
        }
        Ok(edits)
    }

    pub fn diff(&self) -> String {
        let name = self.file.display().to_string();
        similar::TextDiff::from_lines(&self.old, &self.new).unified_diff().header(&name, &name).to_string()
    }

    /// In the encoding that the file had, and with its permissions.
    pub fn write(&self) -> Result<()> {
        let failed = |why| file_error("write a workflow", &self.file, &why);
        let wide = |mark: &str, unit: fn(u16) -> [u8; 2]| {
            format!("{mark}{}", self.new).encode_utf16().flat_map(unit).collect()
        };
        let bytes: Vec<u8> = match self.bytes[..] {
            [0xff, 0xfe, ..] => wide("\u{feff}", u16::to_le_bytes),
            [0xfe, 0xff, ..] => wide("\u{feff}", u16::to_be_bytes),
            [_, 0, ..] => wide("", u16::to_le_bytes),
            [0, ..] => wide("", u16::to_be_bytes),
            [0xef, ..] => format!("\u{feff}{}", self.new).into_bytes(),
            _ => self.new.clone().into_bytes(),
        };
        let real = self.file.canonicalize().map_err(failed)?;
        let permissions = real.metadata().map_err(failed)?.permissions();
        write_private(&real, &bytes)?;
        std::fs::set_permissions(&real, permissions).map_err(failed)
    }
}

/// Only what differs is written anew: the changed values of an anchor with the same keys, else the anchor or the target.
fn with_anchor(text: &str, pointer: &str, mut anchor: Value, repair: &Repair) -> Option<String> {
    let plain = plain_json(text);
    let written = &plain[span(&plain, pointer)?];
    let target: Value = serde_json::from_str(written).ok().filter(|it| crate::model::Location::parse(it).is_ok())?;
    let mut used = repair.values.clone();
    used.retain(|name, _| written.contains(name.as_str()) && written.contains("{{"));
    parameters::put_in(&mut anchor, &used);
    let changes: Vec<(String, Value)> = match (target["anchor"].as_object(), anchor.as_object()) {
        (Some(old), Some(new)) if old.len() == new.len() && new.keys().all(|key| old.contains_key(key)) => {
            let changed = new.iter().filter(|(key, value)| old[*key] != **value);
            changed.map(|(key, value)| (format!("{pointer}/anchor/{key}"), value.clone())).collect()
        }
        (Some(_), _) => vec![(format!("{pointer}/anchor"), anchor)],
        (None, _) => vec![(pointer.to_owned(), successor::anchored(&target, anchor))],
    };
    changes.iter().try_fold(text.to_owned(), |text, (pointer, value)| replaced(text, pointer, value))
}

fn replaced(mut text: String, pointer: &str, value: &Value) -> Option<String> {
    let place = span(&plain_json(&text), pointer)?;
    let line = text[..place.start].rsplit('\n').next().unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start().len()];
    let line_break = format!("{}{indent}", if text.contains("\r\n") { "\r\n" } else { "\n" });
    let is_spread = text[place.clone()].contains('\n');
    let written = if is_spread { format!("{value:#}").replace('\n', &line_break) } else { value.to_string() };
    text.replace_range(place, &written);
    Some(text)
}

/// Where the value that a JSON pointer names stands in the text.
fn span(json: &str, pointer: &str) -> Option<Range<usize>> {
    let mut value: &RawValue = serde_json::from_str(json).ok()?;
    for key in pointer.split('/').skip(1) {
        value = match key.parse::<usize>() {
            Ok(index) => *serde_json::from_str::<Vec<&RawValue>>(value.get()).ok()?.get(index)?,
            Err(_) => *serde_json::from_str::<HashMap<String, &RawValue>>(value.get()).ok()?.get(key)?,
        };
    }
    let start = value.get().as_ptr().addr() - json.as_ptr().addr();
    Some(start..start + value.get().len())
}
