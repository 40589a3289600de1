//! The hosts that the agent has named in what it gave to pages. A page may turn such text into a link or a picture.

use std::collections::HashMap;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use url::{Host, Url};

use crate::config::normal_host;

/// Beyond it, every host counts as mentioned.
const MAX_HOSTS: usize = 100_000;
const LONGEST_HOST: usize = 260;

static HOST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(/*[\w-]+(?:[.。][\w-]+)+|localhost|\[[0-9a-f:]+\]|//\w+)(?::([0-9]{1,5}))?").expect("a valid pattern")
});

#[derive(Default)]
pub(super) struct Mentions {
    /// Each host and port, with the number of those that came before it.
    hosts: HashMap<(Host, Option<u16>), usize>,
    /// The end of the text so far, since a name can be typed in pieces.
    tail: String,
}

impl Mentions {
    pub fn add(&mut self, text: &str) {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().to_lowercase();
        let text = decoded(&decoded(text));
        let joined = format!("{}{text}", self.tail);
        for found in [&text, &joined].into_iter().flat_map(|text| HOST.captures_iter(text)) {
            let Ok(host) = Host::parse(found[1].trim_start_matches('/')) else { continue };
            let (port, before) = (found.get(2).and_then(|port| port.as_str().parse().ok()), self.count());
            if before <= MAX_HOSTS {
                self.hosts.entry((normal_host(&host), port)).or_insert(before);
            }
        }
        self.tail = joined[joined.ceil_char_boundary(joined.len().saturating_sub(LONGEST_HOST))..].to_owned();
    }

    pub fn count(&self) -> usize {
        self.hosts.len()
    }

    /// How many hosts had been mentioned before this address's was.
    pub fn place_of(&self, url: &Url) -> Option<usize> {
        let host = normal_host(&url.host()?);
        let places = [url.port(), url.port_or_known_default()].map(|port| self.hosts.get(&(host.clone(), port)));
        places.into_iter().flatten().min().copied().or((self.count() > MAX_HOSTS).then_some(MAX_HOSTS))
    }
}
