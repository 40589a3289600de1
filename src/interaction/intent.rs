//! What is about to be done, in terms that a person can judge.

use url::Url;

use crate::policy::classify::{Finding, is_weighty};
use crate::policy::{PageText, Request};

pub struct Intent {
    pub request: Request,
    /// The server's own words: "click", "send a POST request".
    pub action: String,
    /// The server's own words.
    pub reason: Option<&'static str>,
    /// From the page.
    pub target: PageText,
    /// From the page or the agent, one to a line.
    pub values: PageText,
    /// For an action on a page, whose prompt is kept short.
    pub control: Option<Control>,
    /// Where its write or its link goes, if that may not be the page's origin.
    pub destination: Option<Url>,
    /// What a person may allow for the session, in place of the whole class.
    pub endpoint: Option<String>,
}

/// As the first line of a prompt names it.
#[derive(Clone, Default)]
pub struct Control {
    /// The server's words between the action and the name.
    pub link: &'static str,
    pub name: PageText,
    /// Its row or its dialog.
    pub place: PageText,
}

impl Intent {
    pub fn new(request: Request, action: impl Into<String>) -> Self {
        Self {
            request,
            action: action.into(),
            reason: None,
            target: PageText::default(),
            values: PageText::default(),
            control: None,
            destination: None,
            endpoint: None,
        }
    }

    /// Gives the reason for which the classifier chose its class.
    pub fn found(self, finding: Option<Finding>) -> Self {
        Self { reason: finding.map(|finding| finding.reason), ..self }
    }

    pub fn target(mut self, target: impl Into<PageText>) -> Self {
        self.target = target.into();
        self
    }

    pub(super) fn on(self, control: Control) -> Self {
        Self { control: Some(control), ..self }
    }

    /// Recipients and amounts come first.
    pub(super) fn listing(self, mut lines: Vec<String>) -> Self {
        lines.sort_by_key(|line| !is_weighty(line));
        self.values(lines.join("\n"))
    }

    pub fn values(mut self, values: impl Into<PageText>) -> Self {
        self.values = values.into();
        self
    }
}
