//! What a page shows of an action's stakes beyond its form: an order's items, a bulk change's rows, a message's files.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::GateClass;
use crate::model::{Flags, Kind, NodeIx, Snapshot};
use crate::session::Tab;

const MAX_ROWS: usize = 40;
const LONGEST_ROW: usize = 100;

/// `classes` are those that the action is asked about as.
pub(super) fn stakes(tab: &Tab, classes: &[GateClass]) -> Vec<String> {
    let mut lines = Vec::new();
    let attached = tab.document().attached.clone();
    if !attached.is_empty() {
        lines.push(format!("attached: {}", attached.join(", ")));
    }
    let Some(reading) = tab.latest_reading() else { return lines };
    if classes.contains(&GateClass::PaymentForm) {
        lines.extend(order(&reading.snapshot));
    }
    lines.extend(selected_rows(&reading.snapshot));
    lines
}

/// The lines that name a price, with the totals first.
fn order(snapshot: &Snapshot) -> Vec<String> {
    static PRICE: LazyLock<Regex> = LazyLock::new(|| {
        let currency = r"(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|CAD|AUD|SEK|NOK|DKK|kr|zł)\b)";
        Regex::new(&format!(r"{currency}\s?\d|\d\s?{currency}")).expect("a valid pattern")
    });
    static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)total|due|summe|gesamt|totaal|razem|итого|合計|合计|총").expect("a valid pattern")
    });
    let is_price = |&ix: &NodeIx| snapshot[ix].kind == Kind::Text && PRICE.is_match(&snapshot[ix].name);
    let is_aside =
        |ix: NodeIx| snapshot.enclosing(ix, |above| matches!(&*above.role, "navigation" | "contentinfo")).is_some();
    // A price that stands alone belongs to the words around it.
    let line_of = |ix: NodeIx| {
        let text = |part: NodeIx| words(snapshot, part);
        let has_words = |line: &String| line.chars().filter(|c| c.is_alphabetic()).count() > 3;
        let record = snapshot.enclosing(ix, |above| above.is_record()).map(text);
        record.or_else(|| std::iter::once(ix).chain(snapshot.ancestors(ix).take(2)).map(text).find(has_words))
    };
    let mut lines: Vec<String> =
        snapshot.all().filter(is_price).filter(|&ix| !is_aside(ix)).filter_map(line_of).collect();
    lines.dedup();
    lines.sort_by_key(|line| !TOTAL.is_match(line));
    if !lines.first().is_some_and(|line| TOTAL.is_match(line)) {
        lines.splice(..0, sum(&lines).map(|sum| format!("(no total is shown; these prices add up to {sum})")));
    }
    lines.truncate(MAX_ROWS);
    lines
}

/// Only of several lines that each have one plain price, all in one currency.
fn sum(lines: &[String]) -> Option<String> {
    static PLAIN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\D*(\p{Sc})(\d{1,9})\.(\d\d)\D*$").expect("a valid pattern"));
    let prices: Vec<_> = lines.iter().map(|line| PLAIN.captures(line)).collect::<Option<_>>()?;
    let currency = &prices.get(1)?[1];
    let cents =
        prices.iter().map(|it| format!("{}{}", &it[2], &it[3]).parse::<u64>().ok().filter(|_| it[1] == *currency));
    cents.sum::<Option<u64>>().map(|cents| format!("{currency}{}.{:02}", cents / 100, cents % 100))
}

/// The rows that are ticked by a box at their start, or marked as selected.
fn selected_rows(snapshot: &Snapshot) -> Option<String> {
    let is_selected = |&row: &NodeIx| {
        let first = || snapshot.inside(row).find(|&ix| matches!(snapshot[ix].kind, Kind::Control | Kind::Text));
        let is_ticked = |ix: NodeIx| &*snapshot[ix].role == "checkbox" && snapshot[ix].has(Flags::CHECKED);
        snapshot[row].kind == Kind::Row
            && !snapshot.inside(row).any(|ix| snapshot[ix].has(Flags::HEADER))
            // A filter's row has a box too.
            && !snapshot.inside(row).any(|ix| &*snapshot[ix].role == "combobox")
            && (snapshot[row].has(Flags::SELECTED) || first().is_some_and(is_ticked))
    };
    let rows: Vec<NodeIx> = snapshot.all().filter(is_selected).collect();
    let room = (280 / rows.len().max(1)).clamp(25, LONGEST_ROW);
    let names: Vec<_> = rows
        .iter()
        .take(MAX_ROWS)
        .map(|&row| crate::model::text::clip(&words(snapshot, row), room).into_owned())
        .collect();
    (!rows.is_empty())
        .then(|| format!("{} selected: {}", crate::model::text::counted(rows.len(), "row"), names.join("; ")))
}

/// Without its buttons' labels.
fn words(snapshot: &Snapshot, part: NodeIx) -> String {
    let in_button =
        |ix: NodeIx| std::iter::once(ix).chain(snapshot.parent(ix)).any(|it| &*snapshot[it].role == "button");
    let pieces = snapshot.span(part).filter(|&ix| !in_button(ix)).take(200).map(|ix| match &snapshot[ix] {
        node if node.is_field() => node.value.as_deref().filter(|_| !node.is_checkable()).unwrap_or_default(),
        node if node.kind == Kind::Text || node.is_link() && snapshot.inside(ix).is_empty() => node.name.trim(),
        _ => "",
    });
    let line = pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ");
    crate::model::text::clip(&line, LONGEST_ROW).into_owned()
}
