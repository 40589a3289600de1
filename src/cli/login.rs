//! `porthole login`: a window in which a person signs in, for a profile to keep.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::install::with_progress_bar;
use crate::browser::LoadState;
use crate::error::{Error, Result};
use crate::policy::{Activity, Approval, Decision, Request, parse_url};
use crate::session::{Client, Host, SessionOptions};

const LOAD_TIMEOUT: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The site to sign in to
    url: String,
}

pub(super) async fn run(host: Arc<Host>, arguments: Arguments) -> Result<()> {
    let name = host.settings.profile.clone();
    let name =
        name.ok_or_else(|| Error::bad_params("login needs --profile NAME, the profile that keeps the sign-in."))?;
    let (url, client) = (parse_url(&arguments.url)?, Client::new(host.clone()));
    let options = SessionOptions { headed: true, ..SessionOptions::from_settings(&host.settings) };
    let session = with_progress_bar(&host.browsers, client.open_session(options)).await?;
    // The person has named the address themselves.
    let request = Request::new(Activity::Navigate, &url).with(session.reach.check_navigation(&url)?);
    let permit = match client.consent.decide(&request, Instant::now()) {
        Decision::Pass(permit) => permit,
        Decision::Ask(pending) => pending.allow(Approval::Terminal),
    };
    session.reach.open(&url, &permit);
    session.context.note_sign_in(&url);
    session.context.expect_http_auth(&url).await?;
    let tab = session.open_tab().await?;
    session.leave_to_person();
    let loaded = tab.page.goto(url.as_str(), LoadState::Commit, LOAD_TIMEOUT).await;
    loaded.map_err(|error| session.failure_for(&url).unwrap_or(error))?;
    eprintln!("Sign in in the window, and then close it or press Enter here.");
    let _in_use = session.in_use();
    let closed = async {
        while !session.tabs().is_empty() {
            tokio::time::sleep(POLL).await;
        }
    };
    tokio::select! {
        () = closed => {}
        () = enter_is_pressed() => {}
    }
    client.close_session(&session).await?;
    super::print(&format!("{}\nUse it with --profile {name}.", super::profiles::describe(&host.settings, &name)?));
    Ok(())
}

/// Never, without a terminal to press it in.
async fn enter_is_pressed() {
    let line = tokio::task::spawn_blocking(|| std::io::stdin().read_line(&mut String::new())).await;
    if !matches!(line, Ok(Ok(1..))) {
        std::future::pending().await
    }
}
