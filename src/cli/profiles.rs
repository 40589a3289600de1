//! `porthole profiles`: lists and removes them.

use std::collections::BTreeSet;

use crate::browser::StorageState;
use crate::config::{Settings, profile_name};
use crate::error::{Error, Result};
use crate::store::Profile;

const MAX_SITES: usize = 8;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Each profile, with the sites that it holds something of (the default)
    List,
    /// Delete a profile, and with it its sign-ins
    #[command(alias = "rm", alias = "delete")]
    Remove { name: String },
}

pub(super) fn run(settings: &Settings, arguments: Arguments) -> Result<()> {
    if let Some(Action::Remove { name }) = arguments.action {
        let name = profile_name(&name).map_err(Error::bad_params)?;
        return Profile::remove(&settings.profile_home, &name).map(|()| super::print(&format!("Removed {name}.")));
    }
    let names = Profile::names(&settings.profile_home);
    if names.is_empty() {
        eprintln!("There is no profile yet. `porthole login URL --profile NAME` makes one.");
    }
    for name in names {
        super::print(&describe(settings, &name).unwrap_or_else(|error| format!("{name}: {error}")));
    }
    Ok(())
}

/// `work: example.com, localhost (saved 2026-01-31 09:30)`
pub(super) fn describe(settings: &Settings, name: &str) -> Result<String> {
    let profile = Profile::open(&settings.profile_home, name)?;
    let (StorageState { cookies, origins }, _) = StorageState::of_profile(&profile)?;
    let hosts = origins.iter().filter_map(|it| Some(url::Url::parse(&it.origin).ok()?.host_str()?.to_owned()));
    let sites: BTreeSet<String> =
        cookies.iter().map(|it| it.domain.trim_start_matches('.').to_owned()).chain(hosts).collect();
    let Some(saved) = profile.file().metadata().and_then(|file| file.modified()).ok().filter(|_| !sites.is_empty())
    else {
        return Ok(format!("{name}: empty"));
    };
    let more = sites.len().checked_sub(MAX_SITES).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    let sites: Vec<String> = sites.into_iter().take(MAX_SITES).chain(more).collect();
    Ok(format!(
        "{name}: {} (saved {})",
        sites.join(", "),
        chrono::DateTime::<chrono::Local>::from(saved).format("%F %R")
    ))
}
