//! Whose a tab is.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    /// Every tab of a launched or remote browser, and those that the agent opened in the person's.
    Agent,
    Person,
    /// The person's, handed over until they take it back.
    Lent,
    /// Opened by, or lent to, another client of this server.
    OtherClient,
}
