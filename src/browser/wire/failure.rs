//! The driver's errors as closed codes. Its wording may quote the page, so that goes only into `page_text`.

use std::time::Duration;

use crate::driver::CallError;
use crate::error::{Code, Error, Reason};

/// What was lost, when a page can no longer be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loss {
    PageClosed,
    RendererCrashed,
    BrowserClosed,
    DriverExited,
    Idle,
}

impl Loss {
    fn cause(self) -> Reason {
        match self {
            Self::PageClosed => Reason::PageClosed,
            Self::RendererCrashed => Reason::RendererCrashed,
            Self::BrowserClosed => Reason::BrowserClosed,
            Self::DriverExited => Reason::DriverExited,
            Self::Idle => Reason::IdleClosed,
        }
    }

    /// The loss that an error reports, if it reports one.
    pub fn of(error: &Error) -> Option<Self> {
        let all = [Self::PageClosed, Self::RendererCrashed, Self::BrowserClosed, Self::DriverExited, Self::Idle];
        all.into_iter().find(|loss| error.is(loss.cause()))
    }
}

impl From<Loss> for Error {
    fn from(loss: Loss) -> Self {
        let message = match loss {
            Loss::PageClosed => "The page was closed.",
            Loss::RendererCrashed => "The page crashed. Its refs and unsaved input are lost; cookies are kept.",
            Loss::BrowserClosed => "The browser closed. Its pages, refs and cookies are lost.",
            Loss::DriverExited => "The browser's driver exited. Its pages, refs and cookies are lost.",
            Loss::Idle => {
                "The session was closed after IDLE_CLOSE_S without a call. Its pages, refs and cookies are lost."
            }
        };
        Self::new(Code::PageUnreachable, message).because(loss.cause()).hint(r#"manage_tabs(action="list")"#)
    }
}

/// Fragments of Chromium's, Firefox's and WebKit's error names, with a reason and the cause in plain words.
const NETWORK_CAUSES: &[(&[&str], Reason, &str)] = &[
    (&["TUNNEL_", "PROXY_"], Reason::Proxy, "the proxy did not connect to it"),
    (&["NAME_NOT_RESOLVED", "UNKNOWN_HOST", "resolve host"], Reason::Dns, "its host name does not resolve"),
    (
        &["CONNECTION_REFUSED", "Connection refused", "not connect"],
        Reason::Refused,
        "the server refused the connection",
    ),
    (&["TIMED_OUT", "NET_TIMEOUT"], Reason::TimedOut, "the server did not answer in time"),
    (
        &["_CERT", "SEC_ERROR", "PKIX", "certificate"],
        Reason::Certificate,
        "its TLS certificate is not trusted (a person can relaunch with --ignore-https-errors ORIGIN)",
    ),
    (&["SSL_", "TLS"], Reason::Tls, "the TLS handshake failed; the server may speak plain HTTP"),
    (&["REDIRECT"], Reason::Redirects, "it redirects in a loop or to a place that a browser cannot go"),
    (&["DISCONNECTED", "OFFLINE"], Reason::Offline, "the browser is offline"),
    (&["UNSAFE_PORT", "PORT_ACCESS"], Reason::UnsafePort, "browsers refuse to use its port"),
    (&["BLOCKED_BY"], Reason::Blocked, "the request was blocked"),
    (&["AUTH_"], Reason::HttpAuth, "the server asks for HTTP authentication"),
    (&["RESPONSE_CODE", "ERROR_RESPONSE"], Reason::HttpError, "the server answered with an error status and no page"),
    (
        &["RESET", "CLOSED", "EMPTY_RESPONSE", "INTERRUPT"],
        Reason::Reset,
        "the server closed the connection without an answer",
    ),
    (&["ABORT"], Reason::Aborted, "the load was stopped, or the server sent no content"),
];

pub(in crate::browser) fn timed_out(waiting_for: &str, timeout: Duration) -> Error {
    Error::new(Code::Timeout, format!("{waiting_for} within {} ms.", timeout.as_millis())).retryable()
}

pub(in crate::browser) fn translate(error: CallError, timeout: Duration) -> Error {
    match error {
        CallError::Timeout => timed_out("The page did not answer", timeout),
        CallError::DriverExited => Loss::DriverExited.into(),
        CallError::TargetClosed(_) => Loss::PageClosed.into(),
        CallError::TooLarge => Error::new(Code::UnsupportedContent, format!("The page is too large: {error}.")),
        CallError::Failed(text) => {
            // Firefox gives the cause on a second line. Other further lines are stacks and the browser's log.
            let lines = if text.starts_with("Protocol error") { 2 } else { 1 };
            let summary = text.lines().take(lines).collect::<Vec<_>>().join(" ");
            classify(&summary).page_text(summary)
        }
    }
}

fn classify(text: &str) -> Error {
    // What follows is a URL, whose words must not be taken for the browser's.
    let words = [" at ", "\""].iter().fold(text, |words, mark| words.split(mark).next().unwrap_or(words));
    let mentions = |signs: &[&str]| signs.iter().any(|sign| words.contains(sign));
    if mentions(&["Target crashed", "Page crashed"]) {
        Loss::RendererCrashed.into()
    } else if mentions(&["context was destroyed", "Navigation to ", "was detached", "navigated or closed"]) {
        Error::new(Code::Conflict, "The page went to another document meanwhile.")
            .because(Reason::Navigated)
            .retryable()
            .hint("get_page_view()")
    } else if mentions(&["Download is starting"]) {
        Error::new(Code::UnsupportedContent, "The address is a download, not a page.").because(Reason::Download)
    } else if mentions(&["ERR_INVALID_AUTH_CREDENTIALS"]) {
        Error::new(
            Code::AuthRequired,
            "The site asks for HTTP authentication. A person can relaunch with --http-auth USER:NAME.",
        )
        .because(Reason::SignIn)
    } else if mentions(&["Unknown key"]) {
        Error::bad_params("There is no such key. Keys are named like Enter, ArrowDown, a or Control+A.")
    } else if mentions(&["invalid URL", "Invalid url", "Invalid timezone", "Invalid locale", "Invalid cookie"])
        || mentions(&["Cookie should", "invalid argument", ": expected "])
    {
        Error::bad_params("The browser refused one of the values given.")
    } else if mentions(&["net::ERR_", "NS_ERROR_", "NS_BINDING_", "SSL_ERROR", "SEC_ERROR", "PKIX", "Could not "]) {
        let known = NETWORK_CAUSES.iter().find(|(signs, ..)| mentions(signs));
        let (reason, cause) = known.map_or((Reason::Network, "a network error stopped it"), |it| (it.1, it.2));
        Error::new(Code::PageUnreachable, format!("The page could not be loaded: {cause}.")).because(reason)
    } else {
        Error::new(Code::Conflict, "The browser could not do that.").because(Reason::BrowserRefused)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_judged_by_the_browsers_words_and_never_quote_the_page() {
        for (text, reason) in [
            ("net::ERR_NAME_NOT_RESOLVED at http://a.test/PROXY_/Page crashed", "dns"),
            ("net::ERR_CERT_AUTHORITY_INVALID at https://a.test/", "certificate"),
            ("Protocol error (browsingContext.navigate): unknown error\nError: NS_ERROR_REDIRECT_LOOP", "redirects"),
            (r#"Navigation to "http://a.test/" is interrupted by another navigation"#, "navigated"),
            ("Target crashed \nlog of a.test", "renderer_crashed"),
            ("anything of a.test", "browser_refused"),
        ] {
            let error = translate(CallError::Failed(text.into()), Duration::ZERO);
            assert_eq!(error.reason_name(), Some(reason), "{text}");
            assert!(!error.message.contains("a.test") && error.page_text.is_some());
        }
    }
}
