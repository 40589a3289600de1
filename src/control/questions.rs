//! The questions that wait for the person, each with its page and a picture of that.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use crate::browser::Rect;
use crate::model::text::clip;
use crate::session::{Host, Posted, Topic, Verdict};
use crate::tools::cover_and_crop;

/// A page that waits on a dialog, or on a request that is held, cannot say where its secrets are.
const PICTURE_WAIT: Duration = Duration::from_secs(8);

/// Oldest first. One whose page has gone no longer counts.
fn waiting(host: &Host) -> Vec<Posted> {
    host.inbox.questions().into_iter().filter(|it| it.card.page.is_none_or(|page| host.tab(page).is_some())).collect()
}

/// However they are laid out in lines.
fn words(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

pub(super) fn list(host: &Host) -> Vec<Value> {
    let describe = |Posted { id, card, deadline }| {
        let page = card.page.and_then(|page| host.tab(page)).map(|(session, tab)| {
            let title = tab.latest_reading().map(|it| clip(&host.vault.redact(&it.snapshot.title), 150).into_owned());
            let url = clip(&host.vault.redact(&tab.page.url()), 300).into_owned();
            json!({ "id": tab.page.id(), "name": session.label_of(&tab), "title": title, "url": url })
        });
        json!({
            "id": id,
            "topic": card.topic,
            "whole": (words(&card.whole) != words(&card.message)).then_some(&card.whole),
            "message": card.message,
            "choices": card.choices,
            "offer": card.offer,
            "asker": card.asker,
            "page": page,
            "seconds_left": deadline.map(|end: Instant| end.saturating_duration_since(Instant::now()).as_secs()),
        })
    };
    waiting(host).into_iter().map(describe).collect()
}

pub(super) async fn answer(
    State(host): State<Arc<Host>>,
    Path(id): Path<u64>,
    Json(verdict): Json<Verdict>,
) -> StatusCode {
    let is_in_time = waiting(&host).iter().any(|posted| posted.id == id) && host.inbox.answer(id, verdict);
    if is_in_time { StatusCode::NO_CONTENT } else { StatusCode::GONE }
}

pub(super) async fn picture(State(host): State<Arc<Host>>, Path(id): Path<u64>) -> Result<Json<Value>, StatusCode> {
    let picture = tokio::time::timeout(PICTURE_WAIT, take_picture(&host, id)).await;
    picture.ok().flatten().map(Json).ok_or(StatusCode::NOT_FOUND)
}

async fn take_picture(host: &Host, id: u64) -> Option<Value> {
    let card = waiting(host).into_iter().find(|posted| posted.id == id && posted.card.topic != Topic::Tab)?.card;
    let (session, tab) = host.tab(card.page?).filter(|(_, tab)| !tab.document().awaits_its_server())?;
    // Looking for secrets lifts the masks of a screenshot that a call may be taking.
    let _alone = tab.lock.lock().await;
    let taking = async {
        session.read(&tab).await?;
        let mark = tab.page.uncovered_boxes(&Vec::from_iter(card.control)).await.unwrap_or_default().pop().flatten();
        Ok((tab.page.picture_as_it_stands(&host.vault).await?, mark))
    };
    let (taken, mark) = tab.unless_dialog(taking).await.ok()?;
    let (png, places) = taken?;
    let screen = Rect { x: 0.0, y: 0.0, ..places.screen };
    let png = tokio::task::spawn_blocking(move || cover_and_crop(&png, &places, screen)).await.ok()?.ok()?;
    Some(json!({ "png": BASE64_STANDARD.encode(png), "screen": screen, "mark": mark }))
}
