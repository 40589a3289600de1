//! `porthole-mcp`, which runs the `porthole` beside it. `uvx porthole-mcp`, as the MCP registry's clients start a
//! server, looks for a command of the package's own name.

use std::io;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    run().unwrap_or_else(|why| {
        eprintln!("porthole-mcp: the porthole command beside it cannot be run: {why}.");
        ExitCode::FAILURE
    })
}

fn run() -> io::Result<ExitCode> {
    let own = dunce::canonicalize(std::env::current_exe()?)?;
    let mut porthole = Command::new(own.with_file_name(format!("porthole{}", std::env::consts::EXE_SUFFIX)));
    porthole.args(std::env::args_os().skip(1));
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut porthole));
    #[cfg(not(unix))]
    Ok(porthole.status()?.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}
