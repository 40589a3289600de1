//! What an address or a command says about the request that goes to it.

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
const COMMAND_KEYS: &str = "_method action _action op cmd command do intent method operation";

const ANALYTICS_SITES: &str = "google-analytics.com googletagmanager.com doubleclick.net googleadservices.com googlesyndication.com \
    segment.io segment.com mixpanel.com amplitude.com heapanalytics.com hotjar.com hotjar.io fullstory.com clarity.ms sentry.io \
    bugsnag.com rollbar.com nr-data.net datadoghq.com browser-intake-datadoghq.com browser-intake-datadoghq.eu plausible.io \
    posthog.com matomo.cloud cloudflareinsights.com omtrdc.net 2o7.net demdex.net scorecardresearch.com quantserve.com chartbeat.net \
    parsely.com optimizely.com launchdarkly.com statsig.com logrocket.io lr-ingest.io criteo.com adnxs.com taboola.com outbrain.com \
    amazon-adsystem.com rubiconproject.com pubmatic.com casalemedia.com openx.net go-mpulse.net akstat.io contentsquare.net \
    pendo.io rudderstack.com usefathom.com umami.is";
const ANALYTICS_HOST_LABELS: &str = "analytics telemetry metrics stats beacon beacons pixel rum collector ads bat mc";
const ANALYTICS_SEGMENTS: &str =
    "collect analytics telemetry beacon rum track pixel tr metrics vitals pagead matomo piwik gen204";
/// Analytics that a host serves from the site's own origin.
const HOSTED_ANALYTICS: &str = "/cdn-cgi/rum /_vercel/insights /_vercel/speed-insights";

/// The class of a write to this address.
pub(super) fn class_of_url(url: &Url) -> Option<GateClass> {
    let is_id =
        |segment: &&str| segment.is_empty() || segment.bytes().filter(u8::is_ascii_digit).count() * 3 >= segment.len();
    let stem = |segment: &str| {
        let mut words = words(segment);
        words.pop_if(|last| segment.contains('.') && listed("php html aspx asp jsp json do cgi", last));
        words
    };
    let tail: Vec<_> = url.path().rsplit('/').filter(|segment| !is_id(segment)).take(3).map(stem).collect();
    let trifling = tail.iter().flatten().any(|word| listed(TRIFLES, word));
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

/// Whether a request that typing causes only looks something up.
pub(crate) fn is_live_search(method: &str, url: &Url) -> bool {
    let last = url.path().rsplit('/').find(|segment| !segment.is_empty()).unwrap_or_default();
    method == "POST" && listed("search suggest suggestions autocomplete typeahead", &words(last).concat())
}

/// A link that carries a CSRF token acts by itself, where one without leads to a page that asks.
pub(super) fn carries_token(url: &Url) -> bool {
    url.query_pairs().any(|(key, _)| holds_any("nonce csrf xsrf token sesskey confirm", &key.to_ascii_lowercase()))
}

pub(super) fn is_analytics(url: &Url, page: &Url) -> bool {
    if holds_any(HOSTED_ANALYTICS, url.path()) {
        return true;
    }
    let first_label = url.domain().and_then(|name| name.split('.').next()).unwrap_or_default();
    let segment_says_so =
        |segment: &str| listed(ANALYTICS_SEGMENTS, &words(segment.split('.').next().unwrap_or(segment)).concat());
    site(url) != site(page)
        && (listed(ANALYTICS_SITES, site(url))
            || listed(ANALYTICS_HOST_LABELS, first_label)
            || url.path().split('/').any(segment_says_so))
}

fn site(url: &Url) -> &str {
    match url.host() {
        Some(Host::Domain(name)) => psl::domain_str(name).unwrap_or(name),
        _ => url.host_str().unwrap_or_default(),
    }
}
