//! The server on standard input and output.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use rmcp::ServiceExt;
use tokio::io::{AsyncRead, ReadBuf};
use tokio_util::sync::CancellationToken;

use super::Handler;
use crate::session::{Client, Host};
use crate::tools::Toolbox;

/// Returns when the client has gone, even in the middle of a call.
pub async fn serve_stdio(host: Arc<Host>) {
    let closed = CancellationToken::new();
    let input = Input { stdin: tokio::io::stdin(), closed: closed.clone() };
    let handler = Handler::new(Toolbox::new(Client::new(host.clone())));
    let serving = async {
        match handler.serve((input, tokio::io::stdout())).await {
            Ok(service) => drop(service.waiting().await),
            Err(error) => tracing::debug!("The client left before it began: {error}"),
        }
    };
    let gone = async {
        closed.cancelled().await;
        // Replies to requests that came with the end of input still get out.
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    };
    host.warm_up();
    tokio::select! {
        () = serving => {}
        () = gone => {}
    }
}

struct Input {
    stdin: tokio::io::Stdin,
    closed: CancellationToken,
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let outcome = Pin::new(&mut self.stdin).poll_read(context, buffer);
        if outcome.is_ready() && buffer.filled().len() == before {
            self.closed.cancel();
        }
        outcome
    }
}
