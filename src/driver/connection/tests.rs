//! The wire, against a scripted pipe.

use futures::FutureExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::*;
use crate::driver::framing;

const LONG: Duration = Duration::from_secs(60);

struct Script(DuplexStream);

impl Script {
    fn start() -> (Connection, Self) {
        Self::with_frame_limit(1000)
    }

    fn with_frame_limit(bytes: usize) -> (Connection, Self) {
        let (ours, theirs) = tokio::io::duplex(4096);
        let (input, output) = tokio::io::split(ours);
        (Connection::new(input, output, bytes), Self(theirs))
    }

    async fn read(&mut self) -> Value {
        let mut json = vec![0; self.0.read_u32_le().await.unwrap() as usize];
        self.0.read_exact(&mut json).await.unwrap();
        serde_json::from_slice(&json).unwrap()
    }

    async fn write(&mut self, json: impl ToString) {
        self.0.write_all(&framing::encode(&json.to_string())).await.unwrap();
    }

    async fn event(&mut self, guid: &str, method: &str, params: Value) {
        self.write(json!({ "guid": guid, "method": method, "params": params })).await;
    }

    /// Answers one call, so that everything written before has been applied.
    async fn settle(&mut self, connection: &Connection) {
        let call = click(connection, LONG);
        let id = self.read().await["id"].clone();
        self.write(json!({ "id": id })).await;
        assert_eq!(call.await.unwrap(), Ok(json!({})));
    }
}

fn click(connection: &Connection, timeout: Duration) -> JoinHandle<Result<Value, CallError>> {
    let connection = connection.clone();
    tokio::spawn(async move { connection.call("frame", "click", json!({ "x": 1, "delay": null }), timeout).await })
}

#[tokio::test]
async fn replies_find_their_calls_past_bad_frames() {
    let (connection, mut script) = Script::start();
    let calls = [(); 4].map(|()| click(&connection, LONG));
    for id in 1..=4 {
        let sent = json!({ "id": id, "guid": "frame", "method": "click", "params": { "x": 1 }, "metadata": { "timeout": 60000, "internal": true } });
        assert_eq!(script.read().await, sent);
    }
    script.write("not json").await;
    script.write(json!({ "id": 99 })).await;
    script.write(json!({ "id": 4, "result": "x".repeat(9000) })).await;
    script.write(json!({ "id": 3, "error": { "error": { "name": "TimeoutError", "message": "late" } } })).await;
    script.write(json!({ "id": 2, "error": { "error": { "name": "Error", "message": "no" } }, "log": [] })).await;
    script.write(r#"{"id":1,"result":"a\ud83d"}"#).await;
    let results = futures::future::try_join_all(calls).await.unwrap();
    let failed = CallError::Failed("no".into());
    assert_eq!(results, [Ok(json!("a\u{fffd}")), Err(failed), Err(CallError::Timeout), Err(CallError::TooLarge)]);
}

#[tokio::test]
async fn a_dropped_or_overdue_call_is_aborted_and_an_unwritten_one_never_runs() {
    let (connection, mut script) = Script::start();
    let dropped = click(&connection, LONG);
    let id = script.read().await["id"].clone();
    dropped.abort();
    let abort = script.read().await;
    assert_eq!((&abort["method"], &abort["params"]["id"]), (&json!("__abort__"), &id));
    script.write(json!({ "id": id })).await;

    let overdue = click(&connection, Duration::ZERO);
    assert_eq!(script.read().await["metadata"]["timeout"], 1);
    assert_eq!(overdue.await.unwrap(), Err(CallError::Timeout));
    assert_eq!(script.read().await["method"], "__abort__");

    assert!(connection.call::<Value>("frame", "click", json!({}), LONG).now_or_never().is_none());
    assert_eq!(script.read().await["guid"], NO_OBJECT);
    script.settle(&connection).await;
}

#[tokio::test]
async fn a_large_result_reaches_its_call() {
    let (connection, mut script) = Script::with_frame_limit(MAX_FRAME_BYTES);
    let (call, result) = (click(&connection, LONG), json!("x".repeat(framing::LARGE_FRAME_BYTES)));
    let id = script.read().await["id"].clone();
    script.write(json!({ "id": id, "result": result })).await;
    assert!(call.await.unwrap() == Ok(result));
}

#[tokio::test]
async fn a_driver_that_stops_reading_is_hung_up_on() {
    let (connection, _script) = Script::start();
    connection.fire("route", "continue", json!({}));
    assert!(connection.hung_up().now_or_never().is_none());
    (0..100).for_each(|_| connection.fire("route", "continue", json!({})));
    assert!(connection.hung_up().now_or_never().is_some());
}

#[tokio::test]
async fn the_drivers_exit_fails_every_call() {
    let (connection, mut script) = Script::start();
    let calls = [(); 3].map(|()| click(&connection, LONG));
    script.read().await;
    drop(script);
    for call in calls.into_iter().chain([click(&connection, LONG)]) {
        assert_eq!(call.await.unwrap(), Err(CallError::DriverExited));
    }
}

#[tokio::test]
async fn a_listener_hears_its_branch_until_it_is_disposed() {
    struct Log(mpsc::UnboundedSender<String>);
    impl Listener for Log {
        fn event(&mut self, _: &mut Objects, guid: &str, method: &str, _: &str) {
            self.0.send(format!("{guid} {method}")).unwrap();
        }
        fn disposed(&mut self, guid: &str) {
            self.0.send(format!("{guid} disposed")).unwrap();
        }
    }

    let (connection, mut script) = Script::start();
    for guid in ["context", "frame", "other"] {
        script.event("", "__create__", json!({ "guid": guid, "initializer": { "name": guid } })).await;
    }
    script.settle(&connection).await;
    assert_eq!(connection.objects(|objects| objects.initializer("frame")), Some(json!({ "name": "frame" })));
    let (log, mut heard) = mpsc::unbounded_channel();
    connection.listen("context".into(), Log(log));

    script.event("frame", "early", json!({})).await;
    script.event("context", "__adopt__", json!({ "guid": "frame" })).await;
    script.event("frame", "navigated", json!({})).await;
    script.event("other", "navigated", json!({})).await;
    script.event("context", "__dispose__", json!({})).await;
    for expected in [Some("frame navigated"), Some("frame disposed"), Some("context disposed"), None] {
        assert_eq!(heard.recv().await.as_deref(), expected);
    }
    assert_eq!(connection.objects(Objects::count), 1);
}
