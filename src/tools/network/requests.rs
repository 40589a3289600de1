//! `list_requests` and `get_request`.

use crate::browser::{Engine, Headers};
use crate::model::UrlPattern;
use crate::model::text::{clip, prefix};
use crate::policy::Vault;
use crate::render::meter;
use crate::session::Exchange;
use crate::tools::arguments::since;
use crate::tools::paging::listing::{Listing, same_call};
use crate::tools::prelude::*;
use crate::tools::transfer::saving::saved;

const MAX_BODY_CHARS: usize = 1_000_000;
const RESOURCE_TYPES: &str =
    "document stylesheet image media font script texttrack xhr fetch eventsource websocket manifest ping other";

#[derive(Deserialize, JsonSchema)]
struct ListArguments {
    /// Part of the method, status or URL; "failed" for errors
    filter: Option<String>,
    /// Such as "xhr,fetch"
    resource_type: Option<String>,
    /// "navigation" or a read_token
    since: Option<String>,
    #[schemars(extend("unlisted" = true))]
    include_analytics: Option<bool>,
    start_index: Option<usize>,
    limit: Option<usize>,
}

pub fn list_requests() -> Tool {
    let spec = Spec {
        name: "list_requests".into(),
        pack: Pack::Network,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(55),
        description: "The page's requests, oldest first: id, method, status, type, time and URL.".into(),
    };
    Tool::new(spec, list)
}

async fn list(call: PageCall, arguments: ListArguments) -> Result<Reply> {
    let filter = arguments.filter.as_deref().map(UrlPattern::parse).transpose()?;
    let types = arguments.resource_type.unwrap_or_default().to_lowercase();
    let types: Vec<&str> = types.split([',', ' ']).filter(|name| !name.is_empty()).collect();
    if !types.iter().all(|name| RESOURCE_TYPES.split(' ').any(|known| known == *name)) {
        return Err(Error::bad_params(format!("`resource_type` takes any of: {RESOURCE_TYPES}.")));
    }
    let since = since::parse(&call, arguments.since.as_deref())?;
    let (session, page) = (call.session(), call.tab().page.id());
    session.gather_secrets().await;
    let (mut exchanges, dropped) = {
        let traffic = session.traffic.lock();
        let own = traffic.since(page, since);
        (
            own.filter(|it| types.is_empty() || types.contains(&it.request.resource_type.as_str()))
                .cloned()
                .collect::<Vec<_>>(),
            traffic.dropped,
        )
    };
    let hidden = super::trackers::leave_out(&mut exchanges, arguments.include_analytics);
    let wanted = |exchange: &Exchange| {
        let url = call.vault().redact_traffic(&exchange.request.url);
        let is_error = exchange.failure.is_some() || exchange.response.as_ref().is_some_and(|it| it.status >= 400);
        let fits = |filter: &UrlPattern| {
            filter.matches(&format!("{} {url}", exchange.request.method))
                || filter.matches(&outcome(exchange))
                || is_error && filter.text.eq_ignore_ascii_case("failed")
        };
        filter.as_ref().is_none_or(fits).then(|| summary(exchange, &clip(&url, 200)))
    };
    let lines: Vec<String> = exchanges.iter().filter_map(wanted).collect();
    let window = Listing::new("request", lines.len(), arguments.start_index, arguments.limit)
        .lines(&call, |at| lines[at].clone())?;
    let reply = window.reply(&same_call(&call, "start_index"), "start_index");
    Ok(reply
        .with("analytics_left_out", hidden)
        .with("dropped", Some(dropped).filter(|count| *count > 0))
        .line(window.text()))
}

fn outcome(exchange: &Exchange) -> String {
    match (exchange.ruled, &exchange.response, &exchange.failure) {
        (Some(ruled), Some(response), _) => format!("{} {ruled}", response.status),
        (Some(ruled), ..) => ruled.to_owned(),
        (_, Some(response), None) => response.status.to_string(),
        (_, Some(response), Some(why)) => format!("{} then failed ({})", response.status, clip(why, 60)),
        (_, None, Some(why)) => format!("failed ({})", clip(why, 60)),
        (_, None, None) => "pending".to_owned(),
    }
}

fn summary(exchange: &Exchange, url: &str) -> String {
    let Exchange { number, request, .. } = exchange;
    let took = exchange.took.map(|took| format!(" {}ms", took.as_millis())).unwrap_or_default();
    format!("n{number} {} {} {}{took} {url}", request.method, outcome(exchange), request.resource_type)
}

/// The request's and the response's headers as they crossed the wire, masked.
pub async fn headers_of(exchange: &Exchange, vault: &Vault) -> (Headers, Headers) {
    let masked =
        |headers: &Headers| headers.iter().map(|(name, value)| (name, vault.redact_header(name, value))).collect();
    let Some(response) = &exchange.response else { return (masked(&exchange.request.headers), Headers::default()) };
    let whole = futures::future::try_join(exchange.request.all_headers(), response.all_headers());
    match tokio::time::timeout(Duration::from_secs(2), whole).await {
        Ok(Ok((sent, received))) => (masked(&sent), masked(&received)),
        _ => (masked(&exchange.request.headers), masked(&response.headers)),
    }
}

/// The response's body, masked, or why there is none.
pub async fn body_of(exchange: &Exchange, vault: &Vault) -> Result<Vec<u8>> {
    raw_body_of(exchange).await.map(|body| masked_body(body, vault))
}

pub(super) async fn raw_body_of(exchange: &Exchange) -> Result<Vec<u8>> {
    let missing = |why: &str| Error::new(Code::NotFound, why).because(Reason::NoBody).hint("list_requests()");
    match (&exchange.response, exchange.took) {
        (Some(response), _) if (300..400).contains(&response.status) && response.status != 304 => {
            Err(missing("A redirect has no body."))
        }
        (None, Some(_)) => Err(missing("The request got no response.")),
        (_, None) => Err(missing("The response has not ended.")),
        (Some(response), Some(_)) => response.body().await,
    }
}

pub fn masked_body(body: Vec<u8>, vault: &Vault) -> Vec<u8> {
    String::from_utf8(body)
        .map_or_else(|other| vault.redact_bytes(other.as_bytes()), |text| vault.redact_traffic(&text).into())
}

/// `None` for bytes that are not text.
pub fn as_text(body: &[u8]) -> Option<&str> {
    std::str::from_utf8(body).ok().filter(|text| !text.contains('\0'))
}

#[derive(Deserialize, JsonSchema)]
struct GetArguments {
    request_id: String,
    include_request_body: Option<bool>,
    /// 0 for no body
    max_body_chars: Option<usize>,
    /// A path for the whole body
    save_body_to: Option<String>,
}

pub fn get_request() -> Tool {
    let spec = Spec {
        name: "get_request".into(),
        pack: Pack::Network,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Session,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(55),
        description: "One request's headers and response body, secrets masked.".into(),
    };
    Tool::new(spec, get)
}

async fn get(call: SessionCall, arguments: GetArguments) -> Result<Reply> {
    let (session, vault) = (call.session(), call.vault());
    let number = arguments.request_id.trim().trim_start_matches(['n', 'N']).parse().ok();
    let exchange = session.traffic.lock().exchanges().find(|exchange| Some(exchange.number) == number).cloned();
    let exchange = exchange
        .ok_or_else(|| Error::new(Code::NotFound, "The log holds no request with that id.").hint("list_requests()"))?;
    let request = &exchange.request;
    let with_request_body = arguments.include_request_body == Some(true);
    if with_request_body
        && request.post_data.is_none()
        && !["GET", "HEAD"].contains(&request.method.as_str())
        && session.context.engine() == Engine::Firefox
    {
        return Err(Error::new(Code::LaneUnsupported, "This Firefox does not report request bodies.")
            .hint(r#"manage_session(action="open", lane="chromium")"#));
    }
    session.gather_secrets().await;
    let (sent, received) = headers_of(&exchange, vault).await;
    let room = call.room(None)?.saturating_sub(100);
    let listed = |title: &str, headers: &Headers| {
        let lines: String = headers.iter().map(|(name, value)| format!("\n{name}: {}", clip(value, 300))).collect();
        if lines.is_empty() { lines } else { format!("## {title}{}", meter::shorten(&lines, room / 5)) }
    };
    let opening = summary(&exchange, &meter::shorten(&vault.redact_traffic(&request.url), room / 8));
    let head = [opening, listed("Request headers", &sent), listed("Response headers", &received)];
    let mut reply = head.iter().fold(Reply::new(), |reply, part| reply.line(part.as_str()));
    reply = reply.with("status", exchange.response.as_ref().map(|response| response.status));

    let mut bodies = Vec::new();
    bodies.extend(
        request.post_data.clone().filter(|_| with_request_body).map(|body| ("Request", masked_body(body, vault))),
    );
    let mut notes = Vec::new();
    if let Some(path) = &arguments.save_body_to {
        let name = request.url.split(['?', '#']).next().unwrap_or_default();
        let file = call.new_file(Some(path), name)?;
        reply.header.append(&mut saved(&file.fill(&body_of(&exchange, vault).await?[..])?).header);
    } else if arguments.max_body_chars != Some(0) {
        match body_of(&exchange, vault).await {
            Ok(body) => bodies.push(("Response", body)),
            Err(error) => notes.push(error.message),
        }
    }
    if arguments.max_body_chars.is_some() {
        call.bound_by_characters();
    }
    let share = room.saturating_sub(meter::count(&head.concat())) / bodies.len().max(1);
    for (side, body) in &bodies {
        let Some(text) = as_text(body) else {
            notes.push(format!(
                "{side} body: {} bytes that are not UTF-8 text; save_body_to saves a response",
                body.len()
            ));
            continue;
        };
        let kept = match arguments.max_body_chars {
            Some(chars) => {
                text.char_indices().nth(chars.min(MAX_BODY_CHARS)).map_or(text, |(end, _)| prefix(text, end))
            }
            None => meter::take(text, share),
        };
        if kept.len() < text.len() {
            let rest = text[kept.len()..].chars().count();
            notes.push(format!("{side} body: {rest} more characters; raise max_body_chars, or use save_body_to"));
        }
        reply = reply.line(format!("## {side} body\n{kept}"));
    }
    Ok(reply.footer(if notes.is_empty() { String::new() } else { format!("not read: {}", notes.join("; ")) }))
}
