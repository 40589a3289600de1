//! Generates the reader's side of the constants and types that it shares with Rust, and fails when that is stale.

use std::fmt::Display;

use serde_json::json;
use ts_rs::{Config, TS};

use super::bridge::Identity;
use super::page::capture::{Areas, Rect};
use super::page::input::Point;
use super::reader::extraction::VisibleHtml;
use super::reader::fields::{Commit, FieldContent};
use super::reader::files::FileInput;
use super::reader::inspection::{Styles, Timing, Vitals};
use super::reader::reading::{Matches, PageActivity, Poll, Scroll, Scrolled};
use super::reader::scripts::{Audit, Evaluated, JobOutcome, Place, Violation};
use super::reader::selecting::{Mirror, Tested};
use super::reader::targeting::{Caret, DropPoint, ElementFacts, InputKind, Prepared, Problem, SelectOption};
use super::wire::injected::{
    BLOCKED_POPUP_MARK, HOLDING_MARK, INPUT_MARK, ISOLATED_MARK, MESSAGES_MARK, SECRETS_MARK, THROWN_MARK, WORKERS_MARK,
};
use crate::model::packed::{Has, Packed, RISE_SHIFT, SEPARATOR};
use crate::model::{Extra, Flags, HoverSwap, Kind, Metadata, Relation, ScrollPosition, Snapshot};
use crate::policy::classify::{FieldFacts, FormFacts};

const PATH: &str = "driver-js/src/shared/bindings.ts";
const HEADER: &str =
    "// Generated from the Rust types. To update: PORTHOLE_BLESS=1 cargo test --lib bindings && npm run build\n";

fn constant(name: &str, value: impl serde::Serialize) -> String {
    format!("export const {name} = {};\n", json!(value))
}

fn numbers(name: &str, members: impl Iterator<Item = (String, impl Display)>) -> String {
    let lines: String = members.map(|(member, value)| format!("  {member}: {value},\n")).collect();
    format!("export const {name} = {{\n{lines}}} as const;\n")
}

fn bits<F: bitflags::Flags<Bits = u32>>(name: &str) -> String {
    let pascal_case =
        |name: &str| name.split('_').map(|word| word[..1].to_owned() + &word[1..].to_lowercase()).collect();
    numbers(name, F::FLAGS.iter().map(|flag| (pascal_case(flag.name()), flag.value().bits())))
}

fn declaration<T: TS>() -> String {
    // Answers are JSON, which has no bigint.
    let config = Config::new().with_large_int("number");
    let text = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&config));
    text.lines().map(|line| line.trim_end().to_owned() + "\n").collect()
}

fn bindings() -> String {
    let kinds = (0..).map_while(|number| Some((format!("{:?}", Kind::try_from(number).ok()?), number)));
    [
        HEADER.to_owned(),
        numbers("Kind", kinds),
        bits::<Flags>("Flag"),
        bits::<Has>("Has"),
        constant("RISE_SHIFT", RISE_SHIFT),
        constant("SEPARATOR", SEPARATOR).replace('\x7f', r"\x7f"),
        constant("BLOCKED_POPUP_MARK", BLOCKED_POPUP_MARK),
        constant("ISOLATED_MARK", ISOLATED_MARK),
        constant("INPUT_MARK", INPUT_MARK),
        constant("HOLDING_MARK", HOLDING_MARK),
        constant("MESSAGES_MARK", MESSAGES_MARK),
        constant("WORKERS_MARK", WORKERS_MARK),
        constant("SECRETS_MARK", SECRETS_MARK),
        constant("THROWN_MARK", THROWN_MARK),
        declaration::<Snapshot>(),
        declaration::<HoverSwap>(),
        declaration::<Packed>(),
        declaration::<Extra>(),
        declaration::<ScrollPosition>(),
        declaration::<Scroll>(),
        declaration::<Scrolled>(),
        declaration::<super::Sweep>(),
        declaration::<super::reader::sweeping::Drawing>(),
        declaration::<super::SweepFrame>(),
        declaration::<super::Placement>(),
        declaration::<super::Pin>(),
        declaration::<Matches>(),
        declaration::<Tested>(),
        declaration::<Mirror>(),
        declaration::<PageActivity>(),
        declaration::<Poll>(),
        declaration::<InputKind>(),
        declaration::<Caret>(),
        declaration::<Commit>(),
        declaration::<FieldContent>(),
        declaration::<Prepared>(),
        declaration::<DropPoint>(),
        declaration::<Problem>(),
        declaration::<Point>(),
        declaration::<ElementFacts>(),
        declaration::<FormFacts>(),
        declaration::<FieldFacts>(),
        declaration::<SelectOption>(),
        declaration::<Identity>(),
        declaration::<Metadata>(),
        declaration::<Relation>(),
        declaration::<VisibleHtml>(),
        declaration::<Areas>(),
        declaration::<Styles>(),
        declaration::<Vitals>(),
        declaration::<Timing>(),
        declaration::<Rect>(),
        declaration::<FileInput>(),
        declaration::<Audit>(),
        declaration::<Violation>(),
        declaration::<Place>(),
        declaration::<Evaluated>(),
        declaration::<JobOutcome<()>>(),
    ]
    .join("\n")
}

#[test]
fn the_readers_bindings_are_current() {
    if std::env::var_os("PORTHOLE_BLESS").is_some() {
        std::fs::write(PATH, bindings()).unwrap();
    }
    let held = std::fs::read_to_string(PATH).unwrap().replace("\r\n", "\n");
    assert!(held == bindings(), "{PATH} is stale: run PORTHOLE_BLESS=1 cargo test --lib bindings && npm run build");
}
