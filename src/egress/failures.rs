//! A bounded record of the connections that were refused or failed, and why.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::endpoint::Endpoint;
use crate::error::Error;

const MOST_KEPT: usize = 256;

/// A moment in the record.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(u64);

#[derive(Debug, Clone)]
pub struct Failure {
    /// NAVIGATION_BLOCKED or PAGE_UNREACHABLE. Its page text is the host and port, which a page may have chosen.
    pub error: Error,
    endpoint: Endpoint,
    at: Mark,
}

#[derive(Default)]
pub(super) struct Failures(Mutex<(Mark, VecDeque<Failure>)>);

impl Failures {
    /// Keeps the outcome of a connection, in place of any earlier one to the same endpoint.
    pub fn note(&self, endpoint: &Endpoint, error: Option<&Error>) {
        let (now, kept) = &mut *self.0.lock();
        kept.retain(|failure| failure.endpoint != *endpoint);
        if let Some(error) = error {
            if kept.len() == MOST_KEPT {
                kept.pop_front();
            }
            now.0 += 1;
            kept.push_back(Failure {
                error: error.clone().page_text(endpoint.to_string()),
                endpoint: endpoint.clone(),
                at: *now,
            });
        }
    }

    pub fn latest(&self, endpoint: &Endpoint) -> Option<Error> {
        self.0.lock().1.iter().find(|failure| failure.endpoint == *endpoint).map(|failure| failure.error.clone())
    }

    pub fn mark(&self) -> Mark {
        self.0.lock().0
    }

    pub fn since(&self, mark: Mark) -> Vec<Failure> {
        self.0.lock().1.iter().filter(|failure| failure.at > mark).cloned().collect()
    }
}
