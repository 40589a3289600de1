//! `set_routing`.

use secrecy::ExposeSecret;
use serde_json::{Map, Value};

use crate::browser::{Conditions, Engine, Headers};
use crate::config::GateClass;
use crate::model::UrlPattern;
use crate::model::text::clip;
use crate::policy::classify::TRACKERS;
use crate::policy::{Activity, Request, named_secret, parse_url};
use crate::session::{Handling, Rule};
use crate::tools::prelude::*;

const MAX_RULES: usize = 100;
const MAX_PATTERNS: usize = 200;
/// The browser owns these, and silently ignores a change to them.
const FIXED_HEADERS: [&str; 5] = ["cookie", "host", "content-length", "connection", "transfer-encoding"];

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[schemars(extend("unlisted" = ["strip_params"]))]
    action: Change,
    /// URL parts or globs
    patterns: Option<Vec<String>>,
    status: Option<u16>,
    content_type: Option<String>,
    body: Option<Value>,
    offline: Option<bool>,
    headers: Option<Map<String, Value>>,
    preset: Option<Preset>,
    /// Send headers only there
    origin: Option<String>,
    /// The header that carries secret_ref
    header: Option<String>,
    secret_ref: Option<String>,
    #[schemars(extend("unlisted" = true))]
    params: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Change {
    List,
    Block,
    Mock,
    Offline,
    Throttle,
    Headers,
    Clear,
    StripParams,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Preset {
    Images,
    Media,
    Fonts,
    Ads,
    #[serde(rename = "slow_3g")]
    Slow3g,
    #[serde(rename = "fast_3g")]
    Fast3g,
    #[serde(rename = "4g")]
    FourG,
    Off,
}

pub fn set_routing() -> Tool {
    let spec = Spec {
        name: "set_routing".into(),
        pack: Pack::Network,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::PageOrNew,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "Block or mock the session's requests, add headers, go offline, or throttle this page. Rules last until clear.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let (session, tab) = (call.session(), call.tab());
    let authorise = || call.authorise(call.intent(Request::new(Activity::Other, &tab.url())));
    let texts = arguments.patterns.clone().unwrap_or_default();
    if texts.len() > MAX_PATTERNS {
        return Err(Error::bad_params(format!("`patterns` takes at most {MAX_PATTERNS}.")));
    }
    let patterns = texts.iter().map(|text| UrlPattern::parse(text)).collect::<Result<Vec<_>>>()?;
    let base = Rule { patterns, resource_types: &[], origin: None, handling: Handling::Block, hits: 0 };
    match arguments.action {
        Change::List => {}
        Change::Block => {
            let rule = block(base, arguments.preset)?;
            authorise().await?;
            add(&call, rule).await?;
        }
        Change::Mock => add(&call, mock(&call, base, &arguments).await?).await?,
        Change::Headers => add(&call, headers(&call, base, &arguments).await?).await?,
        Change::StripParams => {
            let names = arguments.params.filter(|names| (1..=MAX_PATTERNS).contains(&names.len()));
            let names = names.ok_or_else(|| Error::bad_params("strip_params needs `params`, the names to drop."))?;
            let origin = arguments.origin.as_deref().map(parse_url).transpose()?.map(|url| url.origin());
            authorise().await?;
            add(&call, Rule { handling: Handling::StripParams(names), origin, ..base }).await?;
        }
        Change::Offline => {
            authorise().await?;
            set_offline(&call, arguments.offline.unwrap_or(true)).await?;
        }
        Change::Throttle => {
            let conditions = conditions(arguments.preset)?;
            let permit = authorise().await?;
            session.rules.lock().throttles.remove(&tab.page.id());
            if let Some(conditions) = conditions {
                let throttle = tab.page.throttle(&permit, conditions).await?;
                session.rules.lock().throttles.insert(tab.page.id(), throttle);
            }
        }
        Change::Clear if texts.is_empty() => {
            set_offline(&call, false).await?;
            *session.rules.lock() = Default::default();
        }
        Change::Clear => {
            session.rules.lock().list.retain(|rule| !rule.patterns.iter().any(|it| texts.contains(&it.text)))
        }
    }
    let rules = session.rules.lock();
    let throttle = rules
        .throttles
        .get(&tab.page.id())
        .map(|throttle| format!("{} ms, {} kbit/s", throttle.conditions.latency_ms, throttle.conditions.down_kbit));
    let reply = Reply::new().with("rules", rules.list.len()).with("offline", rules.offline).with("throttle", throttle);
    Ok(rules.list.iter().fold(reply, |reply, rule| reply.line(describe(rule))))
}

async fn set_offline(call: &SessionCall, offline: bool) -> Result<()> {
    let session = call.session();
    if session.rules.lock().offline != offline {
        session.context.set_offline(offline).await?;
        session.rules.lock().offline = offline;
    }
    Ok(())
}

async fn add(call: &SessionCall, rule: Rule) -> Result<()> {
    let session = call.session();
    session.route_everything().await?;
    let list = &mut session.rules.lock().list;
    if list.len() >= MAX_RULES {
        let message = format!("{MAX_RULES} rules are set, which is the limit.");
        return Err(Error::new(Code::BudgetExhausted, message).hint(r#"set_routing(action="clear")"#));
    }
    list.push(rule);
    Ok(())
}

fn block(mut rule: Rule, preset: Option<Preset>) -> Result<Rule> {
    match preset {
        Some(Preset::Images) => rule.resource_types = &["image"],
        Some(Preset::Media) => rule.resource_types = &["media"],
        Some(Preset::Fonts) => rule.resource_types = &["font"],
        Some(Preset::Ads) => rule
            .patterns
            .extend(TRACKERS.split_whitespace().filter_map(|host| UrlPattern::parse(&format!("{host}/")).ok())),
        None if !rule.patterns.is_empty() => {}
        _ => {
            return Err(Error::bad_params("block needs `patterns`, or the `preset` images, media, fonts or ads.")
                .hint(r#"set_routing(action="block", patterns=["*.png"])"#));
        }
    }
    Ok(rule)
}

async fn mock(call: &PageCall, rule: Rule, arguments: &Arguments) -> Result<Rule> {
    let status = arguments.status.unwrap_or(200);
    if rule.patterns.is_empty() || !(200..600).contains(&status) {
        return Err(Error::bad_params("mock needs `patterns`, and a `status` from 200 to 599.")
            .hint(r#"set_routing(action="mock", patterns=["/api/items"], body="[]")"#));
    }
    let body = arguments.body.as_ref().map(text_of).unwrap_or_default();
    let guessed = match () {
        () if serde_json::from_str::<Value>(&body).is_ok() => "application/json",
        () if body.trim_start().starts_with('<') => "text/html; charset=utf-8",
        () => "text/plain; charset=utf-8",
    };
    let mut pairs = given_headers(arguments);
    if !pairs.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
        pairs.push(("content-type".into(), arguments.content_type.as_deref().unwrap_or(guessed).into()));
    }
    // Markup, a script or a redirect can send its words on to any site. Data stays with the page that gets it.
    let is_data = (guessed == "application/json" || !body.contains(['(', '=', '`']))
        && !body.contains('<')
        && !pairs
            .iter()
            .any(|(name, _)| ["location", "refresh", "link", "set-cookie"].contains(&&*name.to_lowercase()));
    let headers = valid(pairs)?;
    let url = if is_data { call.tab().url() } else { anywhere_if_asked(call)? };
    let text = Some(body.clone()).filter(|_| !is_data || url.origin().is_tuple());
    call.authorise(call.intent(Request::new(Activity::Other, &url).carrying(text))).await?;
    let is_private = is_data && call.client().consent.exposure.has_read();
    Ok(Rule { handling: Handling::Mock { status, headers, body, is_private }, ..rule })
}

async fn headers(call: &PageCall, rule: Rule, arguments: &Arguments) -> Result<Rule> {
    let mut pairs = given_headers(arguments);
    let url = arguments.origin.as_deref().map(parse_url).transpose()?.unwrap_or_else(|| call.tab().url());
    let is_credential = |(name, value): &(String, String)| call.vault().redact_header(name, value) != *value;
    let secret = pairs.iter().filter(|pair| is_credential(pair)).count() > 0 || arguments.secret_ref.is_some();
    if let Some(name) = &arguments.secret_ref {
        let value = named_secret(call.settings(), name, &url)?.expose_secret().trim();
        let header = arguments.header.as_deref().unwrap_or("Authorization");
        let is_bare_token = header.eq_ignore_ascii_case("authorization") && !value.contains(' ');
        pairs.push((header.to_owned(), if is_bare_token { format!("Bearer {value}") } else { value.to_owned() }));
    }
    if pairs.is_empty() || pairs.iter().any(|(name, _)| FIXED_HEADERS.contains(&name.to_lowercase().as_str())) {
        let message = format!("headers needs `headers` or `secret_ref`, and cannot set {}.", FIXED_HEADERS.join(", "));
        return Err(Error::bad_params(message).hint(r#"set_routing(action="headers", headers={"X-Test":"1"})"#));
    }
    if secret && !url.origin().is_tuple() {
        return Err(Error::bad_params("A header with a credential goes to one site only: give its `origin`."));
    }
    if secret && call.session().context.engine() == Engine::Firefox {
        return Err(Error::new(
            Code::LaneUnsupported,
            "A header with a credential needs request bodies, which Firefox does not report.",
        ));
    }
    let handling = Handling::AddHeaders { headers: valid(pairs)?, secret };
    let class = arguments.secret_ref.as_ref().map(|_| GateClass::CredentialInjection);
    let origin = (secret || arguments.origin.is_some()).then(|| url.origin());
    let url = if origin.is_none() { anywhere_if_asked(call)? } else { url };
    let text = arguments.headers.as_ref().map(|_| String::new());
    call.authorise(call.intent(Request::new(Activity::Other, &url).with(class).carrying(text))).await?;
    if secret {
        call.session().context.note_sign_in(&url);
    }
    Ok(Rule { origin, handling, ..rule })
}

/// Where a rule for all sites is judged: at none in particular if private data is at stake, and else at its page.
fn anywhere_if_asked(call: &PageCall) -> Result<url::Url> {
    let anywhere = parse_url("about:blank")?;
    Ok(if call.client().consent.at_stake(&anywhere).is_empty() { call.tab().url() } else { anywhere })
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn given_headers(arguments: &Arguments) -> Vec<(String, String)> {
    arguments.headers.iter().flatten().map(|(name, value)| (name.clone(), text_of(value))).collect()
}

fn valid(pairs: Vec<(String, String)>) -> Result<Headers> {
    let is_token = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.!#$%&'*+^`|~".contains(c))
    };
    if pairs.iter().all(|(name, value)| is_token(name) && !value.contains(char::is_control)) {
        return Ok(pairs.into_iter().collect());
    }
    Err(Error::bad_params("A header's name has no spaces or colons, and its value no line breaks."))
}

/// The figures of Chrome's developer tools.
fn conditions(preset: Option<Preset>) -> Result<Option<Conditions>> {
    let (latency_ms, down_kbit, up_kbit) = match preset {
        Some(Preset::Slow3g) => (2000, 400, 400),
        Some(Preset::Fast3g) => (563, 1440, 675),
        Some(Preset::FourG) => (165, 8100, 1350),
        Some(Preset::Off) => return Ok(None),
        _ => {
            return Err(Error::bad_params("throttle needs the `preset` slow_3g, fast_3g, 4g or off.")
                .hint(r#"set_routing(action="throttle", preset="fast_3g")"#));
        }
    };
    Ok(Some(Conditions { latency_ms, down_kbit, up_kbit }))
}

fn describe(rule: &Rule) -> String {
    let handling = match &rule.handling {
        Handling::Block => "block".to_owned(),
        Handling::StripParams(names) => format!("strip_params {}", clip(&names.join(","), 200)),
        Handling::Mock { status, .. } => format!("mock {status}"),
        Handling::AddHeaders { headers, .. } => {
            format!("headers {}", headers.iter().map(|it| it.0).collect::<Vec<_>>().join(","))
        }
    };
    let origin = rule.origin.as_ref().map(url::Origin::ascii_serialization);
    let patterns = rule.patterns.iter().map(|pattern| pattern.text.as_str());
    let scope: Vec<&str> =
        origin.as_deref().into_iter().chain(rule.resource_types.iter().copied()).chain(patterns).collect();
    format!(
        "{handling} for {} (hits: {})",
        if scope.is_empty() { "all".into() } else { clip(&scope.join(" "), 200).into_owned() },
        rule.hits
    )
}
