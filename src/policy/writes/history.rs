//! What a session's servers have accepted, what its pages send by themselves, and what a person has refused.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use url::Origin;

use super::changes::{Change, changes};
use super::write::{Channel, Write};

// What is forgotten is asked about again, so these limits let nothing through.
const MAX_ADDRESSES: usize = 200;
const MAX_SAMPLES: usize = 6;
const MAX_BYTES: usize = 8 << 20;

const MAX_REFUSALS: usize = 100;

#[derive(Default)]
pub(super) struct History {
    /// The one that was last written to is last.
    addresses: VecDeque<Address>,
    refusals: Vec<Refusal>,
}

struct Address {
    /// Newest last.
    accepted: Vec<Arc<Write>>,
    /// Whether the page has written here without any input.
    is_pages_own: bool,
    /// The fields that it then varied by itself.
    running: HashSet<String>,
}

pub(super) struct Refusal {
    pub action: Option<u64>,
    origin: Origin,
    endpoints: HashSet<String>,
    entered: Vec<String>,
}

impl Refusal {
    pub fn names(&self, write: &Write) -> bool {
        self.endpoints.contains(&write.shape.endpoint)
    }

    pub fn has_value_in(&self, write: &Write) -> bool {
        self.entered.iter().any(|value| write.carries(value))
    }
}

impl Address {
    fn is_of(&self, write: &Write) -> bool {
        let is_alike =
            |last: &Write| last.shape == write.shape || write.is_state() && last.shape.endpoint == write.shape.endpoint;
        self.accepted.last().is_some_and(|last| is_alike(last) && last.url.path() == write.url.path())
    }
}

impl History {
    pub fn last_accepted(&self, write: &Write) -> Option<Arc<Write>> {
        self.addresses.iter().find(|address| address.is_of(write))?.accepted.last().cloned()
    }

    /// Whether the page has sent the same by itself, but for values that it varies by itself.
    pub fn is_routine(&self, write: &Write) -> bool {
        let address = self.addresses.iter().find(|address| address.is_pages_own && address.is_of(write));
        let Some(address) = address.filter(|_| write.channel != Channel::Unseen) else { return false };
        let is_running =
            |change: &Change| change.is_running() || address.running.contains(change.key) && change.may_be_running();
        // To go back to an older state is a change.
        let compared = address.accepted.iter().rev().take(if write.is_state() { 1 } else { MAX_SAMPLES });
        compared.into_iter().any(|earlier| {
            earlier.digest == write.digest && changes(&earlier.content, &write.content).iter().all(is_running)
        })
    }

    /// `is_own` says that no input can have caused it.
    pub fn accept(&mut self, write: &Arc<Write>, is_own: bool) {
        let known = self.addresses.iter().position(|address| address.is_of(write));
        let fresh = || Address { accepted: Vec::new(), is_pages_own: false, running: HashSet::new() };
        let mut address = known.and_then(|place| self.addresses.remove(place)).unwrap_or_else(fresh);
        if let Some(last) = address.accepted.last().filter(|_| is_own && address.is_pages_own) {
            let differing = changes(&last.content, &write.content);
            if differing.iter().all(|change| change.is_running() || change.may_be_running()) {
                address.running.extend(differing.iter().map(|change| change.key.to_owned()));
            }
        }
        address.is_pages_own |= is_own;
        // One more is kept, to go back to if the server refuses this one.
        let kept = if write.is_state() { 1 } else { MAX_SAMPLES - 1 };
        address.accepted.drain(..address.accepted.len().saturating_sub(kept));
        address.accepted.push(write.clone());
        self.addresses.push_back(address);
        let bytes = |all: &VecDeque<Address>| all.iter().flat_map(|it| &it.accepted).map(|it| it.size).sum::<usize>();
        while self.addresses.len() > MAX_ADDRESSES || bytes(&self.addresses) > MAX_BYTES {
            self.addresses.pop_front();
        }
    }

    /// After a yes, what the page sent before is no longer what its server holds, and the no to it is over.
    pub fn accept_allowed(&mut self, write: &Arc<Write>) {
        self.accept(write, false);
        if let Some(address) = self.addresses.back_mut().filter(|address| address.is_of(write) && !write.is_state()) {
            address.accepted.drain(..address.accepted.len() - 1);
        }
        for refusal in &mut self.refusals {
            refusal.endpoints.remove(&write.shape.endpoint);
            refusal.entered.retain(|value| !write.carries(value));
        }
    }

    /// The server did not take it.
    pub fn retract(&mut self, write: &Arc<Write>) {
        self.addresses.iter_mut().for_each(|address| address.accepted.retain(|other| !Arc::ptr_eq(other, write)));
        self.addresses.retain(|address| !address.accepted.is_empty());
    }

    pub fn refuse(&mut self, action: Option<u64>, origin: Origin, write: Option<&Write>, entered: &[String]) {
        let known = self.refusals.iter().position(|it| it.action == action && it.origin == origin);
        let fresh = || Refusal { action, origin, endpoints: HashSet::new(), entered: Vec::new() };
        let mut refusal = known.map_or_else(fresh, |place| self.refusals.remove(place));
        refusal.endpoints.extend(write.map(|write| write.shape.endpoint.clone()));
        refusal.entered.extend_from_slice(entered);
        refusal.entered.sort();
        refusal.entered.dedup();
        // The oldest of an origin joins the newest, and so stops no less than it did.
        let of_origin = |it: &Refusal| it.origin == refusal.origin;
        if self.refusals.iter().filter(|it| of_origin(it)).count() >= MAX_REFUSALS
            && let Some(oldest) = self.refusals.iter().position(of_origin).map(|place| self.refusals.remove(place))
        {
            refusal.endpoints.extend(oldest.endpoints);
            refusal.entered.extend(oldest.entered);
        }
        self.refusals.push(refusal);
    }

    pub fn refusals(&self) -> &[Refusal] {
        &self.refusals
    }

    /// Whether this origin's pages may still hold something that was refused.
    pub fn has_refusal_at(&self, origin: &Origin) -> bool {
        self.refusals.iter().any(|it| it.origin == *origin && !(it.endpoints.is_empty() && it.entered.is_empty()))
    }
}
