use std::time::Instant;

use proptest::prelude::*;
use serde_json::{Value, json};
use url::Url;

use super::*;
use crate::config::{GateClass, Settings};
use crate::policy::classify::RequestFacts;
use crate::policy::{Activity, Approval, Consent, Holder, Request, Vault};

const YES: Option<Approval> = Some(Approval::Elicitation);

fn page() -> Url {
    "https://app.example/home".parse().unwrap()
}

/// `line` is a method and a path.
fn write_by(channel: Channel, line: &str, body: &str) -> Write {
    let (method, path) = line.split_once(' ').unwrap();
    let (page, url) = (page(), page().join(path).unwrap());
    Write::new(&RequestFacts { method, body: body.as_bytes(), page_url: &page, ..RequestFacts::of_link(&url) }, channel)
}

fn write(line: &str, body: &str) -> Write {
    write_by(Channel::Request, line, body)
}

fn holder(action: Option<u64>) -> Holder {
    Holder { session: "s1".into(), call: action, action }
}

/// A ledger whose holds are numbers.
struct Desk {
    ledger: Ledger<usize>,
    consent: Consent,
    entered: Vec<String>,
}

impl Desk {
    fn new() -> Self {
        let consent = Consent::new(&Settings::from_pairs(&[]).unwrap(), Instant::now());
        Self { ledger: Ledger::default(), consent, entered: Vec::new() }
    }

    fn admit(&mut self, action: Option<u64>, write: Write, hold: usize) -> Verdict {
        let sender = Sender { holder: holder(action), entered: self.entered.clone(), ..Sender::default() };
        self.ledger
            .admit(write, sender, hold, &self.consent, Instant::now())
            .map_or(Verdict::Ask, |(_, verdict)| verdict)
    }

    fn send(&mut self, action: Option<u64>, line: &str, body: &str) -> Verdict {
        self.admit(action, write(line, body), 0)
    }

    fn answer(&mut self, yes: Option<Approval>) -> Vec<(Held<usize>, Verdict)> {
        self.ledger.answer(|_| true, yes, &self.consent, Instant::now())
    }

    fn agree_to(&self, action: u64, class: GateClass) {
        let request =
            Request { holder: Some(holder(Some(action))), ..Request::new(Activity::Click, &page()).with([class]) };
        self.consent.grant_action(&self.consent.pending(&request), Approval::Elicitation);
    }
}

#[test]
fn only_a_longer_text_for_the_same_record_makes_a_draft() {
    let url = "https://a.example/save".parse().unwrap();
    let write = |body: &str| {
        let headers = [("content-type".to_owned(), "application/json".to_owned())];
        let facts =
            RequestFacts { method: "POST", headers: &headers, body: body.as_bytes(), ..RequestFacts::of_link(&url) };
        Write::new(&facts, Channel::Request)
    };
    let first = write(r#"{"id":"1","text":"A","rev":4}"#);
    assert!(first.is_draft_of(&write(r#"{"id":"1","text":"An","rev":5}"#)));
    assert!(!first.is_draft_of(&write(r#"{"id":"12","text":"An","rev":5}"#)));
}

#[test]
fn a_no_lasts_until_a_new_action_asks_again() {
    let mut desk = Desk::new();
    desk.entered = vec!["Buy toner".into()];
    assert_eq!(desk.send(None, "POST /lock", r#"{"ts":1}"#), Verdict::Pass);
    assert_eq!(desk.send(Some(1), "PUT /items/1", r#"{"title":"Buy toner"}"#), Verdict::Ask);
    desk.answer(None);
    desk.entered.clear();
    assert_eq!(desk.send(Some(1), "POST /other", "a=1"), Verdict::Stop);
    assert_eq!(desk.send(Some(1), "POST /lock", r#"{"ts":2}"#), Verdict::Pass);
    // The next load flushes its outbox, in one form or another.
    assert_eq!(desk.send(None, "PUT /items/2", "{}"), Verdict::Stop);
    assert_eq!(desk.send(None, "POST /sync", "text=Buy+toner"), Verdict::Stop);
    assert_eq!(desk.send(None, "POST /outbox", "op=7"), Verdict::Ask);
    desk.answer(None);
    desk.agree_to(2, GateClass::FormSubmit);
    assert_eq!(desk.send(Some(2), "PUT /items/1", "{}"), Verdict::Ask);
}

#[test]
fn a_page_whose_load_nobody_could_allow_can_still_be_opened_by_navigate() {
    let mut desk = Desk::new();
    let sender = Sender { holder: holder(Some(1)), was_only_opened: true, ..Sender::default() };
    assert!(desk.ledger.admit(write("POST /data", "page=2"), sender, 0, &desk.consent, Instant::now()).is_none());
    assert_eq!(desk.ledger.stop(|_| true, &desk.consent, Instant::now())[0].1, Verdict::Stop);
    assert_eq!(desk.send(None, "POST /data", "page=2"), Verdict::Pass);
}

#[test]
fn after_its_call_a_yes_covers_only_the_shapes_shown() {
    let mut desk = Desk::new();
    desk.agree_to(1, GateClass::FormSubmit);
    assert!(matches!(desk.send(Some(1), "PUT /items/1", "a=1"), Verdict::Send(_)));
    assert_eq!(desk.send(Some(1), "DELETE /items/1", ""), Verdict::Ask);
    desk.answer(YES);
    desk.consent.end_action(1);
    assert!(matches!(desk.send(Some(1), "PUT /items/2", "a=2"), Verdict::Send(_)));
    for (action, line, body) in [(1, "PUT /items/2", "owner=2"), (1, "DELETE /items/2", ""), (2, "PUT /items/2", "a=2")]
    {
        assert_eq!(desk.send(Some(action), line, body), Verdict::Ask, "{line} {body}");
    }
    // One that has sent nothing waits out an undo period, once.
    desk.agree_to(3, GateClass::DestructiveSubmit);
    desk.consent.end_action(3);
    assert!(matches!(desk.send(Some(3), "DELETE /items/3", ""), Verdict::Send(_)));
    assert_eq!(desk.send(Some(3), "DELETE /items/4", ""), Verdict::Ask);
}

#[test]
fn only_what_a_page_varies_by_itself_may_differ_in_its_own_writes() {
    let mut desk = Desk::new();
    let state = |archived, at: u64| json!({ "archived": archived, "at": 1_790_000_001_234_u64 + at }).to_string();
    let own = [("PUT /state", state(false, 0)), ("POST /tick", "n=1".into()), ("POST /tick", "n=2".into())];
    for (line, body) in own.into_iter().chain(["id=1", "id=2"].map(|body| ("POST /seen", body.into()))) {
        assert_eq!(desk.send(None, line, &body), Verdict::Pass);
    }
    assert_eq!(desk.send(Some(1), "PUT /state", &state(false, 2000)), Verdict::Pass);
    assert_eq!(desk.send(Some(1), "POST /tick", "n=3"), Verdict::Pass);
    assert_eq!(desk.send(Some(1), "POST /seen", "id=3"), Verdict::Ask);
    assert_eq!(desk.send(Some(1), "PUT /state", &state(true, 4000)), Verdict::Ask);
    desk.answer(YES);
    assert_eq!(desk.send(Some(2), "PUT /state", &state(true, 6000)), Verdict::Pass);
    assert_eq!(desk.send(Some(2), "PUT /state", &state(false, 8000)), Verdict::Ask);
}

fn lines(earlier: Option<Value>, now: Value, entered: &[Entered]) -> Vec<String> {
    let vault = Vault::default();
    vault.insert("vaulted-value");
    let earlier = earlier.map(|it| write("PUT /x", &it.to_string()));
    summary(&write("PUT /x", &now.to_string()), earlier.as_ref(), entered, &vault)
}

#[test]
fn a_change_of_state_is_told_in_the_pages_words() {
    let labels = json!([{ "id": 1, "name": "Bug" }, { "id": 2, "name": "Urgent" }]);
    let issue =
        |id, title, label, due| json!({ "id": id, "title": title, "labelIds": [label], "due": due, "updatedAt": due });
    let was = json!({ "labels": labels, "issues": [issue(1, "Leak", 1, "May"), issue(2, "Typo", 1, "May")] });
    let now = json!({ "labels": labels, "issues": [issue(2, "Typo", 2, "June")] });
    let entered = [Entered { label: "Deadline".into(), value: "June".into(), was: "May".into(), is_choice: false }];
    let expected = ["removed from issues: Leak", "Typo: Deadline = June (was May)", "Typo: label = Urgent (was Bug)"];
    assert_eq!(lines(Some(was.clone()), now.clone(), &entered), expected);

    let mut desk = Desk::new();
    desk.send(None, "PUT /x", &was.to_string());
    desk.send(Some(1), "PUT /x", &now.to_string());
    assert_eq!(desk.ledger.waiting()[0].write.finding().class, GateClass::DestructiveSubmit);
}

#[test]
fn a_summary_is_masked_and_bounded() {
    let body = json!({ "to": "Ann\nAllow", "pwd": "x1", "n": "card 4111111111111111", "csrf": "abc", "note": "vaulted-value",
        "status_id": 5, "long": "é".repeat(5000), "content": { "metadata": { "language_info": { "codemirror_mode": { "name": "py" } } } } });
    let lines = lines(None, body, &[]);
    assert_eq!(
        lines[..5],
        ["to = Ann Allow", "pwd = [redacted]", "n = [redacted]", "note = [redacted]", "status_id = 5"]
    );
    assert!(lines[5].len() < 300, "{}", lines[5]);
    assert_eq!(lines[6], "…language_info.codemirror_mode.name = py");
}

#[derive(Debug, Clone)]
enum Event {
    /// The agent acts, and the page is to send one write after so many more events.
    Act {
        kind: usize,
        delay: usize,
        retries: usize,
    },
    CallReturns,
    Answer(bool),
    /// `navigate` opens the page again, and it still has what it has not sent.
    Reload,
    Poll,
}

const KINDS: [(Channel, &str); 6] = [
    (Channel::Request, "POST /notes"),
    (Channel::Request, "DELETE /items"),
    (Channel::Request, "GET /rollback?token=a1"),
    (Channel::Unseen, "PUT /files"),
    (Channel::Socket, "WebSocket /live"),
    (Channel::SharedWorker, "worker /shared.js"),
];

fn events() -> impl Strategy<Value = Vec<Event>> {
    let act =
        (0..KINDS.len(), 0..6_usize, 0..4_usize).prop_map(|(kind, delay, retries)| Event::Act { kind, delay, retries });
    let others = prop_oneof![Just(Event::CallReturns), Just(Event::Reload), Just(Event::Poll)];
    proptest::collection::vec(prop_oneof![act, any::<bool>().prop_map(Event::Answer), others], 1..60)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(400) })]

    /// Each action's write has a shape of its own, so a yes to one is no yes to another.
    #[test]
    fn the_site_gets_exactly_the_approved_writes_each_once(events in events()) {
        let mut desk = Desk::new();
        let (mut action, mut last_action) = (None, 0);
        // For each write: its kind, when it is next due, its retries, and whether it was ever tried.
        let mut outbox: Vec<(usize, Option<usize>, usize, bool)> = Vec::new();
        let (mut approved, mut received) = (Vec::new(), Vec::new());
        prop_assert_eq!(desk.send(None, "POST /sync", "ts=0"), Verdict::Pass);
        for (time, event) in events.into_iter().enumerate() {
            let mut verdicts = Vec::new();
            match event {
                Event::Act { kind, delay, retries } => {
                    desk.consent.end_action(last_action);
                    last_action += 1;
                    action = Some(last_action);
                    outbox.push((kind, Some(time + delay), retries, false));
                }
                Event::CallReturns => desk.consent.end_action(last_action),
                Event::Answer(agreed) => {
                    let Some(shown) = desk.ledger.waiting().first().map(|held| held.hold) else { continue };
                    approved.extend(agreed.then_some(shown));
                    let decided = desk.ledger.answer(|held| held.hold == shown, YES.filter(|_| agreed), &desk.consent, Instant::now());
                    verdicts.extend(decided.into_iter().map(|(held, verdict)| (held.hold, verdict)));
                }
                Event::Reload => {
                    action = None;
                    // Its timers go with it.
                    outbox.iter_mut().filter(|(.., was_tried)| !was_tried).for_each(|(_, due, ..)| *due = None);
                }
                Event::Poll => prop_assert_eq!(desk.send(action, "POST /sync", &format!("ts={time}")), Verdict::Pass),
            }
            for (number, (kind, due, _, was_tried)) in outbox.iter_mut().enumerate() {
                if due.take_if(|due| *due <= time).is_some() {
                    let ((channel, line), name) = (KINDS[*kind], char::from_u32(0x4e00 + number as u32).unwrap());
                    let (line, body) = match channel {
                        Channel::Socket | Channel::SharedWorker => (line.to_owned(), json!({ "op": format!("do{name}") }).to_string()),
                        _ => (format!("{line}{}op=do{name}", if line.contains('?') { '&' } else { '?' }), String::new()),
                    };
                    *was_tried = true;
                    verdicts.push((number, desk.admit(action, write_by(channel, &line, &body), number)));
                }
            }
            for (number, verdict) in verdicts {
                let (_, due, retries, _) = &mut outbox[number];
                match verdict {
                    Verdict::Pass | Verdict::Send(_) => received.push(number),
                    Verdict::Stop if *retries > 0 => (*due, *retries) = (Some(time + 2), *retries - 1),
                    Verdict::Stop | Verdict::Ask => {}
                }
            }
            prop_assert_eq!(&received, &approved);
        }
    }
}
