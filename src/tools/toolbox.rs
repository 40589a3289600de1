//! Puts the packs together, as one client's tools.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Map, Value};

use super::{
    accessibility, act, browse, capture, diagnostics, extract, files, help, network, playwright, sessions, storage,
    webmcp, workflows,
};
use crate::config::Settings;
use crate::error::{Error, Result};
use crate::pipeline::{self, Caller, Catalogue, Dispatcher, Listing, Outcome, Pipeline, RuntimeTools, Tool};
use crate::session::{Client, Host};
use crate::workflow::monitors::Monitors;

/// One client's tools. Cheap to clone.
#[derive(Clone)]
pub struct Toolbox {
    pub(crate) client: Arc<Client>,
    pub(crate) catalogue: Arc<Catalogue>,
}

impl Toolbox {
    pub fn new(client: Arc<Client>) -> Self {
        Self { catalogue: Arc::new(catalogue(client.host.settings.clone())), client }
    }

    /// Dropping the future cancels the call.
    pub async fn call(&self, tool: &str, arguments: Map<String, Value>, caller: Caller) -> Outcome {
        self.pipeline().call(tool, arguments, caller).await
    }

    /// What `tools/list` answers.
    pub async fn listings(&self) -> Result<Vec<Listing>> {
        self.pipeline().listings().await
    }

    /// Whether a call or a subscription holds another clone.
    pub(crate) fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.catalogue) > 1
    }

    /// A refusal that no tool had a part in.
    pub(crate) fn refuse(host: &Host, error: Error) -> Outcome {
        pipeline::refuse(host, error)
    }

    /// Whether a call is well formed, without running it.
    pub fn check(&self, tool: &str, arguments: Map<String, Value>) -> Result<()> {
        self.pipeline().check(tool, arguments)
    }

    pub(crate) fn pipeline(&self) -> Pipeline {
        Pipeline { client: self.client.clone(), catalogue: self.catalogue.clone() }
    }
}

fn catalogue(settings: Arc<Settings>) -> Catalogue {
    let tools = declarations().into_iter().chain([act::by_goal()]).collect();
    Catalogue::of(settings, tools, Box::<OthersTools>::default())
}

/// Every tool that Porthole declares, whatever was launched.
pub(crate) fn declarations() -> Vec<Tool> {
    let monitors = Arc::new(Monitors::new(|client| Toolbox::new(client).pipeline()));
    [
        browse::tools(),
        sessions::tools(),
        help::tools(),
        act::tools(),
        extract::tools(),
        capture::tools(),
        network::tools(),
        storage::tools(),
        files::tools(),
        diagnostics::tools(),
        workflows::tools(&monitors),
        accessibility::tools(),
        playwright::tools(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

#[derive(Default)]
struct OthersTools(Arc<webmcp::Collector>);

impl RuntimeTools for OthersTools {
    fn forwarded<'a>(&'a self, host: &'a Host) -> BoxFuture<'a, Result<Vec<Tool>>> {
        playwright::forwarded(host).boxed()
    }

    fn saved_flows(&self, settings: &Settings, site: &url::Origin) -> Vec<String> {
        crate::workflow::library::offered(settings, site)
    }

    fn refresh_page_tools<'a>(&'a self, client: &'a Arc<Client>, catalogue: &'a Arc<Catalogue>) -> BoxFuture<'a, ()> {
        self.0.collect(client, catalogue).boxed()
    }
}
