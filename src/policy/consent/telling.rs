//! Whether the agent's own text may go to a site, once it has read private pages.

use std::sync::atomic::Ordering;
use std::time::Instant;

use url::Url;

use super::{Activity, Consent, Request};
use crate::config::OriginPattern;

impl Consent {
    /// For a client whose every step a person wrote, or whose owner was asked.
    pub fn trust_its_text(&self) {
        self.trusts_text.store(true, Ordering::Relaxed);
    }

    /// The private sites whose data could reach this destination in the agent's text. One without an origin is any site.
    pub fn at_stake(&self, destination: &Url) -> Vec<String> {
        let named = || self.allowed.iter().filter(|pattern| !pattern.is_any_host());
        let is_listed = match destination.origin().is_tuple() {
            true => named().any(|pattern| pattern.matches(destination)),
            false => !self.allowed.is_empty() && !self.allowed.iter().any(OriginPattern::is_any_host),
        };
        if is_listed || self.trusts_text.load(Ordering::Relaxed) {
            Vec::new()
        } else {
            self.exposure.at_stake(destination)
        }
    }

    /// Whether that needs no question, or has had its answer.
    pub fn may_tell(&self, destination: &Url, now: Instant) -> bool {
        !self.would_ask(&Request::new(Activity::Read, destination).carrying(Some(String::new())), now)
    }

    pub fn is_test_origin(&self, url: &Url) -> bool {
        self.test_origins.iter().any(|test| test.origin() == url.origin())
    }
}
