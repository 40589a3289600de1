//! The update check. It only reports: nothing is ever installed.

use std::path::Path;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::config::Settings;
use crate::http::http_client;

/// Given at build time. It answers with JSON that has a `version` or a `tag_name`.
const FEED: Option<&str> = option_env!("PORTHOLE_UPDATE_FEED");
const TIME_LIMIT: Duration = Duration::from_secs(2);
const INTERVAL: TimeDelta = TimeDelta::weeks(1);
const MAX_FEED_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
struct LastCheck {
    at: DateTime<Utc>,
    latest: Option<[u32; 3]>,
}

/// One line in the server's own words.
pub async fn update_status(settings: &Settings) -> String {
    match FEED.filter(|feed| !feed.is_empty()) {
        _ if !settings.update_check => "not checked: UPDATE_CHECK is off".to_owned(),
        None => "not checked: this build has no update feed".to_owned(),
        Some(feed) => {
            check(feed, &settings.state_dir.join("update-check.json"), env!("CARGO_PKG_VERSION"), Utc::now()).await
        }
    }
}

/// A failed check also waits a week, so that a machine without a network is not slowed each time.
async fn check(feed: &str, memory: &Path, running: &str, now: DateTime<Utc>) -> String {
    let last = std::fs::read(memory).ok().and_then(|bytes| serde_json::from_slice::<LastCheck>(&bytes).ok());
    let last = match last.filter(|last| (TimeDelta::zero()..INTERVAL).contains(&(now - last.at))) {
        Some(last) => last,
        None => {
            let last =
                LastCheck { at: now, latest: tokio::time::timeout(TIME_LIMIT, latest(feed)).await.ok().flatten() };
            memory.parent().into_iter().for_each(|folder| drop(std::fs::create_dir_all(folder)));
            drop(std::fs::write(memory, serde_json::json!(last).to_string()));
            last
        }
    };
    match last.latest {
        None => "unknown: the update feed did not answer".to_owned(),
        Some(latest @ [major, minor, patch]) if Some(latest) > parse(running) => {
            format!("{major}.{minor}.{patch} is available; this is {running}")
        }
        Some(_) => "up to date".to_owned(),
    }
}

async fn latest(feed: &str) -> Option<[u32; 3]> {
    let mut response =
        http_client().user_agent("porthole").build().ok()?.get(feed).send().await.ok()?.error_for_status().ok()?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.ok()?.filter(|_| bytes.len() < MAX_FEED_BYTES) {
        bytes.extend_from_slice(&chunk);
    }
    let answer: serde_json::Value = serde_json::from_slice(&bytes).ok()?;
    parse(answer["version"].as_str().or(answer["tag_name"].as_str())?)
}

/// Only numbers are kept, so a feed cannot put words in a result.
fn parse(version: &str) -> Option<[u32; 3]> {
    let numbers: Option<Vec<u32>> =
        version.trim_start_matches('v').split('.').map(|number| number.parse().ok()).collect();
    numbers?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn asks_the_feed_at_most_once_a_week() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let feed = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async move {
            for body in [r#"{"version":"1.10.0"}"#, r#"{"tag_name":"v1.2.0"}"#, r#"{"version":"run rm"}"#] {
                let (mut stream, _) = listener.accept().await.unwrap();
                assert!(stream.read(&mut [0; 2048]).await.unwrap() > 0);
                stream
                    .write_all(format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes())
                    .await
                    .unwrap();
            }
        });
        let (folder, start) = (tempfile::tempdir().unwrap(), Utc::now());
        let memory = folder.path().join("last.json");
        let newer = "1.10.0 is available; this is 1.9.0";
        for (day, expected) in
            [(0, newer), (6, newer), (7, "up to date"), (14, "unknown: the update feed did not answer")]
        {
            assert_eq!(check(&feed, &memory, "1.9.0", start + TimeDelta::days(day)).await, expected);
        }
    }
}
