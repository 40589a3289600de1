//! Gathers each setting's text from flags and variables, and checks it against its kind.

use std::collections::BTreeMap;

use super::{Choice, Kind, Setting, Source, TABLE};

const PREFIXES: [&str; 2] = ["PORTHOLE_", "KS4WEB_"];

/// Whether a variable must be kept from the driver and the browser.
pub fn is_secret_variable(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    unprefixed(&name)
        .is_some_and(|name| name.starts_with("SECRET_") || ["HTTP_TOKEN", "PROXY", "CONNECT"].contains(&name))
}

/// The text of each setting and secret that these flags or the process's variables give, by its name.
pub(crate) fn given_to_process(flags: &[(String, String)]) -> crate::error::Result<BTreeMap<String, String>> {
    let env = process_variables().into_iter().filter(|(_, value)| !value.trim().is_empty()).collect();
    let raw = Raw::gather(flags, &env).map_err(crate::error::Error::bad_params)?;
    let secrets = raw.secrets.into_iter().map(|(name, text)| (format!("SECRET_{name}"), text));
    Ok(raw.values.into_iter().map(|(name, given)| (name.to_owned(), given.text)).chain(secrets).collect())
}

pub(super) fn process_variables() -> Vec<(String, String)> {
    let text = |part: std::ffi::OsString| part.to_string_lossy().into_owned();
    std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect()
}

fn unprefixed(variable: &str) -> Option<&str> {
    PREFIXES.iter().find_map(|prefix| variable.strip_prefix(prefix))
}

fn find(name: &str) -> Option<&'static Setting> {
    TABLE.iter().find(|setting| setting.name == name || setting.alias == Some(name))
}

pub(super) fn split_list(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';', ' ', '\t', '\r', '\n']).filter(|item| !item.is_empty())
}

pub(super) fn parse_switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Ok(true),
        "false" | "0" | "no" | "off" => Ok(false),
        _ => Err(format!("{text:?} is not true or false (1/0, yes/no and on/off also work)")),
    }
}

/// A value, and the flag or variable that gave it.
struct Given {
    spelling: String,
    text: String,
}

#[derive(Default)]
pub(super) struct Raw {
    values: BTreeMap<&'static str, Given>,
    /// Keyed by what follows `SECRET_`.
    pub secrets: BTreeMap<String, String>,
    pub secret_spellings: Vec<String>,
    pub warnings: Vec<String>,
}

impl Raw {
    /// A flag wins over a variable. Two flags, or two variables, for one setting must agree.
    pub fn gather(flags: &[(String, String)], env: &BTreeMap<String, String>) -> Result<Self, String> {
        let mut raw = Self::default();
        for (variable, text) in env {
            raw.add_variable(variable, text)?;
        }
        let mut from_flags = Self::default();
        for (flag, text) in flags.iter().filter(|(_, text)| !text.trim().is_empty()) {
            let name = flag.trim_start_matches('-').replace('-', "_").to_ascii_uppercase();
            let spelling = format!("--{}", name.to_ascii_lowercase().replace('_', "-"));
            let setting = find(&name).filter(|setting| setting.flag().is_some());
            from_flags.add(setting.ok_or_else(|| format!("{spelling} is not a flag"))?, spelling, text)?;
        }
        raw.values.extend(from_flags.values);
        Ok(raw)
    }

    fn add_variable(&mut self, variable: &str, text: &str) -> Result<(), String> {
        let upper = variable.to_ascii_uppercase();
        let Some(name) = unprefixed(&upper) else {
            let setting = find(&upper).filter(|setting| setting.source == Source::Unprefixed);
            return setting.map_or(Ok(()), |setting| self.add(setting, variable.to_owned(), text));
        };
        if let Some(setting) = find(name) {
            self.add(setting, variable.to_owned(), text)?;
        } else if let Some(secret) = name.strip_prefix("SECRET_") {
            if self.secrets.insert(secret.to_owned(), text.to_owned()).is_some_and(|other| other != text) {
                return Err(format!("PORTHOLE_{name} and KS4WEB_{name} disagree"));
            }
        } else if let Some(near) = TABLE.iter().find(|setting| strsim::damerau_levenshtein(setting.name, name) <= 2) {
            // A misspelt DENY_ORIGINS would otherwise leave its user unprotected without a word.
            if name.len() > 4 {
                self.warnings.push(format!("{variable} is not a setting; did you mean {}?", near.variable()));
            }
        }
        Ok(())
    }

    fn add(&mut self, setting: &'static Setting, spelling: String, text: &str) -> Result<(), String> {
        let text = canonical(setting.kind, text.trim()).map_err(|why| format!("{spelling}: {why}"))?;
        match self.values.get_mut(setting.name) {
            None => drop(self.values.insert(setting.name, Given { spelling, text })),
            Some(first) if first.spelling == spelling && matches!(setting.kind, Kind::List(_)) => {
                first.text = format!("{},{text}", first.text);
            }
            Some(first) if agree(setting.kind, &first.text, &text) => {}
            Some(first) if first.spelling == spelling => {
                return Err(format!("{spelling} and a flag that stands for it disagree; set only one"));
            }
            Some(first) => return Err(format!("{} and {spelling} disagree; set only one", first.spelling)),
        }
        Ok(())
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    /// The given text, or else the default.
    pub fn text(&self, name: &str) -> Option<&str> {
        let default = find(name).expect("the setting is in the table").default;
        Some(self.values.get(name).map_or(default, |given| &given.text)).filter(|text| !text.is_empty())
    }

    /// Runs a parser, and puts the user's own spelling of the setting before its complaint.
    pub fn parse<T>(&self, name: &str, parser: impl FnOnce(&str) -> Result<T, String>) -> Result<T, String> {
        parser(self.text(name).unwrap_or_default()).map_err(|why| match self.values.get(name) {
            Some(given) => format!("{}: {why}", given.spelling),
            None => why,
        })
    }

    pub fn switch(&self, name: &str) -> bool {
        self.text(name) == Some("true")
    }

    pub fn number(&self, name: &str) -> u32 {
        self.text(name)
            .and_then(|text| text.parse().ok())
            .expect("numbers have defaults and were checked when gathered")
    }

    pub fn choice<T: Choice>(&self, name: &str) -> Result<T, String> {
        self.parse(name, T::parse)
    }

    pub fn list<T: std::str::FromStr<Err = String>>(&self, name: &str) -> Result<Vec<T>, String> {
        self.parse(name, |text| split_list(text).map(str::parse).collect())
    }
}

/// The one spelling of a value, so that `1` and `yes` agree.
fn canonical(kind: Kind, text: &str) -> Result<String, String> {
    match kind {
        Kind::Switch => parse_switch(text).map(|on| on.to_string()),
        Kind::Number { least } => {
            let number = text.replace('_', "").parse::<u32>().ok().filter(|number| u64::from(*number) >= least);
            number
                .map(|n| n.to_string())
                .ok_or_else(|| format!("{text:?} is not a whole number from {least} to {}", u32::MAX))
        }
        Kind::Word(_) => Ok(text.to_ascii_lowercase()),
        Kind::List(_) | Kind::Text(_) => Ok(text.to_owned()),
    }
}

fn agree(kind: Kind, first: &str, second: &str) -> bool {
    let items = |text: &str| split_list(text).map(str::to_lowercase).collect::<std::collections::BTreeSet<_>>();
    first == second || matches!(kind, Kind::List(_)) && items(first) == items(second)
}
