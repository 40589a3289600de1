//! `porthole export`: writes a workflow as a test for `@playwright/test`.

use std::path::PathBuf;
use std::process::ExitCode;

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
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let test = export(&workflow, if workflow.name.is_empty() { &stem } else { &workflow.name })?;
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
    Ok(())
}
