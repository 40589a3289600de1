//! `extract_fields` and `extract_page`.

use serde_json::{Map, Value, json};

use super::answers::{Answers, answer};
use super::tiers::{Tiers, check_count};
use crate::extract::schema;
use crate::tools::paging::listing::json_reply;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct FieldArguments {
    /// Such as ["price","author"]
    fields: Vec<Value>,
}

pub fn extract_fields() -> Tool {
    let spec = Spec { name: "extract_fields".into(), pack: Pack::Extract, effect: Effect::Reads, gate: Gate::Free, needs: needs::Page, dialogs: Dialogs::Block, timeout: Duration::from_secs(55), description: "Find named values in structured data, labels, tables and markup. Each comes with its source; one without evidence is null.".into() };
    Tool::new(spec, fields)
}

async fn fields(call: PageCall, arguments: FieldArguments) -> Result<Reply> {
    let wanted = schema::parse(&arguments.fields.into())?;
    let answers = answer(&call.session(), &call.tab(), &wanted, None, &Tiers::default()).await?;
    let with_source = |(name, value): (&String, &Value)| {
        let mut entry = Map::from_iter([("value".to_owned(), value.clone())]);
        entry.extend(answers.sources.get(name).and_then(Value::as_object).cloned().unwrap_or_default());
        (name.clone(), entry)
    };
    reply(&call, &answers, json!({ "fields": answers.values.iter().map(with_source).collect::<Value>() }))
}

#[derive(Deserialize, JsonSchema)]
struct PageArguments {
    /// A JSON Schema, or {"price":"number","sku":{"css":".sku"},"items":[{"name":"string"}]}
    #[schemars(with = "Map<String, Value>")]
    schema: Value,
    location: Option<Location>,
    #[schemars(extend("unlisted" = true))]
    tiers: Option<String>,
    #[schemars(extend("unlisted" = true))]
    max_fields: Option<usize>,
}

pub fn extract_page() -> Tool {
    let spec = Spec {
        name: "extract_page".into(),
        pack: Pack::Extract,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "Fill a schema from the page, with typed values, sources, and a record for each row or card."
            .into(),
    };
    Tool::new(spec, page)
}

async fn page(call: PageCall, arguments: PageArguments) -> Result<Reply> {
    let wanted = schema::parse(&arguments.schema)?;
    let tiers = check_count(&wanted, arguments.max_fields).and_then(|()| Tiers::parse(arguments.tiers.as_deref()))?;
    let (reading, part) = call.scope(arguments.location.as_ref()).await?;
    let answers = answer(&call.session(), &call.tab(), &wanted, part.map(|ix| reading.snapshot[ix].id), &tiers).await?;
    reply(&call, &answers, json!({ "data": answers.values, "sources": answers.sources }))
}

fn reply(call: &Call, answers: &Answers, mut body: Value) -> Result<Reply> {
    for (key, names) in [("missing", &answers.missing), ("names_on_page", &answers.on_offer)] {
        if !names.is_empty() {
            body[key] = json!(names);
        }
    }
    Ok(json_reply(call, body)?
        .with("found", answers.values.values().filter(|value| !value.is_null()).count())
        .with("missing", answers.missing.len()))
}
