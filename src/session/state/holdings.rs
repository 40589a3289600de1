//! Which session holds which tab of the person's browser.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::browser::Context;
use crate::session::tab::Tab;
use crate::session::tab::owner::Owner;

/// The tabs that sessions have opened or borrowed, by the names that their browser has for them.
#[derive(Default)]
pub(in crate::session) struct Holdings {
    pub last_id: AtomicU64,
    pub list: Mutex<Vec<Holding>>,
}

pub(in crate::session) struct Holding {
    pub id: u64,
    pub target: String,
    /// Its session's.
    pub context: Weak<Context>,
    pub tab: Weak<Tab>,
}

impl Holding {
    pub fn live(&self) -> Option<(Arc<Context>, Arc<Tab>)> {
        let (context, tab) = (self.context.upgrade()?, self.tab.upgrade()?);
        let holds = context.loss().or(tab.page.loss()).is_none() && tab.owner() != Owner::Person;
        holds.then_some((context, tab))
    }
}
