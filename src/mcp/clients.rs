//! Tells clients apart where no connection does: by a key (an HTTP header, a shell session's name), or by their unguessable handles.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use regex::Regex;
use serde_json::Value;

use super::parked::Parked;
use crate::error::{Code, Error, Result};
use crate::session::{Client, Host};
use crate::tools::Toolbox;

/// About 100 bits. Digits cost the fewest tokens.
const TAG_DIGITS: usize = 30;
/// How long a client without a browser session is remembered, with its consent and its audit trail.
const REMEMBERED_FOR: Duration = Duration::from_secs(30 * 60);
const MAX_REMEMBERED: usize = 1024;

/// One client's tools. Its browser sessions close with it.
pub(super) struct ClientTools(pub Toolbox);

impl ClientTools {
    pub fn new(client: Arc<Client>) -> Arc<Self> {
        Arc::new(Self(Toolbox::new(client)))
    }
}

impl Drop for ClientTools {
    fn drop(&mut self) {
        let client = self.0.client.clone();
        tokio::runtime::Handle::try_current().map(|runtime| runtime.spawn(async move { client.leave().await })).ok();
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Name {
    Key(String),
    Tag(String),
}

pub(super) struct Clients {
    pub host: Arc<Host>,
    /// Each request has a handler of its own, so calls that wait for an answer are kept here.
    pub parked: Arc<Parked>,
    /// Set where one agent may use several keys, as it may the shell's sessions.
    pub exposure: Option<Arc<crate::policy::Exposure>>,
    known: Mutex<HashMap<Name, (Arc<ClientTools>, Instant)>>,
}

impl Clients {
    pub fn new(host: Arc<Host>) -> Self {
        Self { host, parked: Arc::default(), exposure: None, known: Mutex::default() }
    }

    /// The client with this key, or whose handle the arguments hold. A request with neither is a new client's.
    pub fn find_or_add(&self, key: Option<&str>, arguments: &Value) -> Result<Arc<ClientTools>> {
        let mut known = self.known.lock();
        let is_busy = |tools: &ClientTools| !tools.0.client.sessions().is_empty() || tools.0.is_in_use();
        known.retain(|_, (tools, used)| used.elapsed() < REMEMBERED_FOR || is_busy(tools));
        if known.len() >= MAX_REMEMBERED {
            known.retain(|_, (tools, _)| is_busy(tools));
        }
        let (tools, used) = match (key, tag_in(arguments)) {
            (Some(key), _) => {
                let client = || Client::sharing(self.host.clone(), self.exposure.clone().unwrap_or_default());
                let arrive = || (ClientTools::new(client()), Instant::now());
                known.entry(Name::Key(key.to_owned())).or_insert_with(arrive)
            }
            (None, Some(tag)) => known.get_mut(&Name::Tag(tag)).ok_or_else(|| {
                Error::new(Code::NotFound, "There is no such page or session.")
                    .hint(r#"navigate(url="https://example.com")"#)
            })?,
            (None, None) => {
                let tag: String = (0..TAG_DIGITS).map(|_| char::from(rand::random_range(b'0'..=b'9'))).collect();
                let tools = ClientTools::new(Client::tagged(self.host.clone(), &tag));
                known.entry(Name::Tag(tag)).or_insert((tools, Instant::now()))
            }
        };
        *used = Instant::now();
        Ok(tools.clone())
    }

    /// Each client that has a key, and when it last called.
    pub fn keyed(&self) -> Vec<(String, Arc<Client>, Instant)> {
        let known = self.known.lock();
        let keyed = known.iter().filter_map(|(name, (tools, used))| match name {
            Name::Key(key) => Some((key.clone(), tools.0.client.clone(), *used)),
            Name::Tag(_) => None,
        });
        keyed.collect()
    }
}

fn tag_in(arguments: &Value) -> Option<String> {
    static HANDLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\s*[psPS][0-9]+-([0-9]+)\s*$").expect("a valid pattern"));
    ["page", "session"].iter().find_map(|name| Some(HANDLE.captures(arguments[name].as_str()?)?[1].to_owned()))
}
