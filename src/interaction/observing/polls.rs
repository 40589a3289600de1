//! The requests that a page would have made without the action. Nobody waits for those.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use tokio::time::Instant;

use crate::browser::{Poll, Request};

const MAX_ADDRESSES: usize = 1000;
/// The browser tells of a request a while after the page made it.
const EVENT_LAG: Duration = Duration::from_millis(150);

pub(in crate::interaction) struct Polls {
    /// By address, without the query.
    timed: HashMap<String, Share>,
    /// By address, without the values that may count up.
    long: HashSet<String>,
}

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
        Self { timed: HashMap::new(), long: under_way.map(|request| without_cursors(&request.url)).collect() }
    }

    /// Takes in what the page's hooks saw its timers ask for.
    pub fn learn(&mut self, polls: &[Poll]) {
        for poll in polls.iter().take(MAX_ADDRESSES.saturating_sub(self.timed.len())) {
            let share = self.timed.entry(poll.address.clone()).or_default();
            if poll.own > 0 && poll.own != share.requests {
                share.until = Some(Instant::now() + EVENT_LAG);
            }
            share.requests = poll.own;
        }
    }

    pub fn includes(&self, request: &Request, began: Instant) -> bool {
        let is_routine = match self.timed.get(without_query(&request.url)) {
            Some(share) => share.until.is_none_or(|until| began > until),
            None => self.long.contains(&without_cursors(&request.url)),
        };
        is_routine && request.method == "GET" && !request.is_navigation
    }
}

/// One path may serve a long poll and a page's data, by a command in its query.
fn without_cursors(url: &str) -> String {
    let is_word = |value: &str| value.len() < 16 && !value.contains(|c: char| c.is_ascii_digit());
    let pairs = url.split_once('?').map_or("", |(_, query)| query).split('&');
    let steady =
        pairs.map(|pair| pair.split_once('=').filter(|(_, value)| !is_word(value)).map_or(pair, |(name, _)| name));
    [without_query(url)].into_iter().chain(steady).collect::<Vec<_>>().join("&")
}

fn without_query(url: &str) -> &str {
    url.split('?').next().unwrap_or(url)
}
