//! What a tool says about itself.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::{Map, Value};

use crate::config::{GateClass, Pack};
use crate::policy::Activity;

/// There is no default and no constructor: the pipeline acts on each field, so each tool states them all.
pub struct Spec<N> {
    pub name: Cow<'static, str>,
    pub pack: Pack,
    pub effect: Effect,
    pub gate: Gate,
    /// One of [`needs`](super::needs), which also decides what the handler is given.
    pub needs: N,
    pub dialogs: Dialogs,
    /// Time that a person takes to answer does not count. A `timeout_ms` argument is added to it.
    pub timeout: Duration,
    pub description: Cow<'static, str>,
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
    /// The pipeline authorises the call before its handler runs; see [`super::Call::permit`].
    Upfront(Activity, Option<GateClass>),
    /// The class depends on the target or the action, so the handler calls [`super::Call::authorise`] for its permit.
    ByTarget,
}

/// The argument by which a call names what it works on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Nothing,
    Session,
    Page,
}

/// What a dialog that is open on the page does to the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialogs {
    Block,
    AreDismissed,
    DoNotMatter,
}

type Schema = Map<String, Value>;

pub struct Declaration {
    pub spec: Spec<Subject>,
    /// Of its own arguments, without `page` and `session`.
    pub schema: LazyLock<Schema, Box<dyn FnOnce() -> Schema + Send>>,
    /// The same, with what is accepted but not listed.
    pub(super) accepted: LazyLock<Schema, Box<dyn FnOnce() -> Schema + Send>>,
    /// Those of a tool that another party declared.
    pub annotations: Option<Value>,
}

/// One entry of `tools/list`.
pub struct Listing {
    pub name: String,
    pub description: String,
    pub schema: Map<String, Value>,
    pub annotations: Value,
}
