//! The webmcp pack: keeps a client's list of tools in step with those that its current page offers.

mod offer;

use std::sync::{Arc, Weak};
use std::time::Duration;

use self::offer::Offers;
use crate::config::{Pack, Settings};
use crate::pipeline::Catalogue;
use crate::session::{Client, Owner};

const MAX_TOOLS: usize = 32;
/// The driver has no event for a tool that a page registers between calls.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// What a client's list of page tools was made from.
#[derive(Default)]
pub(super) struct Collector {
    listed: tokio::sync::Mutex<Option<Offers>>,
    polling: std::sync::OnceLock<()>,
}

fn is_on(settings: &Settings) -> bool {
    settings.packs.contains(&Pack::Webmcp) && settings.playwright_mcp_webmcp && settings.allow_acting
}

impl Collector {
    /// Looks at the current page now, and from then on every second.
    pub async fn collect(self: &Arc<Self>, client: &Arc<Client>, catalogue: &Arc<Catalogue>) {
        if is_on(&client.host.settings) {
            let start = || drop(tokio::spawn(poll(self.clone(), Arc::downgrade(client), Arc::downgrade(catalogue))));
            self.polling.get_or_init(start);
            refresh(self, client, catalogue).await;
        }
    }
}

async fn poll(collector: Arc<Collector>, client: Weak<Client>, catalogue: Weak<Catalogue>) {
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let Some((client, catalogue)) = client.upgrade().zip(catalogue.upgrade()) else { return };
        refresh(&collector, &client, &catalogue).await;
    }
}

async fn refresh(collector: &Collector, client: &Client, catalogue: &Catalogue) {
    let mut listed = collector.listed.lock().await;
    let mut offers = None;
    if let Ok(session) = client.session(None)
        && let Some(tab) = session.tabs().into_iter().find(|tab| session.is_current(tab))
        && session.owner_of(&tab).await != Owner::OtherClient
    {
        let origin = tab.url().origin();
        // A page says nothing while its dialog is open.
        let Ok(mut tools) = tab.unless_dialog(async { Ok(tab.page.offered_tools().await) }).await else { return };
        tools.truncate(MAX_TOOLS);
        if !tools.is_empty() && origin == tab.url().origin() {
            offers = Some(Offers { page: tab.page.id(), origin, tools });
        }
    }
    if *listed != offers {
        catalogue.set_page_tools(offers.as_ref().map(|it| offer::tools(it, &client.host.vault)).unwrap_or_default());
        *listed = offers;
    }
}
