//! The accessibility pack: `get_accessibility`, through axe-core.

use crate::browser::Violation;
use crate::model::Kind;
use crate::model::text::{clip, counted};
use crate::packages::{AXE_VERSION, axe_source};
use crate::session::Reading;
use crate::tools::paging::listing::{Listing, same_call};
use crate::tools::prelude::*;

const PLACES_PER_RULE: usize = 3;
const IMPACTS: [&str; 4] = ["minor", "moderate", "serious", "critical"];

pub(super) fn tools() -> Vec<Tool> {
    vec![get_accessibility()]
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Such as ["wcag2aa"]
    tags: Option<Vec<String>>,
    /// Every place that breaks this rule
    rule: Option<String>,
    /// This and graver
    impact: Option<Impact>,
    start_index: Option<usize>,
    budget_tokens: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    include: Option<Findings>,
    #[schemars(extend("unlisted" = true))]
    frames: Option<bool>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Impact {
    Minor,
    Moderate,
    Serious,
    Critical,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Findings {
    Violations,
    #[serde(rename = "violations+review")]
    WithUndecided,
    All,
}

fn get_accessibility() -> Tool {
    let spec = Spec {
        name: "get_accessibility".into(),
        pack: Pack::Accessibility,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(120),
        description: "Audit the page with axe-core: violations by rule, gravest first, with refs.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let mut listing =
        Listing { budget_tokens: arguments.budget_tokens, ..Listing::new("rule", 0, arguments.start_index, None) };
    listing.room(&call)?;
    let tags: Vec<String> =
        arguments.tags.iter().flatten().flat_map(|it| it.split(',')).map(|it| it.trim().into()).collect();
    let axe = call.starting(axe_source(call.settings())).await?;
    let tab = call.tab();
    let (rule, with_frames) = (arguments.rule.as_deref().map(str::trim), arguments.frames != Some(false));
    let mut audit = tab.unless_dialog(tab.page.audit(&axe, &tags, rule, with_frames)).await?;
    if let Some(unknown) = audit.unknown {
        audit.known.sort_by_cached_key(|known| strsim::levenshtein(known, &clip(&unknown, 60)));
        audit.known.truncate(8);
        let message = format!("axe-core has no such rule or tag. The nearest are: {}.", audit.known.join(", "));
        return Err(Error::bad_params(message).hint("get_accessibility()"));
    }
    let reading = call.read().await?;
    let gravity = |violation: &Violation| IMPACTS.iter().position(|impact| *impact == violation.impact).unwrap_or(0);
    let mut violations = audit.violations;
    violations.retain(|violation| gravity(violation) >= arguments.impact.unwrap_or(Impact::Minor) as usize);
    violations.sort_by_key(|violation| std::cmp::Reverse((gravity(violation), violation.count)));

    let window = match violations.first().filter(|_| arguments.rule.is_some()) {
        Some(violation) => {
            (listing.noun, listing.total) = ("element", violation.places.len());
            listing.lines(&call, |at| {
                let above =
                    if at == arguments.start_index.unwrap_or(0) { heading(violation) + "\n" } else { String::new() };
                let fix = &violation.places[at].fix;
                let is_new = !above.is_empty() || *fix != violation.places[at - 1].fix;
                format!(
                    "{above}{}{}",
                    place(&reading, violation, at),
                    if is_new { format!("\n    {fix}") } else { String::new() }
                )
            })?
        }
        None => {
            listing.total = violations.len();
            listing.lines(&call, |at| summary(&reading, &violations[at]))?
        }
    };
    let elements: usize = violations.iter().map(|violation| violation.count).sum();
    let frames = reading.snapshot.nodes.iter().filter(|node| node.kind == Kind::Frame).count();
    let frames = frames.saturating_sub(if with_frames { tab.page.entered_frames() } else { 0 });
    let reply = window.reply(&same_call(&call, "start_index"), "start_index").with("axe", AXE_VERSION);
    let reply = reply.with("violations", elements).with("rules_passed", audit.passed);
    let reply = reply.with("rules_for_a_person", Some(audit.undecided.len()).filter(|count| *count > 0));
    let reply = reply
        .with("needs_review", arguments.include.filter(|it| *it != Findings::Violations).map(|_| &audit.undecided));
    Ok(reply.with("frames_not_checked", Some(frames).filter(|count| *count > 0)).line(window.text()))
}

fn heading(violation: &Violation) -> String {
    let Violation { rule, impact, help, count, .. } = violation;
    let standards = violation.tags.iter().filter(|tag| tag.starts_with("wcag") || *tag == "best-practice");
    format!(
        "{rule} ({impact}, {}; {}): {help}",
        counted(*count, "element"),
        standards.cloned().collect::<Vec<_>>().join(" ")
    )
}

/// An element that a read would not show has no ref.
fn place(reading: &Reading, violation: &Violation, at: usize) -> String {
    let place = &violation.places[at];
    let line = reading.snapshot.by_id(place.id).map(|ix| format!("{} ", clip(&reading.line(ix), 100)));
    format!("  {}<{}>", line.unwrap_or_default(), place.outline)
}

fn summary(reading: &Reading, violation: &Violation) -> String {
    let mut lines = vec![heading(violation)];
    lines.extend((0..violation.places.len().min(PLACES_PER_RULE)).map(|at| place(reading, violation, at)));
    if violation.count > PLACES_PER_RULE {
        lines.push(format!("  {} more: rule={:?}", violation.count - PLACES_PER_RULE, violation.rule));
    }
    lines.join("\n")
}
