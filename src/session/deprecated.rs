//! Former names, and the accessors of public fields that still have theirs.
#![allow(deprecated)]

use super::state::recording::RecordReplay;
use super::{Host, Inbox, Session, Upstream};
use crate::browser::UpstreamClient;

#[deprecated(note = "renamed to `Inbox`")]
pub type Desk = Inbox;

impl Host {
    pub fn inbox(&self) -> &Inbox {
        &self.desk
    }
}

impl Session {
    pub fn recording(&self) -> &RecordReplay {
        &self.tape
    }
}

impl Upstream {
    pub fn client(&self) -> &UpstreamClient {
        &self.desk
    }
}
