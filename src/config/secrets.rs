//! Secrets that the user names at launch: `SECRET_<NAME>` with `SECRET_<NAME>_ORIGIN`.

use std::collections::BTreeMap;

use secrecy::SecretString;

use super::raw::{Raw, split_list};
use super::{Directories, OneTimeCode, OriginPattern, secrets_file};

#[derive(Debug, Clone)]
pub struct NamedSecret {
    /// In upper case, without the prefix.
    pub name: String,
    pub value: SecretString,
    /// Where it may be typed.
    pub origins: Vec<OriginPattern>,
}

/// From variables, and then from the file `SECRETS`.
pub(super) fn load(raw: &mut Raw, directories: &Directories) -> Result<Vec<NamedSecret>, String> {
    let Some(file) = raw.text("SECRETS").map(|text| directories.absolute(text)) else { return pair(&raw.secrets) };
    let written = secrets_file::read(&file).map_err(|why| format!("SECRETS: {}: {why}", file.display()))?;
    raw.secret_spellings = written.keys().filter(|name| !name.to_uppercase().ends_with("_ORIGIN")).cloned().collect();
    let named = |(name, value): (String, String)| (name.to_uppercase().replace('-', "_"), value);
    let mut all: BTreeMap<_, _> = written.into_iter().map(named).chain(raw.secrets.clone()).collect();
    // A project's own file may have a `CORS_ORIGIN`, which binds no secret.
    let names: Vec<String> = all.keys().cloned().collect();
    let has_owner = |name: &str| name.strip_suffix("_ORIGIN").is_none_or(|owner| names.iter().any(|it| it == owner));
    all.retain(|name, _| has_owner(name) || raw.secrets.contains_key(name));
    // Playwright MCP's files name no origins, and it types their secrets anywhere.
    let is_unbound = |name: &&String| {
        !name.ends_with("_ORIGIN") && !all.contains_key(&format!("{name}_ORIGIN")) && !raw.secrets.contains_key(*name)
    };
    let unbound: Vec<String> = all.keys().filter(is_unbound).cloned().collect();
    let mut origins: Vec<OriginPattern> = raw.list("ALLOW_ORIGINS")?;
    origins.retain(|origin| !origin.is_any_host());
    if origins.is_empty() && !unbound.is_empty() {
        let names = unbound.join(", ");
        raw.warnings.push(format!(
            "SECRETS: {names} will be masked but never typed. Add NAME_ORIGIN for each, or set ALLOW_ORIGINS"
        ));
    }
    let bind = |name: String| Some(NamedSecret { value: all.remove(&name)?.into(), name, origins: origins.clone() });
    let unbound: Vec<NamedSecret> = unbound.into_iter().filter_map(bind).collect();
    Ok([pair(&all)?, unbound].concat())
}

/// Pairs each secret with its origins. The keys are what follows `SECRET_`.
fn pair(variables: &BTreeMap<String, String>) -> Result<Vec<NamedSecret>, String> {
    let mut secrets = Vec::new();
    for (name, value) in variables {
        if let Some(owner) = name.strip_suffix("_ORIGIN") {
            if !variables.contains_key(owner) {
                return Err(format!("PORTHOLE_SECRET_{name} is set, but PORTHOLE_SECRET_{owner} is not"));
            }
            continue;
        }
        let origins = variables.get(&format!("{name}_ORIGIN")).map_or("", String::as_str);
        let origins = split_list(origins).map(str::parse).collect::<Result<Vec<OriginPattern>, _>>();
        let origins = origins.map_err(|why| format!("PORTHOLE_SECRET_{name}_ORIGIN: {why}"))?;
        if origins.is_empty() || origins.iter().any(OriginPattern::is_any_host) {
            return Err(format!(
                "PORTHOLE_SECRET_{name}_ORIGIN must name the site that PORTHOLE_SECRET_{name} may be typed into"
            ));
        }
        if let Some(Err(why)) = OneTimeCode::parse(value) {
            return Err(format!("PORTHOLE_SECRET_{name} is an otpauth address, but {why}"));
        }
        secrets.push(NamedSecret { name: name.clone(), value: value.as_str().into(), origins });
    }
    Ok(secrets)
}
