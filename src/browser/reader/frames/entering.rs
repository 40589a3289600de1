//! Takes a snapshot of each frame that may be entered, and puts its nodes under its `iframe`.

use std::collections::HashMap;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use serde_json::{Value, json};
use url::Url;

use crate::browser::page::Page;
use crate::browser::page::documents::{Document, IDS_PER_FRAME, floor_of};
use crate::browser::wire::injected;
use crate::browser::wire::remote::{PROMPT_ANSWER, Remote};
use crate::error::{Code, Result};
use crate::model::{Flags, Node, Snapshot};
use crate::policy::walls::is_challenge_frame;

const MAX_ENTERED: usize = 40;
/// A frame that hangs must not hold up every read of its page for long.
const GREETING_TIMEOUT: Duration = Duration::from_secs(5);
const WALK_LIMIT_MS: u64 = 10_000;

/// One read of a page with its frames.
struct Pass<'a> {
    page: &'a Page,
    command: &'a Value,
    timeout: Duration,
    /// By floor: what came of asking whether anything had changed.
    taken: HashMap<u32, Snapshot>,
    documents: Vec<Document>,
    /// A frame did not answer in time, so the next read tries again.
    is_partial: bool,
}

impl Page {
    /// `None` if no document has changed since the version that `command` knows.
    pub(in crate::browser) async fn snapshot_with_frames(
        &self,
        mut command: Value,
        timeout: Duration,
    ) -> Result<Option<Snapshot>> {
        let changes = self.status.borrow().frame_changes;
        let has_any = self.status.borrow().frames.values().any(|url| self.listed(url).is_some());
        if !has_any {
            let entered = std::mem::take(&mut self.entered.lock().documents);
            if !entered.is_empty() {
                command["known"] = Value::Null;
            }
            return self.reader_in(&self.main(), command, timeout).await;
        }
        let known = command["known"].take().as_str().map(|version| (version.to_owned(), changes));
        let (taken, documents) = (HashMap::new(), Vec::new());
        let mut pass = Pass { page: self, command: &command, timeout, taken, documents, is_partial: false };
        if known.is_some() && known == self.entered.lock().read_at && !pass.has_changed().await? {
            return Ok(None);
        }
        let mut snapshot = pass.read(self.main()).await?;
        snapshot.version = pass.documents.iter().map(|it| it.version.as_str()).collect::<Vec<_>>().join(" ");
        let living = self.status.borrow().frames.clone();
        let mut entered = self.entered.lock();
        entered.read_at = (!pass.is_partial).then(|| (snapshot.version.clone(), changes));
        entered.frames.retain(|_, frame| living.contains_key(frame));
        entered.floors.retain(|frame, _| living.contains_key(frame));
        entered.documents = pass.documents;
        Ok(Some(snapshot))
    }

    fn listed(&self, address: &str) -> Option<Url> {
        Url::parse(address)
            .ok()
            .filter(|url| self.remote.link.settings.enters_frame(url) && !is_challenge_frame(address, ""))
    }

    /// The page's own origin may come again inside an entered frame.
    fn enterable(&self, address: &str, holder: &Node) -> Option<Url> {
        let is_own =
            |url: &Url| floor_of(holder.id) != 0 && Url::parse(&self.url()).is_ok_and(|it| it.origin() == url.origin());
        let url = self.listed(address).or_else(|| Url::parse(address).ok().filter(is_own));
        url.filter(|_| !is_challenge_frame(address, "") && !is_challenge_frame(&holder.extra().url, &holder.name))
    }

    async fn frame_of(&self, above: &Document, holder: u32) -> Result<Option<Remote>> {
        let known = self.entered.lock().frames.get(&holder).cloned();
        if let Some(frame) = known.filter(|frame| self.status.borrow().frames.contains_key(frame)) {
            return Ok(Some(self.remote.sibling(frame)));
        }
        let selector = injected::selector(&json!({ "op": "frameElement", "id": holder, "floor": above.floor }));
        let found: Value =
            self.call(&above.frame, "querySelector", json!({ "selector": selector }), PROMPT_ANSWER).await?;
        let element = self.remote.sibling(found["element"]["guid"].as_str().unwrap_or_default().into());
        let content = self.call::<Value>(&element, "contentFrame", json!({}), GREETING_TIMEOUT).await;
        element.fire("dispose", json!({}));
        let frame = content?["frame"]["guid"].as_str().map(|guid| self.remote.sibling(guid.into()));
        self.entered.lock().frames.extend(frame.iter().map(|frame| (holder, frame.guid.clone())));
        Ok(frame)
    }

    /// The address that counts is the one that the frame's own reader gives.
    async fn enter(&self, above: &Document, holder: &Node) -> Result<Option<Document>> {
        let Some(frame) = self.frame_of(above, holder.id).await? else { return Ok(None) };
        let announced = self.status.borrow().frames.get(&frame.guid).cloned();
        if announced.and_then(|address| self.enterable(&address, holder)).is_none() {
            return Ok(None);
        }
        let (known, fresh) = {
            let mut entered = self.entered.lock();
            (entered.floors.get(&frame.guid).copied(), entered.fresh_floor())
        };
        let command = json!({ "op": "enterFrame", "known": known, "fresh": fresh, "room": IDS_PER_FRAME });
        let (floor, address): (u32, String) =
            self.answer_at(&frame, &injected::selector(&command), GREETING_TIMEOUT).await?;
        self.entered.lock().floors.insert(frame.guid.clone(), floor);
        let url = self.enterable(&address, holder);
        Ok(url.is_some().then(|| Document { frame, floor, holder: holder.id, url, version: String::new() }))
    }
}

impl Pass<'_> {
    async fn take(&self, document: &Document, known: Option<&str>) -> Result<Option<Snapshot>> {
        let mut command = self.command.clone();
        command["known"] = json!(known);
        if document.floor == 0 {
            return self.page.reader_in(document, command, self.timeout).await;
        }
        command["timeLimitMs"] = WALK_LIMIT_MS.into();
        self.page.reader_in(document, command, PROMPT_ANSWER).await
    }

    async fn has_changed(&mut self) -> Result<bool> {
        let documents = self.page.documents();
        let answers = join_all(documents.iter().map(|it| self.take(it, Some(&it.version)))).await;
        let mut has_changed = false;
        for (document, answer) in documents.iter().zip(answers) {
            has_changed |= !matches!(answer, Ok(None));
            let snapshot = if document.floor == 0 { answer? } else { answer.unwrap_or_default() };
            self.taken.extend(snapshot.map(|snapshot| (document.floor, snapshot)));
        }
        Ok(has_changed)
    }

    /// A document with all that can be entered inside it.
    fn read(&mut self, document: Document) -> BoxFuture<'_, Result<Snapshot>> {
        async move {
            let mut snapshot = match self.taken.remove(&document.floor) {
                Some(snapshot) => snapshot,
                None => self.take(&document, None).await?.unwrap_or_default(),
            };
            // Another page's frames may have had the same ids.
            let earlier = self.page.documents().swap_remove(0).version;
            if document.floor == 0 && !earlier.starts_with(&snapshot.document) {
                self.page.entered.lock().frames.clear();
            }
            self.documents.push(Document { version: snapshot.version.clone(), ..document.clone() });
            for node in std::mem::take(&mut snapshot.nodes) {
                let may_enter = node.has(Flags::CROSS_ORIGIN) && self.documents.len() <= MAX_ENTERED;
                let inner = if may_enter { self.inside(&document, &node).await } else { Ok(None) };
                self.is_partial |= inner.as_ref().is_err_and(|error| error.code == Code::Timeout);
                match inner {
                    Ok(Some((floor, inner))) => splice(&mut snapshot, node, floor, inner),
                    _ => snapshot.nodes.push(node),
                }
            }
            Ok(snapshot)
        }
        .boxed()
    }

    async fn inside(&mut self, above: &Document, holder: &Node) -> Result<Option<(u32, Snapshot)>> {
        let Some(document) = self.page.enter(above, holder).await? else { return Ok(None) };
        Ok(Some((document.floor, self.read(document).await?)))
    }
}

fn splice(outer: &mut Snapshot, mut holder: Node, floor: u32, inner: Snapshot) {
    holder.flags.remove(Flags::CROSS_ORIGIN);
    let extra = holder.extra.get_or_insert_default();
    (extra.url, extra.document) = (inner.url, floor);
    // A frame's own dialog does not cover the page around it.
    let untrue = Flags::MODAL | Flags::ON_SCREEN.difference(holder.flags);
    let depth = holder.depth + 1;
    outer.nodes.push(holder);
    let placed = |node: Node| Node { depth: node.depth + depth, flags: node.flags.difference(untrue), ..node };
    outer.nodes.extend(inner.nodes.into_iter().map(placed));
    outer.secrets.extend(inner.secrets);
    outer.storage.extend(inner.storage);
    outer.closed_roots += inner.closed_roots;
    outer.invisible_characters += inner.invisible_characters;
    outer.pictures ^= inner.pictures;
    outer.cut |= inner.cut;
}
