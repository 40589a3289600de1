//! `porthole skill`.

use std::fs;
use std::path::PathBuf;

use clap::{ArgMatches, FromArgMatches};

use crate::cli::client_setup::{flags_of, quoted};
use crate::cli::print;
use crate::config::Directories;
use crate::error::{Code, Error, Result};

const SKILL: &str = include_str!("SKILL.md");
/// In the file's first command. Flags that are given to `skill` take its place.
const USUAL_START: &str = "porthole start --allow-acting --packs all";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Write it where this agent looks for skills, rather than print it
    #[arg(long, ignore_case = true, value_name = "AGENT")]
    install: Option<Agent>,
    /// Install it in the current folder's project, rather than for the user
    #[arg(long, requires = "install")]
    project: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Agent {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
}

pub(super) fn run(matches: &ArgMatches, given: &[(String, String)]) -> Result<()> {
    let Arguments { install, project } = Arguments::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    let flags: Vec<String> = flags_of(given).iter().map(|flag| quoted(flag)).collect();
    let start = if flags.is_empty() { USUAL_START.to_owned() } else { format!("porthole start {}", flags.join(" ")) };
    let text = SKILL.replacen(USUAL_START, &start, 1);
    let Some(agent) = install else {
        print(text.trim_end());
        return Ok(());
    };
    let Directories { home, current, .. } = Directories::of_user();
    let base = if project { current } else { home };
    let moved = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !project && !folder.is_empty());
    let folder = match agent {
        Agent::ClaudeCode => moved.map_or(base.join(".claude"), PathBuf::from),
        Agent::Codex => base.join(".agents"),
    };
    let folder = folder.join("skills").join("porthole");
    let (file, backup) = (folder.join("SKILL.md"), folder.join("SKILL.md.bak"));
    let failed = |why| Error::new(Code::ValidationFailed, format!("Cannot write {}: {why}.", file.display()));
    fs::create_dir_all(&folder).map_err(failed)?;
    if fs::read(&file).is_ok_and(|earlier| earlier != text.as_bytes()) {
        fs::copy(&file, &backup).map_err(failed)?;
        eprintln!("The earlier file is kept as {}.", backup.display());
    }
    fs::write(&file, text).map_err(failed)?;
    print(&file.display().to_string());
    Ok(())
}
