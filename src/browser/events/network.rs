//! Requests, responses and held requests. The driver keeps the latest 10,000 of each, and forgets older ones.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::browser::page::PageId;
use crate::browser::wire::engine::Engine;
use crate::browser::wire::failure::Loss;
use crate::browser::wire::headers::Headers;
use crate::browser::wire::remote::{PROMPT_ANSWER, Remote};
use crate::browser::wire::secrets;
use crate::error::{Code, Error, Result};

/// Unique within a context, and rising.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(pub u64);

#[derive(Debug)]
pub struct Request {
    pub id: RequestId,
    /// `None` for a service or shared worker's request, for one that outlives its page, and for the first one of a popup that has not opened yet.
    pub page: Option<PageId>,
    pub url: String,
    pub method: String,
    /// Such as `document`, `fetch`, `xhr`, `image` or `ping`.
    pub resource_type: String,
    /// May lack those that the network stack adds, such as cookies; see [`Self::all_headers`].
    pub headers: Headers,
    /// Always `None` on a stock Firefox, whose bodies the driver does not report.
    pub post_data: Option<Vec<u8>>,
    pub is_navigation: bool,
    pub is_main_frame: bool,
    /// The address of the frame that made the request, at that time.
    pub frame_url: Option<String>,
    /// The same, or for a blank frame the address of the nearest one around it that is not.
    pub document_url: Option<String>,
    pub redirected_from: Option<RequestId>,
    /// The address of that request.
    pub redirector: Option<String>,
    pub(in crate::browser) remote: Remote,
}

impl Request {
    pub(crate) fn is_page_load(&self) -> bool {
        self.is_navigation && self.is_main_frame
    }

    /// Whether it may carry a body that the browser does not report: any on a stock Firefox, a stream elsewhere.
    pub fn has_unseen_body(&self) -> bool {
        let may_have_one = self.remote.link.engine == Engine::Firefox || self.headers.get("content-type").is_some();
        self.post_data.is_none() && may_have_one && self.headers.get("content-length") != Some("0")
    }

    /// The headers as they were sent. Waits until they have been.
    pub async fn all_headers(&self) -> Result<Headers> {
        raw_headers(&self.remote, "rawRequestHeaders").await
    }
}

#[derive(Debug, Clone)]
pub struct Response {
    pub request: Arc<Request>,
    pub status: u16,
    pub status_text: String,
    /// May lack `set-cookie`; see [`Self::all_headers`].
    pub headers: Headers,
    pub(in crate::browser) remote: Remote,
}

impl Response {
    /// The headers as they were received.
    pub async fn all_headers(&self) -> Result<Headers> {
        raw_headers(&self.remote, "rawResponseHeaders").await
    }

    /// Such as `HTTP/1.1`, and the size of the body as it crossed the wire if it has ended.
    pub(crate) async fn transfer(&self, has_ended: bool) -> Result<(String, Option<u64>)> {
        let version: Value = self.remote.call("httpVersion", json!({}), PROMPT_ANSWER).await?;
        let sizes: Value =
            if has_ended { self.remote.call("sizes", json!({}), PROMPT_ANSWER).await? } else { Value::Null };
        let version = match version["value"].as_str().unwrap_or_default() {
            "h2" => "HTTP/2.0".to_owned(),
            "h3" => "HTTP/3.0".to_owned(),
            other => other.to_uppercase(),
        };
        Ok((version, sizes["sizes"]["responseBodySize"].as_u64()))
    }

    /// Waits for the response to end. A browser drops bodies when their page navigates or closes.
    pub async fn body(&self) -> Result<Vec<u8>> {
        #[derive(Deserialize)]
        struct Body {
            binary: String,
        }
        let gone = || Error::new(Code::NotFound, "The browser no longer holds that response's body.");
        let body: Body = self.remote.call("body", json!({}), PROMPT_ANSWER).await.map_err(|error| {
            if error.code == Code::Conflict || Loss::of(&error) == Some(Loss::PageClosed) { gone() } else { error }
        })?;
        BASE64_STANDARD.decode(body.binary).map_err(|_| gone())
    }
}

async fn raw_headers(remote: &Remote, method: &str) -> Result<Headers> {
    #[derive(Deserialize)]
    struct Raw {
        headers: Headers,
    }
    let Raw { headers } = remote.call(method, json!({}), PROMPT_ANSWER).await?;
    secrets::offer_headers(&remote.link.vault, &headers);
    Ok(headers)
}

/// A request that is held in the browser. No decision waits, and dropping it undecided aborts the request.
#[derive(Debug)]
pub struct Route {
    pub request: Arc<Request>,
    pub(in crate::browser) undecided: Option<Remote>,
}

impl Route {
    pub fn resume(mut self) {
        self.decide("continue", json!({ "isFallback": false }));
    }

    pub(crate) fn resume_as(mut self, url: Option<String>, headers: &Headers) {
        self.decide("continue", json!({ "isFallback": false, "url": url, "headers": headers }));
    }

    /// A page whose navigation is aborted stays as it is, without an error page.
    pub fn abort(self) {
        drop(self);
    }

    /// For a page that was leaving as it loaded, which would else never finish loading.
    pub fn fail(mut self) {
        self.decide("abort", json!({ "errorCode": "blockedbyclient" }));
    }

    pub fn fulfill(mut self, status: u16, headers: &Headers, body: &[u8]) {
        let body = BASE64_STANDARD.encode(body);
        self.decide("fulfill", json!({ "status": status, "headers": headers, "body": body, "isBase64": true }));
    }

    fn decide(&mut self, method: &str, params: Value) {
        if let Some(remote) = self.undecided.take() {
            remote.fire(method, params);
        }
    }
}

impl Drop for Route {
    fn drop(&mut self) {
        self.decide("abort", json!({ "errorCode": "aborted" }));
    }
}
