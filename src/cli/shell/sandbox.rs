//! Recognises an agent's sandbox, in which the server can be neither started nor reached.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::error::{Code, Error};

/// Codex sets one of these for a command that it confines.
const MARKS: [&str; 2] = ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"];
const REMEDY: &str = "Run `porthole` commands outside the sandbox, with the person's approval. Or have them add Porthole \
    as an MCP server, which is not confined: `porthole config codex` prints how.";

/// Of a connection to the server's socket.
pub(super) fn refusal(why: &io::Error) -> Option<Error> {
    let cause = format!("The server's socket cannot be used: {why}.");
    (why.kind() == ErrorKind::PermissionDenied).then(|| blamed(Error::new(Code::Conflict, cause), true))
}

/// Of a failed start. Codex sets no mark on Linux when it allows the network, so a read-only state folder counts too.
pub(super) fn explain(error: Error, state: &Path) -> Error {
    let nearest = state.ancestors().find(|folder| folder.exists()).unwrap_or(state);
    blamed(error, tempfile::tempfile_in(nearest).is_err_and(|why| why.kind() == ErrorKind::ReadOnlyFilesystem))
}

fn blamed(error: Error, looks_confined: bool) -> Error {
    let blame = match MARKS.iter().any(|mark| std::env::var_os(mark).is_some()) {
        true => "Codex's sandbox keeps this command from the browser.",
        false if looks_confined => "This command seems to run in an agent's sandbox, which keeps it from the browser.",
        false => return error,
    };
    Error { message: format!("{blame} {REMEDY}\n{}", error.message), ..error }
}
