//! The server on standard input and output.

use std::sync::Arc;

use rmcp::ServiceExt;

use super::Handler;
use super::lines::Lines;
use crate::session::Host;

/// Returns when the client has gone, even in the middle of a call.
pub async fn serve_stdio(host: Arc<Host>) {
    let lines = Lines::over(tokio::io::stdin(), tokio::io::stdout());
    host.warm_up();
    serve_lines(Handler::new(host), lines).await
}

pub(super) async fn serve_lines(handler: Handler, lines: Lines) {
    let serving = async {
        loop {
            match handler.clone().serve(lines.clone()).await {
                Ok(service) => return drop(service.waiting().await),
                Err(_) if lines.closed.is_cancelled() => return,
                // rmcp gives up on a bad first message; the client may still send a good one.
                Err(_) => tracing::debug!("The client's first message did not begin a session."),
            }
        }
    };
    let gone = async {
        lines.closed.cancelled().await;
        // Replies to requests that came with the end of input still get out.
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    };
    tokio::select! {
        () = serving => {}
        () = gone => {}
    }
}
