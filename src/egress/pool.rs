//! Idle connections for plain HTTP, kept for the next request to the same endpoint.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use bytes::Bytes;
use http_body_util::{Either, Empty};
use hyper::{body::Incoming, client::conn::http1::SendRequest};
use parking_lot::Mutex;

use super::endpoint::Endpoint;

const MOST_IDLE: usize = 64;
const LONGEST_IDLE: Duration = Duration::from_secs(60);

/// A body that streams through, or none.
pub(super) type Body = Either<Incoming, Empty<Bytes>>;
pub(super) type Sender = SendRequest<Body>;

#[derive(Default)]
pub(super) struct Pool(Mutex<VecDeque<(Endpoint, Sender, Instant)>>);

impl Pool {
    /// The one that was used last, which is the least likely to have been closed.
    pub fn take(&self, endpoint: &Endpoint) -> Option<Sender> {
        let mut idle = self.0.lock();
        idle.retain(|(_, sender, since)| !sender.is_closed() && since.elapsed() < LONGEST_IDLE);
        let position = idle.iter().rposition(|(to, ..)| to == endpoint)?;
        idle.remove(position).map(|(_, sender, _)| sender)
    }

    pub fn put(&self, endpoint: Endpoint, sender: Sender) {
        let mut idle = self.0.lock();
        if idle.len() == MOST_IDLE {
            idle.pop_front();
        }
        idle.push_back((endpoint, sender, Instant::now()));
    }
}
