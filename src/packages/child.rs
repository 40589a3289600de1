//! Child processes.

use std::ffi::OsStr;
use std::process::Stdio;

use tokio::process::Command;

use crate::config::is_secret_variable;

/// A child process that gets neither our input, which is the protocol, nor the user's named secrets.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null()).kill_on_drop(true);
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_secret_variable(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        command.creation_flags(CREATE_NO_WINDOW);
    }
    command
}
