//! A location as a Playwright locator.

use serde_json::Value;

use super::code::{list, quoted, string};
use crate::error::{Error, Result};
use crate::model::Location;

const ARIA_ROLES: &str = "alert alertdialog article banner blockquote button cell checkbox code columnheader combobox \
    complementary contentinfo dialog document feed figure form grid gridcell group heading img link list listbox listitem \
    log main menu menubar menuitem menuitemcheckbox menuitemradio meter navigation note option paragraph progressbar radio \
    radiogroup region row rowheader search searchbox separator slider spinbutton status switch tab table tablist tabpanel \
    textbox timer toolbar tooltip tree treegrid treeitem";

/// An expression for the one element that a location means.
pub fn one(location: &Value) -> Result<String> {
    let location = Location::parse(location).map_err(Error::bad_params)?;
    written(&location, true)
}

/// An expression for all that it fits now.
pub fn all(location: &Value) -> Result<String> {
    written(&Location::parse(location).map_err(Error::bad_params)?, false)
}

fn written(location: &Location, is_awaited: bool) -> Result<String> {
    if location.coordinate.is_some() {
        return Err(Error::bad_params("A location by `coordinate` cannot be exported."));
    }
    let mut scope = match &location.within {
        Some(within) if within.text.is_some() && within.role.is_none() => {
            format!("rowOf({})", written(within, is_awaited)?)
        }
        Some(within) => written(within, is_awaited)?,
        None => "page".to_owned(),
    };
    let anchor = location.anchor.clone().unwrap_or_default();
    let texts =
        |key: &str| -> Vec<&str> { anchor[key].as_array().into_iter().flatten().filter_map(Value::as_str).collect() };
    for frame in location.frame.as_deref().into_iter().chain(texts("frames")) {
        scope = format!("frame({scope}, {})", string(frame));
    }
    let found = match anchor["role"].as_str() {
        Some(role) => {
            let name = anchor["name"].as_str().unwrap_or_default();
            let controls = by_role(
                &scope,
                &role.trim().to_lowercase(),
                Some(format!("named({})", string(name))).filter(|_| !name.is_empty()),
            );
            // A row's other cells may change between runs, where its first words tell it from its twins.
            let [mut row, sections] =
                ["row", "sections"].map(|key| texts(key).into_iter().filter_map(shown_part).collect::<Vec<_>>());
            if anchor["by_first"] == true {
                row.truncate(
                    row.iter().position(|piece| piece.contains(char::is_alphabetic)).map_or(0, |first| first + 1),
                );
            }
            let wait = if is_awaited { "" } else { ", false" };
            match (row, sections, texts("details")) {
                (row, sections, details) if row.is_empty() && sections.is_empty() && details.is_empty() => controls,
                (row, sections, details) => {
                    let parts = [("row", row), ("details", details), ("sections", sections)].into_iter();
                    let parts = parts.filter(|(_, it)| !it.is_empty()).map(|(key, it)| format!("{key}: {}", list(it)));
                    format!("(await among({controls}, {{ {} }}{wait}))", parts.collect::<Vec<_>>().join(", "))
                }
            }
        }
        None => described(&scope, location, is_awaited),
    };
    Ok(location.nth.as_ref().map_or(found.clone(), |nth| format!("{found}.nth({})", nth.index)))
}

/// A region stands in an anchor as its role and its name, and its role is no text of the page.
fn shown_part(piece: &str) -> Option<&str> {
    const REGIONS: &str = "overlay dialog alertdialog form search main navigation banner contentinfo complementary region \
        article group menu tabpanel";
    let (first, rest) = piece.split_once(' ').unwrap_or((piece, ""));
    Some(if REGIONS.split(' ').any(|role| role == first) { rest } else { piece }).filter(|shown| !shown.is_empty())
}

/// `name` is an expression.
fn by_role(scope: &str, role: &str, name: Option<String>) -> String {
    let role = match role {
        "nav" => "navigation",
        "image" => "img",
        "select" => "combobox",
        "input" => "textbox",
        "header" => "banner",
        "footer" => "contentinfo",
        role => role,
    };
    match (ARIA_ROLES.split(' ').any(|known| known == role), name) {
        (true, Some(name)) => format!("{scope}.getByRole({}, {{ name: {name} }})", quoted(role)),
        (true, None) => format!("{scope}.getByRole({})", quoted(role)),
        (false, Some(name)) => format!("{scope}.getByText({name}).filter({{ visible: true }})"),
        (false, None) => format!("{scope}.locator({})", quoted(&format!("[role={}]", quoted(role)))),
    }
}

fn described(scope: &str, location: &Location, is_awaited: bool) -> String {
    let role = location.role.as_deref().or(location.nth.as_ref().and_then(|nth| nth.role.as_deref()));
    let visible = |locator: String| format!("{scope}.{locator}.filter({{ visible: true }})");
    let selector = location.css.clone().or(location.xpath.as_ref().map(|xpath| format!("xpath={xpath}")));
    // A whole name wins over a part of one.
    let by_words = |words: &str, locator: &dyn Fn(String) -> String| match location.exact {
        true => locator(format!("named({})", string(words))),
        false => format!(
            "(await best((name) => {}, {}{}))",
            locator("name".into()),
            string(words),
            if is_awaited { "" } else { ", false" }
        ),
    };
    match (
        selector,
        &location.testid,
        &location.container,
        &location.label,
        location.name.as_ref().or(location.text.as_ref()),
    ) {
        (Some(selector), ..) => visible(format!("locator({})", string(&selector))),
        (_, Some(id), ..) => visible(format!("getByTestId({})", string(id))),
        (_, _, Some((_, name)), ..) if ARIA_ROLES.split(' ').any(|known| known == name) => by_role(scope, name, None),
        (_, _, Some((kind, name)), ..) => by_words(name, &|name| by_role(scope, kind, Some(name))),
        (_, _, _, Some(label), _) => {
            by_words(label, &|name| visible(format!("getByLabel({name}).or({scope}.getByPlaceholder({name}))")))
        }
        (.., Some(words)) => by_words(words, &|name| match role {
            Some(role) if location.name.is_some() => by_role(scope, role, Some(name)),
            Some(role) => format!("{}.filter({{ hasText: {name} }})", by_role(scope, role, None)),
            None if location.name.is_some() => format!("anyNamed({scope}, {name})"),
            None => visible(format!("getByText({name})")),
        }),
        _ => role.map_or(format!("{scope}.locator(\"body\")"), |role| by_role(scope, role, None)),
    }
}
