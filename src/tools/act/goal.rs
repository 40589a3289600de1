//! `do`: one action from a goal such as "submit the login form", by rules. Another tool then makes it.

use serde_json::{Value, json};

use crate::interaction::{ambiguous, keys};
use crate::model::text::fold;
use crate::model::{Flags, NodeIx};
use crate::pipeline::UNLISTED_TOOL;
use crate::tools::prelude::*;

const CLICKS: &str = "click tap press push hit open follow choose select pick activate toggle go";
const TYPES: &str = "type enter fill write input put";
const FILLERS: &str = "the a an on in into to this that my out down up until it text key";
/// Words that end a goal and say what kind of control is meant, each with its role if it has only one.
const KINDS: [(&str, Option<&str>); 8] = [
    ("button", Some("button")),
    ("link", Some("link")),
    ("checkbox", Some("checkbox")),
    ("tab", Some("tab")),
    ("box", None),
    ("field", None),
    ("input", None),
    ("bar", None),
];

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    intent: String,
    text: Option<String>,
    within: Option<Location>,
}

pub(in crate::tools) fn by_goal() -> Tool {
    let spec = Spec {
        name: UNLISTED_TOOL.into(),
        pack: Pack::Lite,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(58),
        description: "One action from a goal.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, Arguments { intent, text, within }: Arguments) -> Result<Reply> {
    let intent = intent.trim().trim_end_matches(['.', '!']);
    let (verb, rest) = intent.split_once(' ').unwrap_or((intent, ""));
    let verb = verb.to_lowercase();
    let finding = |action: &str, words: &str| {
        let (query, role) = target(words);
        json!({ "action": action, "query": query, "role": role, "within": call.arguments["within"], "text": text })
    };
    let (tool, arguments) = match verb.as_str() {
        "" => return Err(Error::bad_params(r#"`intent` is a goal such as "submit the form"."#)),
        _ if is_among(&verb, TYPES) && text.is_none() => {
            return Err(Error::bad_params("A typing goal takes what to type from `text`, never from `intent`."));
        }
        _ if is_among(&verb, TYPES) => ("find_and_act", finding("type", field_words(rest))),
        _ if text.is_some() => return Err(Error::bad_params("`text` goes with a goal that begins with type or fill.")),
        "press" | "hit" if is_key(rest) => ("press_keys", json!({ "keys": target(rest).0 })),
        "scroll" => match target(rest).0.to_lowercase().trim_end_matches(" of the page") {
            "top" | "start" => ("scroll", json!({ "action": "top" })),
            "bottom" | "end" => ("scroll", json!({ "action": "end" })),
            "" if !rest.to_lowercase().contains("up") => ("scroll", json!({ "action": "next" })),
            "footer" => ("scroll", json!({ "location": { "role": "contentinfo" } })),
            _ => ("find_and_act", finding("scroll_to", rest)),
        },
        "submit" | "send" if rest.is_empty() || fold(rest).ends_with("form") => {
            submit(&call, rest, within.as_ref()).await?
        }
        _ if is_among(&verb, CLICKS) && !rest.is_empty() => ("find_and_act", finding("click", rest)),
        // The verb is part of the control's name, as in "accept cookies" or "log in".
        _ => ("find_and_act", finding("click", &intent.replace(" the ", " "))),
    };
    let reply = call.nested(tool, arguments.as_object().cloned().unwrap_or_default()).await?;
    Ok(reply.with("resolved_as", tool))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn is_key(words: &str) -> bool {
    let (name, role) = target(words);
    role.is_none() && keys::sequence(&name).is_ok_and(|chords| chords.len() == 1)
}

/// In "type 'anvil' into the search box", what follows "into".
fn field_words(words: &str) -> &str {
    [" into ", " in "].iter().find_map(|word| words.rsplit_once(word)).map_or(words, |(_, field)| field)
}

/// The name and the role in "on the 'Save' button".
fn target(words: &str) -> (String, Option<&'static str>) {
    let mut words: Vec<&str> = words.split_whitespace().skip_while(|word| is_among(word, FILLERS)).collect();
    let kind = words.last().and_then(|last| KINDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(last)));
    if kind.is_some() || words.last().is_some_and(|last| last.eq_ignore_ascii_case("key")) {
        words.pop();
    }
    (words.join(" ").trim_matches(['"', '\'', '“', '”']).to_owned(), kind.and_then(|(_, role)| *role))
}

/// By the form's one submit button, or by Enter in its last field if it has none.
async fn submit(call: &PageCall, words: &str, within: Option<&Location>) -> Result<(&'static str, Value)> {
    let (reading, part) = call.scope(within).await?;
    let snapshot = &reading.snapshot;
    let around = part.and_then(|ix| snapshot.enclosing(ix, |above| above.is_form()));
    let inside = part.map_or(snapshot.all(), |ix| snapshot.span(ix));
    let mut forms: Vec<NodeIx> = inside.filter(|&ix| snapshot[ix].is_form()).collect();
    forms.extend(around.filter(|_| forms.is_empty()));
    let plain = |text: &str| fold(text).replace([' ', '-'], "").replace("signin", "login");
    let wanted = plain(target(words).0.to_lowercase().trim_end_matches("form"));
    let has_password = |ix: NodeIx| snapshot.span(ix).any(|field| snapshot[field].has(Flags::SECRET));
    forms.retain(|&ix| {
        let shown = format!("{} {} {}", snapshot[ix].role, snapshot[ix].name, snapshot.text(snapshot.span(ix), 2000));
        plain(&shown).contains(&wanted) || wanted == "login" && has_password(ix)
    });
    let form = match forms[..] {
        [] => return Err(Error::new(Code::NotFound, "No form fits that goal.").hint(r#"get_page_view(view="forms")"#)),
        [only] => only,
        _ => return Err(ambiguous(&reading, &forms)),
    };
    let control = snapshot.inside(form).rfind(|&ix| snapshot[ix].is_field());
    let control = control.or_else(|| snapshot.inside(form).find(|&ix| &*snapshot[ix].role == "button"));
    let control = control.ok_or_else(|| Error::new(Code::NotFound, "That form shows no field and no button."))?;
    let tab = call.tab();
    let buttons = tab.unless_dialog(tab.page.submit_buttons(snapshot[control].id)).await?;
    match buttons.iter().filter_map(|&id| snapshot.by_id(id)).collect::<Vec<_>>()[..] {
        [] => Ok(("press_keys", json!({ "keys": "Enter", "location": reading.name(control).to_string() }))),
        [only] => Ok(("click", json!({ "location": reading.name(only).to_string() }))),
        ref several => Err(ambiguous(&reading, several)),
    }
}
