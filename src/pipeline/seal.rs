//! The one exit by which a result becomes text: redacted, fenced and within its budget.

use serde_json::{Map, Value};

use super::budget::MIN_BUDGET;
use super::fence::{Fence, nonce, notice_lines, origin};
use super::{Call, FORWARDED_PREFIX, Image, Reply};
use crate::config::Surface;
use crate::error::{Error, Reason, Result};
use crate::policy::PageText;
use crate::render::meter;
use crate::session::Host;

const CUT_NOTE: &str = "cut to fit the token budget";
const MAX_REFUSAL_TOKENS: usize = 1200;

/// A finished result, safe to send.
pub struct Outcome {
    pub text: String,
    pub images: Vec<Image>,
    pub is_error: bool,
}

/// A refusal that no tool had a part in.
pub fn refuse(host: &Host, error: Error) -> Outcome {
    seal(host, None, Err(error))
}

pub(super) fn seal(host: &Host, call: Option<&Call>, outcome: Result<Reply>) -> Outcome {
    let (tab, budget, token) = call.map_or((None, None, None), |call| {
        let notes = call.notes.lock();
        (notes.tab.clone(), notes.budget, notes.confirm_token.clone())
    });
    let is_error = outcome.is_err();
    let asked_for =
        call.and_then(|call| call.arguments["budget_tokens"].as_u64()).map(|tokens| (tokens as usize).max(MIN_BUDGET));
    let budget = budget.or(asked_for).unwrap_or(host.settings.budget_tokens);
    let budget = if is_error { budget.min(MAX_REFUSAL_TOKENS) } else { budget };
    let mut reply = outcome.unwrap_or_else(|mut error| {
        if host.settings.surface == Surface::Playwright {
            error.hint = upstream_hint(&error.hint);
        }
        let state =
            call.filter(|_| error.is(Reason::UserTabReadOnly)).and_then(|call| call.shared.refused_tab.lock().take());
        refusal(error, token, state)
    });
    // Its handle is all that such a client has to come back with.
    let is_tagged = call.is_some_and(|call| call.client().is_tagged());
    if reply.verbatim && !host.settings.fence_forwarded {
        let handle =
            tab.filter(|_| is_tagged).map(|tab| format!("\n### Handle\nPass page={:?} in each call.", tab.name));
        let text = host.vault.reveal(&reply.body) + &handle.unwrap_or_default();
        return Outcome { text, images: reply.images, is_error };
    }
    let mut header = Map::from_iter([("ok".to_owned(), Value::from(!is_error))]);
    header
        .extend(tab.iter().filter(|_| !is_error || is_tagged).map(|tab| ("page".to_owned(), tab.name.clone().into())));
    header.append(&mut reply.header);
    let session = call.and_then(|call| call.notes.lock().session.clone());
    header.extend(session.and_then(|it| it.context.unsaved()).map(|why| ("profile_warning".to_owned(), why.into())));
    let mut header = Value::from(header);
    host.vault.redact_json(&mut header);

    let mut body = PageText::from(tab.as_ref().map(|tab| notice_lines(tab.take_notices(), budget)).unwrap_or_default());
    if !reply.body.is_empty() {
        body.push_line(reply.body);
    }
    // The nonce already keeps a page from closing the fence; this keeps it from seeming to.
    let body = host.vault.reveal(&body).replace("<<<end", "<< <end").replace("<<<page_data", "<< <page_data");
    let mut fence = Fence {
        header,
        origin: host.vault.redact(&origin(tab.as_deref())).into_owned(),
        nonce: nonce(),
        counted: reply.counted,
    };
    let footer = host.vault.redact(&reply.footer);
    let mut text = fence.write(&body, &footer);
    let mut room = budget;
    while !meter::fits(&text, budget) && room > 0 {
        let footer = format!(
            "{}{}{CUT_NOTE}",
            meter::shorten(&footer, room / if body.is_empty() { 2 } else { 4 }),
            if footer.is_empty() { "" } else { "; " }
        );
        let kept = meter::take(&body, room.saturating_sub(meter::count(&fence.write("…", &footer))));
        text = fence.write(&if body.is_empty() { String::new() } else { format!("{kept}…") }, &footer);
        room = room * 9 / 10;
    }
    Outcome { text, images: reply.images, is_error }
}

fn refusal(error: Error, confirm_token: Option<String>, state: Option<Value>) -> Reply {
    if error.is(Reason::Upstream) {
        return Reply::verbatim().line(error.page_text.as_deref().unwrap_or_default());
    }
    let details = Reply::new().with("code", error.code).with("message", &error.message).with("hint", &error.hint);
    let details = details
        .with("reason", error.reason_name())
        .with("retryable", error.retryable)
        .with("confirm_token", confirm_token);
    let needs_user = crate::policy::walls::NeedsUser::of(&error);
    Reply::new()
        .with("error", details.with("state", state).header)
        .with("needs_user", needs_user)
        .line(error.page_text.as_deref().unwrap_or_default())
}

/// The like of a hint among Playwright MCP's tools, for a launch that offers no others.
fn upstream_hint(hint: &str) -> String {
    let like = match hint.split('(').next().unwrap_or_default() {
        name if name.starts_with(FORWARDED_PREFIX) => hint,
        "get_page_view" | "find_elements" | "get_text" => "browser_snapshot()",
        "navigate" => r#"browser_navigate(url="https://example.com")"#,
        "handle_dialog" => "browser_handle_dialog(accept=false)",
        "manage_tabs" => r#"browser_tabs(action="list")"#,
        "manage_session" if hint.contains("close") => "browser_close()",
        _ => "bridge_info()",
    };
    like.to_owned()
}
