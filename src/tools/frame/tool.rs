//! A tool's declaration. The safety fields have no default: the pipeline acts on each of them.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Call, Reply, schema};
use crate::config::{GateClass, Pack};
use crate::error::{Error, Result};
use crate::policy::Activity;

pub struct Spec {
    pub name: Cow<'static, str>,
    pub pack: Pack,
    pub effect: Effect,
    pub gate: Gate,
    pub needs: Needs,
    pub dialogs: Dialogs,
    /// Time that a person takes to answer does not count. A `timeout_ms` argument is added to it.
    pub timeout: Duration,
    pub description: Cow<'static, str>,
}

impl Spec {
    /// A tool that reads its page and does nothing else: it never moves the page, and never asks.
    pub fn reads_page(pack: Pack, name: &'static str, description: &'static str) -> Self {
        Self {
            name: name.into(),
            pack,
            effect: Effect::Reads,
            gate: Gate::Free,
            needs: Needs::Page,
            dialogs: Dialogs::Block,
            timeout: Duration::from_secs(55),
            description: description.into(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Changes nothing on any site, and leaves its tab as it is.
    Reads,
    /// Acts on no site, but scrolls, navigates, shows, restyles or closes its tab, which must be the agent's to write.
    Steers,
    /// Only these values of its `action` argument steer.
    SteersOn(&'static [&'static str]),
    /// Not registered unless acting is allowed.
    Acts,
    /// Only these values of its `action` argument act; they are left out unless acting is allowed.
    ActsOn(&'static [&'static str]),
    /// Like `SteersOn` and `ActsOn` together.
    Mixed { steers: &'static [&'static str], acts: &'static [&'static str] },
    /// Does nothing but make other calls, each of which is judged by its own declaration.
    Relays,
}

impl Effect {
    /// The values of `action` that act, for a tool whose other values do not.
    pub fn acting_actions(self) -> &'static [&'static str] {
        match self {
            Self::ActsOn(acts) | Self::Mixed { acts, .. } => acts,
            Self::Reads | Self::Steers | Self::SteersOn(_) | Self::Acts | Self::Relays => &[],
        }
    }

    /// Whether a call with this `action` changes its tab or a site.
    pub fn writes(self, action: Option<&str>) -> bool {
        let among = |actions: &[&str]| action.is_some_and(|action| actions.contains(&action));
        match self {
            Self::Reads | Self::Relays => false,
            Self::Steers | Self::Acts => true,
            Self::SteersOn(actions) | Self::ActsOn(actions) => among(actions),
            Self::Mixed { steers, acts } => among(steers) || among(acts),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gate {
    /// Never asks.
    Free,
    /// The pipeline authorises the call before its handler runs; see [`Call::permit`].
    Upfront(Activity, Option<GateClass>),
    /// The class depends on the target or the action, so the handler calls [`Call::authorise`] for its permit.
    ByTarget,
}

/// What the pipeline finds, and for a page locks, before the handler runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// The handler resolves `session` itself, if it needs one.
    SessionName,
    /// The handler resolves `page` itself, and does not wait for its lock.
    PageName,
    Session,
    Page,
    /// A page, opened if there is none.
    PageOrNew,
}

/// What a dialog that is open on the page does to the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialogs {
    Block,
    AreDismissed,
    DoNotMatter,
}

/// A handler with its arguments parsed, ready to run.
pub(super) type Prepared = Box<dyn FnOnce(Call) -> BoxFuture<'static, Result<Reply>> + Send>;

type Prepare = dyn Fn(&Value) -> Result<Prepared> + Send + Sync;

pub struct Tool {
    pub spec: Spec,
    make_schema: fn() -> Map<String, Value>,
    schema: OnceLock<Map<String, Value>>,
    prepare: Box<Prepare>,
    /// Those of a tool that another party declared.
    pub(super) annotations: Option<Value>,
}

impl Tool {
    /// The argument struct gives the schema; its doc comments are the arguments' descriptions.
    pub fn new<A, F>(spec: Spec, handler: impl Fn(Call, A) -> F + Send + Sync + 'static) -> Self
    where
        A: DeserializeOwned + JsonSchema + Send + 'static,
        F: Future<Output = Result<Reply>> + Send + 'static,
    {
        let handler = Arc::new(handler);
        let prepare = move |arguments: &Value| -> Result<Prepared> {
            let parsed: A = serde_path_to_error::deserialize(arguments).map_err(|error| {
                let cause = crate::model::text::clip(&error.inner().to_string(), 300).into_owned();
                Error::bad_params(match error.path().to_string().as_str() {
                    "." => format!("{}.", cause.replace("missing field", "The call needs")),
                    path => format!("`{path}`: {cause}."),
                })
            })?;
            let handler = handler.clone();
            Ok(Box::new(move |call| handler(call, parsed).boxed()))
        };
        Self {
            spec,
            make_schema: schema::of::<A>,
            schema: OnceLock::new(),
            prepare: Box::new(prepare),
            annotations: None,
        }
    }

    /// A tool that is known only at run time. It is listed as given, and its arguments reach it as they came.
    pub fn foreign<F>(
        spec: Spec,
        schema: Map<String, Value>,
        annotations: Value,
        handler: impl Fn(Call) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Reply>> + Send + 'static,
    {
        let prepare = move |_: &Value| -> Result<Prepared> {
            let handler = handler.clone();
            Ok(Box::new(move |call| handler(call).boxed()))
        };
        Self {
            spec,
            make_schema: Map::new,
            schema: schema.into(),
            prepare: Box::new(prepare),
            annotations: Some(annotations),
        }
    }

    /// Of its own arguments, without `page` and `session`.
    pub fn schema(&self) -> &Map<String, Value> {
        self.schema.get_or_init(self.make_schema)
    }

    pub(super) fn prepare(&self, arguments: &Value) -> Result<Prepared> {
        (self.prepare)(arguments)
    }
}
