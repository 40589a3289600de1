//! The reader's commands for acting on an element, typed. Elements are named by their ids in the last snapshot.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::browser::page::Page;
use crate::browser::page::input::Point;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::{Code, Error, Reason, Result};
use crate::policy::Permit;
use crate::policy::classify::FormFacts;

/// An element, and what its row must still show when input arrives.
#[derive(Debug, Clone, Serialize)]
pub struct Expected {
    pub id: u32,
    pub row: Option<u32>,
    pub tokens: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum InputKind {
    Click,
    Hover,
    Keys,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Caret {
    All,
    End,
    Keep,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Prepared {
    pub problem: Option<Problem>,
    /// What covers the element, innermost first.
    pub by: Vec<u32>,
    pub point: Option<Point>,
    pub facts: ElementFacts,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct DropPoint {
    pub point: Point,
    pub covered: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Problem {
    /// The page redrew since the snapshot.
    Changed,
    Covered,
    Disabled,
    Unreachable,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ElementFacts {
    /// The control that input would operate: the button around an icon, or the field of a label.
    pub control: u32,
    pub text: String,
    pub href: String,
    pub method: String,
    pub frame_url: String,
    pub submits: bool,
    /// Its markup says that it opens a menu, a panel or a dialog.
    pub(crate) opens: bool,
    pub form: Option<FormFacts>,
    /// The first field that the browser would refuse to submit, and why.
    pub invalid: String,
    pub heading: String,
    pub title: String,
    pub dialog: String,
}

#[derive(Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SelectOption {
    pub label: String,
    pub value: String,
    pub disabled: bool,
    pub selected: bool,
}

impl Page {
    /// Scrolls the element within reach. For a click, also guards it: see [`Self::release_guard`].
    /// With a `point`, nothing scrolls, and the element must lie there.
    pub(crate) async fn prepare_at(
        &self,
        element: &Expected,
        how: InputKind,
        point: Option<Point>,
    ) -> Result<Prepared> {
        let mut command = json!(element);
        command["point"] = json!(point);
        let op = if point.is_some() { "prepareAt" } else { "prepare" };
        match self.command(op, command, ("how", json!(how))).await {
            Err(error) if error.code == Code::StaleAnchor => {
                Ok(Prepared { problem: Some(Problem::Changed), ..Prepared::default() })
            }
            outcome => outcome,
        }
    }

    /// Until [`Self::release_guard`], the hover does not pass to a neighbour that slides under the pointer.
    pub(crate) async fn guard_hover(&self, id: u32) -> Result<()> {
        self.about("guardHover", id).await
    }

    /// With the way that a drag has to `travel`, the element is scrolled clear of the edges first.
    pub(crate) async fn drop_point(&self, id: u32, travel: Option<Point>) -> Result<DropPoint> {
        self.command("dropPoint", json!({ "id": id }), ("travel", json!(travel))).await
    }

    /// Whether the element took the focus. If so it is guarded for the next key.
    pub async fn focus(&self, _: &Permit, element: &Expected, caret: Caret) -> Result<bool> {
        self.command("focus", json!(element), ("caret", json!(caret))).await
    }

    /// Whether the guard swallowed the input, because it would have reached something else.
    pub async fn release_guard(&self) -> Result<bool> {
        self.reader(&json!({ "op": "release" }), PROMPT_ANSWER).await
    }

    pub async fn focused(&self) -> Result<Option<u32>> {
        self.reader(&json!({ "op": "focused" }), PROMPT_ANSWER).await
    }

    /// A field's value, secret or not.
    pub async fn field_content(&self, id: u32) -> Result<String> {
        self.about("content", id).await
    }

    /// The native select that a click at this point would open.
    pub(crate) async fn drop_down_at(&self, point: Point) -> Result<Option<u32>> {
        self.reader(&json!({ "op": "dropDownAt", "point": point }), PROMPT_ANSWER).await
    }

    pub async fn select_options(&self, id: u32) -> Result<Vec<SelectOption>> {
        self.about("options", id).await
    }

    pub async fn select(&self, _: &Permit, id: u32, indexes: &[usize]) -> Result<()> {
        self.command("select", json!({ "id": id }), ("indexes", json!(indexes))).await
    }

    /// For dates, times, colours and ranges. Whether the field took the value.
    pub async fn set_value(&self, _: &Permit, id: u32, value: &str) -> Result<bool> {
        self.command("setValue", json!({ "id": id }), ("value", json!(value))).await
    }

    pub(super) async fn about<T: DeserializeOwned>(&self, op: &str, id: u32) -> Result<T> {
        self.command(op, json!({}), ("id", json!(id))).await
    }

    pub(super) async fn command<T: DeserializeOwned>(
        &self,
        op: &str,
        mut command: Value,
        (key, value): (&str, Value),
    ) -> Result<T> {
        (command["op"], command[key]) = (op.into(), value);
        self.reader(&command, PROMPT_ANSWER).await.map_err(|error| match error.page_text.as_deref() {
            Some("detached") => Error::new(Code::StaleAnchor, "The element was redrawn in the middle of the action.")
                .because(Reason::Detached)
                .retryable(),
            _ => error,
        })
    }
}

/// All but the gesture, and the target's role and label.
impl From<ElementFacts> for crate::policy::classify::ActionFacts {
    fn from(ElementFacts { href, method, frame_url, submits, form, heading, title, dialog, .. }: ElementFacts) -> Self {
        Self { href, method, page_url: frame_url, submits, form, heading, title, dialog, ..Self::default() }
    }
}
