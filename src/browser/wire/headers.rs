//! HTTP headers, as the driver lists them.

use serde::{Deserialize, Serialize};

use super::storage::NameValue;
use crate::driver::Handle;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Headers(pub Vec<NameValue>);

impl Headers {
    /// The first value of this name, in any letter case.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|header| (header.name.as_str(), header.value.as_str()))
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Headers {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| NameValue { name: name.into(), value: value.into() }).collect())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::browser) struct ResponseHead {
    pub request: Handle,
    pub status: u16,
    pub status_text: String,
    pub headers: Headers,
}
