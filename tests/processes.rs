//! Crashes and leftovers. Only descendants of a server that the test started are ever signalled.

use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::support::*;

struct Process {
    id: i32,
    parent: i32,
    command: String,
}

fn living() -> Vec<Process> {
    let listing = std::process::Command::new("ps").args(["-axww", "-o", "pid=,ppid=,stat=,args="]).output().unwrap();
    let parse = |line: &str| {
        let mut words = line.split_whitespace();
        let (id, parent) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        (!words.next()?.starts_with('Z')).then(|| Process { id, parent, command: words.collect::<Vec<_>>().join(" ") })
    };
    String::from_utf8_lossy(&listing.stdout).lines().filter_map(parse).collect()
}

fn id_of(porthole: &Porthole) -> i32 {
    porthole.child.id().unwrap() as i32
}

/// Parents come before their children.
fn descendants(porthole: &Porthole) -> Vec<Process> {
    let (mut others, mut found, mut parents) = (living(), Vec::new(), vec![id_of(porthole)]);
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |process| process.parent == parent) {
            parents.push(child.id);
            found.push(child);
        }
    }
    found
}

fn signal(id: i32, signal: Signal) {
    kill_process(Pid::from_raw(id).unwrap(), signal).ok();
}

async fn all_end(processes: &[Process]) {
    let is_one = |alive: &Process| processes.iter().any(|it| it.id == alive.id && it.command == alive.command);
    eventually("the processes end", || !living().iter().any(is_one)).await;
}

/// Short, or the server would not put its profiles there.
fn temporary_folder() -> TempDir {
    TempDir::new_in("/tmp").unwrap()
}

fn profiles(folder: &Path) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}

async fn browsing(folder: &Path, site: &Site) -> Porthole {
    let home = TempDir::new().unwrap();
    let mut command = Porthole::command(home.path(), &[]);
    command.env("TMPDIR", folder);
    let porthole = Porthole::spawn(command, home, Asking::Never).await;
    porthole.open(site, "Open").await;
    porthole
}

#[tokio::test]
async fn a_crash_says_what_was_lost_and_the_next_navigation_works() {
    let (folder, site) = (temporary_folder(), Site::new().await);
    let porthole = browsing(folder.path(), &site).await;
    for (mark, reason) in
        [("--type=renderer", "renderer_crashed"), ("profile", "browser_closed"), ("run-driver", "driver_exited")]
    {
        // Firefox does not tell its driver of a dead content process.
        if reason == "renderer_crashed" && Porthole::lane() != "chromium" {
            continue;
        }
        let processes = descendants(&porthole);
        let waiting = porthole.call("wait_for", json!({ "condition": "text", "value": "Never" }));
        let victims = processes.iter().filter(|process| process.command.contains(mark));
        let victims = victims.take(if reason == "renderer_crashed" { usize::MAX } else { 1 });
        let (lost, ()) = tokio::join!(waiting, async { victims.for_each(|victim| signal(victim.id, Signal::KILL)) });
        lost.refused("PAGE_UNREACHABLE").has(reason);
        porthole.open(&site, "Back again").await;
        porthole.view().await.has("Back again");
        if reason == "driver_exited" {
            all_end(&processes).await;
        }
    }
    assert_eq!(profiles(folder.path()), 1);

    let closing = site.page("/closing", "<script>onhashchange = () => close()</script>Closing");
    porthole.open(&site, &format!("<script>open('{closing}')</script>")).await;
    let popup = loop {
        let tabs = porthole.call("manage_tabs", json!({ "action": "list" })).await.ok();
        if let Some(line) = tabs.body().lines().find(|line| line.contains("/closing")) {
            break line.split_whitespace().find(|word| word.starts_with('p')).unwrap().to_owned();
        }
    };
    porthole.call("manage_tabs", json!({ "action": "select", "page": popup })).await.ok();
    porthole.call("navigate", json!({ "url": format!("{closing}#now") })).await;
    let waiting = json!({ "page": popup, "condition": "text", "value": "Never" });
    porthole.call("wait_for", waiting).await.refused("PAGE_UNREACHABLE").has("page_closed");
    porthole.open(&site, "Still here").await;
}

#[tokio::test]
async fn nothing_is_left_however_the_server_ends() {
    let (folder, site) = (temporary_folder(), Site::new().await);
    let bystander = browsing(folder.path(), &site).await;
    // The start after SIGKILL sweeps what that left.
    for ending in [Some(Signal::KILL), Some(Signal::TERM), None] {
        let mut porthole = browsing(folder.path(), &site).await;
        let processes = descendants(&porthole);
        assert!(processes.len() > 2);
        let path = format!("/spinning{}", id_of(&porthole));
        let url = site.page(&path, "<script>for (;;);</script>");
        let _unanswered = porthole.begin("tools/call", json!({ "name": "navigate", "arguments": { "url": url } }));
        eventually("the call begins", || site.received().iter().any(|request| request.path == path)).await;
        match ending {
            Some(ending) => signal(id_of(&porthole), ending),
            None => porthole.close_input(),
        }
        eventually("the server ends", || porthole.child.try_wait().unwrap().is_some()).await;
        all_end(&processes).await;
        if ending != Some(Signal::KILL) {
            assert_eq!(profiles(folder.path()), 1, "after {ending:?}");
        }
    }
    bystander.view().await.has("Open");
}
