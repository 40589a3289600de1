//! What every navigation passes before it is made, and why one failed.

use std::time::{Duration, Instant};

use url::Url;

use super::{Actor, Intent, Observation};
use crate::error::{Error, Result};
use crate::model::Handle;
use crate::policy::{Activity, Request, Spend, parse_url};
use crate::refs::Purpose;

const LATE_EVENT_ROUNDS: u32 = 10;
const LATE_EVENT_WAIT: Duration = Duration::from_millis(20);

impl Observation {
    /// The event that names the failed hop may come just after the failure.
    pub async fn cause_of_failure(&mut self) -> Result<Option<Error>> {
        for _ in 0..LATE_EVENT_ROUNDS {
            self.drain().await?;
            if let Some(cause) = self.load_failure() {
                return Ok(Some(cause));
            }
            tokio::time::sleep(LATE_EVENT_WAIT).await;
        }
        Ok(None)
    }
}

impl Actor {
    /// An address, or a link's ref.
    pub async fn destination(&self, text: &str) -> Result<Url> {
        let Ok(handle) = text.parse::<Handle>() else { return parse_url(text) };
        let link = self.locate(&handle.into(), Purpose::Read).await?;
        let url = link.reading.snapshot.link_url(link.ix).or_else(|| link.node().extra().url.parse().ok());
        parse_url(
            url.ok_or_else(|| Error::bad_params(format!("{handle} is not a link.")).page_text(link.line()))?.as_str(),
        )
    }

    /// Passes the gates and the budget. Only an address that the agent itself `named` opens a private host.
    pub async fn admit_navigation(&self, destination: Option<&Url>, named: bool) -> Result<()> {
        let session = &self.session;
        destination.iter().for_each(|url| self.vault().offer_text(url.as_str()));
        let class = destination
            .map(|url| session.reach.check_navigation(url).map_err(|error| error.page_text(url.as_str())))
            .transpose()?
            .flatten();
        session.budgets.lock().check(Spend::Navigation(destination), Instant::now())?;
        let url = destination.cloned().unwrap_or_else(|| self.tab.url());
        let intent =
            Intent::new(Request::new(Activity::Navigate, &url).with(class), "open a page").values(url.as_str());
        let permit = self.supervisor.authorise(intent).await?;
        if destination.is_some() && (named || class.is_some()) {
            session.reach.open(&url, &permit);
        }
        session.context.expect_http_auth(&url).await?;
        self.spend(Spend::Navigation(destination))
    }
}
