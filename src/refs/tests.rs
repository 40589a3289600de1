use std::sync::Arc;

use parking_lot::Mutex;
use proptest::prelude::*;

use super::context::Surroundings;
use super::*;
use crate::model::sample::{Draft, seeded};
use crate::model::{Kind, Snapshot};

#[derive(Debug, Clone, Copy)]
enum Shape {
    Table,
    Cards,
    Flat,
    Inputs,
}

#[derive(Debug, Clone, Copy)]
enum Naming {
    Words,
    Numbers,
    Pairs,
}

/// How a framework maps records to DOM nodes when it draws again.
#[derive(Debug, Clone, Copy)]
enum Nodes {
    Keyed,
    ByIndex,
    Rebuilt,
}

fn label(record: usize, naming: Naming) -> [String; 2] {
    const WORDS: [&str; 12] = ["Ann", "Ann Lee", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kim"];
    match naming {
        Naming::Words => [WORDS[record].to_owned(), "active".to_owned()],
        Naming::Numbers => [format!("Server {}", record * 5 + 1), "active".to_owned()],
        Naming::Pairs => [WORDS[record % 4].to_owned(), WORDS[4 + record / 4].to_owned()],
    }
}

/// The page, and each record's button.
fn draw(records: &[usize], (shape, naming): (Shape, Naming), nodes: Nodes, round: usize) -> (Snapshot, Vec<usize>) {
    let mut draft = Draft::default();
    draft.add(0, Kind::Region, "main", "").add(1, Kind::Heading, "heading", "People").add(2, Kind::Text, "", "People");
    draft.add(1, if matches!(shape, Shape::Table) { Kind::Table } else { Kind::Block }, "", "");
    let mut buttons = Vec::new();
    for (place, &record) in records.iter().enumerate() {
        draft.next_id = 100
            * (1 + match nodes {
                Nodes::Keyed => record,
                Nodes::ByIndex => place,
                Nodes::Rebuilt => place + 20 * round,
            }) as u32;
        let [first, second] = label(record, naming);
        let age = format!("{}s ago", round * 7 + record);
        match shape {
            Shape::Table => {
                draft.add(2, Kind::Row, "", "");
                for text in [(place + 1).to_string(), first, second, age] {
                    draft.add(3, Kind::Cell, "", "").add(4, Kind::Text, "", &text);
                }
            }
            Shape::Cards => {
                draft.add(2, Kind::Block, "", "").add(3, Kind::Block, "", "").add(4, Kind::Text, "", &first);
                draft.add(3, Kind::Text, "", &format!("{second} {age}"));
            }
            Shape::Flat => _ = draft.add(2, Kind::Text, "", &format!("{first} {second} {age}")),
            Shape::Inputs => {
                draft.add(2, Kind::Item, "", "").add(3, Kind::Control, "textbox", "Name").last().value =
                    Some(format!("{first} {second}").into())
            }
        }
        buttons.push(draft.nodes.len());
        draft.add(if matches!(shape, Shape::Flat) { 2 } else { 3 }, Kind::Control, "button", "Open");
    }
    (draft.finish(), buttons)
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_ref_never_hits_another_record(
        shape in prop::sample::select(&[Shape::Table, Shape::Cards, Shape::Flat, Shape::Inputs][..]),
        naming in prop::sample::select(&[Naming::Words, Naming::Numbers, Naming::Pairs][..]),
        nodes in prop::sample::select(&[Nodes::Keyed, Nodes::ByIndex, Nodes::Rebuilt][..]),
        rounds in prop::collection::vec(prop::sample::subsequence((0..12).collect::<Vec<usize>>(), 2..7).prop_shuffle(), 2..5),
        last_alone in any::<bool>(),
    ) {
        let table = Arc::new(Mutex::new(RefTable::new(Arc::default())));
        let mut given = Vec::new();
        for (round, records) in rounds.iter().enumerate() {
            let records = if last_alone && round + 1 == rounds.len() { &records[..1] } else { records };
            let (snapshot, buttons) = draw(records, (shape, naming), nodes, round);
            let refs = Refs::new(table.clone(), &snapshot);
            for &(handle, record) in &given {
                let own = records.iter().position(|other| *other == record).map(|place| buttons[place]);
                prop_assert_eq!(refs.resolve(&snapshot, handle).ok(), own, "{:?} in round {}", refs.anchor_of(handle).map(|anchor| anchor.to_string()), round);
            }
            given.extend(records.iter().zip(&buttons).map(|(&record, &button)| (refs.name(&snapshot, button), record)));
        }
    }
}

#[test]
fn an_anchor_finds_its_element_after_being_stored() {
    let look = (Shape::Table, Naming::Numbers);
    let (snapshot, buttons) = draw(&[0, 1, 2], look, Nodes::Keyed, 0);
    let stored = serde_json::to_string(&Anchor::of(&snapshot, &Surroundings::default(), buttons[1], false)).unwrap();
    assert_eq!(stored, r#"{"role":"button","name":"Open","row":["{}","Server 6","active","{}"],"by_first":true}"#);
    let anchor: Anchor = serde_json::from_str(&stored).unwrap();
    let (snapshot, buttons) = draw(&[3, 2, 0, 1], look, Nodes::Rebuilt, 5);
    assert_eq!(anchor.find(&snapshot, &Surroundings::default()), Ok(buttons[3]));
    let (snapshot, buttons) = draw(&[2, 1, 0], (Shape::Flat, Naming::Numbers), Nodes::Rebuilt, 5);
    assert_eq!(anchor.find(&snapshot, &Surroundings::default()), Ok(buttons[1]));
    let (snapshot, _) = draw(&[0, 2], look, Nodes::Rebuilt, 5);
    assert_eq!(anchor.find(&snapshot, &Surroundings::default()), Err(Miss::Gone));
}

fn buttons(names: &[impl AsRef<str>]) -> Snapshot {
    let mut draft = Draft::default();
    draft.add(0, Kind::Region, "main", "").add(1, Kind::Text, "", "Alarm");
    for name in names {
        draft.add(1, Kind::Control, "button", name.as_ref());
    }
    draft.finish()
}

#[test]
fn refs_that_are_long_gone_are_forgotten_and_an_older_one_that_stays_is_not() {
    let table = Arc::new(Mutex::new(RefTable::new(Arc::default())));
    let show = |round: usize| {
        let word = |number: usize| number.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>();
        let names: Vec<String> = (round * 100..round * 100 + 100).map(word).collect();
        let snapshot = buttons(&[vec!["Save".to_owned()], names].concat());
        let refs = Refs::new(table.clone(), &snapshot);
        refs.carry_over(&snapshot);
        let handles: Vec<_> = (2..snapshot.nodes.len()).map(|ix| refs.name(&snapshot, ix)).collect();
        (snapshot, refs, handles)
    };
    let given: Vec<_> = (0..50).map(|round| show(round).2).collect();
    let (snapshot, refs, _) = show(30);
    assert_eq!(refs.resolve(&snapshot, given[0][0]), Ok(2));
    assert_eq!(refs.resolve(&snapshot, given[30][1]), Ok(3));
    assert!(refs.anchor_of(given[0][1]).is_none() && refs.resolve(&snapshot, given[0][1]).is_err());
}

fn any_name() -> impl Strategy<Value = String> {
    let pieces = [
        "Snooze", "10", "7", "m", "h", "minutes", " ago", "just now", "1:22:33", " pm", "%", "$", "#", ".", ",", "é",
        "日", "…", "+", " ", " ", " ",
    ];
    (prop::sample::select(vec![0, 0, 0, 38, 60]), prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..7))
        .prop_map(|(words, pieces)| ("word ".repeat(words) + &pieces.concat()).trim().to_owned())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn on_an_unchanged_page_a_ref_holds_whatever_its_name(names in prop::collection::vec(any_name(), 1..4)) {
        let snapshot = buttons(&names);
        let refs = Refs::new(Arc::new(Mutex::new(RefTable::new(Arc::default()))), &snapshot);
        for ix in 2..names.len() + 2 {
            prop_assert_eq!(refs.resolve(&snapshot, refs.name(&snapshot, ix)), Ok(ix));
        }
    }
}

#[test]
fn a_stored_anchor_lets_a_time_run_on_but_keeps_one_that_tells_twins_apart() {
    let find = |before: &[&str], ix, after: &[&str]| {
        let stored = serde_json::to_string(&Anchor::of(&buttons(before), &Surroundings::default(), ix, false)).unwrap();
        serde_json::from_str::<Anchor>(&stored).unwrap().find(&buttons(after), &Surroundings::default())
    };
    assert_eq!(find(&["Edited 59 seconds ago"], 2, &["Save", "Edited a minute ago"]), Ok(3));
    assert_eq!(find(&["Snooze 10m", "Snooze 1h"], 3, &["Snooze 10m", "Snooze 5m", "Snooze 1h"]), Ok(4));
    assert_eq!(find(&["Snooze 10m", "Snooze 1h"], 2, &["Snooze 1h"]), Err(Miss::Gone));
    assert_eq!(find(&["1h", "24h", "30m"], 3, &["1h", "30m", "24h"]), Ok(4));
}
