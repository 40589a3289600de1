//! Turns one context's wire events into typed events, keeps its pages' state current, and disposes of what the events
//! create. It runs on the wire's task and never waits.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::messages::Message;
use super::network::{Request, RequestId, Response, Route};
use super::prompts::{Dialog, DialogKind, Download, FileChooser};
use super::{ConsoleMessage, Event, Outbox, PageError, console};
use crate::browser::page::{LoadState, OpenPages, Page, PageId, Status};
use crate::browser::wire::failure::Loss;
use crate::browser::wire::headers::{Headers, ResponseHead};
use crate::browser::wire::injected::{
    BLOCKED_POPUP_MARK, INPUT_MARK, MESSAGES_MARK, READING_MARK, READING_NONCE, SECRETS_MARK, THROWN_MARK,
};
use crate::browser::wire::remote::Remote;
use crate::browser::wire::secrets;
use crate::driver::{Guid, Handle, Listener, Objects};

pub struct Translator {
    context: Remote,
    pages: OpenPages,
    /// The addresses of the frames that have navigated since they were created.
    frame_urls: HashMap<Guid, String>,
    in_flight: HashMap<Guid, Arc<Request>>,
    /// The addresses of the requests that were answered with a redirect, until its next hop is made.
    redirected: HashMap<Guid, String>,
    /// The plain object that a page has just thrown, which the browser is about to report without its content.
    thrown: Option<(PageId, String)>,
    outbox: Outbox,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameInit {
    url: String,
    parent_frame: Option<Handle>,
    load_states: Vec<LoadState>,
}

impl Listener for Translator {
    fn started(&mut self, objects: &mut Objects) {
        for page in objects.children(&self.context.guid).iter().filter(|child| child.starts_with("page@")) {
            self.page(objects, page);
        }
    }

    fn event(&mut self, objects: &mut Objects, guid: &str, method: &str, params: &str) {
        let Ok(params) = serde_json::from_str(params) else { return };
        if let Some(event) = self.translate(objects, guid, method, &params).and_then(|it| self.unless_of_helper(it)) {
            self.outbox.send(event);
        }
    }

    fn disposed(&mut self, guid: &str) {
        self.frame_urls.remove(guid);
        self.in_flight.remove(guid);
        self.redirected.remove(guid);
    }
}

impl Translator {
    pub fn new(context: Remote, pages: OpenPages, outbox: Outbox) -> Self {
        let (frame_urls, in_flight, redirected) = Default::default();
        Self { context, pages, frame_urls, in_flight, redirected, thrown: None, outbox }
    }

    fn translate(&mut self, objects: &mut Objects, guid: &str, method: &str, params: &Value) -> Option<Event> {
        let named = |name: &str| guid_in(&params[name]);
        Some(match method {
            // Seeing a page for the first time announces it.
            "page" => return self.page(objects, named("page")?).and(None),
            "close" => {
                let page = self.pages.lock().remove(guid)?;
                lose(&page, Loss::PageClosed);
                Event::PageClosed(page.id())
            }
            "crash" => {
                let page = self.page(objects, guid)?;
                lose(&page, Loss::RendererCrashed);
                Event::PageCrashed(page.id())
            }
            "navigated" if params["error"].is_null() => self.navigated(objects, guid, params)?,
            "frameAttached" => return self.frame_attached(objects, guid, named("frame")?).and(None),
            "frameDetached" => {
                let page = self.pages.lock().get(guid).cloned()?;
                note_frame(&page, named("frame")?, None);
                return None;
            }
            "loadstate" => {
                self.note_load_state(guid, params);
                return None;
            }
            "screencastFrame" => {
                // A late answer would make the next frame stale, so slow viewers skip frames instead.
                self.remote(guid).fire("screencastFrameAck", json!({ "frameId": params["frameId"] }));
                let page = self.pages.lock().get(guid).cloned()?;
                page.camera.latest.send_replace(Some(Arc::new(Deserialize::deserialize(params).ok()?)));
                return None;
            }
            "dialog" => Event::Dialog(self.dialog(objects, named("dialog")?)?),
            "dialogClosed" => Event::DialogClosed(self.dialog(objects, named("dialog")?)?.page),
            "request" => Event::Request(self.request(objects, named("request")?)?),
            "response" => {
                let ResponseHead { request, status, status_text, headers } = objects.initializer(named("response")?)?;
                secrets::offer_headers(&self.context.link.vault, &headers);
                let (guid, remote) = (request.guid, self.remote(named("response")?));
                let request = self.request(objects, &guid)?;
                if headers.get("location").is_some() {
                    self.redirected.insert(guid, request.url.clone());
                }
                Event::Response(Response { request, status, status_text, headers, remote })
            }
            "requestFinished" => Event::RequestFinished(self.in_flight.remove(named("request")?)?),
            "requestFailed" => {
                let request = self.in_flight.remove(named("request")?)?;
                Event::RequestFailed { request, error: text(&params["failureText"]) }
            }
            "route" => {
                let route: Value = objects.initializer(named("route")?)?;
                let request = self.request(objects, guid_in(&route["request"])?)?;
                Event::Route(Route { request, undecided: Some(self.remote(named("route")?)) })
            }
            "console" if params["text"].as_str()?.starts_with(MESSAGES_MARK) => {
                let report = &params["text"].as_str()?[MESSAGES_MARK.len()..];
                self.dispose_arguments(params);
                let (page, worker) = (self.page(objects, named("page")?)?, named("worker").map(|it| self.remote(it)));
                Event::Messages(Message::all_in(report, &page, worker))
            }
            "console" => Event::Console(self.console(objects, params)?),
            "pageError" => {
                let page = self.page(objects, named("page")?)?;
                let object = self.thrown.take().filter(|(by, _)| *by == page.id()).map(|(_, object)| object);
                Event::PageError(page_error(&page, &params["error"], object))
            }
            // A download that is dropped is cancelled, and the person's are not ours to cancel.
            "download" if self.context.owns_profile() => Event::Download(Download {
                page: self.page(objects, guid)?.id(),
                url: text(&params["url"]),
                suggested_name: text(&params["suggestedFilename"]),
                artifact: self.remote(named("artifact")?),
            }),
            "fileChooser" => Event::FileChooser(FileChooser {
                page: self.page(objects, guid)?.id(),
                multiple: params["isMultiple"] == true,
                input: self.remote(named("element")?),
            }),
            _ => return None,
        })
    }

    fn remote(&self, guid: &str) -> Remote {
        self.context.sibling(guid.into())
    }

    fn page(&mut self, objects: &mut Objects, guid: &str) -> Option<Page> {
        if let Some(page) = self.pages.lock().get(guid) {
            return Some(page.clone());
        }
        // Taken, so that a page that has closed is never announced again.
        let page: Value = objects.take_initializer(guid)?;
        let main_frame = guid_in(&page["mainFrame"])?;
        let frame: FrameInit = objects.initializer(main_frame)?;
        let opener = guid_in(&page["opener"]).and_then(|opener| self.page(objects, opener));
        opener.iter().for_each(|opener| opener.status.send_modify(|status| status.awaits_popup = false));
        let opener = opener.map(|opener| opener.id());
        let url = self.frame_urls.get(main_frame).cloned().unwrap_or(frame.url);
        let status = Status { url, reached: frame.load_states, ..Status::default() };

        let page = Page::new(self.remote(guid), self.remote(main_frame), status);
        self.context.link.vault.offer_text(&page.url());
        self.note_visit(&page.url(), true);
        if self.context.owns_profile() {
            page.remote.fire("updateSubscription", json!({ "event": "fileChooser", "enabled": true }));
        }
        self.pages.lock().insert(guid.into(), page.clone());
        for frame in objects.children(guid).iter().filter(|it| it.starts_with("frame@") && ***it != *main_frame) {
            self.frame_attached(objects, guid, frame);
        }
        self.outbox.send(Event::PageOpened { page: page.clone(), opener });
        Some(page)
    }

    fn frame_attached(&self, objects: &Objects, page: &str, frame: &str) -> Option<()> {
        let url = self.frame_urls.get(frame).cloned().or_else(|| Some(objects.initializer::<FrameInit>(frame)?.url))?;
        self.pages.lock().get(page).map(|page| note_frame(page, frame, Some(url)))
    }

    /// A profile keeps the storage of pages and of entered frames, and not that of every advertisement.
    fn note_visit(&self, address: &str, is_main_frame: bool) {
        let link = &self.context.link;
        let url =
            Url::parse(address).ok().filter(|url| link.settings.profile.is_some() && url.scheme().starts_with("http"));
        let url = url.filter(|url| is_main_frame || link.settings.enters_frame(url));
        link.visited.lock().extend(url.map(|url| url.origin().ascii_serialization()));
    }

    /// A helper page gets an empty document at every address, and nobody hears of it.
    fn unless_of_helper(&self, event: Event) -> Option<Event> {
        let page = match &event {
            Event::Request(request) | Event::RequestFinished(request) | Event::RequestFailed { request, .. } => {
                request.page
            }
            Event::Response(Response { request, .. }) | Event::Route(Route { request, .. }) => request.page,
            Event::Console(message) => message.page,
            Event::PageError(error) => Some(error.page),
            _ => None,
        };
        if page.is_none() || !self.pages.lock().values().any(|it| Some(it.id()) == page && it.is_helper()) {
            return Some(event);
        }
        if let Event::Route(route) = event {
            route.fulfill(200, &Headers::from_iter([("content-type", "text/html")]), b"<link rel=icon href=data:,>");
        }
        None
    }

    fn page_with_main_frame(&self, frame: &str) -> Option<Page> {
        self.pages.lock().values().find(|page| *page.main_frame.guid == *frame).cloned()
    }

    fn page_of_frame(&self, objects: &Objects, frame: &str) -> Option<Page> {
        self.page_with_main_frame(frame)
            .or_else(|| self.page_of_frame(objects, &objects.initializer::<FrameInit>(frame)?.parent_frame?.guid))
    }

    /// A blank frame belongs to the one around it.
    fn document_url(&self, objects: &Objects, frame: &str) -> Option<String> {
        let init = objects.initializer::<FrameInit>(frame)?;
        let url = self.frame_urls.get(frame).cloned().unwrap_or(init.url);
        if url.is_empty() || url.starts_with("about:") {
            self.document_url(objects, &init.parent_frame?.guid)
        } else {
            Some(url)
        }
    }

    fn navigated(&mut self, objects: &Objects, frame: &str, params: &Value) -> Option<Event> {
        let url = text(&params["url"]);
        self.context.link.vault.offer_text(&url);
        self.frame_urls.insert(frame.into(), url.clone());
        let page = self.page_of_frame(objects, frame)?;
        let main_frame = *page.main_frame.guid == *frame;
        if main_frame {
            page.status.send_modify(|status| {
                status.url.clone_from(&url);
                status.navigations += 1;
                status.documents += u64::from(params["newDocument"].is_object());
                status.blocked_popup = None;
            });
        } else {
            note_frame(&page, frame, Some(url.clone()));
        }
        if !page.is_helper() {
            self.note_visit(&url, main_frame);
        }
        Some(Event::Navigated { page: page.id(), url, main_frame, new_document: params["newDocument"].is_object() })
    }

    fn note_load_state(&self, frame: &str, params: &Value) {
        let Some(page) = self.page_with_main_frame(frame) else { return };
        let [added, removed] = ["add", "remove"].map(|change| LoadState::deserialize(&params[change]).ok());
        page.status.send_modify(|status| {
            status.reached.retain(|state| Some(*state) != removed && Some(*state) != added);
            status.reached.extend(added);
        });
    }

    fn dialog(&mut self, objects: &mut Objects, guid: &str) -> Option<Dialog> {
        let (dialog, remote): (Value, _) = (objects.initializer(guid)?, self.remote(guid));
        let Some(page) = guid_in(&dialog["page"]).and_then(|page| self.page(objects, page)) else {
            // A popup that shows a dialog before its first document would otherwise never open, and hang its opener.
            if self.context.owns_profile() {
                remote.fire("dismiss", json!({}));
            }
            return None;
        };
        let kind = DialogKind::deserialize(&dialog["type"]).unwrap_or(DialogKind::Alert);
        let (message, default_value) = (text(&dialog["message"]), text(&dialog["defaultValue"]));
        Some(Dialog { page: page.id(), kind, message, default_value, remote })
    }

    fn request(&mut self, objects: &mut Objects, guid: &str) -> Option<Arc<Request>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct RequestInit {
            frame: Option<Handle>,
            url: String,
            resource_type: String,
            method: String,
            post_data: Option<String>,
            headers: Headers,
            is_navigation_request: bool,
            redirected_from: Option<Handle>,
        }
        if let Some(request) = self.in_flight.get(guid) {
            return Some(request.clone());
        }
        let init: RequestInit = objects.take_initializer(guid)?;
        self.context.link.vault.offer_text(&init.url);
        secrets::offer_headers(&self.context.link.vault, &init.headers);
        let frame = init.frame.and_then(|it| Some((objects.initializer::<FrameInit>(&it.guid)?, it.guid)));
        let request = Arc::new(Request {
            id: RequestId(objects.serial(guid)?),
            page: frame.as_ref().and_then(|(_, guid)| self.page_of_frame(objects, guid)).map(|page| page.id()),
            url: init.url,
            method: init.method,
            resource_type: init.resource_type,
            headers: init.headers,
            post_data: init.post_data.and_then(|data| BASE64_STANDARD.decode(data).ok()),
            is_navigation: init.is_navigation_request,
            is_main_frame: frame.as_ref().is_some_and(|(frame, _)| frame.parent_frame.is_none()),
            document_url: frame.as_ref().and_then(|(_, guid)| self.document_url(objects, guid)),
            redirector: init.redirected_from.as_ref().and_then(|earlier| self.redirected.remove(&earlier.guid)),
            frame_url: frame.map(|(frame, guid)| self.frame_urls.get(&guid).cloned().unwrap_or(frame.url)),
            redirected_from: init.redirected_from.and_then(|earlier| objects.serial(&earlier.guid)).map(RequestId),
            remote: self.remote(guid),
        });
        self.in_flight.insert(guid.into(), request.clone());
        Some(request)
    }

    fn dispose_arguments(&self, line: &Value) {
        for argument in line["args"].as_array().into_iter().flatten().filter_map(guid_in) {
            self.context.link.connection.fire(argument, "dispose", json!({}));
        }
    }

    /// `None` for a line that our own script wrote.
    fn console(&mut self, objects: &mut Objects, params: &Value) -> Option<ConsoleMessage> {
        let line = params["text"].as_str().unwrap_or_default();
        let may_be_pattern = line.contains('%');
        let mut previews = Vec::new();
        for argument in params["args"].as_array().into_iter().flatten().filter_map(guid_in) {
            let handle = may_be_pattern.then(|| objects.initializer::<Value>(argument)).flatten();
            previews.extend(handle.map(|handle| text(&handle["preview"])));
        }
        self.dispose_arguments(params);
        let page = guid_in(&params["page"]).and_then(|page| self.page(objects, page));
        if let Some(report) = line.strip_prefix(SECRETS_MARK) {
            if secrets::offer_kept(&self.context.link.vault, report) {
                let url = Url::parse(&page?.url()).ok()?;
                self.context.link.sign_ins.lock().extend(url.host_str().map(crate::policy::domain_of));
            }
            return None;
        }
        if let Some(address) = line.strip_prefix(BLOCKED_POPUP_MARK) {
            self.context.link.vault.offer_text(address);
            page?.status.send_modify(|status| {
                (status.blocked_popup, status.awaits_popup) = (Some((address.to_owned(), Instant::now())), true)
            });
            return None;
        }
        if let Some(object) = line.strip_prefix(THROWN_MARK) {
            self.thrown = Some((page?.id(), object.to_owned()));
            return None;
        }
        if line == INPUT_MARK {
            page?.status.send_modify(|status| status.input.note());
            return None;
        }
        if line.strip_prefix(READING_MARK) == Some(&READING_NONCE) {
            page?.status.send_modify(|status| status.is_being_read = true);
            return None;
        }
        self.context.link.vault.offer_text(line);
        Some(ConsoleMessage {
            page: page.map(|page| page.id()),
            level: text(&params["type"]),
            text: console::formatted(&previews).unwrap_or_else(|| line.to_owned()),
            url: text(&params["location"]["url"]),
            line: params["location"]["lineNumber"].as_i64().unwrap_or(0),
            column: params["location"]["columnNumber"].as_i64().unwrap_or(0),
        })
    }
}

/// The translator is dropped with its context, or with the driver.
impl Drop for Translator {
    fn drop(&mut self) {
        let link = &self.context.link;
        let unasked = if link.connection.has_ended() { Loss::DriverExited } else { Loss::BrowserClosed };
        let cause = link.ended.set(unasked).is_ok().then_some(unasked);
        for (_, page) in self.pages.lock().drain() {
            lose(&page, cause.unwrap_or(Loss::PageClosed));
            self.outbox.send(Event::PageClosed(page.id()));
        }
        self.outbox.send(Event::Closed { cause });
    }
}

/// Without an address, the frame is gone.
fn note_frame(page: &Page, frame: &str, url: Option<String>) {
    page.status.send_modify(|status| {
        status.frames.remove(frame);
        status.frames.extend(url.map(|url| (frame.into(), url)));
        status.frame_changes += 1;
    });
}

fn lose(page: &Page, loss: Loss) {
    page.status.send_modify(|status| status.loss = status.loss.or(Some(loss)));
}

fn page_error(page: &Page, thrown: &Value, object: Option<String>) -> PageError {
    let error = &thrown["error"];
    let stack = console::without_own_frames(error["stack"].as_str().unwrap_or_default());
    let said = if error.is_null() { thrown["value"].to_string() } else { text(&error["message"]) };
    let (name, message) = match object.filter(|_| console::only_names_a_class(&said) && !stack.contains("://")) {
        Some(object) => (String::new(), object),
        None => (text(&error["name"]), said),
    };
    page.remote.link.vault.offer_text(&message);
    PageError { page: page.id(), name, message, stack }
}

fn guid_in(handle: &Value) -> Option<&str> {
    handle["guid"].as_str()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
