//! `find_and_act`.

use super::form::fill_one;
use super::keyboard::{Typing, press_on, type_into};
use super::pointer::{Which, click_on, hover_on};
use super::submit;
use crate::interaction::{Click, ambiguous};
use crate::model::Kind;
use crate::render::find::{self, Closeness};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The control's name or text
    #[schemars(required)]
    query: Option<String>,
    /// Default: type if text is given, else click
    #[schemars(extend("unlisted" = ["scroll_to"]))]
    action: Option<Deed>,
    text: Option<String>,
    keys: Option<String>,
    role: Option<String>,
    within: Option<Location>,
    #[schemars(with = "Option<String>")]
    submit: Option<serde_json::Value>,
    #[schemars(extend("unlisted" = true))]
    kind: Option<QueryKind>,
    #[schemars(extend("unlisted" = true))]
    clear_first: Option<bool>,
    #[schemars(extend("unlisted" = true))]
    button: Option<Which>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Deed {
    Click,
    Type,
    Fill,
    Select,
    Check,
    Uncheck,
    Press,
    Hover,
    ScrollTo,
}

#[derive(Deserialize, JsonSchema, Clone, Copy)]
#[serde(rename_all = "snake_case")]
enum QueryKind {
    Auto,
    Any,
    Text,
    Css,
    Xpath,
}

pub fn find_and_act() -> Tool {
    let spec = Spec {
        name: "find_and_act".into(),
        pack: Pack::Lite,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(58),
        description: "Find one control by name and act on it, with no read first. Refuses if several fit.".into(),
    };
    Tool::new(spec, run)
}

impl Arguments {
    fn deed(&self) -> (Deed, Purpose) {
        let deed = self.action.unwrap_or(match (&self.text, &self.keys) {
            (Some(_), _) => Deed::Type,
            (_, Some(_)) => Deed::Press,
            _ => Deed::Click,
        });
        match deed {
            Deed::Click | Deed::Hover | Deed::Press => (deed, Purpose::Press),
            Deed::ScrollTo => (deed, Purpose::Read),
            _ => (deed, Purpose::Fill),
        }
    }
}

/// Refuses what a call with these arguments would not find now.
pub(super) async fn look_ahead(call: &PageCall, arguments: serde_json::Value) -> Result<()> {
    let arguments = Arguments::deserialize(arguments).map_err(|why| Error::bad_params(format!("{why}.")))?;
    resolve(call, &arguments, arguments.deed().1).await.map(drop)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let (deed, purpose) = arguments.deed();
    let value = match deed {
        Deed::Check | Deed::Uncheck => (deed == Deed::Check).to_string(),
        Deed::Press => arguments.keys.clone().ok_or_else(|| Error::bad_params("press needs `keys`."))?,
        Deed::Click | Deed::Hover | Deed::ScrollTo => String::new(),
        _ => arguments.text.clone().ok_or_else(|| Error::bad_params("That action needs `text`."))?,
    };
    let target = resolve(&call, &arguments, purpose).await?;
    call.actor().record(&target);
    match deed {
        Deed::Click => {
            click_on(&call, target, &Click { button: arguments.button.unwrap_or_default().into(), ..Click::default() })
                .await
        }
        Deed::ScrollTo => {
            call.nested("scroll", [("location".to_owned(), target.handle().to_string().into())].into_iter().collect())
                .await
        }
        Deed::Hover => hover_on(&call, target, None).await,
        Deed::Press => press_on(&call, Some(target), &value, 1, Duration::ZERO).await,
        Deed::Type if target.node().extra().options.is_empty() => {
            type_into(
                &call,
                target,
                Typing {
                    text: Some(value),
                    clear_first: arguments.clear_first.or(Some(true)),
                    submit: arguments.submit,
                    ..Typing::default()
                },
            )
            .await
        }
        _ => fill_one(&call, target.control(), value, submit::requested(arguments.submit)).await,
    }
}

/// By name, then by label or text, then by all of the query's words, as in "Delete Anvil" or "search box".
async fn resolve(call: &PageCall, arguments: &Arguments, purpose: Purpose) -> Result<Element> {
    let (query, words) = (arguments.query.clone(), arguments.query.as_deref().unwrap_or_default());
    let base = Location {
        role: arguments.role.as_ref().map(|role| role.to_lowercase()),
        within: arguments.within.clone().map(Box::new),
        ..Location::default()
    };
    let outright = match (arguments.kind, &query) {
        (_, None) if base.role.is_none() => return Err(Error::bad_params("The call needs `query`.")),
        (_, None) => Some(base.clone()),
        (Some(QueryKind::Css), _) => Some(Location { css: query.clone(), ..base.clone() }),
        (Some(QueryKind::Xpath), _) => Some(Location { xpath: query.clone(), ..base.clone() }),
        (Some(QueryKind::Text), _) if purpose != Purpose::Fill => {
            Some(Location { text: query.clone(), ..base.clone() })
        }
        _ => None,
    };
    if let Some(location) = outright {
        return call.actor().locate_again(&location, purpose).await;
    }
    let by_name = match words.parse() {
        Ok(handle) => Location { handle: Some(handle), ..base.clone() },
        Err(()) => Location { name: query.clone(), ..base.clone() },
    };
    let by_words = if purpose == Purpose::Fill {
        Location { label: query, ..base.clone() }
    } else {
        Location { text: query, ..base.clone() }
    };
    let not_found = match call.actor().locate_again(&by_name, purpose).await {
        Err(error) if error.code == Code::NotFound => error,
        outcome => return outcome,
    };
    match call.actor().locate_again(&by_words, purpose).await {
        Err(error) if error.code == Code::NotFound => {}
        outcome => return outcome,
    }
    let (reading, allowed) = call.actor().locate_all(&base).await?;
    let snapshot = &reading.snapshot;
    let keep = |ix, _| snapshot[ix].kind == Kind::Control && allowed.binary_search(&ix).is_ok();
    let hits = find::search(snapshot, reading.layout(), snapshot.all(), words, keep);
    let found: Vec<_> =
        hits.iter().filter(|hit| hit.closeness <= Closeness::AllWords).map(|hit| hit.node(reading.layout())).collect();
    match found[..] {
        [] => Err(not_found),
        [ix] => Ok(Element { reading, ix }),
        _ => Err(ambiguous(&reading, &found)),
    }
}
