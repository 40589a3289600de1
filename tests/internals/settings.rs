//! The Markdown reference of settings, generated from the table.

use std::fmt::Write;

use crate::config::{Choice, GateClass, Group, Kind, Setting, TABLE, Tier};

const INTRODUCTION: &str = "# Settings

Each setting is a flag and a variable; the flag wins. `KS4WEB_` is read as another spelling of `PORTHOLE_`. Values ignore case
and surrounding space, and an empty value is the same as none. Switches take true/false, 1/0, yes/no or on/off. A value that is
not understood, or two spellings that disagree, stop the start. If a flag is repeated, a list adds up, and otherwise the
last one wins. This page is generated from `src/config/table.rs`.
";

const NAMED_SECRETS: &str = "\
| | `PORTHOLE_SECRET_<NAME>` | text | | A secret that `secret_ref` types; kept exactly as given |
| | `PORTHOLE_SECRET_<NAME>_ORIGIN` | `ORIGIN,...` | | Where it may be typed. Without a scheme: over https, or on loopback |
";

const ORIGINS: &str = "
## Origins

| Pattern | Matches |
|---|---|
| `https://example.com` | That scheme, host and port |
| `example.com` | That host, on any scheme and port. In `DENY_ORIGINS` and `SENSITIVE_ORIGINS`, its subdomains too |
| `*.example.com` | That host and its subdomains |
| `localhost:3000`, `http://localhost:*` | One port, or any |
| `10.0.0.0/8`, `[::1]` | A range of addresses, or one |
| `*` | Every origin |
";

pub fn reference() -> String {
    let mut page = INTRODUCTION.to_owned();
    for rows in TABLE.chunk_by(|a, b| a.group == b.group) {
        let group = rows[0].group;
        let _ = write!(
            page,
            "\n## {}\n\n| Flag | Variable | Value | Default | Meaning |\n|---|---|---|---|---|\n",
            group.title()
        );
        page.extend(rows.iter().map(row));
        if group == Group::Secrets {
            page.push_str(NAMED_SECRETS);
        }
    }
    let classes: Vec<_> =
        GateClass::all().filter(|class| class.tier() == Tier::One).map(|class| format!("`{class}`")).collect();
    format!(
        "{page}{ORIGINS}\n## Allowing ahead of time\n\n`PREAUTH=form_submit@http://localhost:8000:2h` lets forms on that origin pass \
         for two hours from the start.\nThe classes that it takes: {}.\n",
        classes.join(", ")
    )
}

fn row(setting: &Setting) -> String {
    let code = |text: &str| if text.is_empty() { String::new() } else { format!("`{}`", text.replace('|', "\\|")) };
    let flag = setting.flag().map(|flag| format!("--{flag}")).unwrap_or_default();
    let value = match setting.kind {
        Kind::Switch => "switch".to_owned(),
        Kind::Number { least } => format!("number, from {least}"),
        _ => code(&setting.value_name()),
    };
    let alias = setting.alias.map(|alias| format!(". Also spelt `{alias}`")).unwrap_or_default();
    let (flag, variable, default) = (code(&flag), code(&setting.variable()), code(setting.default));
    format!("| {flag} | {variable} | {value} | {default} | {}{alias} |\n", setting.help)
}
