//! Tells a GraphQL request that only reads from one that changes something.

use serde_json::Value;

use super::body::Body;
use crate::policy::names::{listed, words};

pub(super) enum Operation {
    Query,
    /// With the names of its operations and top-level fields.
    Mutation(Vec<String>),
}

/// `None` when the body is not GraphQL. A batch is a query only if all of it is.
pub(super) fn operation(content_type: &str, body: &Body) -> Option<Operation> {
    let operations = match (&body.json, body.fields.as_slice()) {
        (Some(Value::Array(batch)), _) if !batch.is_empty() => batch.iter().map(of_envelope).collect::<Option<_>>()?,
        (Some(envelope), _) => vec![of_envelope(envelope)?],
        (None, [.., (_, document)]) if content_type.contains("graphql") => vec![of_document(document)?],
        _ => return None,
    };
    let names = |operation| if let Operation::Mutation(names) = operation { Some(names) } else { None };
    let mutations: Vec<_> = operations.into_iter().filter_map(names).collect();
    Some(if mutations.is_empty() { Operation::Query } else { Operation::Mutation(mutations.concat()) })
}

fn of_envelope(envelope: &Value) -> Option<Operation> {
    let object = envelope.as_object()?;
    if !object.keys().all(|key| listed("query variables operationName extensions id documentId", key)) {
        return None;
    }
    if let Some(document) = object.get("query").and_then(Value::as_str) {
        return of_document(document);
    }
    // A persisted operation leaves only its name to judge by.
    let name = object.get("operationName")?.as_str()?;
    let words = words(name);
    let reads =
        words.last()? == "query" || listed("get list search fetch", words.first()?) && words.last()? != "mutation";
    Some(if reads { Operation::Query } else { Operation::Mutation(vec![name.to_owned()]) })
}

fn of_document(document: &str) -> Option<Operation> {
    let (mut braces, mut parentheses) = (0i32, 0i32);
    let mut definition = None;
    let (mut complete, mut mutates, mut names) = (false, false, Vec::new());
    for token in tokens(document) {
        match token {
            "(" => parentheses += 1,
            ")" => parentheses -= 1,
            _ if parentheses > 0 => {}
            "{" => braces += 1,
            "}" => {
                braces -= 1;
                if braces == 0 {
                    (definition, complete) = (None, true);
                }
            }
            keyword if braces == 0 && definition.is_none() => {
                definition = Some(listed("query mutation subscription fragment", keyword).then_some(keyword)?);
                mutates |= keyword == "mutation";
            }
            name if braces <= 1 && definition == Some("mutation") => names.push(name.to_owned()),
            _ => {}
        }
    }
    (complete && braces == 0).then_some(if mutates { Operation::Mutation(names) } else { Operation::Query })
}

/// Names and brackets, without strings and comments.
fn tokens(document: &str) -> impl Iterator<Item = &str> {
    static TOKEN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r#""""(?s:\\"""|.)*?"""|"(?:\\.|[^"\\\n])*"|#[^\r\n]*|[A-Za-z_][A-Za-z0-9_]*|[{}()]"#)
            .expect("a valid pattern")
    });
    TOKEN.find_iter(document).map(|token| token.as_str()).filter(|token| !token.starts_with(['"', '#']))
}
