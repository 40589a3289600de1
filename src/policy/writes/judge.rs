//! The verdict on one write. Time is not among its inputs: it decides only when a question is put.
//!
//! A write goes if it is the person's, only reads, or repeats what the page sent by itself but for clocks and counters.
//! It is stopped if it follows a no: it comes from the refused action, or repeats the refused request or the entered
//! values. One from a page that has had no input goes, unless it may be left over from an earlier page. Any other needs a
//! grant, or asks. Frames, workers, popups and the pages that an action leads to count as having had its input.

use super::history::{History, Refusal};
use super::write::Write;
use crate::config::GateClass::{BroadcastSubmit, DestructiveSubmit, PaymentForm};
use crate::policy::classify::Nature;
use crate::policy::consent::{Approval, Grant, Holder};

/// What is known of the document that sends a write.
#[derive(Debug, Clone, Default)]
pub struct Sender {
    /// Its action is the last that gave the document input, or opened it.
    pub holder: Holder,
    /// What the agent has entered there, or on the page before it, and what has not been sent yet.
    pub entered: Vec<String>,
    /// Whether the agent has given any page of its origin input.
    pub is_site_touched: bool,
    /// Whether its action only led to the document, and gave it no input.
    pub was_only_opened: bool,
    pub is_person: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It is the person's or the page's own, or it only reads.
    Pass,
    /// A grant covers it.
    Send(Approval),
    Ask,
    /// It follows a no.
    Stop,
}

/// The first rule that fits decides. `grants` are those that the sender holds now.
pub(super) fn judge(write: &Write, sender: &Sender, history: &History, grants: &[Grant]) -> Verdict {
    let action = sender.holder.action;
    let carries_input = sender.entered.iter().any(|value| write.carries(value));
    let was_refused = |test: &dyn Fn(&Refusal) -> bool| history.refusals().iter().any(test);
    // A no stops what its action caused, and not the page's polls.
    let is_harmless = match write.nature {
        Nature::Lookup => true,
        Nature::Upkeep if !carries_input && !was_refused(&|no| no.has_value_in(write)) => true,
        _ => history.is_routine(write),
    };
    if sender.is_person || is_harmless {
        return Verdict::Pass;
    }
    let follows = |no: &Refusal| match action {
        Some(_) if action == no.action => true,
        _ => action <= no.action && (no.names(write) || no.has_value_in(write)),
    };
    if was_refused(&follows) {
        return Verdict::Stop;
    }
    // A page may keep what an earlier one was told to do, and send it when it next loads.
    let is_grave = [BroadcastSubmit, DestructiveSubmit, PaymentForm].contains(&write.finding().class);
    let may_be_outbox =
        carries_input || sender.is_site_touched && is_grave || history.has_refusal_at(&write.page_url.origin());
    if action.is_none() && !may_be_outbox {
        return Verdict::Pass;
    }
    // What was refused must be shown again, and cannot ride on a yes to something else.
    let grant = grants.iter().find(|grant| grant.covers_write(write.finding().class, &write.url, &write.shape));
    grant.filter(|_| !was_refused(&|no| no.names(write))).map_or(Verdict::Ask, |grant| Verdict::Send(grant.source))
}
