//! `wait_for`.

use tokio::time::Instant;

use crate::browser::LoadState;
use crate::model::UrlPattern;
use crate::model::text::{clip, fold};
use crate::render::find;
use crate::tools::prelude::*;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_PAUSE_MS: f64 = 30_000.0;
/// Looking at an unchanged page is one short round trip.
const LOOK_INTERVAL: Duration = Duration::from_millis(40);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    condition: Option<Condition>,
    /// The text, part of the URL, load state, or milliseconds
    value: Option<String>,
    location: Option<Location>,
    /// Default 10000
    timeout_ms: Option<u64>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Condition {
    Text,
    TextGone,
    Url,
    Visible,
    Hidden,
    Load,
    Time,
}

pub fn wait_for() -> Tool {
    let spec = Spec {
        name: "wait_for".into(),
        pack: Pack::Lite,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(45),
        description: "Wait until a condition holds. visible and hidden take a location.".into(),
    };
    Tool::new(
        spec,
        |call: PageCall, arguments| async move { call.actor().deciding_writes(run(&call, arguments)).await },
    )
}

async fn run(call: &PageCall, arguments: Arguments) -> Result<Reply> {
    let started = Instant::now();
    let timeout = arguments.timeout_ms.map_or(DEFAULT_TIMEOUT, Duration::from_millis);
    let value = arguments.value.as_deref().unwrap_or_default().trim();
    let condition = arguments.condition.unwrap_or(if value.is_empty() { Condition::Visible } else { Condition::Text });
    let tab = call.tab();
    let waited = |reply: Reply| reply.with("waited_ms", started.elapsed().as_millis() as u64);
    let location = match condition {
        Condition::Time => {
            let pause = value
                .parse()
                .ok()
                .or(arguments.timeout_ms.filter(|_| value.is_empty()).map(|ms| ms as f64))
                .filter(|ms| (0.0..=MAX_PAUSE_MS).contains(ms));
            let pause = pause.ok_or_else(|| {
                Error::bad_params(format!("For time, `value` is milliseconds, at most {MAX_PAUSE_MS}."))
            })?;
            tokio::time::sleep(Duration::from_secs_f64(pause / 1000.0)).await;
            return Ok(waited(Reply::new()));
        }
        Condition::Load => {
            let state =
                serde_json::from_value(if value.is_empty() { "load".into() } else { value.to_lowercase().into() });
            let state: LoadState =
                state.map_err(|_| Error::bad_params("For load, `value` is load, domcontentloaded or networkidle."))?;
            tab.unless_dialog(tab.page.wait_for_load(state, timeout)).await?;
            return Ok(waited(Reply::new()));
        }
        Condition::Visible | Condition::Hidden => {
            let described = || {
                Location::parse(&value.into())
                    .unwrap_or_else(|_| Location { text: Some(value.to_owned()), ..Location::default() })
            };
            let location = arguments.location.or_else(|| (!value.is_empty()).then(described));
            Some(
                location
                    .ok_or_else(|| Error::bad_params("wait_for needs a `condition` with its `value` or `location`."))?,
            )
        }
        _ if value.is_empty() => return Err(Error::bad_params("That condition needs a `value`.")),
        _ => arguments.location,
    };
    if let Some(location) = location.as_ref().filter(|location| location.handle.is_some()) {
        // A workflow needs the anchor of the ref; it may be gone already, which is for the condition to judge.
        drop(call.locate(location, Purpose::Read).await);
    }
    loop {
        let looked = Instant::now();
        match look(call, condition, value, location.as_ref()).await {
            Ok(Some(evidence)) => return Ok(waited(Reply::new().line(evidence))),
            Ok(None) => {}
            Err(error) if error.is(Reason::Navigated) && error.code == Code::Conflict => {}
            Err(error) => return Err(error),
        }
        if started.elapsed() >= timeout {
            let message = format!("The condition did not hold within {} ms.", timeout.as_millis());
            return Err(Error::new(Code::Timeout, message)
                .retryable()
                .page_text(format!("url {}", clip(&tab.page.url(), 300))));
        }
        tokio::time::sleep(LOOK_INTERVAL.max(looked.elapsed()).min(timeout.saturating_sub(started.elapsed()))).await;
    }
}

/// What shows that the condition holds, once it does.
async fn look(
    call: &PageCall,
    condition: Condition,
    value: &str,
    location: Option<&Location>,
) -> Result<Option<String>> {
    if condition == Condition::Url {
        let url = call.tab().page.url();
        return Ok(UrlPattern::anywhere(value).matches(&url).then(|| format!("url {}", clip(&url, 500))));
    }
    let (reading, found) = match location {
        None => (call.read().await?, None),
        Some(location) => match call.actor().locate_all(location).await {
            Ok((reading, found)) => (reading, Some(found)),
            Err(error)
                if matches!(error.code, Code::StaleAnchor | Code::TargetChanged | Code::RangeOutOfBounds)
                    || error.code == Code::NotFound && location.handle.is_none() =>
            {
                (call.read().await?, Some(Vec::new()))
            }
            Err(error) => return Err(error),
        },
    };
    let snapshot = &reading.snapshot;
    let first = found.as_ref().and_then(|found| found.first().copied());
    let parts = found.map_or(vec![snapshot.all()], |found| found.into_iter().map(|ix| snapshot.part(ix)).collect());
    let holder = || parts.iter().find(|part| fold(&snapshot.text((*part).clone(), usize::MAX)).contains(&fold(value)));
    Ok(match condition {
        Condition::Visible => first.map(|ix| reading.line(ix)),
        Condition::Hidden => first.is_none().then(String::new),
        Condition::TextGone => holder().is_none().then(String::new),
        _ => holder().map(|part| {
            let hits = find::search(snapshot, reading.layout(), part.clone(), value, |_, _| true);
            hits.first()
                .map(|hit| hit.write(snapshot, reading.layout(), value.chars().count(), &mut |ix| reading.name(ix)))
                .unwrap_or_default()
        }),
    })
}
