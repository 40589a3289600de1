//! The rules that block, mock or add headers to a session's requests.

use std::collections::HashMap;

use url::{Origin, Url};

use crate::browser::{Headers, PageId, Request, Throttle};
use crate::model::UrlPattern;

#[derive(Default)]
pub struct Rules {
    /// Of the blocks and mocks that fit a request, the last wins.
    pub list: Vec<Rule>,
    pub offline: bool,
    pub throttles: HashMap<PageId, Throttle>,
}

pub struct Rule {
    /// None means every address.
    pub patterns: Vec<UrlPattern>,
    /// None means every type.
    pub resource_types: &'static [&'static str],
    pub origin: Option<Origin>,
    pub handling: Handling,
    pub hits: u64,
}

pub enum Handling {
    Block,
    Mock {
        status: u16,
        headers: Headers,
        body: String,
        /// Its words may be private, so it answers only the pages that may be told.
        is_private: bool,
    },
    /// Secret ones never follow a redirect.
    AddHeaders {
        headers: Headers,
        secret: bool,
    },
    /// The names of query parameters; one that ends in `*` is a prefix.
    StripParams(Vec<String>),
}

impl Rules {
    pub(in crate::session) fn blocks_page(&self, url: &Url) -> bool {
        let fits =
            |rule: &Rule| rule.resource_types.is_empty() && rule.patterns.iter().any(|it| it.matches(url.as_str()));
        self.list.iter().any(|rule| matches!(rule.handling, Handling::Block) && fits(rule))
    }
}

impl Rule {
    pub(in crate::session) fn fits(&self, request: &Request) -> bool {
        (self.patterns.is_empty() || self.patterns.iter().any(|pattern| pattern.matches(&request.url)))
            && (self.resource_types.is_empty() || self.resource_types.contains(&request.resource_type.as_str()))
            && self
                .origin
                .as_ref()
                .is_none_or(|origin| Url::parse(&request.url).is_ok_and(|url| url.origin() == *origin))
    }
}
