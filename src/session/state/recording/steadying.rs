//! Takes out of a recording what differs between two runs that did the same, and what no step needs.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::policy::MASK;
use crate::store::Exchange;

/// What differs from run to run: timestamps, random numbers and ids, multipart boundaries, and secrets.
static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\[redacted\]|-{4,}\w{8,}|\d{4}-\d\d-\d\dT[\d:.]+Z?|\b0\.\d{8,}|\b1\d{9}(\d{3})?\b|(?i:\b[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12,}\b)";
    Regex::new(pattern).expect("a valid pattern")
});
static COOKIE_EXPIRY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i); *expires=([^;\n]*)").expect("a valid pattern"));
/// Words in the names of headers that describe one transfer.
const PASSING_HEADERS: [&str; 9] =
    ["request-id", "correlation", "trace", "timing", "runtime", "response-time", "cf-ray", "x-cache", "ratelimit"];

/// What a request was for, as far as a recording cares.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// A write, or the load of a tab's document: what follows it may depend on it.
    Turn,
    Data,
    /// A script, a style sheet, or another file that is kept as it is.
    Code,
    Picture,
    /// A font, a sound or a film.
    Ornament,
}

pub fn steady(text: &str) -> String {
    VOLATILE.replace_all(&percent_encoding::percent_decode_str(text).decode_utf8_lossy(), "*").into_owned()
}

pub fn is_write(method: &str) -> bool {
    !matches!(method, "GET" | "HEAD" | "OPTIONS")
}

/// Files that never changed come first, once each. Between two turns, requests are in the order of their addresses.
pub fn steadied(mut all: Vec<(Use, Exchange)>, keeps_looks: bool) -> Vec<Exchange> {
    all.retain(|(kind, exchange)| (keeps_looks || *kind != Use::Ornament) && !exchange.url.ends_with("/favicon.ico"));
    for (kind, exchange) in &mut all {
        // A tab's icon is asked for when the browser sees fit.
        if *kind == Use::Data && exchange.headers.iter().any(|header| header.starts_with("content-type: image/")) {
            *kind = Use::Code;
        }
        if *kind == Use::Picture && !keeps_looks {
            blank(exchange);
        }
        settle(exchange);
    }
    // Whether a page's leaving cut a request short is a matter of timing.
    let is_whole = |exchange: &Exchange| !exchange.body.is_empty() || !exchange.body_base64.is_empty();
    let whole: HashSet<String> = all.iter().filter(|(_, it)| is_whole(it)).map(|(_, it)| it.url.clone()).collect();
    all.retain(|(kind, exchange)| {
        let was_cut_short = [0, 200].contains(&exchange.status) && !is_whole(exchange) && whole.contains(&exchange.url);
        *kind == Use::Turn || exchange.method != "GET" || !was_cut_short
    });
    let is_constant = |(kind, exchange): &(Use, Exchange)| {
        !matches!(kind, Use::Turn | Use::Data)
            && all.iter().all(|(_, other)| other.url != exchange.url || other == exchange)
    };
    let constant: Vec<bool> = all.iter().map(is_constant).collect();
    let mut turns = 0;
    let mut placed: Vec<(usize, Exchange)> = Vec::new();
    for ((kind, exchange), is_constant) in all.into_iter().zip(constant) {
        turns += usize::from(kind == Use::Turn);
        placed.push((if is_constant { 0 } else { 2 * turns + usize::from(kind != Use::Turn) }, exchange));
    }
    placed.sort_by(|(one_place, one), (other_place, other)| (one_place, &one.url).cmp(&(other_place, &other.url)));
    placed.dedup();
    placed.into_iter().map(|(_, exchange)| exchange).collect()
}

/// An empty picture of the same size, so that the page is laid out as it was.
fn blank(exchange: &mut Exchange) {
    let picture = image::ImageReader::new(std::io::Cursor::new(exchange.body_bytes())).with_guessed_format();
    let Ok(Ok((width, height))) = picture.map(image::ImageReader::into_dimensions) else { return };
    exchange.body = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"/>"#);
    exchange.body_base64.clear();
    exchange.headers.retain(|header| header.starts_with("access-control-"));
    exchange.headers.push("content-type: image/svg+xml".to_owned());
}

/// The player takes the mask for any volatile value.
fn settle(exchange: &mut Exchange) {
    if let Some((address, query)) = exchange.url.split_once('?') {
        exchange.url = format!("{address}?{}", VOLATILE.replace_all(query, MASK));
    }
    exchange.request_body = exchange.request_body.as_ref().map(|body| VOLATILE.replace_all(body, MASK).into_owned());
    exchange.headers.retain(|header| {
        let name = header.split(':').next().unwrap_or_default();
        name != "age" && !PASSING_HEADERS.iter().any(|word| name.contains(word))
    });
    for cookie in exchange.headers.iter_mut().filter(|header| header.starts_with("set-cookie:")) {
        // A date would also make the cookie expire while the recording is in use.
        let without_date = |expiry: &regex::Captures| {
            let date = chrono::DateTime::parse_from_rfc2822(&expiry[1].replace('-', " "));
            if date.is_ok_and(|date| date < chrono::Utc::now()) { "; Max-Age=0" } else { "" }
        };
        *cookie = COOKIE_EXPIRY.replace_all(cookie, without_date).into_owned();
    }
    exchange.headers.sort_by(|one, other| one.split(':').next().cmp(&other.split(':').next()));
}
