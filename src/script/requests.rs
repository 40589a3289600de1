//! All that a script's process can ask for. `driver-js/src/script/host.ts` is the other end.

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
pub(super) struct Message {
    /// Of the script, if it is known.
    pub line: Option<u32>,
    pub request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Request {
    /// The script's own text.
    Code {},
    /// A step, through the pipeline.
    Tool {
        name: String,
        arguments: Map<String, Value>,
    },
    Page(Question),
    Sleep {
        ms: u64,
    },
    Log {
        text: String,
    },
    Return {
        text: Option<String>,
    },
    /// `refusal` is the number of an error that the server gave.
    Throw {
        text: String,
        refusal: Option<usize>,
    },
}

/// None of these changes the page. An `id` is the reader's.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Question {
    /// The page's elements, unless they are as last told.
    Look {},
    Select {
        css: Option<String>,
        xpath: Option<String>,
        within: Option<Vec<u32>>,
    },
    Attribute {
        id: u32,
        name: String,
    },
    RefOf {
        id: u32,
    },
    IdOf {
        handle: String,
    },
    /// The parts of an address, which may be relative to `base` or else to the page.
    Address {
        text: String,
        base: Option<String>,
    },
    /// These three are answered with the refusal that they describe.
    Missing {
        locator: String,
        words: Option<String>,
        role: Option<String>,
        hidden: usize,
    },
    Ambiguous {
        locator: String,
        ids: Vec<u32>,
    },
    TimedOut {
        awaited: String,
        ms: u64,
    },
}
