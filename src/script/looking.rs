//! Answers a script's questions about the page. Its locators match on these answers, so all of them are masked.

use std::sync::Arc;

use serde_json::{Value, json};
use url::{Position, Url};

use super::requests::Question;
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::{Element, ambiguous, not_found};
use crate::model::text::clip;
use crate::model::{Flags, Kind, Location, NodeIx, Snapshot};
use crate::pipeline::PageCall;
use crate::policy::MASK;
use crate::refs::Purpose;
use crate::session::Reading;

const MAX_CANDIDATES: usize = 12;

#[derive(Default)]
pub(super) struct Looker {
    /// What the script was last told of.
    seen: Option<Arc<Reading>>,
}

impl Looker {
    pub async fn answer(&mut self, call: &PageCall, question: &Question) -> Result<Value> {
        let (tab, page) = (call.tab(), call.actor().page());
        match question {
            Question::Look {} => self.look(call).await,
            Question::Select { css, xpath, within } => {
                let selecting = page.select_unpinned(css.as_deref(), xpath.as_deref(), within.as_deref());
                Ok(tab.unless_dialog(selecting).await?.into())
            }
            Question::Attribute { id, name } => Ok(tab.unless_dialog(page.attribute(*id, name)).await?.into()),
            Question::RefOf { id } => {
                let (reading, found) = self.nodes_of(call, &[*id]).await?;
                let gone = || Error::new(Code::StaleAnchor, "The element is gone, or hidden.").because(Reason::Gone);
                Ok(Element { ix: *found.first().ok_or_else(gone)?, reading }.handle().to_string().into())
            }
            Question::IdOf { handle } => {
                let location =
                    Location::parse(&handle.as_str().into()).map_err(|_| Error::bad_params("That is no ref."))?;
                Ok(call.actor().locate_again(&location, Purpose::Read).await?.node().id.into())
            }
            Question::Address { text, base } => {
                let own = call.vault().redact(&page.url()).into_owned();
                let base = Url::parse(base.as_ref().unwrap_or(&own)).ok();
                let url = if text.is_empty() { base } else { Url::options().base_url(base.as_ref()).parse(text).ok() };
                Ok(url.as_ref().map_or(Value::Null, parts))
            }
            Question::Missing { locator, words, role, hidden } => {
                let location = Location { name: words.clone(), role: role.clone(), ..Location::default() };
                let location = if *hidden > 0 { Location::default() } else { location };
                Err(naming(locator, not_found(&*call.read().await?, &location, *hidden)))
            }
            Question::Ambiguous { locator, ids } => {
                let (reading, found) = self.nodes_of(call, &ids[..ids.len().min(MAX_CANDIDATES)]).await?;
                let message = format!(
                    "The locator fits {} elements. Narrow it with exact: true, filter() or nth(), or use locator(REF).",
                    ids.len()
                );
                let plain = Error::new(Code::AmbiguousLocation, "");
                Err(naming(
                    locator,
                    Error { message, ..if found.is_empty() { plain } else { ambiguous(&reading, &found) } },
                ))
            }
            Question::TimedOut { awaited, ms } => Err(naming(
                awaited,
                Error::new(Code::Timeout, format!("It waited {ms} ms in vain.")).hint("get_page_view()"),
            )),
        }
    }

    async fn look(&mut self, call: &PageCall) -> Result<Value> {
        let reading = call.read().await?;
        if self.seen.as_ref().is_some_and(|seen| Arc::ptr_eq(seen, &reading)) {
            return Ok(Value::Null);
        }
        let documents = call.tab().unless_dialog(call.actor().page().mirror()).await?;
        let snapshot = &reading.snapshot;
        let facts: Vec<Value> = snapshot.all().filter_map(|ix| facts(call, snapshot, ix)).collect();
        let answer =
            json!({ "visit": snapshot.document, "title": snapshot.title, "documents": documents, "facts": facts });
        self.seen = Some(reading);
        Ok(answer)
    }

    /// A snapshot leaves out mere wrappers until they are asked for.
    async fn nodes_of(&self, call: &PageCall, ids: &[u32]) -> Result<(Arc<Reading>, Vec<NodeIx>)> {
        let has_all = |seen: &Arc<Reading>| ids.iter().all(|&id| seen.snapshot.by_id(id).is_some());
        let reading = match self.seen.clone().filter(has_all) {
            Some(seen) => seen,
            None => {
                call.tab().unless_dialog(call.actor().page().pin_mirrored(ids)).await?;
                call.read().await?
            }
        };
        let found = ids.iter().filter_map(|&id| reading.snapshot.by_id(id)).collect();
        Ok((reading, found))
    }
}

/// What a read of the page says of an element, as `Facts` in `driver-js/src/script/tree.ts`.
fn facts(call: &PageCall, snapshot: &Snapshot, ix: NodeIx) -> Option<Value> {
    let node = &snapshot[ix];
    if node.id == 0 {
        return None;
    }
    let value = match node.has(Flags::SECRET) {
        true => Some(if node.has(Flags::FILLED) { MASK } else { "" }),
        false => node.value.as_deref().filter(|_| !node.is_link()),
    };
    let is_nameless = node.name.is_empty() && (node.is_field() || node.is_drawn_switch());
    let caption = is_nameless.then(|| snapshot.twin_label(ix)).flatten();
    let other_name = caption.as_deref().unwrap_or(&node.extra().icon);
    let other_name = if other_name.is_empty() { other_name.into() } else { call.vault().redact(other_name) };
    let (is_control, level) = (node.kind == Kind::Control, node.extra().level);
    Some(json!([node.id, node.role, node.name, node.flags.0, is_control, value, node.is_on(), level, other_name]))
}

/// A locator may hold a page's words, so it goes inside the fence.
fn naming(locator: &str, mut error: Error) -> Error {
    let rest = error.page_text.take().unwrap_or_default();
    error.page_text(format!("{}\n{rest}", clip(locator, 400)).trim_end())
}

fn parts(url: &Url) -> Value {
    json!({
        "href": url.as_str(),
        "origin": url.origin().ascii_serialization(),
        "protocol": format!("{}:", url.scheme()),
        "host": url[Position::BeforeHost..Position::AfterPort],
        "hostname": url.host_str().unwrap_or_default(),
        "port": url[Position::BeforePort..Position::AfterPort],
        "pathname": url.path(),
        "search": url[Position::AfterPath..Position::AfterQuery],
        "hash": url[Position::AfterQuery..],
    })
}
