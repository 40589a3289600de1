//! One kind of entry for all that is allowed: by a launch setting, by "remember", or by a person's yes.

use std::time::Instant;

use url::Url;

use super::Approval;
use crate::config::{GateClass, OriginPattern};
use crate::policy::classify::Shape;
use crate::policy::site_of;

/// On whose behalf something is done. Calls and actions are numbered in the order in which they begin.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Holder {
    pub session: String,
    /// The client's call. A batch's steps share theirs.
    pub call: Option<u64>,
    pub action: Option<u64>,
}

#[derive(Debug, Clone)]
pub struct Grant {
    pub(super) classes: Vec<GateClass>,
    pub(super) origin: Origins,
    /// `None` is any.
    pub(super) shape: Option<Shape>,
    pub(super) until: Until,
    pub source: Approval,
}

#[derive(Debug, Clone)]
pub(super) enum Origins {
    Any,
    Matching(OriginPattern),
    /// What that origin's pages do.
    From(String),
    /// The same, as long as it stays there.
    Within(String),
    /// What goes to that site.
    Site(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Until {
    Exit,
    Time(Instant),
    SessionEnds(String),
    CallReturns(u64),
    /// For so many more of a script's deletions, each of which is still put to [`Consent::count_off`](super::Consent).
    Counted {
        call: u64,
        left: u32,
    },
    /// While no more private sites are at stake than its prompt named.
    MoreIsRead(usize),
    /// For one action, while it runs. `is_spent` once it has sent something.
    ActionEnds {
        action: u64,
        is_spent: bool,
    },
    /// For an action that ended without sending what was agreed, as during an undo period.
    FirstWrite(u64),
    /// The writes of a document are its latest action's, so a later action ends this.
    NextAction(u64),
}

impl Until {
    pub fn call(&mut self) -> Option<&mut u64> {
        if let Self::CallReturns(call) | Self::Counted { call, .. } = self { Some(call) } else { None }
    }

    pub fn action(&self) -> Option<u64> {
        match *self {
            Self::ActionEnds { action, .. } | Self::FirstWrite(action) | Self::NextAction(action) => Some(action),
            _ => None,
        }
    }
}

impl Grant {
    pub(super) fn is_held_by(&self, holder: &Holder, now: Instant) -> bool {
        match &self.until {
            Until::Exit | Until::MoreIsRead(_) => true,
            Until::Counted { .. } => false,
            Until::Time(end) => now < *end,
            Until::SessionEnds(session) => *session == holder.session,
            Until::CallReturns(call) => holder.call == Some(*call),
            until => until.action() == holder.action,
        }
    }

    pub(super) fn is_for(&self, page: &Url) -> bool {
        match &self.origin {
            Origins::Any => true,
            // Text that may go to any site is asked about for none in particular.
            Origins::Matching(pattern) if !page.has_host() && self.classes == [GateClass::CrossSiteData] => {
                pattern.is_any_host()
            }
            Origins::Matching(pattern) => pattern.matches(page),
            Origins::From(origin) | Origins::Within(origin) => *origin == page.origin().ascii_serialization(),
            Origins::Site(site) => site_of(page).as_ref() == Some(site),
        }
    }

    /// `destination` is where the write or the link goes.
    pub(super) fn covers(&self, class: GateClass, destination: Option<&Url>, shape: Option<&Shape>) -> bool {
        self.classes.contains(&class)
            && (self.shape.is_none() || class != GateClass::FormSubmit || self.shape.as_ref() == shape)
            && (!matches!(self.origin, Origins::Within(_)) || destination.is_none_or(|url| self.is_for(url)))
    }

    /// A person's yes to an action also covers its ordinary writes, and never a graver one that nobody was told of.
    pub fn covers_write(&self, class: GateClass, destination: &Url, shape: &Shape) -> bool {
        let implies = class == GateClass::FormSubmit || self.classes.contains(&GateClass::HostCode);
        self.covers(class, Some(destination), Some(shape)) || self.is_a_yes() && implies
    }

    /// Whether a person was shown the action that holds it.
    pub(super) fn is_a_yes(&self) -> bool {
        matches!(self.until, Until::ActionEnds { .. } | Until::FirstWrite(_)) && self.source.is_persons()
    }
}
