//! How far an install has come, for whoever is waiting on it.

use tokio::sync::watch;

#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    /// What is going on, such as "Downloading Playwright's Chromium".
    pub step: String,
    pub percent: Option<u8>,
}

/// Publishes the current step; `None` while nothing is being installed.
#[derive(Clone, Default)]
pub struct Reporter(watch::Sender<Option<Progress>>);

impl Reporter {
    pub fn subscribe(&self) -> watch::Receiver<Option<Progress>> {
        self.0.subscribe()
    }

    pub fn step(&self, step: impl Into<String>) -> Step<'_> {
        let step = step.into();
        tracing::info!("{step}");
        self.0.send_replace(Some(Progress { step, percent: None }));
        Step(self)
    }
}

/// A step that is under way until this is dropped.
pub struct Step<'a>(&'a Reporter);

impl Step<'_> {
    pub fn advance(&self, percent: u8) {
        self.0.0.send_if_modified(|progress| {
            progress.as_mut().is_some_and(|progress| progress.percent.replace(percent) != Some(percent))
        });
    }
}

impl Drop for Step<'_> {
    fn drop(&mut self) {
        self.0.0.send_replace(None);
    }
}
