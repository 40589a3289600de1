//! The closed set of refusals. Every failure that a client sees is one of these codes, with a message and a next call.

mod reason;

pub(crate) use reason::Reason;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal. `message` and `hint` are the server's own words; whatever a page wrote goes in `page_text`.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// The next call to make, written as `tool(argument=value)` with JSON values.
    pub hint: String,
    pub(crate) reason: Option<Reason>,
    pub retryable: bool,
    /// Shown inside the fence, after redaction.
    pub(crate) page_text: Option<Box<str>>,
}

impl Error {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        let hint = code.default_hint().to_owned();
        Self { code, message: message.into(), hint, reason: None, retryable: false, page_text: None }
    }

    pub(crate) fn bad_params(message: impl Into<String>) -> Self {
        Self::new(Code::BadParams, message)
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = hint.into();
        self
    }

    pub(crate) fn because(mut self, reason: Reason) -> Self {
        self.reason = Some(reason);
        self
    }

    pub(crate) fn is(&self, reason: Reason) -> bool {
        self.reason == Some(reason)
    }

    /// As a result writes it.
    pub(crate) fn reason_name(&self) -> Option<&'static str> {
        self.reason.map(Reason::name)
    }

    pub(crate) fn retryable(mut self) -> Self {
        self.retryable = true;
        self
    }

    pub(crate) fn page_text(mut self, text: impl Into<String>) -> Self {
        self.page_text = Some(text.into().into());
        self
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    AmbiguousLocation,
    AuthRequired,
    BadParams,
    BlockedBySite,
    BudgetExhausted,
    ConfirmationRequired,
    Conflict,
    CredentialRefused,
    LaneUnsupported,
    LoopDetected,
    ModalBlocked,
    NavigationBlocked,
    NotFound,
    NotImplemented,
    PageUnreachable,
    RangeOutOfBounds,
    ReadOnlyMode,
    StaleAnchor,
    TargetChanged,
    Timeout,
    UnsupportedContent,
    ValidationFailed,
}

impl Code {
    /// The call that most often helps; a refusal that knows better sets its own.
    fn default_hint(self) -> &'static str {
        match self {
            Self::BadParams | Self::NotImplemented | Self::ReadOnlyMode | Self::CredentialRefused => {
                "get_workflows() has recipes; get_server_info() shows what was launched"
            }
            Self::BudgetExhausted => r#"manage_session(action="budget")"#,
            Self::Conflict | Self::LaneUnsupported | Self::NavigationBlocked | Self::ConfirmationRequired => {
                r#"manage_session(action="status")"#
            }
            Self::PageUnreachable => r#"navigate(action="reload")"#,
            _ => "get_page_view()",
        }
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
