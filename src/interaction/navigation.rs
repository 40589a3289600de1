//! What every navigation passes before it is made, and why one failed.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use futures::FutureExt;
use regex::Regex;
use url::{Position, Url};

use super::observing::outcome::download_line;
use super::{Actor, Intent, Observation};
use crate::error::{Code, Error, Result};
use crate::model::Handle;
use crate::policy::classify::{self, RequestFacts};
use crate::policy::writes::{Channel, Write};
use crate::policy::{Activity, Request, Spend, Way, from_public_page, parse_url};
use crate::refs::Purpose;

/// A page that does not answer must still be left.
const SAVE_LOOK_TIMEOUT: Duration = Duration::from_secs(2);
const SAVE_LOOK_INTERVAL: Duration = Duration::from_millis(50);
/// The hooks follow no timer for longer.
const MAX_SAVE_WAIT: Duration = Duration::from_secs(12);
const MAX_DOWNLOAD_WAIT: Duration = Duration::from_secs(3);
const LATE_EVENT_ROUNDS: u32 = 10;
const LATE_EVENT_WAIT: Duration = Duration::from_millis(20);

static INNER_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)https?(:|%(25)?3a)|(/|\\|%(25)?(2f|5c)){2}").expect("a valid pattern"));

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

    /// For an address that turned out to be a download, as every PDF is to a browser without a viewer.
    pub async fn offer_download(&mut self, refusal: Error) -> Result<Error> {
        let began = Instant::now();
        while self.downloads.is_empty() && began.elapsed() < MAX_DOWNLOAD_WAIT {
            tokio::time::sleep(LATE_EVENT_WAIT).await;
            self.drain().await?;
        }
        let Some(download) = self.downloads.last() else { return Ok(refusal) };
        let hint = if download.is_pdf() { r#"get_text(file="…")"# } else { r#"download(action="wait")"# };
        Ok(refusal.page_text(download_line(download)).hint(hint))
    }
}

impl Actor {
    /// An address, or a link's ref.
    pub async fn destination(&self, text: &str) -> Result<Url> {
        let Ok(handle) = text.parse::<Handle>() else { return parse_url(text) };
        let link = self.locate(&handle.into(), Purpose::Read).await?;
        let url = link.reading.snapshot.link_url(link.ix).or_else(|| link.node().extra().url.parse().ok());
        let url = url.ok_or_else(|| Error::bad_params(format!("{handle} is not a link.")).page_text(link.line()))?;
        let url = parse_url(url.as_str())?;
        self.check_crossing(&self.url_of(&link), url)
    }

    /// For a link or a redirect that is followed outside its page.
    pub fn check_crossing(&self, from: &Url, to: Url) -> Result<Url> {
        if self.session.reach.may_cross(from, &to, Way::Link) {
            return Ok(to);
        }
        Err(self.session.reach.check_url(&to).err().unwrap_or_else(from_public_page).page_text(to.as_str()))
    }

    /// The part of an address that the agent may have written, once it has read private pages.
    async fn own_part(&self, url: &Url, named: bool) -> Option<String> {
        let (consent, exposure) = (&self.session.consent, &self.session.consent.exposure);
        if !exposure.has_read() {
            return None;
        }
        if named && !consent.may_tell(url, Instant::now()) {
            // A tool that does not use our reader may have shown the link.
            drop(tokio::time::timeout(SAVE_LOOK_TIMEOUT, self.read()).await);
        }
        let is_own = match named {
            // Where it asks nothing, the links need not be searched.
            true => consent.at_stake(url).is_empty() || exposure.is_composed(url),
            false => exposure.is_planted(&self.tab.url(), url),
        };
        is_own.then(|| url[Position::BeforePath..].to_owned())
    }

    /// Before a page is left: waits for the save that typing began, and has a person decide what waits.
    pub async fn finish_saving(&self) -> Result<()> {
        self.await_save().await?;
        self.decide_writes().await
    }

    /// Whether there was one to wait for.
    pub(super) async fn await_save(&self) -> Result<bool> {
        let (began, mut watching) = (Instant::now(), None);
        while !self.tab.document().entered.is_empty() && began.elapsed() < MAX_SAVE_WAIT {
            let activity =
                tokio::time::timeout(SAVE_LOOK_TIMEOUT, self.tab.unless_dialog(self.page().activity())).await;
            if !matches!(activity, Ok(Ok(activity)) if activity.saves > 0) {
                break;
            }
            let watching = watching.get_or_insert_with(|| Observation::passive(self, None));
            watching.run(tokio::time::sleep(SAVE_LOOK_INTERVAL).map(Ok)).await?;
        }
        let Some(mut watching) = watching else { return Ok(false) };
        // The browser tells of a request a while after the page made it.
        watching.run(tokio::time::sleep(2 * SAVE_LOOK_INTERVAL).map(Ok)).await?;
        watching.settle().await.map(|()| true)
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
        let finding = destination.and_then(classify::link);
        if finding.is_some() && !self.settings().allow_acting {
            let message = "Opening that address would change something on its site, and this server is read-only.";
            return Err(Error::new(Code::ReadOnlyMode, message).page_text(url.as_str()));
        }
        let mut request = Request::new(Activity::Navigate, &url).with(class).with(finding.map(|finding| finding.class));
        if destination.is_some() {
            request.text = self.own_part(&url, named).await;
        }
        // A page may pass an address in its own on, by a redirect or as a picture.
        let holds_address = request.text.as_ref().is_some_and(|text| INNER_ADDRESS.is_match(text));
        request.shape = finding.map(|_| Write::new(&RequestFacts::of_link(&url), Channel::Request).shape);
        let permit =
            self.supervisor.authorise(Intent::new(request, "open a page").values(url.as_str()).found(finding)).await?;
        if finding.is_some() {
            // The ledger sees its request too.
            session.ensure_routing().await?;
            session.give_input(&self.tab, self.cause());
        }
        if holds_address {
            session.ensure_routing().await?;
        }
        if destination.is_some() && session.reach.is_private(&url) {
            session.reach.note_page(&url);
        }
        if destination.is_some() && (named || class.is_some()) {
            session.reach.open(&url, &permit);
        }
        session.context.expect_http_auth(&url).await?;
        self.spend(Spend::Navigation(destination))
    }
}
