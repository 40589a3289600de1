//! Secrets that the user names at launch: `SECRET_<NAME>` with `SECRET_<NAME>_ORIGIN`.

use std::collections::BTreeMap;

use secrecy::SecretString;

use super::{OneTimeCode, OriginPattern, raw::split_list};

#[derive(Debug, Clone)]
pub struct NamedSecret {
    /// In upper case, without the prefix.
    pub name: String,
    pub value: SecretString,
    /// Where it may be typed.
    pub origins: Vec<OriginPattern>,
}

/// Pairs each secret with its origins. The keys are what follows `SECRET_`.
pub(super) fn pair(variables: &BTreeMap<String, String>) -> Result<Vec<NamedSecret>, String> {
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
