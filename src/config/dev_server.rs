//! The settings that open a development or staging server: its certificate, its password, and what its pages expect.

use std::path::PathBuf;

use super::raw::{Raw, parse_switch, split_list};
use super::{Directories, NamedSecret, OriginPattern};

const PERMISSIONS: &str = "accelerometer, ambient-light-sensor, background-sync, camera, clipboard-read, clipboard-write, \
    geolocation, gyroscope, local-fonts, local-network-access, magnetometer, microphone, midi, midi-sysex, notifications, \
    payment-handler, screen-wake-lock, storage-access";

const LOOPBACK: &str = "localhost *.localhost 127.0.0.1 [::1]";

#[derive(Debug, Clone)]
pub(crate) struct DevServer {
    pub ignore_https_errors: Vec<OriginPattern>,
    /// Each user's name, with the secret that is their password.
    pub http_auth: Vec<(String, NamedSecret)>,
    /// Latitude and longitude.
    pub geolocation: Option<(f64, f64)>,
    pub permissions: Vec<String>,
    pub init_scripts: Vec<PathBuf>,
}

impl DevServer {
    pub(super) fn load(raw: &Raw, secrets: &[NamedSecret], directories: &Directories) -> Result<Self, String> {
        let geolocation = raw.parse("GEOLOCATION", geolocation)?;
        let mut permissions: Vec<String> =
            raw.parse("GRANT_PERMISSIONS", |text| split_list(text).map(permission).collect())?;
        permissions.extend(geolocation.map(|_| "geolocation".to_owned()));
        Ok(Self {
            ignore_https_errors: raw.parse("IGNORE_HTTPS_ERRORS", |text| match parse_switch(text) {
                // Playwright MCP's flag of this name is a switch, which would mean every site.
                Ok(on) => split_list(LOOPBACK).filter(|_| on).map(named_origin).collect(),
                Err(_) => split_list(text).map(named_origin).collect(),
            })?,
            http_auth: raw.parse("HTTP_AUTH", |text| items(text).map(|entry| login(entry, secrets)).collect())?,
            geolocation,
            permissions,
            init_scripts: items(raw.text("INIT_SCRIPT").unwrap_or_default())
                .map(|it| directories.absolute(it))
                .collect(),
        })
    }
}

/// Names of files and users may hold spaces.
fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn named_origin(text: &str) -> Result<OriginPattern, String> {
    let pattern: OriginPattern = text.parse()?;
    if pattern.is_any_host() || parse_switch(text).is_ok() {
        return Err("name each origin whose certificate may be bad, such as https://localhost:8443".to_owned());
    }
    Ok(pattern)
}

/// The message leaves the text out: it may be a password, given by mistake.
fn login(entry: &str, secrets: &[NamedSecret]) -> Result<(String, NamedSecret), String> {
    let (user, name) = entry.split_once(':').unwrap_or_default();
    let secret = secrets.iter().find(|secret| secret.name.eq_ignore_ascii_case(&name.trim().replace('-', "_")));
    let problem = "it takes USER:NAME, where the password is in PORTHOLE_SECRET_<NAME>, and no such secret is set";
    secret.map(|secret| (user.trim().to_owned(), secret.clone())).ok_or_else(|| problem.to_owned())
}

fn geolocation(text: &str) -> Result<Option<(f64, f64)>, String> {
    match text.split(',').map(|part| part.trim().parse()).collect::<Vec<_>>()[..] {
        _ if text.is_empty() => Ok(None),
        [Ok(latitude @ -90.0..=90.0), Ok(longitude @ -180.0..=180.0)] => Ok(Some((latitude, longitude))),
        _ => Err(format!("{text:?} is not LATITUDE,LONGITUDE in degrees, such as 37.82,-122.48")),
    }
}

fn permission(name: &str) -> Result<String, String> {
    let known = PERMISSIONS.split(", ").find(|known| known.eq_ignore_ascii_case(name));
    known.map(str::to_owned).ok_or_else(|| format!("{name:?} is not one of {PERMISSIONS}"))
}
