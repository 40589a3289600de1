//! A step's tool and its `expect`, as statements of a Playwright test.

use serde_json::{Value, json};

use super::code::{address, list, quoted, string};
use super::locators::{all, one};
use crate::error::{Error, Result};
use crate::workflow::file::parameters::as_text;
use crate::workflow::file::{Step, Workflow};
use crate::workflow::replay::preparing::own_path;

/// Their text goes into the test's report.
const READS: [&str; 9] = [
    "get_text",
    "get_page_view",
    "get_table",
    "get_list",
    "get_links",
    "get_article",
    "extract_fields",
    "extract_page",
    "find_elements",
];

fn text(step: &Step, key: &str) -> Option<String> {
    step.arguments.get(key).filter(|value| !value.is_null()).map(as_text)
}

fn word(step: &Step, key: &str) -> String {
    text(step, key).unwrap_or_default().trim().to_lowercase()
}

fn count(step: &Step, key: &str) -> Option<u64> {
    word(step, key).parse().ok()
}

fn texts(value: Option<&Value>) -> Vec<String> {
    match value {
        Some(Value::Array(items)) => items.iter().map(as_text).collect(),
        one => one.into_iter().map(as_text).collect(),
    }
}

fn unsupported(what: &str) -> Error {
    Error::new(
        crate::error::Code::NotImplemented,
        format!("{what} has no like in a Playwright test, so nothing was written."),
    )
}

pub fn statements(step: &Step, workflow: &Workflow) -> Result<Vec<String>> {
    let Some(tool) = step.tool.as_deref() else { return Ok(Vec::new()) };
    let target = step.arguments.get("location").map(one).transpose()?;
    let needed = || target.clone().ok_or_else(|| Error::bad_params(format!("{tool} needs a `location`.")));
    let go = |url: String| match own_path(&url, workflow) {
        Some(path) => format!("await page.goto(base + {});", address(path)),
        None => format!("await page.goto({});", address(&url)),
    };
    let repeated = |line: String| match count(step, "repeat") {
        Some(times @ 2..) => format!("for (let time = 0; time < {times}; time++) {line}"),
        _ => line,
    };
    let line = match (tool, word(step, "action").as_str()) {
        ("navigate", "" | "goto") => go(text(step, "url").ok_or_else(|| Error::bad_params("navigate needs a `url`."))?),
        ("navigate", "back") => "await page.goBack();".into(),
        ("navigate", "forward") => "await page.goForward();".into(),
        ("navigate", "reload") => "await page.reload();".into(),
        ("manage_tabs", "open") => {
            return Ok(["page = await page.context().newPage();".to_owned()]
                .into_iter()
                .chain(text(step, "url").map(go))
                .collect());
        }
        ("click", _) => repeated(format!("await {}.click({});", needed()?, click_options(step))),
        ("hover", _) => format!("await {}.hover();", needed()?),
        ("drag", _) => {
            format!("await {}.dragTo({});", needed()?, one(step.arguments.get("to").unwrap_or(&Value::Null))?)
        }
        ("type_text", _) => return typing(step, target.unwrap_or("page.locator(\":focus\")".into())),
        ("fill_form", _) => return filling(step),
        ("press_keys", _) => {
            let keys = texts(step.arguments.get("keys")).join(" ");
            let presses = keys
                .split_whitespace()
                .map(|chord| format!("await page.keyboard.press({});", string(&key_names(chord))));
            let presses = repeated(format!("{{ {} }}", presses.collect::<Vec<_>>().join(" ")));
            let presses =
                presses.strip_prefix("{ ").and_then(|it| it.strip_suffix(" }")).unwrap_or(&presses).to_owned();
            return Ok(target.map(|target| format!("await {target}.focus();")).into_iter().chain([presses]).collect());
        }
        ("upload_file", _) => format!("await upload({}, {});", needed()?, list(texts(step.arguments.get("files")))),
        ("handle_dialog", _) => format!("answer(page, {});", answer(step)),
        ("wait_for", _) => waiting(step)?,
        ("scroll", "to" | "") if target.is_some() && text(step, "amount").is_none() => {
            format!("await {}.scrollIntoViewIfNeeded();", needed()?)
        }
        ("scroll", action) => {
            let pixels = word(step, "amount").parse::<f64>().ok().filter(|pixels| pixels.is_finite());
            let pixels = match action {
                "end" => 1e7,
                "top" => -1e7,
                _ => pixels.unwrap_or(600.0),
            };
            let wheel = format!("await page.mouse.wheel(0, {pixels});");
            return Ok(target.map(|target| format!("await {target}.hover();")).into_iter().chain([wheel]).collect());
        }
        ("emulate", _) => return emulating(step),
        ("take_screenshot", _) => format!(
            "await test.info().attach(\"screenshot\", {{ body: await {}.screenshot(), contentType: \"image/png\" }});",
            target.unwrap_or("page".into())
        ),
        _ if READS.contains(&tool) => format!(
            "await test.info().attach({}, {{ body: await {}.innerText() }});",
            quoted(tool),
            target.unwrap_or("page.locator(\"body\")".into())
        ),
        _ => return Err(unsupported(&format!("`{}`", crate::model::text::clip(tool, 60)))),
    };
    Ok(vec![line])
}

fn key_names(chord: &str) -> String {
    let name = |key: &str| match key.to_lowercase().as_str() {
        "ctrl" => "Control".to_owned(),
        "cmd" | "command" => "Meta".to_owned(),
        "esc" => "Escape".to_owned(),
        "return" => "Enter".to_owned(),
        "del" => "Delete".to_owned(),
        "up" | "down" | "left" | "right" => format!("Arrow{}{}", key[..1].to_uppercase(), key[1..].to_lowercase()),
        _ if key.len() > 1 && key.is_ascii() => key[..1].to_uppercase() + &key[1..],
        _ => key.to_owned(),
    };
    chord.split('+').map(name).collect::<Vec<_>>().join("+")
}

fn click_options(step: &Step) -> String {
    let modifiers: Vec<String> = texts(step.arguments.get("modifiers")).iter().map(|key| key_names(key)).collect();
    let options = [
        text(step, "button").map(|_| format!("button: {}", quoted(&word(step, "button")))),
        count(step, "click_count").map(|clicks| format!("clickCount: {clicks}")),
        (!modifiers.is_empty()).then(|| format!("modifiers: {}", list(&modifiers))),
    ];
    let options: Vec<String> = options.into_iter().flatten().collect();
    if options.is_empty() { String::new() } else { format!("{{ {} }}", options.join(", ")) }
}

/// The argument of the `answer` helper.
pub fn answer(step: &Step) -> String {
    match word(step, "action").ends_with("accept") {
        true => text(step, "prompt_text").map_or("true".into(), |text| string(&text)),
        false => "false".into(),
    }
}

fn secret(name: &str) -> String {
    format!("await secret({})", quoted(&format!("PORTHOLE_SECRET_{}", name.trim().to_uppercase().replace('-', "_"))))
}

fn value(value: &Value) -> String {
    match value {
        Value::Bool(is_on) => is_on.to_string(),
        Value::Array(_) => list(texts(Some(value))),
        other => string(&as_text(other)),
    }
}

fn submitting(step: &Step, field: &str) -> Option<String> {
    match word(step, "submit").as_str() {
        "" | "false" => None,
        "true" => Some(format!("await submit({field});")),
        _ => Some(format!("await submit({field}, {});", string(&text(step, "submit")?))),
    }
}

fn refuse_markdown(format: Option<&Value>) -> Result<()> {
    let is_markdown = format.is_some_and(|format| as_text(format).eq_ignore_ascii_case("markdown"));
    if is_markdown { Err(unsupported("Entering Markdown")) } else { Ok(()) }
}

fn typing(step: &Step, field: String) -> Result<Vec<String>> {
    refuse_markdown(step.arguments.get("format"))?;
    if ["replace", "before", "after"].iter().any(|place| text(step, place).is_some()) {
        return Err(unsupported("Editing a passage"));
    }
    let typed =
        text(step, "secret_ref").map_or_else(|| string(&text(step, "text").unwrap_or_default()), |name| secret(&name));
    let lines = [
        Some(format!("const field = {field};")),
        Some(
            if word(step, "clear_first") == "true" {
                "await field.clear();"
            } else {
                "await field.press(\"ControlOrMeta+End\");"
            }
            .into(),
        ),
        Some(format!("await field.pressSequentially({typed});")),
        (word(step, "press_enter") == "true").then(|| "await field.press(\"Enter\");".to_owned()),
        submitting(step, "field"),
    ];
    Ok(lines.into_iter().flatten().collect())
}

fn filling(step: &Step) -> Result<Vec<String>> {
    let fields = step.arguments.get("fields").and_then(Value::as_array).into_iter().flatten();
    let targets = step.placed_targets().into_iter().filter(|(pointer, _)| pointer.starts_with("/fields"));
    let (mut lines, mut last) = (Vec::new(), None);
    for (field, (_, mut target)) in fields.zip(targets) {
        refuse_markdown(field.get("format"))?;
        if let Some(form) =
            step.arguments.get("location").filter(|_| target.is_object() && target.get("within").is_none())
        {
            target["within"] = form.clone();
        }
        let locator = one(&target)?;
        lines.push(match field["secret_ref"].as_str() {
            Some(name) => format!("await {locator}.fill({});", secret(name)),
            None => format!("await enter({locator}, {});", value(field.get("value").unwrap_or(&field["checked"]))),
        });
        last = Some(locator);
    }
    let last = last.ok_or_else(|| Error::bad_params("fill_form needs a list of `fields`."))?;
    Ok(lines.into_iter().chain(submitting(step, &last)).collect())
}

fn shows(scope: &str, words: &str, is_shown: bool) -> String {
    let not = if is_shown { "" } else { ".not" };
    format!("await expect({scope}){not}.toContainText({}, {{ ignoreCase: true, useInnerText: true }});", string(words))
}

fn is_visible(location: &Value) -> Result<String> {
    Ok(format!("await expect({}.first()).toBeVisible();", one(location)?))
}

fn has_count(location: &Value, count: usize) -> Result<String> {
    let locator = all(location)?;
    Ok(match locator.contains("await ") {
        true => format!("await expect.poll(async () => {locator}.count()).toBe({count});"),
        false => format!("await expect({locator}).toHaveCount({count});"),
    })
}

fn waiting(step: &Step) -> Result<String> {
    let (given, location) = (text(step, "value").unwrap_or_default(), step.arguments.get("location"));
    let scope = || location.map_or(Ok("page.locator(\"body\")".to_owned()), one);
    let described = json!({ "text": given });
    Ok(match word(step, "condition").replace('-', "_").as_str() {
        "time" => {
            format!("await page.waitForTimeout({});", count(step, "value").or(count(step, "timeout_ms")).unwrap_or(0))
        }
        "load" if given.is_empty() => "await page.waitForLoadState();".into(),
        "load" => format!("await page.waitForLoadState({});", quoted(&given.to_lowercase())),
        "url" => format!("await expect(page).toHaveURL(glob({}));", string(&format!("*{given}*"))),
        "hidden" => has_count(location.unwrap_or(&described), 0)?,
        "text_gone" => shows(&scope()?, &given, false),
        "text" | "" if !given.is_empty() => shows(&scope()?, &given, true),
        _ => is_visible(location.unwrap_or(&described))?,
    })
}

fn emulating(step: &Step) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    if let Some(viewport) = text(step, "viewport") {
        let sides: Vec<u32> =
            viewport.split(|c: char| !c.is_ascii_digit()).filter_map(|side| side.parse().ok()).collect();
        let [width, height] = sides[..] else { return Err(Error::bad_params("`viewport` is such as \"390x844\".")) };
        lines.push(format!("await page.setViewportSize({{ width: {width}, height: {height} }});"));
    }
    for (key, option) in [("color_scheme", "colorScheme"), ("reduced_motion", "reducedMotion"), ("media", "media")] {
        let setting = text(step, key).map(|_| quoted(&word(step, key).replace('_', "-")));
        lines.extend(setting.map(|setting| format!("await page.emulateMedia({{ {option}: {setting} }});")));
    }
    Ok(lines)
}

pub fn expectations(step: &Step) -> Result<Vec<String>> {
    let Some(expect) = &step.expect else { return Ok(Vec::new()) };
    let (subject, body) = (step.subject().unwrap_or_default(), "page.locator(\"body\")");
    let request = expect.request.as_ref().map(|wanted| {
        let parts = [
            wanted.method.as_ref().map(|method| format!("method: {}", quoted(&method.trim().to_uppercase()))),
            wanted.path.as_ref().map(|path| format!("url: at(base, {})", string(path))),
            wanted.status.map(|status| format!("status: {status}")),
        ];
        format!("await flow.requested({{ {} }});", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    });
    let password = |asks: bool| {
        format!(
            "await expect(page.locator(\"input[type=password]\").first()).{}();",
            if asks { "toBeVisible" } else { "toBeHidden" }
        )
    };
    let holds = |wanted| Ok::<_, Error>(format!("await expectValue({}, {});", one(&subject)?, value(wanted)));
    let lines = [
        expect.path.as_ref().map(|path| format!("await expect(page).toHaveURL(at(base, {}));", string(path))),
        expect.sign_in.map(password),
        expect.text.as_ref().map(|words| shows(body, words, true)),
        expect.no_text.as_ref().map(|words| shows(body, words, false)),
        expect.visible.as_ref().map(is_visible).transpose()?,
        expect.hidden.as_ref().map(|location| has_count(location, 0)).transpose()?,
        expect.count.map(|count| has_count(&subject, count)).transpose()?,
        expect.value.as_ref().map(holds).transpose()?,
        request,
    ];
    Ok(lines.into_iter().flatten().collect())
}
