//! Takes long computations off the async workers.
//!
//! More workers would not do. One that is busy may be the one that was watching the sockets and timers, and the idle
//! ones then sleep through every event until it is done.

use std::future::poll_fn;
use std::pin::pin;

use tokio::runtime::{Handle, RuntimeFlavor};

/// Runs `work` on this thread, while another takes over as the worker.
pub(crate) fn run<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}

/// Lets a future compute for as long as it likes between its awaits. It holds no thread while it waits.
pub(crate) async fn drive<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    poll_fn(|context| run(|| future.as_mut().poll(context))).await
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn other_tasks_run_while_a_driven_one_blocks() {
        let (tell, hear) = mpsc::channel();
        let blocked = tokio::spawn(drive(async move {
            tokio::task::yield_now().await;
            tokio::spawn(async move { tell.send(()) });
            hear.recv_timeout(Duration::from_secs(60))
        }));
        assert_eq!(blocked.await.unwrap(), Ok(()));
    }

    #[tokio::test]
    async fn a_runtime_of_one_thread_runs_it_in_place() {
        assert_eq!(drive(async { 7 }).await, 7);
    }
}
