//! `porthole export`: writes a workflow as a test for `@playwright/test`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use regex::Regex;

use super::client_setup::quoted;
use crate::error::{Error, Result};
use crate::store::write_private;
use crate::workflow::export::{EXPORT_MARK, export};
use crate::workflow::file::Workflow;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A workflow file
    #[arg(value_name = "FLOW")]
    file: PathBuf,
    /// Where the test goes, or - for standard output [default: FLOW.spec.ts]
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> ExitCode {
    let written = write(arguments).inspect_err(|error| eprintln!("porthole: {error}"));
    written.map_or(ExitCode::from(super::USAGE_FAILURE), |()| ExitCode::SUCCESS)
}

fn write(Arguments { file, output }: &Arguments) -> Result<()> {
    let workflow = Workflow::read(file)?;
    let test = export(&workflow, &workflow.name)?;
    let beside = file.with_extension("spec.ts");
    let path = match output {
        Some(output) if output.as_os_str() == "-" => {
            super::print(test.trim_end());
            return Ok(());
        }
        Some(folder) if folder.is_dir() => folder.join(beside.file_name().unwrap_or_default()),
        output => output.clone().unwrap_or(beside),
    };
    if std::fs::read(&path).is_ok_and(|held| !held.is_empty() && !held.starts_with(EXPORT_MARK.as_bytes())) {
        let message =
            format!("{} is not an exported test, so it was kept. Name another file with --output.", path.display());
        return Err(Error::bad_params(message));
    }
    write_private(&std::path::absolute(&path).unwrap_or_else(|_| path.clone()), test.as_bytes())?;
    super::print(&path.display().to_string());
    eprintln!("{}", how_to_run(file, &path));
    Ok(())
}

/// Playwright's runner finds no test outside its `testDir`, even one that is named.
fn how_to_run(flow: &Path, test: &Path) -> String {
    // The runner takes a pattern, in which a backslash would be an escape.
    let word = |path: &Path| quoted(&path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/"));
    let whole = |path: &Path| dunce::canonicalize(path).ok();
    let holds_it = |folder: &PathBuf| whole(test).zip(whole(folder)).is_some_and(|(it, all)| it.starts_with(all));
    let folders = test_folders();
    let Some(folder) = folders.first().filter(|_| !folders.iter().any(holds_it)) else {
        return format!("Run it with: npx playwright test {}", word(test.strip_prefix(".").unwrap_or(test)));
    };
    let (folder, moved) = (word(folder), word(&folder.join(test.file_name().unwrap_or_default())));
    format!(
        "This project's Playwright looks for tests only in {folder}. Run it from there with: \
         porthole export {} --output {moved} && npx playwright test {moved}",
        word(flow)
    )
}

/// Each `testDir` that the current folder's configuration spells out.
fn test_folders() -> Vec<PathBuf> {
    let read = |extension: &str| std::fs::read_to_string(format!("playwright.config.{extension}")).ok();
    let config = ["ts", "js", "mts", "mjs", "cts", "cjs"].into_iter().find_map(read).unwrap_or_default();
    let setting = r#"(?m)^[^/\n]*\btestDir["']?\s*:\s*(?:path\.\w+\(__dirname,\s*)?["'`](?:\./)?([^"'`$]+)["'`]"#;
    let setting = Regex::new(setting).expect("a valid pattern");
    setting.captures_iter(&config).map(|found| PathBuf::from(&found[1])).collect()
}
