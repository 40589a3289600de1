//! The command line: the stdio server, and the subcommands.

mod audit;
mod client_setup;
mod doctor;
mod export;
mod extension;
mod flags;
mod folder;
mod grants;
mod install;
mod logging;
mod login;
mod profiles;
mod read;
mod replay;
mod serve;
mod shell;
mod upstream;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::config::Settings;
use crate::control::ControlPage;
use crate::error::Result;
use crate::session::Host;
use crate::{mcp, script, store};

/// A workflow nests calls within calls, and unoptimised their futures are large. Unused stack costs nothing.
const STACK_BYTES: usize = 32 << 20;
const USAGE_FAILURE: u8 = 2;

static OUTPUT_FAILED: AtomicBool = AtomicBool::new(false);

/// A browser MCP server. Without a subcommand it serves MCP on standard input and output.
#[derive(Parser)]
#[command(name = "porthole", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP; with --http, to many clients at once
    Serve(serve::Arguments),
    /// Print the view of a page, as an agent gets it
    Read(read::Arguments),
    /// Fetch the driver and the browser now, rather than on first use
    Install {
        /// Fetch only the driver
        #[arg(long)]
        driver_only: bool,
    },
    /// Check the set-up, and say how to mend what is wrong
    Doctor,
    /// Print a client's set-up, with the flags given here
    Config {
        #[arg(ignore_case = true)]
        client: client_setup::Client,
    },
    /// Run workflow files, live or from their recordings
    Replay(Box<replay::Arguments>),
    /// Open a window to sign in to a site, for --profile to keep
    Login(login::Arguments),
    /// Write the browser extension into a folder, for your browser to load
    Extension(extension::Arguments),
    /// List or remove the profiles that keep sign-ins
    Profiles(profiles::Arguments),
    /// Write a workflow as a Playwright test
    Export(export::Arguments),
    /// Print the JSON Schema of workflow files, for editors
    Schema,
    /// Print the audit trail
    Audit(audit::Arguments),
    /// List or revoke the grants that were kept for good
    Grants(grants::Arguments),
    /// Make every later start ask before each action, whatever its settings
    Lock,
    /// Undo `lock`
    Unlock,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    #[command(name = shell::SERVER_COMMAND, hide = true)]
    BackgroundServer,
}

fn command() -> clap::Command {
    shell::add_to(flags::add_to(Cli::command()), None)
}

pub fn main() -> ExitCode {
    crate::runtime::memory::configure();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(start).expect("threads can be started");
    thread.join().ok().filter(|_| !OUTPUT_FAILED.load(Ordering::Relaxed)).unwrap_or(ExitCode::FAILURE)
}

fn start() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == script::SANDBOX_COMMAND) {
        return script::serve();
    }
    script::use_own_binary();
    let known = std::cell::LazyCell::new(command);
    let arguments =
        upstream::respell(flags::join_switches(std::env::args_os()), |word| known.find_subcommand(word).is_some());
    let arguments = flags::gather_lists(arguments);
    let parse_fully = || command().try_get_matches_from(&arguments).and_then(flags::with_given);
    let (matches, mut given) = match shell::parse_quickly(&arguments).map_or_else(parse_fully, Ok) {
        Ok(parsed) => parsed,
        Err(error) => {
            let unknown = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument);
            let unknown = unknown.map(ToString::to_string).unwrap_or_default();
            let Some(advice) = upstream::advice(&unknown) else { error.exit() };
            eprintln!("porthole: {unknown} is not taken here: {advice}.");
            return ExitCode::from(USAGE_FAILURE);
        }
    };
    // A shell command without flags is parsed without them.
    let has_flags = !given.is_empty() || arguments.iter().any(|word| word.to_string_lossy().starts_with("--config"));
    let is_shells = matches.subcommand_name().is_some_and(shell::is_command);
    let served = match if is_shells && !has_flags { Ok(None) } else { upstream::complete(&matches, &mut given) } {
        Ok(served) => served,
        Err(problem) => {
            eprintln!("porthole: {problem}");
            return ExitCode::from(USAGE_FAILURE);
        }
    };
    if let Some(code) = shell::run(&matches, &given) {
        return code;
    }
    let cli = match served.filter(|_| matches.subcommand().is_none()) {
        Some(served) => Cli::parse_from(["porthole", "serve", "--http"].map(str::to_owned).into_iter().chain(served)),
        None => Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()),
    };
    let loaded = match cli.command {
        Some(Command::BackgroundServer) => shell::Start::receive().map(|(start, settings)| (Some(start), settings)),
        _ => Settings::from_process(&given).map(|settings| (None, settings)),
    };
    let (background, mut settings) = match loaded {
        Ok(loaded) => loaded,
        Err(error) => {
            eprintln!("porthole: {error}");
            return ExitCode::from(USAGE_FAILURE);
        }
    };
    settings.warnings.iter().for_each(|warning| eprintln!("porthole: {warning}"));
    if let Some(Command::Replay(arguments)) = &cli.command {
        arguments.adjust(&mut settings);
    }
    let host = Host::new(settings);
    logging::start(host.vault.clone());
    // Calls compute in `runtime::blocking`, so the workers are for messages and events, which come in bursts.
    let workers = std::thread::available_parallelism().map_or(4, |cores| cores.get().clamp(4, 8));
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(workers)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
        .expect("threads can be started");
    let outcome = runtime.block_on(async {
        let outcome = tokio::select! {
            outcome = run(cli.command, host.clone(), &given, background) => outcome,
            () = told_to_stop() => Ok(ExitCode::from(130)),
        };
        host.shutdown().await;
        outcome
    });
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    outcome.unwrap_or_else(|error| {
        let detail = error.page_text.as_deref().map(|text| format!("\n{text}")).unwrap_or_default();
        eprintln!("porthole: {}", host.vault.redact(&format!("{error}{detail}")));
        ExitCode::FAILURE
    })
}

async fn run(
    subcommand: Option<Command>,
    host: Arc<Host>,
    given: &[(String, String)],
    background: Option<shell::Start>,
) -> Result<ExitCode> {
    let settings = host.settings.clone();
    let _control_page = match subcommand {
        None | Some(Command::Serve(_)) if settings.control_page => Some(open_control_page(&host).await?),
        _ => None,
    };
    match subcommand {
        None => mcp::serve_stdio(host).await,
        Some(Command::Serve(arguments)) => serve::run(host, arguments).await?,
        Some(Command::BackgroundServer) => background.expect("it came with the settings").serve(host).await?,
        Some(Command::Read(arguments)) => return read::run(host, arguments).await,
        Some(Command::Install { driver_only }) => install::install(settings, driver_only).await?,
        Some(Command::Doctor) => return Ok(ExitCode::from(u8::from(!doctor::doctor(settings).await))),
        Some(Command::Config { client }) => client_setup::print(client, given)?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "porthole", &mut script);
            print(&String::from_utf8_lossy(&script));
        }
        Some(Command::Replay(arguments)) => return replay::run(host, *arguments).await,
        Some(Command::Login(arguments)) => login::run(host, arguments).await?,
        Some(Command::Extension(arguments)) => extension::run(&arguments)?,
        Some(Command::Profiles(arguments)) => profiles::run(&settings, arguments)?,
        Some(Command::Export(arguments)) => return Ok(export::run(&arguments)),
        Some(Command::Schema) => print(crate::workflow::file::schema::schema(&crate::tools::declarations()).trim_end()),
        Some(Command::Audit(arguments)) => audit::run(&host, &arguments)?,
        Some(Command::Grants(arguments)) => grants::run(&host, arguments)?,
        Some(Command::Lock) => {
            settings.lock_files().into_iter().try_for_each(|file| store::lock(file))?;
            let file = settings.lock_file.display();
            print(&format!(
                "Locked by {file}: kept grants are suspended, and from its next start Porthole asks before every action. `porthole unlock` undoes this."
            ));
        }
        Some(Command::Unlock) => {
            let [first, second] = settings.lock_files().map(|file| store::unlock(file));
            println!("{}", if first? | second? { "Unlocked." } else { "There was no lock." })
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The address goes past the log, which would mask it.
async fn open_control_page(host: &Arc<Host>) -> Result<ControlPage> {
    let page = ControlPage::start(host).await?;
    eprintln!("porthole: the control page is at {} (also in {})", page.address, page.file.display());
    Ok(page)
}

#[cfg(unix)]
async fn told_to_stop() {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()];
    let mut signals: Vec<_> =
        kinds.into_iter().map(|kind| signal(kind).expect("these signals can be handled")).collect();
    futures::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
}

#[cfg(not(unix))]
async fn told_to_stop() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

fn print(text: &str) {
    write_out(&format!("{text}\n"));
}

/// Half an output must not pass for the whole. A closed pipe only means that its reader has seen enough.
fn write_out(text: &str) {
    use std::io::Write;
    let mut stdout = std::io::stdout();
    let written = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
    if let Some(why) = written.err().filter(|why| why.kind() != std::io::ErrorKind::BrokenPipe) {
        eprintln!("porthole: The output was cut short: {why}.");
        OUTPUT_FAILED.store(true, Ordering::Relaxed);
    }
}
