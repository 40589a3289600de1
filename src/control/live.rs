//! The live view's socket: a tab's frames go out, and the person's input comes in. `extension/src/live` is the other side.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Notify, mpsc};

use super::desk::{Desk, Order};
use crate::browser::{PageId, Rect};
use crate::interaction::person::Input;
use crate::model::text::clip;
use crate::session::{Session, Tab};

pub(super) const PROTOCOL: &str = "porthole";
const TICK: Duration = Duration::from_millis(100);
const MARK_TICK: Duration = Duration::from_millis(250);
const MAX_ORDERS: usize = 4096;

#[derive(Deserialize)]
#[serde(untagged)]
enum Heard {
    Order(Order),
    About(Viewing),
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Viewing {
    /// Without a tab, the view follows the agent.
    Watch { tab: Option<PageId> },
    /// Only then is the next frame sent, so that none goes stale on a slow link.
    Drawn,
}

/// One open page.
struct View {
    desk: Arc<Desk>,
    pinned: Mutex<Option<PageId>>,
    mark: Mutex<Option<Rect>>,
    drawn: Notify,
    out: mpsc::Sender<Value>,
}

pub(super) async fn open(State(desk): State<Arc<Desk>>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.protocols([PROTOCOL]).on_upgrade(|socket| serve(desk, socket))
}

async fn serve(desk: Arc<Desk>, socket: WebSocket) {
    let _viewer = desk.arrive();
    let ((mut sink, mut stream), (out, mut outgoing)) = (socket.split(), mpsc::channel(8));
    let (orders, waiting) = mpsc::channel(MAX_ORDERS);
    // On a task of its own, so that a last key or Hand back is not cut off with the socket.
    tokio::spawn(obey(desk.clone(), waiting, out.clone()));
    let view = View { desk, pinned: Mutex::default(), mark: Mutex::default(), drawn: Notify::new(), out };
    let listening = async {
        while let Some(Ok(message)) = stream.next().await {
            match serde_json::from_slice(&message.into_data()) {
                Ok(Heard::Order(order)) => drop(orders.send(order).await),
                Ok(Heard::About(Viewing::Watch { tab })) => *view.pinned.lock() = tab,
                Ok(Heard::About(Viewing::Drawn)) => view.drawn.notify_one(),
                Err(_) => {}
            }
        }
    };
    let sending = async {
        while let Some(news) = outgoing.recv().await {
            sink.send(Message::text(news.to_string())).await.ok();
        }
    };
    tokio::select! {
        () = listening => {}
        () = sending => {}
        () = view.show() => {}
    }
}

async fn obey(desk: Arc<Desk>, mut orders: mpsc::Receiver<Order>, out: mpsc::Sender<Value>) {
    while let Some(order) = orders.recv().await {
        if matches!(order, Order::Input { input: Input::Move { .. }, .. }) && orders.len() > 1 {
            continue;
        }
        let answer = desk.obey(order).await;
        if let Some(news) =
            answer.unwrap_or_else(|error| Some(json!({ "problem": desk.host.vault.redact(&error.message) })))
        {
            out.send(news).await.ok();
        }
    }
}

impl View {
    async fn show(&self) {
        loop {
            let shown = self.choose(&self.desk.host.agents_tabs());
            *self.mark.lock() = None;
            tokio::select! {
                biased;
                () = self.describe(shown.as_deref()) => {}
                Some(()) = self.film(shown.as_deref()) => {}
                Some(()) = self.follow_mark(shown.as_deref()) => {}
            }
        }
    }

    /// The one that the person picked, or else is in, or else the agent's.
    fn choose(&self, tabs: &[(Arc<Session>, Arc<Tab>)]) -> Option<Arc<Tab>> {
        let tabs = || tabs.iter().map(|(_, tab)| tab);
        let with_id = |id: Option<PageId>| tabs().find(|tab| Some(tab.page.id()) == id);
        let chosen = with_id(*self.pinned.lock()).or_else(|| tabs().rfind(|tab| tab.is_taken_over()));
        chosen.or_else(|| with_id(self.desk.host.last_used())).or_else(|| tabs().next_back()).cloned()
    }

    /// Ends when another tab is to be shown.
    async fn describe(&self, shown: Option<&Tab>) {
        let (host, mut said) = (&self.desk.host, Value::Null);
        let masked = |text: &str, limit| clip(&host.vault.redact(text), limit).into_owned();
        loop {
            let tabs = host.agents_tabs();
            if self.choose(&tabs).map(|tab| tab.page.id()) != shown.map(|tab| tab.page.id()) {
                return;
            }
            let entry = |(session, tab): (Arc<Session>, Arc<Tab>)| {
                let (id, url) = (tab.page.id(), tab.page.url());
                let title =
                    tab.latest_reading().filter(|it| it.snapshot.url == url).map(|it| masked(&it.snapshot.title, 150));
                let names = (session.label(), session.label_of(&tab));
                json!({ "id": id, "session": names.0, "page": names.1, "title": title, "url": masked(&url, 2000), "taken": tab.is_taken_over() })
            };
            let dialog = shown.and_then(Tab::open_dialog).map(
                |dialog| json!({ "kind": dialog.kind, "message": masked(&dialog.message, 2000), "text": dialog.default_value }),
            );
            let view = json!({
                "tabs": tabs.into_iter().map(entry).collect::<Vec<_>>(),
                "shown": shown.map(|tab| tab.page.id()),
                "mark": *self.mark.lock(),
                "dialog": dialog,
                "recording": *self.desk.recording.lock(),
            });
            if view != said {
                self.out.send(json!({ "view": view })).await.ok();
                said = view;
            }
            tokio::time::sleep(TICK).await;
        }
    }

    async fn film(&self, tab: Option<&Tab>) -> Option<()> {
        let page = &tab?.page;
        let mut film = page.film();
        loop {
            self.out.send(json!({ "frame": *film.next().await, "tab": page.id() })).await.ok()?;
            self.drawn.notified().await;
        }
    }

    /// The element that the agent last acted on moves as the page scrolls.
    async fn follow_mark(&self, tab: Option<&Tab>) -> Option<()> {
        let tab = tab?;
        loop {
            let element = tab.document().acted_on.map(|(_, element)| element);
            let boxes = futures::future::OptionFuture::from(
                element.map(|it| async move { tab.page.uncovered_boxes(&[it]).await }),
            )
            .await;
            *self.mark.lock() = boxes.and_then(|boxes| boxes.ok()?.pop()?);
            tokio::time::sleep(MARK_TICK).await;
        }
    }
}
