//! File names that are safe on every system.

use std::path::{Path, PathBuf};

/// In bytes; leaves room for a number under the usual limit of 255.
const LONGEST_NAME: usize = 180;
const LONGEST_EXTENSION: usize = 16;

/// Makes a name that a site gave into one plain, visible file name, keeping its extension.
pub fn safe_file_name(given: &str) -> String {
    let last = given.rsplit(['/', '\\']).find(|part| !part.trim().is_empty()).unwrap_or_default();
    // Direction marks can make `gpj.exe` read as `exe.jpg`.
    let invisible = |c: &char| {
        c.is_control()
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
    };
    let plain: String =
        last.chars().filter(|c| !invisible(c)).map(|c| if "<>:\"|?*".contains(c) { '_' } else { c }).collect();
    let plain = plain.trim_start_matches(['.', ' ', '-', '~']).trim_end_matches(['.', ' ']);
    let (stem, extension) = split_extension(plain);
    let stem: String = stem
        .char_indices()
        .take_while(|(at, c)| at + c.len_utf8() + extension.len() <= LONGEST_NAME)
        .map(|(_, c)| c)
        .collect();
    match stem.trim_end_matches(['.', ' ']) {
        "" => format!("download{extension}"),
        stem if is_device(stem) => format!("_{stem}{extension}"),
        stem => format!("{stem}{extension}"),
    }
}

/// Windows takes these for devices, whatever extension follows.
fn is_device(stem: &str) -> bool {
    let name = stem.split('.').next().unwrap_or(stem).trim_end().to_ascii_uppercase();
    let port = name.strip_prefix("COM").or_else(|| name.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&name.as_str())
        || port.is_some_and(|digit| digit.chars().count() == 1 && digit.chars().all(char::is_numeric))
}

/// The extension comes with its dot; `.tar.gz` is one.
fn split_extension(name: &str) -> (&str, &str) {
    let dot = name.rfind('.').filter(|dot| *dot > 0 && name.len() - dot <= LONGEST_EXTENSION).unwrap_or(name.len());
    name.split_at(name[..dot].strip_suffix(".tar").map_or(dot, str::len))
}

/// The path itself for 0, and else `name (1).ext`.
pub(super) fn numbered(path: &Path, number: u32) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = split_extension(&name);
    if number == 0 { path.to_owned() } else { path.with_file_name(format!("{stem} ({number}){extension}")) }
}
