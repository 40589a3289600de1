//! What a page says about itself for machines, as `driver-js/src/isolated/data/metadata.ts` writes it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Metadata {
    pub language: String,
    /// The decimal mark of its language. Empty if it names none.
    pub decimal_mark: String,
    /// Its language's words for large numbers, such as "Mio.", each with its power of ten.
    pub magnitudes: Vec<(String, u32)>,
    /// Name and content, in the page's order; a name may repeat.
    pub meta: Vec<(String, String)>,
    pub links: Vec<Relation>,
    #[cfg_attr(test, ts(type = "unknown[]"))]
    pub json_ld: Vec<Value>,
    /// Blocks that are not JSON.
    pub broken_json_ld: usize,
    /// In the shape of JSON-LD.
    #[cfg_attr(test, ts(type = "unknown[]"))]
    pub microdata: Vec<Value>,
}

#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Relation {
    pub rel: String,
    pub url: String,
    /// Its language or its media type.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl Metadata {
    pub fn link(&self, rel: &str) -> Option<&str> {
        self.links.iter().find(|link| link.rel.split(' ').any(|word| word == rel)).map(|link| link.url.as_str())
    }
}
