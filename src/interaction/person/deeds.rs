//! What a person did while they recorded, in terms that outlast the page.

use url::Url;

use crate::browser::Button;
use crate::interaction::Element;
use crate::refs::Anchor;
use crate::session::{Reading, Tab};

#[derive(Clone)]
pub(crate) struct Deed {
    /// The tab's name.
    pub page: String,
    /// Where the tab was just before.
    pub url: String,
    pub act: Act,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Spot {
    Anchor(Box<Anchor>),
    /// Words that take a click, though they are no control.
    Words(String),
}

#[derive(Clone)]
pub(crate) enum Act {
    Open(Url),
    Back,
    Reload,
    Click {
        on: Spot,
        button: Button,
        count: u32,
        modifiers: Vec<String>,
    },
    Drag {
        from: Spot,
        to: Spot,
    },
    Type {
        field: Spot,
        text: String,
        adds: bool,
    },
    /// `name` is that of the secret, if one with that text was given at launch.
    TypeSecret {
        field: Spot,
        name: Option<String>,
    },
    Set {
        field: Spot,
        value: String,
    },
    Press {
        on: Option<Spot>,
        chord: String,
    },
    Answer {
        accept: bool,
        text: Option<String>,
    },
    /// It could not be replayed, for this reason.
    Lost(&'static str),
}

#[derive(Default)]
pub(super) struct Deeds {
    pub all: Vec<Deed>,
    /// The last went to no control, so it counts only if the page comes to differ from this digest.
    unless_idle: Option<u64>,
}

impl From<&Element> for Spot {
    fn from(element: &Element) -> Self {
        Self::Anchor(Box::new(element.anchor()))
    }
}

impl Deeds {
    pub fn note(&mut self, tab: &Tab, url: String, act: Act) {
        let last = self.all.last().filter(|last| last.page == tab.name).map(|last| &last.act);
        let replaces_last = match (last, &act) {
            (Some(Act::Click { on, .. }), Act::Type { field, .. } | Act::TypeSecret { field, .. }) => on == field,
            (Some(Act::Click { on: first, .. }), Act::Click { on, count, .. }) => first == on && *count > 1,
            _ => false,
        };
        self.all.truncate(self.all.len() - usize::from(replaces_last));
        self.all.push(Deed { page: tab.name.clone(), url, act });
        self.unless_idle = None;
    }

    pub fn doubt_last(&mut self, before: &Reading) {
        self.unless_idle = Some(before.digest());
    }

    pub fn settle_doubt(&mut self, now: &Reading) {
        if self.unless_idle.take().is_some_and(|digest| digest == now.digest()) {
            self.all.pop();
        }
    }
}
