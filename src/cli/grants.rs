//! `porthole grants`: lists and revokes what a person has kept for good.

use crate::error::{Code, Error, Result};
use crate::model::text::disturbs_a_line;
use crate::policy::{KeptGrant, parse_url, site_of};
use crate::session::Host;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print the grants as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Each grant, with its number (the default)
    List,
    /// End grants, in running servers too
    #[command(alias = "rm", alias = "remove")]
    Revoke {
        /// A grant's number, or a site for all of its grants
        #[arg(required_unless_present = "all")]
        which: Vec<String>,
        /// Every grant
        #[arg(long, conflicts_with = "which")]
        all: bool,
    },
}

pub(super) fn run(host: &Host, arguments: Arguments) -> Result<()> {
    let kept = host.grants.read()?;
    let (grants, opening) = match arguments.action {
        Some(Action::Revoke { which, all }) => {
            if let Some(name) = which.iter().find(|name| !kept.iter().any(|grant| names(name, grant))) {
                let message = format!("No grant is {name:?}, so none was revoked. `porthole grants` lists them.");
                return Err(Error::new(Code::NotFound, message));
            }
            (host.grants.revoke(|grant| all || which.iter().any(|name| names(name, grant)))?, "Revoked ")
        }
        None | Some(Action::List) => (kept, ""),
    };
    if arguments.json {
        super::print(&serde_json::json!(grants).to_string());
        return Ok(());
    }
    for grant in &grants {
        // A page chose some of these words.
        let words = grant.describe().replace(disturbs_a_line, " ");
        super::print(&format!("{opening}{}: {words} (since {})", grant.id, grant.since.format("%F")));
    }
    if grants.is_empty() {
        eprintln!("No grant is kept. To keep one, tick \"Keep\" when you allow something.");
    } else if opening.is_empty() && host.settings.lock_in_force().is_some() {
        eprintln!("They are suspended until `porthole unlock`.");
    }
    Ok(())
}

fn names(name: &str, grant: &KeptGrant) -> bool {
    let site = |text: &str| parse_url(text).ok().as_ref().and_then(site_of);
    match name.trim().trim_end_matches(':').parse::<u32>() {
        Ok(id) => id == grant.id,
        Err(_) => site(name).is_some() && site(name) == site(&grant.site),
    }
}
