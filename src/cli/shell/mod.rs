//! Driving the browser by shell commands. Each is a short-lived process that hands one call to the background server.

mod call;
mod files;
mod link;
mod output;
mod sandbox;
mod server;
mod skill;
mod syntax;
mod verbs;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::ArgMatches;

use self::link::Link;
use self::output::Printer;
pub(super) use self::server::{SERVER_COMMAND, Start};
pub(super) use self::syntax::{add_to, is_command};
use self::verbs::{Shape, Verb};
use super::flags;
use crate::config::Settings;
use crate::error::{Error, Result};

const DEFAULT_SESSION: &str = "default";
const MAX_SESSION_NAME: usize = 64;

/// Parses with only the subcommand that seems to be meant, and with the settings' flags only if some may be given. That
/// takes a fraction of the time. `None` leaves the arguments, and any complaint about them, to the whole command line.
pub(super) fn parse_quickly(arguments: &[OsString]) -> Option<(ArgMatches, Vec<(String, String)>)> {
    let name = arguments.iter().skip(1).filter_map(|word| word.to_str()).find(|word| syntax::is_command(word))?;
    let parse = |root| {
        let matches = add_to(root, Some(name)).try_get_matches_from(arguments).ok();
        matches.filter(|matches| matches.subcommand().is_some())
    };
    let may_be_setting = |word: &str| word.starts_with("--") && !["--session", "--json"].contains(&word);
    let root = || clap::Command::new("porthole");
    match arguments.iter().filter_map(|word| word.to_str()).any(may_be_setting) {
        false => parse(root()).map(|matches| (matches, Vec::new())),
        true => parse(flags::add_to(root())).and_then(|matches| flags::with_given(matches).ok()),
    }
}

/// Runs the command if it is one of the shell's.
pub(super) fn run(root: &ArgMatches, flags: &[(String, String)]) -> Option<ExitCode> {
    let outcome = match root.subcommand().filter(|(name, _)| syntax::is_command(name)) {
        Some((name, matches)) => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime.expect("a runtime can be started");
            let outcome = runtime.block_on(dispatch(name, root, matches, flags));
            // A thread may still be blocked on standard input.
            runtime.shutdown_background();
            outcome
        }
        None if root.contains_id(syntax::SESSION) || root.get_flag(syntax::JSON) => {
            Err(Error::bad_params("--session and --json go with a command that drives the browser, such as `open`."))
        }
        None => return None,
    };
    Some(outcome.unwrap_or_else(|error| {
        eprintln!("porthole: {error}");
        ExitCode::from(super::USAGE_FAILURE)
    }))
}

async fn dispatch(name: &str, root: &ArgMatches, matches: &ArgMatches, flags: &[(String, String)]) -> Result<ExitCode> {
    let named = matches.get_one::<String>(syntax::SESSION).or(root.get_one(syntax::SESSION));
    let printer = Printer { json: matches.get_flag(syntax::JSON) || root.get_flag(syntax::JSON) };
    let settings = Settings::from_process(flags)?;
    let link = Link::new(session_name(named)?, flags, &settings)?;
    match name {
        "call" => {
            let (tool, arguments) = call::parse(matches)?;
            return Ok(printer.result(&link.call(&tool, arguments).await?));
        }
        "tools" => call::describe(matches.get_one::<String>("tool"), printer)?,
        "skill" => skill::run(matches, flags)?,
        "start" => printer.status(link.start().await?.as_ref()),
        "sessions" => printer.status(link.status().await?.as_ref()),
        "stop" if named.is_some() => printer.stopped(link.end_session().await?, "session"),
        "stop" => printer.stopped(link.stop().await?, "server"),
        "connect" => link.relay().await?,
        "control" => crate::control::link::open_all(&settings.state_dir)?.iter().for_each(|line| eprintln!("{line}")),
        _ => return run_verb(Verb::named(name).expect("the other commands are verbs"), matches, &link, printer).await,
    }
    Ok(ExitCode::SUCCESS)
}

async fn run_verb(verb: &Verb, matches: &ArgMatches, link: &Link, printer: Printer) -> Result<ExitCode> {
    let arguments = verb.arguments(matches)?;
    match verb.shape {
        Shape::Text if matches.get_flag("all") => files::whole_text(link, arguments, printer).await,
        Shape::Table if matches.get_flag("csv") || matches.get_flag("all") => {
            files::whole_table(link, arguments, matches.get_flag("csv"), printer).await
        }
        Shape::Shot if arguments.contains_key("path") => files::screenshot(link, arguments, printer).await,
        Shape::Close if !link.is_open().await? => {
            printer.stopped(false, "session");
            Ok(ExitCode::SUCCESS)
        }
        _ => Ok(printer.result(&link.call(verb.tool, arguments).await?)),
    }
}

fn session_name(flag: Option<&String>) -> Result<String> {
    let variable = || std::env::var("PORTHOLE_SESSION").ok().filter(|name| !name.trim().is_empty());
    let name = flag.cloned().or_else(variable).map_or(DEFAULT_SESSION.to_owned(), |name| name.trim().to_owned());
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_plain && (1..=MAX_SESSION_NAME).contains(&name.chars().count()) {
        return Ok(name);
    }
    Err(Error::bad_params(format!("A session's name is 1 to {MAX_SESSION_NAME} letters, digits, dots, - or _.")))
}
