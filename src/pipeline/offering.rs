//! Names a site's saved workflows in the first result that comes from there.

use super::{Call, Catalogue, Reply};
use crate::error::{Code, Result};

const MAX_NAMED: usize = 6;

pub(super) fn offer_saved_flows(catalogue: &Catalogue, call: &Call, outcome: &mut Result<Reply>) {
    // A sign-in wall is where a saved flow helps most.
    let has_room = outcome.as_ref().map_or_else(|error| error.code == Code::AuthRequired, |reply| !reply.verbatim);
    let site = call.notes.lock().tab.as_ref().map(|tab| tab.url().origin());
    let Some(site) = site.filter(|site| has_room && site.is_tuple()) else { return };
    let mut flows = catalogue.flows_to_offer(&site);
    if flows.is_empty() || call.name().ends_with("_workflow") {
        return;
    }
    if flows.len() > MAX_NAMED {
        let rest = flows.split_off(MAX_NAMED).len();
        flows.push(format!("and {rest} more in list_workflows()"));
    }
    match outcome {
        Ok(reply) => drop(reply.header.insert("saved_workflows".to_owned(), flows.into())),
        Err(error) => error.message.push_str(&format!(" Saved workflows for this site: {}.", flows.join("; "))),
    }
}
