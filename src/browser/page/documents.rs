//! The documents of a page that have a reader of their own: the main one, and each entered frame of another origin.
//!
//! Each numbers its elements above a floor of its own, so an element's id says whose it is.

use std::collections::HashMap;

use url::Url;

use crate::browser::wire::remote::Remote;
use crate::driver::Guid;

/// The reader adds this to the id of an element's second node.
const SECOND_NODE: u32 = 1 << 30;
const FIRST_FLOOR: u32 = 1 << 29;
pub(in crate::browser) const IDS_PER_FRAME: u32 = 1 << 20;
const FLOORS: u32 = FIRST_FLOOR / IDS_PER_FRAME;

#[derive(Debug, Clone)]
pub(in crate::browser) struct Document {
    pub frame: Remote,
    /// 0 for the main one.
    pub floor: u32,
    /// The id of its `iframe` in the document above.
    pub holder: u32,
    /// `None` for the main one.
    pub url: Option<Url>,
    /// Of its last snapshot.
    pub version: String,
}

/// What the last snapshot entered.
#[derive(Debug, Default)]
pub(in crate::browser) struct EnteredFrames {
    /// The main one first, and each before those inside it. Empty if nothing was entered.
    pub documents: Vec<Document>,
    /// The snapshot's version, and the page's count of changes to its frames at that time.
    pub read_at: Option<(String, u64)>,
    /// The frame of each `iframe` that was asked about.
    pub frames: HashMap<u32, Guid>,
    pub floors: HashMap<Guid, u32>,
    floors_given: u32,
    /// The floor of the document that the last command about an element went to.
    pub last_addressed: u32,
    /// The floor of the virtual grid or list that is being scrolled through.
    pub swept: u32,
    /// Where each frame's corner was when it was last aimed at.
    pub corners: HashMap<u32, (i64, i64)>,
}

impl EnteredFrames {
    pub fn fresh_floor(&mut self) -> u32 {
        let floor = |number: u32| FIRST_FLOOR + number % FLOORS * IDS_PER_FRAME;
        let is_free = |number: &u32| self.floors.values().all(|taken| *taken != floor(*number));
        let number = (self.floors_given..self.floors_given + FLOORS).find(is_free).unwrap_or(self.floors_given);
        self.floors_given = (number + 1) % FLOORS;
        floor(number)
    }
}

pub(in crate::browser) fn floor_of(id: u32) -> u32 {
    Some(id % SECOND_NODE).filter(|id| *id >= FIRST_FLOOR).map_or(0, |id| id - id % IDS_PER_FRAME)
}
