//! Asks a client which folder it works in. Playwright MCP's tools start their relative paths there.

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::service::RequestContext;
use url::Url;

use super::handler::is_sessionless;

const MAX_WAIT: Duration = Duration::from_secs(5);

#[allow(deprecated, reason = "protocol 2026-07-28 drops roots, and clients of earlier ones still have them")]
pub(super) async fn first_root(context: &RequestContext<RoleServer>) -> Option<PathBuf> {
    context.client_capabilities()?.roots.filter(|_| !is_sessionless(context))?;
    let listed = tokio::time::timeout(MAX_WAIT, context.peer.list_roots()).await.ok()?.ok()?;
    listed.roots.iter().find_map(|root| Url::parse(&root.uri).ok()?.to_file_path().ok())
}
