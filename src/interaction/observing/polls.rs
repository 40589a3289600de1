//! The requests that a page would have made without the action. Nobody waits for those.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use crate::browser::{Poll, Request};

const MAX_ADDRESSES: usize = 1000;
/// The browser tells of a request a while after the page made it.
const EVENT_LAG: Duration = Duration::from_millis(150);

/// By address, without the query.
pub(in crate::interaction) struct Polls(HashMap<String, Share>);

/// The action's share in the requests for one address, where a Refresh button asks for what a timer does.
#[derive(Default)]
struct Share {
    requests: u32,
    /// A request that began before this may be one of them.
    until: Option<Instant>,
}

impl Polls {
    /// What is under way as an action begins is taken for a long poll.
    pub fn new<'a>(under_way: impl Iterator<Item = &'a Request>) -> Self {
        Self(under_way.map(|request| (without_query(&request.url).to_owned(), Share::default())).collect())
    }

    /// Takes in what the page's hooks saw its timers ask for.
    pub fn learn(&mut self, polls: &[Poll]) {
        for poll in polls.iter().take(MAX_ADDRESSES.saturating_sub(self.0.len())) {
            let share = self.0.entry(poll.address.clone()).or_default();
            if poll.own > 0 && poll.own != share.requests {
                share.until = Some(Instant::now() + EVENT_LAG);
            }
            share.requests = poll.own;
        }
    }

    pub fn includes(&self, request: &Request, began: Instant) -> bool {
        let share = self.0.get(without_query(&request.url)).filter(|_| request.method == "GET");
        !request.is_navigation && share.is_some_and(|share| share.until.is_none_or(|until| began > until))
    }
}

fn without_query(url: &str) -> &str {
    url.split('?').next().unwrap_or(url)
}
