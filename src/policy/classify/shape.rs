//! What requests of one kind have in common, whatever record they are about.

use url::Url;

use super::paths::{COMMAND_KEYS, is_id};
use crate::policy::names::listed;

const LONGEST_COMMAND: usize = 80;

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Shape {
    /// The method, the address with its ids left out, and the commands: `POST https://a.example/items/* rename`.
    pub endpoint: String,
    names: Vec<String>,
}

impl Shape {
    pub fn new<'a>(method: &str, url: &Url, commands: &[String], names: impl Iterator<Item = &'a str>) -> Self {
        let path: Vec<&str> = url.path().split('/').map(|it| if is_id(it) { "*" } else { it }).collect();
        let address = url.origin().ascii_serialization() + &path.join("/");
        let mut names: Vec<String> = names.map(|name| name.replace(|c: char| c.is_ascii_digit(), "")).collect();
        names.retain(|name| !name.is_empty());
        names.sort();
        names.dedup();
        Self { endpoint: [&[method.to_ascii_uppercase(), address], commands].concat().join(" "), names }
    }

    /// How it narrows a grant for `origin`: `, only POST /items/* rename`.
    pub fn as_limit(&self, origin: &str) -> String {
        format!(", only {}", self.endpoint.replacen(origin, "", 1))
    }
}

/// The values that name what a request does, where one address serves many ends.
pub fn commands(fields: &[(String, String)]) -> Vec<String> {
    let is_command = |(key, value): &&(String, String)| {
        listed(COMMAND_KEYS, &key.to_ascii_lowercase()) && (1..=LONGEST_COMMAND).contains(&value.len())
    };
    let mut commands: Vec<String> = fields.iter().filter(is_command).map(|(_, value)| value.clone()).collect();
    commands.sort();
    commands.dedup();
    commands
}
