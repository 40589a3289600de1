//! What is about to be done, in terms that a person can judge.

use super::stakes::stakes;
use crate::model::text::counted;
use crate::policy::classify::{Finding, Shape};
use crate::policy::writes::{Write, is_weighty, summary};
use crate::policy::{Activity, PageText, Request};
use crate::session::{Claim, Control, Session};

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
    /// Of the writes that it is about, if they are waiting already.
    pub write_shapes: Vec<Shape>,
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
            write_shapes: Vec::new(),
        }
    }

    /// For writes that wait together. The gravest is named, and each has a line.
    pub fn of_writes(session: &Session, claim: &Claim) -> Self {
        let mut shown: Vec<_> = claim.writes.iter().collect();
        let progress = claim.cause.as_ref().map(|cause| cause.progress());
        let (control, plan, is_typing, is_late) = match progress {
            Some(it) => (it.control.clone(), it.plan.clone(), it.is_typing, it.ended.is_some()),
            None => (Control::default(), Vec::new(), false, true),
        };
        // Of a state that is saved key by key, the last one counts.
        shown.reverse();
        shown.dedup_by(|(it, _), (later, _)| {
            it.url == later.url && it.shape == later.shape && (it.is_state() || is_typing && it.is_draft_of(later))
        });
        shown.reverse();
        shown.sort_by_key(|(write, _)| std::cmp::Reverse(write.finding().class));
        let first = &shown[0].0;
        let classes: Vec<_> = claim.writes.iter().map(|(write, _)| write.finding().class).collect();
        let mut request = Request::new(Activity::Other, &first.page_url).with(classes.iter().copied());
        let abroad = shown.iter().find(|(write, _)| write.url.origin() != first.page_url.origin());
        request.destination = Some(abroad.map_or(first, |(write, _)| write).url.clone());
        request.shape = shown.iter().all(|(write, _)| write.shape == first.shape).then(|| first.shape.clone());
        (request.holder, request.is_judged) = (Some(session.holder(claim.cause.as_deref())), true);

        let entered = claim.tab.as_ref().map(|tab| tab.document().entered.clone()).unwrap_or_default();
        let values = |write: &Write, earlier: &Option<std::sync::Arc<Write>>| {
            summary(write, earlier.as_deref(), &entered, &session.host.vault)
        };
        let address = |write: &Write| format!("{} {}", write.method, &write.url[..url::Position::AfterPath]);
        let (target, mut lines) = match &shown[..] {
            [(write, earlier)] => (address(write), values(write, earlier)),
            _ => {
                let line = |(write, earlier): &&(std::sync::Arc<Write>, _)| {
                    let own = address(write).replacen(&first.url.origin().ascii_serialization(), "", 1);
                    let parts =
                        [if write.url == first.url { String::new() } else { own }, values(write, earlier).join("; ")];
                    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
                };
                (address(first), shown.iter().map(line).collect())
            }
        };
        // The yes covers the rest of the call, so that is shown too.
        let is_news = |step: &String| !is_late && !lines.iter().any(|line| line.starts_with(step));
        let ahead: Vec<String> = plan.into_iter().filter(is_news).collect();
        let stakes = claim.tab.iter().filter(|_| !is_late).flat_map(|tab| stakes(tab, &classes));
        lines.sort_by_key(|line| !is_weighty(line));
        let lines: Vec<String> = ahead.into_iter().chain(stakes).chain(lines).collect();
        let noun = if first.is_message() { "message" } else { "request" };
        let action =
            if shown.len() == 1 { format!("send a {noun}") } else { format!("send {}", counted(shown.len(), noun)) };
        let control = Control { link: if is_late { " some time after " } else { " by " }, ..control };
        let write_shapes = shown.iter().map(|(write, _)| write.shape.clone()).collect();
        let intent = Self { write_shapes, ..Self::new(request, action) };
        intent.on(control).target(target).values(lines.join("\n")).found(Some(first.finding()))
    }

    /// Of each write that it shows, or else of its form and button.
    pub fn shapes(&self) -> Vec<Shape> {
        self.request.shape.clone().map_or_else(|| self.write_shapes.clone(), |shape| vec![shape])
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
        lines.sort_by_key(|line| (line.ends_with("(hidden)"), !is_weighty(line)));
        self.values(lines.join("\n"))
    }

    pub fn values(mut self, values: impl Into<PageText>) -> Self {
        self.values = values.into();
        self
    }
}
