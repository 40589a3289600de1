//! Keeps a context's cookies and storage in a profile: loaded as it opens, and saved every second as they change.
//!
//! A browser's own profile folder would not do. It drops session cookies, writes others up to 30 s late, and has one user.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::join_all;
use serde_json::json;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::storage::settable;
use super::{Context, Saving};
use crate::browser::page::Page;
use crate::browser::wire::entries::Entries;
use crate::browser::wire::failure::Loss;
use crate::browser::wire::remote::Remote;
use crate::browser::wire::secrets;
use crate::browser::wire::storage::{OriginStorage, StorageState};
use crate::error::{Code, Error, Reason, Result};
use crate::store::Profile;

const INTERVAL: Duration = Duration::from_secs(1);
/// Reading large databases gets a tenth of the time at most, but is never put off for longer than this.
const LONGEST_REST: Duration = Duration::from_secs(10);
const LAST_SAVE_TIMEOUT: Duration = Duration::from_secs(5);

/// The digest of each open origin's storage, as it was last read.
type Digests = HashMap<String, String>;

impl StorageState {
    /// With the domains at which a sign-in was seen. A damaged file is reported, and never written over.
    pub(crate) fn of_profile(profile: &Profile) -> Result<(Self, BTreeSet<String>)> {
        let Some(bytes) = profile.read()? else { return Ok(Default::default()) };
        let with_sign_ins = |(state, mut whole): (Self, serde_json::Value)| {
            let recorded = serde_json::from_value(whole["signed_in"].take());
            let sign_ins = recorded.unwrap_or_else(|_| state.domains_with_credentials().into_iter().collect());
            (state, sign_ins)
        };
        Self::parse(&bytes).map(with_sign_ins).map_err(|why| {
            let (file, name) = (profile.file(), &profile.name);
            let message = format!(
                "{} cannot be read: {why}. `porthole profiles remove {name}` starts it afresh.",
                file.display()
            );
            Error::new(Code::ValidationFailed, message)
                .because(Reason::FileFormat)
                .hint(r#"manage_session(action="status")"#)
        })
    }
}

impl Context {
    /// What this browser refuses stays in the profile, for one that takes it.
    pub(in crate::browser) async fn load_profile(&self, profile: Profile) -> Result<()> {
        let (state, sign_ins) = StorageState::of_profile(&profile)?;
        self.remote().link.sign_ins.lock().extend(sign_ins);
        secrets::offer_state(&self.remote().link.vault, &state);
        let (cookies, mut loaded) = (settable(&state.cookies), Entries::default());
        if self.add_cookies(&cookies).await.is_err() {
            join_all(cookies.chunks(1).map(|cookie| self.add_cookies(cookie))).await;
        }
        loaded.set_cookies(self.cookies(&[]).await?);
        if !state.origins.is_empty() {
            let helper = self.open_helper().await?;
            for storage in state.origins {
                match async { helper.at(&storage.origin).await?.add_to_stores(&storage, false).await }.await {
                    Ok(()) => loaded.set_origin(storage),
                    Err(error) if Loss::of(&error).is_some() => return Err(error),
                    Err(error) => tracing::warn!("The profile's storage of {} was not loaded: {error}", storage.origin),
                }
            }
        }
        *self.0.profile.lock().await =
            Some(Saving { profile: Arc::new(profile), saved: loaded, wanted: None, sign_ins: self.sign_ins().len() });
        Ok(())
    }

    /// Until the context ends, its session is dropped, or the server stops.
    pub(in crate::browser) async fn keep_saving(self, headed: bool, stopping: CancellationToken) {
        let saving = async {
            let (mut digests, mut storage_due) = (Digests::new(), Instant::now());
            while self.loss().is_none() && Arc::strong_count(&self.0) > 1 {
                tokio::time::sleep(INTERVAL).await;
                self.save(true, Vec::new()).await;
                let began = Instant::now();
                if began >= storage_due {
                    self.save(false, self.open_storage(&mut digests).await).await;
                    storage_due = began + (10 * began.elapsed()).min(LONGEST_REST);
                    // A helper would open a window under the hands of a person who is signing in.
                    if !headed {
                        self.save(false, self.left_storage(&mut digests).await).await;
                    }
                }
            }
        };
        stopping.run_until_cancelled(saving).await;
        self.leave_profile().await;
    }

    /// Saves all that has changed, so that a session which opens next has it.
    pub(crate) async fn save_profile(&self) {
        if self.loss().is_some() || self.0.profile.lock().await.is_none() {
            return;
        }
        self.save(true, Vec::new()).await;
        self.save(false, self.open_storage(&mut Digests::new()).await).await;
        self.save(false, self.left_storage(&mut Digests::new()).await).await;
    }

    /// Saves for the last time.
    pub(crate) async fn leave_profile(&self) {
        tokio::time::timeout(LAST_SAVE_TIMEOUT, self.save_profile()).await.ok();
        self.0.profile.lock().await.take();
    }

    /// A frame of each origin that is open and whose storage is kept.
    fn open_origins(&self) -> BTreeMap<String, (Page, Remote)> {
        let (settings, mut open) = (&self.remote().link.settings, BTreeMap::new());
        for page in self.0.pages.lock().values().filter(|page| !page.is_helper()) {
            let status = page.status.borrow();
            let inner = status.frames.iter().filter_map(|(frame, url)| Some((frame, Url::parse(url).ok()?)));
            let main = Url::parse(&status.url).ok().map(|url| (&page.main_frame.guid, url));
            for (frame, url) in inner.filter(|(_, url)| settings.enters_frame(url)).chain(main) {
                if url.scheme().starts_with("http") {
                    open.insert(url.origin().ascii_serialization(), (page.clone(), page.remote.sibling(frame.clone())));
                }
            }
        }
        open
    }

    /// Of the open origins, the storage that differs from its digest.
    async fn open_storage(&self, digests: &mut Digests) -> Vec<OriginStorage> {
        let open = self.open_origins();
        self.remote().link.visited.lock().extend(open.keys().cloned());
        let reading =
            open.iter().map(|(origin, (page, frame))| page.stores_of(frame, digests.get(origin).map(String::as_str)));
        let read: Vec<_> = join_all(reading).await.into_iter().flatten().flatten().collect();
        let changed = read.into_iter().filter(|(_, storage)| open.contains_key(&storage.origin));
        changed.map(|(digest, storage)| (digests.insert(storage.origin.clone(), digest), storage).1).collect()
    }

    /// The storage of the origins that were visited and are no longer open: a page may write just before it leaves.
    async fn left_storage(&self, digests: &mut Digests) -> Vec<OriginStorage> {
        let (open, visited) = (self.open_origins(), &self.remote().link.visited);
        let left: Vec<String> = visited.lock().iter().filter(|origin| !open.contains_key(*origin)).cloned().collect();
        let mut storages = Vec::new();
        if left.is_empty() || self.0.profile.lock().await.is_none() {
            return storages;
        }
        let Ok(helper) = self.open_helper().await else { return storages };
        for origin in &left {
            digests.remove(origin);
            let Ok(page) = helper.at(origin).await else { continue };
            let read = page.stores_of(&page.main_frame, None).await.ok().flatten();
            storages.extend(read.map(|(_, storage)| storage).filter(|storage| storage.origin == *origin));
        }
        // One that has been opened again meanwhile is noted again by the next round.
        visited.lock().retain(|origin| !left.contains(origin));
        storages
    }

    /// Why the profile lacks the latest changes, while it does.
    pub fn unsaved(&self) -> Option<String> {
        self.0.unsaved.lock().clone()
    }

    /// Writes what differs from the last save. After a failure, each later call tries again.
    async fn save(&self, with_cookies: bool, storages: Vec<OriginStorage>) {
        let mut kept = self.0.profile.lock().await;
        let Some(Saving { profile, saved, wanted, sign_ins: known }) =
            kept.as_mut().filter(|_| with_cookies || !storages.is_empty())
        else {
            return;
        };
        let cookies = if with_cookies { self.cookies(&[]).await.ok() } else { None };
        let sign_ins = self.sign_ins();
        let (count, is_due) = (sign_ins.len(), wanted.is_some() || sign_ins.len() > *known);
        if !is_due && storages.is_empty() && cookies.as_ref().is_none_or(|cookies| saved.has_cookies(cookies)) {
            return;
        }
        let (profile, earlier) = (profile.clone(), saved.clone());
        let mut after = wanted.take().unwrap_or_else(|| saved.clone());
        cookies.into_iter().for_each(|cookies| after.set_cookies(cookies));
        storages.into_iter().for_each(|storage| after.set_origin(storage));
        if !is_due && after == earlier {
            return;
        }
        let writing = tokio::task::spawn_blocking(move || (write(&profile, &earlier, &after, sign_ins), after));
        let Ok((outcome, after)) = writing.await else { return };
        let problem = outcome.as_ref().err().map(|error| {
            format!(
                "The profile was not saved, so its sign-ins and sign-outs since then will be lost. {}",
                error.message
            )
        });
        if let Some(problem) = problem.as_ref().filter(|_| self.unsaved().is_none()) {
            tracing::warn!("{problem}");
        }
        *self.0.unsaved.lock() = problem;
        if outcome.is_ok() { (*saved, *known) = (after, count) } else { *wanted = Some(after) }
    }
}

/// A profile's file is a saved login, so `STORAGE_STATE` takes a copy of it.
fn write(profile: &Profile, before: &Entries, after: &Entries, mut sign_ins: BTreeSet<String>) -> Result<()> {
    profile.replace(|| {
        let (state, mut recorded) = StorageState::of_profile(profile)?;
        sign_ins.append(&mut recorded);
        let mut entries = Entries::from(state);
        entries.follow(before, after);
        let StorageState { cookies, origins } = entries.into_state(chrono::Utc::now().timestamp() as f64);
        let file = json!({ "porthole_auth_state": 1, "signed_in": sign_ins, "cookies": cookies, "origins": origins });
        Ok(file.to_string().into_bytes())
    })
}
