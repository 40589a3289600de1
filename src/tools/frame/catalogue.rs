//! Which tools a launch offers, how they are listed, and why another is absent.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::tool::{Effect, Gate, Needs, Tool};
use crate::config::{Choice, Settings};
use crate::error::{Code, Error, Result};
use crate::model::text::clip;

pub struct Catalogue {
    settings: Arc<Settings>,
    tools: Vec<Arc<Tool>>,
}

/// One entry of `tools/list`.
pub struct Listing {
    pub name: String,
    pub description: String,
    pub schema: Map<String, Value>,
    pub annotations: Value,
}

impl Catalogue {
    pub fn new(settings: Arc<Settings>) -> Self {
        Self { settings, tools: crate::tools::declared().into_iter().map(Arc::new).collect() }
    }

    pub fn listings(&self) -> Vec<Listing> {
        self.tools.iter().filter(|tool| self.check(tool).is_ok()).map(|tool| self.listing(tool)).collect()
    }

    pub(super) fn find(&self, name: &str) -> Result<Arc<Tool>> {
        let Some(tool) = self.tools.iter().find(|tool| tool.spec.name == name) else {
            let offered = self.tools.iter().filter(|tool| self.check(tool).is_ok());
            let nearest = offered.min_by_key(|tool| strsim::levenshtein(&tool.spec.name, &clip(name, 60)));
            let nearest = nearest.map(|tool| format!(" The nearest is {}.", tool.spec.name)).unwrap_or_default();
            return Err(
                Error::bad_params(format!("There is no tool {:?}.{nearest}", clip(name, 60))).reason("unknown_tool")
            );
        };
        self.check(tool).map(|()| tool.clone())
    }

    fn check(&self, tool: &Tool) -> Result<()> {
        let spec = &tool.spec;
        let lacks_pack = !self.settings.packs.contains(&spec.pack);
        let pack_flag = format!("--packs {}", spec.pack.name());
        if spec.effect == Effect::Acts && !self.settings.allow_acting {
            Err(read_only(&spec.name, if lacks_pack { &pack_flag } else { "" }))
        } else if lacks_pack {
            let message = format!(
                "{} is in the {} pack, which was not launched. A person can relaunch with {pack_flag}.",
                spec.name,
                spec.pack.name()
            );
            Err(Error::new(Code::NotImplemented, message).reason("pack_not_launched").hint("get_server_info()"))
        } else {
            Ok(())
        }
    }

    /// Whether a call of this tool, with these arguments, acts.
    pub fn acts(&self, name: &str, arguments: &Value) -> bool {
        self.tools.iter().filter(|tool| tool.spec.name == name).any(|tool| match tool.spec.effect {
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

    fn listing(&self, tool: &Tool) -> Listing {
        let spec = &tool.spec;
        let mut schema = tool.schema().clone();
        let mut add = |name: &str| schema["properties"][name] = json!({ "type": "string" });
        match spec.needs {
            Needs::Nothing => {}
            Needs::Session | Needs::SessionName => add("session"),
            Needs::Page | Needs::PageName | Needs::PageOrNew => add("page"),
        }
        if self.settings.confirm_tokens && spec.gate != Gate::Free {
            add("confirm_token");
        }
        if let (acting @ [_, ..], false) = (spec.effect.acting_actions(), self.settings.allow_acting)
            && let Some(actions) = schema["properties"]["action"]["enum"].as_array_mut()
        {
            actions.retain(|action| !acting.iter().any(|name| action == name));
        }
        let reads =
            matches!(spec.effect, Effect::Reads | Effect::Steers | Effect::SteersOn(_)) || !self.settings.allow_acting;
        Listing {
            name: spec.name.to_string(),
            description: spec.description.to_string(),
            schema,
            annotations: json!({ "readOnlyHint": reads }),
        }
    }
}

fn read_only(what: &str, other_flag: &str) -> Error {
    let flags = format!("--allow-acting {other_flag}");
    let message = format!(
        "{what} acts, and this server is read-only. A person can relaunch it with {} (or PORTHOLE_ALLOW_ACTING=true).",
        flags.trim_end()
    );
    Error::new(Code::ReadOnlyMode, message).hint("get_server_info()")
}
