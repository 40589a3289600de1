//! Which tools a launch offers, how they are listed, and why another is absent.

use std::collections::HashSet;
use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::{Map, Value, json};
use tokio::sync::{OnceCell, watch};

use super::declaration::Subject;
use super::{Effect, Gate, Listing, Tool};
use crate::config::{Cdp, Choice, Pack, Settings};
use crate::error::{Code, Error, Reason, Result};
use crate::model::text::clip;
use crate::session::{Client, Host};

pub const FORWARDED_PREFIX: &str = "browser_";
pub const PAGE_TOOL_PREFIX: &str = "webmcp_";
/// It can be called, but would cost every conversation tokens for what `find_and_act` does too.
pub(crate) const UNLISTED_TOOL: &str = "do";
pub const BRIDGE_INFO: &str = "bridge_info";

/// What others declare: Playwright MCP's tools, those of the current page, and saved workflows.
pub trait RuntimeTools: Send + Sync {
    fn forwarded<'a>(&'a self, host: &'a Host) -> BoxFuture<'a, Result<Vec<Tool>>>;

    fn saved_flows(&self, settings: &Settings, site: &url::Origin) -> Vec<String>;

    /// Brings the catalogue in step with what the client's page offers.
    fn refresh_page_tools<'a>(&'a self, client: &'a Arc<Client>, catalogue: &'a Arc<Catalogue>) -> BoxFuture<'a, ()>;
}

pub struct Catalogue {
    settings: Arc<Settings>,
    declared: Vec<Arc<Tool>>,
    /// Playwright MCP's, once they were asked for.
    forwarded: OnceCell<Vec<Arc<Tool>>>,
    page_tools: watch::Sender<Vec<Arc<Tool>>>,
    /// The sites whose saved workflows were looked for.
    visited: parking_lot::Mutex<HashSet<url::Origin>>,
    runtime: Box<dyn RuntimeTools>,
}

impl Catalogue {
    pub(crate) fn of(settings: Arc<Settings>, declared: Vec<Tool>, runtime: Box<dyn RuntimeTools>) -> Self {
        let (forwarded, page_tools, visited) = Default::default();
        Self { settings, declared: shared(declared), forwarded, page_tools, visited, runtime }
    }

    fn tools(&self) -> impl Iterator<Item = Arc<Tool>> {
        let page_tools = self.page_tools.borrow().clone();
        self.declared.iter().chain(self.forwarded.get().into_iter().flatten()).cloned().chain(page_tools)
    }

    pub(super) async fn load_forwarded(&self, host: &Host) -> Result<()> {
        if self.settings.packs.contains(&Pack::Playwright) {
            self.forwarded.get_or_try_init(|| async { self.runtime.forwarded(host).await.map(shared) }).await?;
        }
        Ok(())
    }

    pub(super) async fn refresh_page_tools(self: &Arc<Self>, client: &Arc<Client>) {
        self.runtime.refresh_page_tools(client, self).await;
    }

    /// A site's saved workflows, the first time, and only if this launch can run them.
    pub(super) fn flows_to_offer(&self, site: &url::Origin) -> Vec<String> {
        let is_due = self.visited.lock().insert(site.clone()) && self.find("run_workflow").is_ok();
        if is_due { self.runtime.saved_flows(&self.settings, site) } else { Vec::new() }
    }

    pub(crate) fn set_page_tools(&self, tools: Vec<Tool>) {
        self.page_tools.send_replace(shared(tools));
    }

    /// Is told whenever the list changes.
    pub fn changes(&self) -> watch::Receiver<impl Send + Sync + use<>> {
        self.page_tools.subscribe()
    }

    pub fn listings(&self) -> Vec<Listing> {
        self.listings_for(false)
    }

    /// A client that is `tagged` must be able to give a handle to every tool.
    pub(super) fn listings_for(&self, tagged: bool) -> Vec<Listing> {
        let is_listed = |tool: &Arc<Tool>| tool.spec.name != UNLISTED_TOOL && self.check(tool).is_ok();
        self.tools().filter(is_listed).map(|tool| self.listing(&tool, tagged)).collect()
    }

    pub(super) fn find(&self, name: &str) -> Result<Arc<Tool>> {
        let Some(tool) = self.tools().find(|tool| tool.spec.name == name) else {
            if name.starts_with(FORWARDED_PREFIX) && !self.settings.packs.contains(&Pack::Playwright) {
                return Err(not_launched(&clip(name, 60), Pack::Playwright));
            }
            if name.starts_with(PAGE_TOOL_PREFIX) && !self.settings.packs.contains(&Pack::Webmcp) {
                return Err(not_launched(&clip(name, 60), Pack::Webmcp));
            }
            if name.starts_with(PAGE_TOOL_PREFIX) {
                return Err(
                    Error::new(Code::NotFound, "The current page does not offer that tool.").because(Reason::ToolGone)
                );
            }
            let offered = self.tools().filter(|tool| tool.spec.name != UNLISTED_TOOL && self.check(tool).is_ok());
            let nearest = offered.min_by_key(|tool| strsim::levenshtein(&tool.spec.name, &clip(name, 60)));
            let nearest = nearest.map(|tool| format!(" The nearest is {}.", tool.spec.name)).unwrap_or_default();
            return Err(Error::bad_params(format!("There is no tool {:?}.{nearest}", clip(name, 60)))
                .because(Reason::UnknownTool));
        };
        self.check(&tool).map(|()| tool)
    }

    /// Whether no tool has this name, switched off or not.
    pub(crate) fn lacks(&self, name: &str) -> bool {
        self.find(name).is_err_and(|error| error.is(Reason::UnknownTool))
    }

    fn check(&self, tool: &Tool) -> Result<()> {
        let spec = &tool.spec;
        // Nothing else tells where managed CDP is.
        let tells_of_cdp = spec.name == BRIDGE_INFO && self.settings.cdp != Cdp::Off;
        let lacks_pack = !self.settings.packs.contains(&spec.pack) && !tells_of_cdp;
        let pack_flag = format!("--packs {}", spec.pack.name());
        if spec.effect == Effect::Acts && !self.settings.allow_acting {
            Err(read_only(&spec.name, if lacks_pack { &pack_flag } else { tool.missing_flag.as_deref().unwrap_or("") }))
        } else if lacks_pack {
            Err(not_launched(&spec.name, spec.pack))
        } else if let Some(flag) = &tool.missing_flag {
            let message = format!("{} is switched off. A person can relaunch with {flag}.", spec.name);
            Err(Error::new(Code::NotImplemented, message).because(Reason::PackNotLaunched).hint("get_server_info()"))
        } else {
            Ok(())
        }
    }

    /// Whether a call of this tool, with these arguments, acts.
    pub fn acts(&self, name: &str, arguments: &Value) -> bool {
        self.tools().filter(|tool| tool.spec.name == name).any(|tool| match tool.spec.effect {
            Effect::Acts => true,
            effect => effect.acting_actions().iter().any(|action| arguments["action"] == *action),
        })
    }

    /// Refuses the changing actions of a tool that also reads.
    pub(super) fn check_action(&self, tool: &Tool, arguments: &Value) -> Result<()> {
        match (tool.spec.effect.acting_actions(), arguments["action"].as_str()) {
            (acting, Some(action)) if !self.settings.allow_acting && acting.contains(&action) => {
                Err(read_only(&format!("{}({action})", tool.spec.name), ""))
            }
            _ => Ok(()),
        }
    }

    fn listing(&self, tool: &Tool, tagged: bool) -> Listing {
        let spec = &tool.spec;
        let mut schema = Map::clone(&tool.schema);
        let mut add = |name: &str| {
            let properties = schema.entry("properties").or_insert(json!({}));
            properties[name] = properties.get(name).cloned().unwrap_or(json!({ "type": "string" }));
        };
        match spec.needs {
            _ if tagged && (spec.needs == Subject::Nothing || tool.annotations.is_some()) => add("page"),
            _ if tool.annotations.is_some() => {}
            Subject::Nothing => {}
            Subject::Session => add("session"),
            Subject::Page => add("page"),
        }
        if self.settings.confirm_tokens && spec.gate != Gate::Free {
            add("confirm_token");
        }
        if let (acting @ [_, ..], false) = (spec.effect.acting_actions(), self.settings.allow_acting)
            && let Some(actions) = schema["properties"]["action"]["enum"].as_array_mut()
        {
            actions.retain(|action| !acting.iter().any(|name| action == name));
        }
        let reads = || changes_nothing(tool, self.settings.allow_acting);
        Listing {
            name: spec.name.to_string(),
            description: spec.description.to_string(),
            schema,
            annotations: tool.annotations.clone().unwrap_or_else(|| json!({ "readOnlyHint": reads() })),
        }
    }
}

/// Loading and scrolling a page count as reading it. Closing a tab or saving a file does not.
fn changes_nothing(tool: &Tool, may_act: bool) -> bool {
    const KEEP_STATE: [&str; 6] = ["ask_user", "emulate", "manage_session", "monitor", "resume", "save_workflow"];
    let has_file = ["path", "save_body_to"].iter().any(|name| tool.schema["properties"].get(name).is_some());
    let only_reads = match tool.spec.effect {
        Effect::Reads | Effect::Steers => true,
        Effect::ActsOn(_) => !may_act,
        _ => false,
    };
    only_reads && !has_file && !KEEP_STATE.contains(&&*tool.spec.name)
}

fn shared(tools: Vec<Tool>) -> Vec<Arc<Tool>> {
    tools.into_iter().map(Arc::new).collect()
}

fn not_launched(tool: &str, pack: Pack) -> Error {
    let remedy = if pack == Pack::Lite {
        "without --surface playwright".to_owned()
    } else {
        format!("with --packs {}", pack.name())
    };
    let message =
        format!("{tool} is in the {} pack, which was not launched. A person can relaunch {remedy}.", pack.name());
    Error::new(Code::NotImplemented, message).because(Reason::PackNotLaunched).hint("get_server_info()")
}

fn read_only(what: &str, other_flag: &str) -> Error {
    let flags = format!("--allow-acting {other_flag}");
    let message = format!(
        "{what} acts, and this server is read-only. A person can relaunch it with {} (or PORTHOLE_ALLOW_ACTING=true).",
        flags.trim_end()
    );
    Error::new(Code::ReadOnlyMode, message).hint("get_server_info()")
}
