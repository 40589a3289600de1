//! What an address or a command says about the request that goes to it.

use std::sync::LazyLock;

use regex::Regex;
use url::{Host, Url};

use crate::{
    config::GateClass,
    policy::names::{holds_any, listed, words},
};

const DELETES: &str = "delete destroy remove erase purge trash revoke terminate deactivate wipe";
const TRIFLES: &str = "cart basket bag filter filters coupon compare";
const PAYS: &str = "pay checkout purchase buy donate payout withdraw";
/// Posting to one of these makes one.
const PAYMENTS: &str =
    "payment payments charge charges order orders transfer transfers purchases donations payouts paymentintents";
const PAYMENT_STEPS: &str = "place create submit confirm complete capture process make send";
pub(super) const COMMAND_KEYS: &str =
    "_method action _action op cmd command do intent method operation operationname route";

/// The commonest sites of advertising and analytics.
pub const TRACKERS: &str = "google-analytics.com googletagmanager.com doubleclick.net googleadservices.com googlesyndication.com \
    segment.io segment.com mixpanel.com amplitude.com heapanalytics.com hotjar.com hotjar.io fullstory.com clarity.ms sentry.io \
    bugsnag.com rollbar.com nr-data.net datadoghq.com browser-intake-datadoghq.com browser-intake-datadoghq.eu plausible.io \
    posthog.com matomo.cloud cloudflareinsights.com omtrdc.net 2o7.net demdex.net scorecardresearch.com quantserve.com chartbeat.net \
    parsely.com optimizely.com launchdarkly.com statsig.com logrocket.io lr-ingest.io criteo.com adnxs.com taboola.com outbrain.com \
    amazon-adsystem.com rubiconproject.com pubmatic.com casalemedia.com openx.net go-mpulse.net akstat.io contentsquare.net \
    pendo.io rudderstack.com usefathom.com umami.is facebook.net";
const ANALYTICS_HOST_LABELS: &str = "analytics telemetry metrics stats beacon beacons pixel rum collector ads bat mc";
const ANALYTICS_SEGMENTS: &str =
    "collect analytics telemetry beacon rum track pixel tr metrics vitals pagead matomo piwik gen204";
/// Analytics that a host serves from the site's own origin.
const HOSTED_ANALYTICS: &str = "/cdn-cgi/rum /_vercel/insights /_vercel/speed-insights";

/// A record's number, or its random name.
pub(super) fn is_id(segment: &str) -> bool {
    let digits = segment.bytes().filter(u8::is_ascii_digit).count();
    digits > 0
        && (digits == segment.len()
            || segment.len() >= 5 && digits * 3 >= segment.len()
            || segment.len() >= 16 && digits >= 3)
}

/// Of a path, with a script's extension left out.
pub(super) fn segments(url: &Url) -> Vec<String> {
    let stem = |segment: &str| {
        let script = segment.rsplit_once('.').filter(|(_, ending)| listed("php aspx asp jsp json do cgi", ending));
        script.map_or(segment, |(stem, _)| stem).to_owned()
    };
    url.path().split('/').filter(|segment| !segment.is_empty()).map(stem).collect()
}

/// The words of its last three segments that are no ids, last first.
fn tail(url: &Url) -> Vec<Vec<String>> {
    let names = segments(url).into_iter().rev().filter(|segment| !is_id(segment)).take(3);
    names.map(|name| words(name.trim_end_matches(".html"))).collect()
}

/// Removing one of these loses nothing.
pub(super) fn is_about_trifles(url: &Url) -> bool {
    tail(url).iter().flatten().any(|word| listed(TRIFLES, word))
}

/// The class of a write to this address.
pub(super) fn class_of_url(url: &Url) -> Option<GateClass> {
    let (tail, trifling) = (tail(url), is_about_trifles(url));
    // An article's slug is long; a command is a verb with an object or two.
    let commands = tail.iter().take(2).filter(|words| words.len() <= 3).filter_map(|words| class_of_command(words));
    let makes_payment = tail.first().is_some_and(|last| listed(PAYMENTS, &last.concat()))
        || matches!(tail.as_slice(), [step, thing, ..] if listed(PAYMENT_STEPS, &step.concat()) && listed(PAYMENTS, &thing.concat()));
    commands
        .chain(url.query_pairs().filter_map(|(key, value)| class_of_field(&key, &value)))
        .filter(|class| !(trifling && *class == GateClass::DestructiveSubmit))
        .chain(makes_payment.then_some(GateClass::PaymentForm))
        .max()
}

/// The class of a name such as `deleteUser` or `place-order`.
pub(super) fn class_of_command(words: &[String]) -> Option<GateClass> {
    let at_an_end = |list| [words.first(), words.last()].into_iter().flatten().any(|word| listed(list, word));
    let has = |list| words.iter().any(|word| listed(list, word));
    if at_an_end(DELETES) {
        (!has(TRIFLES)).then_some(GateClass::DestructiveSubmit)
    } else {
        (at_an_end(PAYS) || has(PAYMENT_STEPS) && has(PAYMENTS)).then_some(GateClass::PaymentForm)
    }
}

/// The class of a field that carries a command: `_method=DELETE`, `action=delete_selected`.
pub(super) fn class_of_field(key: &str, value: &str) -> Option<GateClass> {
    let command = Some(value).filter(|_| listed(COMMAND_KEYS, &key.to_ascii_lowercase())).map(words)?;
    class_of_command(&command).filter(|class| *class == GateClass::DestructiveSubmit && command.len() <= 4)
}

/// The class of a text that holds a statement of SQL which changes something.
pub(super) fn class_of_statement(text: &str) -> Option<GateClass> {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
        let deletes = r"delete\s+from\s+\S+\s*(?:where\s|limit\s|;|$)|drop\s+(?:table|database|schema|view|user)\s|truncate\s+(?:table\s+)?\S+\s*(?:;|$)";
        let changes =
            r"update\s+\S+\s+set\s|(?:insert|replace)\s+into\s|(?:create|alter)\s+(?:table|database|view|index|user)\s";
        Regex::new(&format!(r"(?i)(?:^|;)\s*(?:({deletes})|{changes})")).expect("a valid pattern")
    });
    let class = |found: regex::Captures| {
        if found.get(1).is_some() { GateClass::DestructiveSubmit } else { GateClass::FormSubmit }
    };
    STATEMENT.captures_iter(text).map(class).max()
}

pub(super) fn is_analytics(url: &Url, page: &Url) -> bool {
    if holds_any(HOSTED_ANALYTICS, url.path()) {
        return true;
    }
    let first_label = url.domain().and_then(|name| name.split('.').next()).unwrap_or_default();
    let segment_says_so =
        |segment: &str| listed(ANALYTICS_SEGMENTS, &words(segment.split('.').next().unwrap_or(segment)).concat());
    site(url) != site(page)
        && (listed(TRACKERS, site(url))
            || listed(ANALYTICS_HOST_LABELS, first_label)
            || url.path().split('/').any(segment_says_so))
}

fn site(url: &Url) -> &str {
    match url.host() {
        Some(Host::Domain(name)) => psl::domain_str(name).unwrap_or(name),
        _ => url.host_str().unwrap_or_default(),
    }
}
