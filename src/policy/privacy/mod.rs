//! Which private sites a client has read, and who wrote an address: a page, or the agent.
//!
//! A server cannot follow a value through a model. So whatever the agent composes after such a read may hold it.

mod links;
mod mentions;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use parking_lot::Mutex;
use url::Url;

use self::links::{GivenLinks, PageLinks};
use self::mentions::Mentions;
use super::address::site::{self, site_of};
use super::address::zone::is_local_name;
use crate::model::Snapshot;

const TAB_LIST: &str = "the list of your tabs";

/// One for all the sessions that share a model.
#[derive(Default)]
pub struct Exposure(Mutex<Known>);

#[derive(Default)]
struct Known {
    read: BTreeSet<String>,
    /// The sites of the person's tabs whose titles and addresses were listed.
    listed: BTreeSet<String>,
    given: GivenLinks,
    mentions: Mentions,
}

impl Exposure {
    pub fn note_read(&self, private_page: &Url) {
        self.0.lock().read.extend(site_of(private_page));
    }

    pub fn note_listed(&self, persons_tab: &Url) {
        self.0.lock().listed.extend(site_of(persons_tab));
    }

    pub fn note_links(&self, snapshot: &Snapshot) {
        let mentions = self.0.lock().mentions.count();
        PageLinks::of_page(snapshot, mentions).into_iter().for_each(|links| self.0.lock().given.add(links));
    }

    /// For an address that a page's own site gave, or that a tab has been at.
    pub fn note_address(&self, url: &Url) {
        let known = &mut *self.0.lock();
        known.given.add(PageLinks::of_address(url, known.mentions.count()));
    }

    /// For text that the agent gives a page without a person seeing it.
    pub fn note_text(&self, text: &str) {
        if self.has_read() {
            self.0.lock().mentions.add(text);
        }
    }

    pub fn has_read(&self) -> bool {
        let known = self.0.lock();
        !known.read.is_empty() || !known.listed.is_empty()
    }

    /// The private sites whose data would be news to this destination.
    pub(super) fn at_stake(&self, destination: &Url) -> Vec<String> {
        let (known, site) = (self.0.lock(), site_of(destination));
        let is_local = destination.host().is_some_and(|host| is_local_name(&host.to_owned()));
        let is_theirs = site.as_ref().is_some_and(|site| known.listed.contains(site) || known.read.contains(site));
        let list = (!known.listed.is_empty() && !is_local && !is_theirs).then(|| TAB_LIST.to_owned());
        known.read.iter().filter(|read| Some(*read) != site.as_ref()).cloned().chain(list).collect()
    }

    /// Whether the agent may have put something of its own into an address that it names.
    pub fn is_composed(&self, url: &Url) -> bool {
        !site::is_bare(url) && !self.0.lock().was_given(url)
    }

    /// Whether a link or a request of `page` may be an address that the agent wrote into that page.
    pub fn is_planted(&self, page: &Url, url: &Url) -> bool {
        let known = self.0.lock();
        known.mentions.place_of(url).is_some()
            && known.is_way_out(page, url)
            && !site::is_bare(url)
            && !known.was_given(url)
    }
}

impl Known {
    fn is_way_out(&self, page: &Url, url: &Url) -> bool {
        site_of(page).is_some_and(|site| self.read.contains(&site) && site_of(url) != Some(site))
    }

    fn was_given(&self, url: &Url) -> bool {
        let mentioned = self.mentions.place_of(url);
        let may_be_echo = |links: &PageLinks| {
            mentioned.is_some_and(|place| place < links.mentions) && self.is_way_out(&links.page, url)
        };
        self.given.sources(url).any(|links| !may_be_echo(links))
    }
}
