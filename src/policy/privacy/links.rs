//! The addresses that pages have given. They are kept as written, and resolved only when one is asked about.

use std::collections::VecDeque;

use url::Url;

use crate::model::{Kind, Snapshot};

/// An address that is forgotten asks, so this limit lets nothing through.
const MAX_BYTES: usize = 4 << 20;

/// What one reading of a page held.
#[derive(PartialEq)]
pub(super) struct PageLinks {
    pub page: Url,
    /// Of the page and of its frames.
    bases: Vec<Url>,
    /// One to a line.
    written: String,
    /// How many hosts the agent had mentioned by then.
    pub mentions: usize,
}

impl PageLinks {
    pub fn of_address(page: &Url, mentions: usize) -> Self {
        Self { page: page.clone(), bases: vec![page.clone()], written: page.to_string(), mentions }
    }

    pub fn of_page(snapshot: &Snapshot, mentions: usize) -> Option<Self> {
        let mut links = Self::of_address(&snapshot.url.parse().ok()?, mentions);
        links.bases.extend(Url::parse(&snapshot.base));
        let mut add = |address: &str| links.written.extend(["\n", address.trim()]);
        for node in &snapshot.nodes {
            node.value.iter().filter(|_| node.is_link()).for_each(|address| add(address));
            if !node.extra().url.is_empty() {
                add(&node.extra().url);
            }
            for word in node.name.contains("://").then(|| node.name.split_whitespace()).into_iter().flatten() {
                let Some(address) = word.find("http").map(|start| &word[start..]) else { continue };
                add(address.split(['"', '<', '>']).next().unwrap_or(address));
                add(address.trim_end_matches(['.', ',', ';', ':', ')', ']', '\'']));
            }
        }
        let frames = snapshot.nodes.iter().filter(|node| node.kind == Kind::Frame);
        links.bases.extend(frames.filter_map(|frame| frame.extra().url.parse().ok()));
        links.bases.dedup();
        Some(links)
    }

    fn size(&self) -> usize {
        self.written.len() + (1 + self.bases.len()) * (size_of::<Url>() + self.page.as_str().len())
    }

    /// Leaving a link's fragment off adds nothing to it.
    fn holds(&self, wanted: &Url) -> bool {
        let host = wanted.host_str().unwrap_or_default();
        let is_it = |given: Url| given == *wanted || given[..url::Position::AfterQuery] == *wanted.as_str();
        self.bases.iter().any(|base| {
            let may_lead_there = |written: &&str| base.host_str() == Some(host) || written.contains(host);
            self.written.lines().filter(may_lead_there).any(|written| base.join(written).is_ok_and(is_it))
        })
    }
}

#[derive(Default)]
pub(super) struct GivenLinks {
    /// Newest last.
    pages: VecDeque<PageLinks>,
    bytes: usize,
}

impl GivenLinks {
    pub fn add(&mut self, links: PageLinks) {
        if self.pages.back() == Some(&links) {
            return;
        }
        self.bytes += links.size();
        self.pages.push_back(links);
        while self.bytes > MAX_BYTES && self.pages.len() > 1 {
            self.bytes -= self.pages.pop_front().map_or(0, |oldest| oldest.size());
        }
    }

    /// The readings that gave this address, newest first.
    pub fn sources(&self, url: &Url) -> impl Iterator<Item = &PageLinks> {
        self.pages.iter().rev().filter(|links| links.holds(url))
    }
}
