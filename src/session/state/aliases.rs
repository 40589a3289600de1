//! Other names for a client's sessions: the cookie jars of one `open`, and tokens for another conversation.

use std::collections::VecDeque;
use std::time::Instant;

/// Of each; the oldest go first.
const MAX_KEPT: usize = 64;

#[derive(Default)]
pub(in crate::session) struct Aliases {
    jars: VecDeque<Vec<String>>,
    tokens: VecDeque<(String, Transfer)>,
}

pub(crate) struct Transfer {
    pub session: String,
    pub note: Option<String>,
    pub until: Instant,
}

impl Aliases {
    pub fn add_jars(&mut self, sessions: Vec<String>) {
        self.jars.push_front(sessions);
        self.jars.truncate(MAX_KEPT);
    }

    /// The session that is jar `number`, from 1, of those that were opened together with `session`.
    pub fn jar(&self, session: &str, number: usize) -> Option<String> {
        match self.jars.iter().find(|jars| jars.iter().any(|jar| jar.eq_ignore_ascii_case(session))) {
            Some(jars) => jars.get(number.checked_sub(1)?).cloned(),
            None => (number == 1).then(|| session.to_owned()),
        }
    }

    pub fn issue(&mut self, transfer: Transfer) -> String {
        let token = format!("handle-{:016x}", rand::random::<u64>());
        self.tokens.push_front((token.clone(), transfer));
        self.tokens.truncate(MAX_KEPT);
        token
    }

    pub fn redeem(&mut self, token: &str) -> Option<Transfer> {
        let (_, transfer) = self.tokens.remove(self.tokens.iter().position(|(own, _)| own == token)?)?;
        Some(transfer).filter(|transfer| Instant::now() < transfer.until)
    }
}
