//! What is about to be done, in terms that a person can judge.

use crate::policy::classify::Finding;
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
}

impl Intent {
    pub fn new(request: Request, action: impl Into<String>) -> Self {
        Self { request, action: action.into(), reason: None, target: PageText::default(), values: PageText::default() }
    }

    /// Gives the reason for which the classifier chose its class.
    pub fn found(self, finding: Option<Finding>) -> Self {
        Self { reason: finding.map(|finding| finding.reason), ..self }
    }

    pub fn target(mut self, target: impl Into<PageText>) -> Self {
        self.target = target.into();
        self
    }

    pub fn values(mut self, values: impl Into<PageText>) -> Self {
        self.values = values.into();
        self
    }
}
