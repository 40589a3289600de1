//! A process that is started on first use, once however many callers want it, and again after it has died.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::error::Result;
use crate::packages::setup_error;

/// Runs work that must outlive the call that began it, until the server stops.
#[derive(Default)]
pub struct Background {
    tasks: TaskTracker,
    stopping: CancellationToken,
}

impl Background {
    pub fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> BoxFuture<'static, Result<T>> {
        let task = self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work));
        async {
            let outcome = task.await.map_err(|error| setup_error(format!("The browser did not start: {error}.")))?;
            outcome.unwrap_or_else(|| Err(setup_error("The server is shutting down.")))
        }
        .boxed()
    }

    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

type Start<T> = Shared<BoxFuture<'static, Result<Arc<T>>>>;

pub struct Lazy<T>(Mutex<Option<Start<T>>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Send + Sync + 'static> Lazy<T> {
    /// Callers that arrive during a start share its outcome. A failure is not kept for later ones.
    pub async fn get(
        &self,
        background: &Background,
        is_alive: impl FnOnce(&T) -> bool,
        start: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<Arc<T>> {
        let shared = {
            let mut slot = self.0.lock();
            let usable = slot.take().filter(|start| match start.clone().now_or_never() {
                Some(outcome) => outcome.is_ok_and(|started| is_alive(&started)),
                None => true,
            });
            slot.insert(usable.unwrap_or_else(|| background.run(async { start.await.map(Arc::new) }).shared())).clone()
        };
        shared.await
    }

    /// What was started last, if its start is over.
    pub fn started(&self) -> Option<Arc<T>> {
        self.0.lock().clone()?.now_or_never()?.ok()
    }
}
