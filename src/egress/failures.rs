//! A bounded record of the connections that were refused or failed, and why.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::endpoint::Endpoint;
use crate::error::Error;

const MOST_KEPT: usize = 256;

/// Each error is NAVIGATION_BLOCKED or PAGE_UNREACHABLE. Its page text is the host and port, which a page may have chosen.
#[derive(Default)]
pub(super) struct Failures(Mutex<VecDeque<(Endpoint, Error)>>);

impl Failures {
    /// Keeps the outcome of a connection, in place of any earlier one to the same endpoint.
    pub fn note(&self, endpoint: &Endpoint, error: Option<&Error>) {
        let mut kept = self.0.lock();
        kept.retain(|(other, _)| other != endpoint);
        if let Some(error) = error {
            if kept.len() == MOST_KEPT {
                kept.pop_front();
            }
            kept.push_back((endpoint.clone(), error.clone().page_text(endpoint.to_string())));
        }
    }

    pub fn latest(&self, endpoint: &Endpoint) -> Option<Error> {
        self.0.lock().iter().find(|(other, _)| other == endpoint).map(|(_, error)| error.clone())
    }
}
