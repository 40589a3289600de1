//! Gathers what `policy::walls` needs to know about a page that was arrived at.

use crate::browser::Response;
use crate::config::Choice;
use crate::error::{Code, Error, Result};
use crate::interaction::Actor;
use crate::model::{Flags, Kind, Snapshot};
use crate::policy::walls::{MOST_WALL_CHARS, NeedsUser, WallFacts, is_sign_in_address, is_sign_in_popup, judge};

/// The page loads that one call saw.
#[derive(Default)]
pub(in crate::interaction) struct Loads {
    first_url: Option<String>,
    last: Option<Response>,
}

impl Loads {
    pub fn note(&mut self, response: &Response) {
        self.first_url.get_or_insert_with(|| response.request.url.clone());
        self.last = Some(response.clone());
    }

    fn facts(&self) -> WallFacts {
        let headers = self.last.iter().flat_map(|last| last.headers.iter());
        WallFacts {
            status: self.last.as_ref().map_or(0, |last| last.status),
            headers: headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            requested_url: self.first_url.clone().unwrap_or_default(),
            ..WallFacts::default()
        }
    }

    /// For a refusal that came without a page, which browsers report as a failed load.
    pub fn bare_wall(&self) -> Option<Error> {
        judge(&self.facts())?.error()
    }

    /// `before` is the page that an action was made on.
    pub async fn judge(&self, actor: &Actor, before: Option<&Snapshot>, after: &Snapshot) -> Result<Option<NeedsUser>> {
        let facts = actor.wall_facts(after, self.facts()).await;
        let wall = judge(&facts);
        let is_blocked = wall.is_some_and(|wall| wall.code == Some(Code::BlockedBySite));
        if is_blocked || (200..400).contains(&facts.status) {
            let (session, url) = (actor.session.clone(), actor.tab.url());
            // Advice is not worth a failed call, nor a wait for the disk.
            tokio::task::spawn_blocking(move || {
                session.host.lanes.note(&url, session.options.lane.name(), !is_blocked)
            });
        }
        let Some(wall) = wall else { return Ok(None) };
        *actor.tab.wall.lock() = Some((after.document.clone(), self.facts()));
        // A wrong password, or the next step of a sign-in, is the site's answer and no failure of the action.
        let was_signing_in = before.is_some_and(|page| {
            is_sign_in_address(&page.url) || page.nodes.iter().any(|it| it.has(Flags::SECRET) && it.has(Flags::FILLED))
        });
        let Some(mut error) = wall.error().filter(|_| !was_signing_in) else {
            return Ok(wall.needs_user);
        };
        let done = if before.is_some() { "The action was made. " } else { "" };
        let status = if facts.status >= 400 { format!(" (status {})", facts.status) } else { String::new() };
        error.message = format!("{done}{} Its page{status} is open, and can be read and used.", error.message);
        Err(error)
    }
}

impl Actor {
    /// What the page still needs a person for.
    pub async fn needs_user(&self) -> Result<Option<NeedsUser>> {
        let page = &self.read().await?.snapshot;
        let loaded = self.tab.wall.lock().clone().filter(|(document, _)| *document == *page.document);
        let facts = self.wall_facts(page, loaded.map(|(_, facts)| facts).unwrap_or_default()).await;
        let popup =
            self.tab.page.blocked_popup().filter(|(url, _)| self.page().awaits_popup() && is_sign_in_popup(url));
        Ok(judge(&facts).and_then(|wall| wall.needs_user).or(popup.map(|_| NeedsUser::SignIn)))
    }

    /// Tells of a window that the browser has refused since `began`.
    pub(in crate::interaction) fn note_blocked_popup(&self, began: std::time::Instant) -> Option<NeedsUser> {
        let (url, _) = self.tab.page.blocked_popup().filter(|(_, at)| *at >= began)?;
        let shown = crate::model::text::clip(&self.vault().redact(&url), 200).into_owned();
        self.tab.notify(format!("the browser blocked a popup for {shown}; the person can allow it in the address bar"));
        is_sign_in_popup(&url).then_some(NeedsUser::SignIn)
    }

    /// Adds what the page shows to what its response said.
    async fn wall_facts(&self, after: &Snapshot, loaded: WallFacts) -> WallFacts {
        let mut facts = WallFacts { final_url: after.url.clone(), ..loaded };
        for ix in after.all() {
            if after[ix].kind == Kind::Frame {
                facts.frame_urls.push(after[ix].extra().url.clone());
            }
            facts.text_chars += after.own_words(ix).trim().chars().count();
        }
        if facts.text_chars <= MOST_WALL_CHARS && (facts.status >= 400 || after.nodes.iter().any(|it| it.is_field())) {
            let tab = &self.tab;
            facts.fields = tab.unless_dialog(tab.page.fields()).await.unwrap_or_default();
        }
        facts
    }
}
