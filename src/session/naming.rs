//! Finds a session by another name than its handle.

use super::client::Client;
use super::state::aliases::Transfer;

impl Client {
    pub(crate) fn opened_together(&self, sessions: Vec<String>) {
        self.aliases.lock().add_jars(sessions);
    }

    /// A `context` is "c2" for the second jar of a session's `open`, or else a session's own handle.
    pub(crate) fn session_of_jar(&self, session: Option<&str>, context: &str) -> Option<String> {
        let Ok(number) = context.trim_start_matches(['c', 'C']).parse() else { return Some(context.to_owned()) };
        match session.map(str::to_owned).or_else(|| Some(self.session(None).ok()?.name.clone())) {
            None if number == 1 => None,
            home => home.and_then(|home| self.aliases.lock().jar(&home, number)).or(Some(context.to_owned())),
        }
    }

    pub(crate) fn export(&self, transfer: Transfer) -> String {
        self.aliases.lock().issue(transfer)
    }

    /// A token serves once.
    pub(crate) fn import(&self, token: &str) -> Option<Transfer> {
        self.aliases.lock().redeem(token)
    }
}
