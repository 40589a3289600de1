//! What nearly every file of tools needs.

pub(super) use std::time::Duration;

pub(super) use schemars::JsonSchema;
pub(super) use serde::Deserialize;

pub(super) use crate::config::Pack;
pub(super) use crate::error::{Code, Error, Reason, Result};
pub(super) use crate::interaction::{Element, Intent, Observation};
pub(super) use crate::model::Location;
pub(super) use crate::pipeline::{Call, Dialogs, Effect, Gate, PageCall, Reply, SessionCall, Spec, Tool, needs};
pub(super) use crate::refs::Purpose;
