//! `get_styles` and `get_performance`.

use serde_json::{Value, json};

use crate::model::text::clip;
use crate::tools::prelude::*;

const USUAL_PROPERTIES: &str = "display position margin padding border color background-color font-family font-size \
    font-weight line-height opacity overflow z-index";
const MAX_PROPERTIES: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct StyleArguments {
    location: Location,
    /// Such as "color,gap"
    #[schemars(with = "Option<String>")]
    properties: Option<Value>,
}

fn spec(name: &'static str, description: &'static str) -> Spec<needs::Page> {
    Spec {
        name: name.into(),
        pack: Pack::Diagnostics,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: description.into(),
    }
}

pub fn get_styles() -> Tool {
    Tool::new(spec("get_styles", "An element's box and computed CSS."), styles)
}

async fn styles(call: PageCall, arguments: StyleArguments) -> Result<Reply> {
    let given = arguments.properties.map(|given| given.to_string()).unwrap_or_default();
    let names = |text: &str| -> Vec<String> {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
        words.filter(|word| !word.is_empty()).map(css_name).collect()
    };
    let properties = Some(names(&given)).filter(|names| !names.is_empty()).unwrap_or_else(|| names(USUAL_PROPERTIES));
    if properties.len() > MAX_PROPERTIES {
        return Err(Error::bad_params(format!("`properties` holds at most {MAX_PROPERTIES} names.")));
    }
    let (element, tab) = (call.locate(&arguments.location, Purpose::Read).await?, call.tab());
    let styles = tab.unless_dialog(tab.page.styles(element.node().id, &properties)).await?;
    if let Some((name, _)) = styles.values.iter().find(|(_, value)| value.is_none()) {
        return Err(Error::bad_params(format!("This browser has no CSS property `{}`.", clip(name, 60))));
    }
    let [x, y, width, height] =
        [styles.rect.x, styles.rect.y, styles.rect.width, styles.rect.height].map(|it| rounded(it, 2));
    let line = |(name, value): &(String, Option<String>)| {
        let value = call.vault().redact_traffic(value.as_deref().unwrap_or_default());
        format!("{name}: {}", if value.is_empty() { "(not set)".into() } else { clip(&value, 300) })
    };
    let reply = Reply::new().with("box", json!({ "x": x, "y": y, "width": width, "height": height }));
    Ok(styles.values.iter().map(line).fold(reply.line(element.line()), Reply::line))
}

/// `backgroundColor` is `background-color`. A custom property keeps its case.
fn css_name(word: &str) -> String {
    if word.starts_with("--") {
        return word.to_owned();
    }
    let is_camel_case = word.starts_with(char::is_lowercase);
    let dashed = word.chars().flat_map(|c| (is_camel_case && c.is_uppercase()).then_some('-').into_iter().chain([c]));
    dashed.collect::<String>().to_lowercase()
}

/// A whole number is written without a point.
fn rounded(number: f64, places: usize) -> Value {
    let text = format!("{number:.places$}");
    let short = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    serde_json::from_str(short).unwrap_or_default()
}

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}

pub fn get_performance() -> Tool {
    Tool::new(spec("get_performance", "The page's LCP, CLS, INP and slowest requests."), performance)
}

async fn performance(call: PageCall, _: NoArguments) -> Result<Reply> {
    let tab = call.tab();
    let vitals = tab.unless_dialog(tab.page.vitals()).await?;
    let figures = [
        ("lcp_ms", vitals.lcp, 0),
        ("cls", vitals.cls, 4),
        ("inp_ms", vitals.inp, 0),
        ("fcp_ms", vitals.fcp, 0),
        ("ttfb_ms", vitals.ttfb, 0),
    ];
    let mut reply = Reply::new();
    for (name, figure, places) in figures {
        reply = reply.with(name, figure.map(|figure| rounded(figure, places)));
    }
    if !vitals.lcp_element.is_empty() {
        reply = reply.line(format!("largest paint: {}", clip(&vitals.lcp_element, 100)));
    }
    for timing in &vitals.slowest {
        let size = if timing.bytes > 0 { format!(" {}kB", timing.bytes.div_ceil(1000)) } else { String::new() };
        let url = call.vault().redact_traffic(&timing.url);
        reply = reply.line(format!("{:.0}ms {}{size} {}", timing.milliseconds, timing.kind, clip(&url, 200)));
    }
    let missing: Vec<&str> = figures.iter().filter(|(_, figure, _)| figure.is_none()).map(|(name, ..)| *name).collect();
    let footer = format!("not measured, on this page so far or by this browser: {}", missing.join(", "));
    Ok(reply.with("requests", vitals.requests).footer(if missing.is_empty() { String::new() } else { footer }))
}
