//! Proof that the gates were consulted, and the record of how they were passed.

use serde::{Deserialize, Serialize};

use crate::config::GateClass;

/// Needed for every browser call that changes something. Only [`Consent`](super::Consent) makes one.
#[derive(Debug, Clone)]
pub struct Permit {
    classes: Vec<GateClass>,
    source: Approval,
}

impl Permit {
    pub(super) fn new(classes: Vec<GateClass>, source: Approval) -> Self {
        Self { classes, source }
    }

    /// For the input of a person who has taken a tab over. No tool may have it.
    pub(crate) fn of_person() -> Self {
        Self::new(Vec::new(), Approval::ControlPage)
    }

    /// The classes that were passed, gravest first.
    pub fn classes(&self) -> &[GateClass] {
        &self.classes
    }

    pub fn source(&self) -> Approval {
        self.source
    }

    /// The permit for a free action, got from a real `Consent` with the default settings.
    #[cfg(test)]
    pub fn for_tests() -> Self {
        let (settings, now) = (crate::config::Settings::from_pairs(&[]).unwrap(), std::time::Instant::now());
        let request = super::Request::new(super::Activity::Click, &"about:blank".parse().unwrap());
        super::Consent::new(&settings, now).decide(&request, now).permit().unwrap()
    }
}

/// How an action came to be allowed, for the audit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    /// No gate applied.
    Free,
    /// `CONSENT=full`.
    Scope,
    Preauth,
    Remembered,
    /// A grant that was kept for good, by its number. The audit has that in a field of its own.
    Kept(#[serde(skip)] u32),
    Elicitation,
    Mrtr,
    ControlPage,
    /// A `confirm_token`: the agent's word, not a person's.
    Token,
    /// A prompt on the command line.
    Terminal,
    /// The browser was sealed off from the network, so nothing could leave it.
    Offline,
    /// The origin is in `TEST_ORIGINS`.
    TestOrigin,
}

impl Approval {
    pub fn grant(self) -> Option<u32> {
        if let Self::Kept(id) = self { Some(id) } else { None }
    }

    /// Whether it is the answer to a prompt.
    pub(super) fn is_persons(self) -> bool {
        matches!(self, Self::Elicitation | Self::Mrtr | Self::ControlPage | Self::Terminal | Self::Offline)
    }
}
