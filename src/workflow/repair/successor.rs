//! Which control a target that is gone has become, for `--repair`. It proposes none unless one stands out.

use serde_json::{Map, Value, json};

use crate::model::text::{fold, shape};
use crate::model::{Kind, Location, NodeIx};
use crate::refs::{Anchor, Phrase, has_role, removes};
use crate::session::Reading;
use crate::workflow::file::{ENTRY_KEYS, Step};

const PRESSED: [&str; 4] = ["button", "link", "menuitem", "tab"];
/// A renamed Save is none of these.
const BACKING_OUT: [&str; 8] = ["cancel", "close", "back", "reset", "dismiss", "clear", "undo", "no"];
const LEAST_LIKENESS: f64 = 0.5;
/// By how much the likest name must beat the next.
const LEAD: f64 = 0.15;
const MAX_CONTROLS: usize = 3000;

/// The target with this anchor in place of what named it. A field keeps what goes into it.
pub fn anchored(target: &Value, anchor: Value) -> Value {
    let entry = target.as_object().into_iter().flatten().filter(|(key, _)| ENTRY_KEYS.contains(&key.as_str()));
    let entry = entry.map(|(key, value)| (key.clone(), value.clone()));
    [("anchor".to_owned(), anchor)].into_iter().chain(entry).collect::<Map<_, _>>().into()
}

/// `steps[index]` is the step whose target it is.
pub fn find(reading: &Reading, target: &Value, steps: &[Step], index: usize) -> Option<Anchor> {
    let (snapshot, old) = (&reading.snapshot, as_anchor(target)?);
    let is_field = steps[index].is("fill_form") || steps[index].is("type_text");
    let found = |target: &Value| {
        let described = || {
            let location = Location::parse(target).ok().filter(|it| it.anchor.is_none() && !it.needs_query())?;
            let all = crate::refs::candidates(snapshot, &location, snapshot.all(), None, crate::refs::Purpose::Press);
            <[NodeIx; 1]>::try_from(all).ok().map(|[only]| only)
        };
        described().or_else(|| as_anchor(target)?.find(snapshot, &reading.refs.surroundings).ok())
    };
    // What another target of the flow names has not been renamed.
    let taken: Vec<NodeIx> = steps.iter().flat_map(Step::targets).filter_map(|other| found(&other)).collect();
    let name = |ix: NodeIx| snapshot.identity_name(ix);
    let backs_out = |name: &str| shape(name).split(' ').any(|word| BACKING_OUT.contains(&word));
    let old_name = String::from(old.name.clone());
    let could_be = |&ix: &NodeIx| {
        let node = &snapshot[ix];
        let is_like = match () {
            () if old.role.is_empty() => node.is_field() == is_field,
            () => has_role(node, &old.role) || [&*old.role, &*node.role].iter().all(|role| PRESSED.contains(role)),
        };
        node.kind == Kind::Control
            && is_like
            && !taken.contains(&ix)
            && removes(&Phrase::from(name(ix).to_owned())) == removes(&old.name)
            && backs_out(name(ix)) == backs_out(&old_name)
    };
    // Another row's control is never this one, however like it is.
    let is_in_row = |&ix: &NodeIx| {
        if old.row.is_empty() {
            return true;
        }
        let own = reading.refs.anchor(snapshot, ix);
        let renamed = Anchor { row: old.row.clone(), details: old.details.clone(), by_first: old.by_first, ..own };
        renamed.find(snapshot, &reading.refs.surroundings) == Ok(ix)
    };
    let mut rivals: Vec<NodeIx> = snapshot.all().filter(could_be).take(MAX_CONTROLS).filter(is_in_row).collect();
    let is_in_modal = |&ix: &NodeIx| snapshot.enclosing(ix, |above| above.has(crate::model::Flags::MODAL)).is_some();
    if rivals.iter().any(is_in_modal) {
        rivals.retain(is_in_modal);
    }
    // It has moved, or a link has become a button.
    let is_namesake = |ix: &NodeIx| fold(name(*ix)) == fold(&old_name);
    if rivals.iter().any(is_namesake) {
        rivals.retain(is_namesake);
    } else {
        // A control with no name is an icon, and no new wording.
        rivals
            .retain(|&ix| !snapshot[ix].name.is_empty() && (old.role.is_empty() || has_role(&snapshot[ix], &old.role)));
    }
    let nearby = steps[index.saturating_sub(1)..=index].iter().rev().flat_map(Step::targets);
    // A dialog's buttons often stand outside its form.
    let around =
        |ix| snapshot.enclosing(ix, |above| above.is_dialog()).or(snapshot.enclosing(ix, |above| above.is_form()));
    let form = nearby.filter_map(|other| found(&other)).find_map(around);
    let in_form: Vec<NodeIx> =
        rivals.iter().copied().filter(|ix| form.is_some_and(|it| snapshot.span(it).contains(ix))).collect();
    let rivals = if in_form.is_empty() { rivals } else { in_form };
    let mut scored: Vec<(f64, NodeIx)> = rivals.iter().map(|&ix| (likeness(&old_name, name(ix)), ix)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let successor = match scored[..] {
        // Whatever its name: it is the only one of its role in its row, in the form that is being filled, or on the page.
        [(_, only)] => only,
        [(best, ix), (next, _), ..] if best >= LEAST_LIKENESS && best - next >= LEAD => ix,
        _ => return None,
    };
    Some(reading.refs.anchor(snapshot, successor)).filter(|anchor| !anchor.indistinct)
}

/// A description is as an anchor with no row. One that is narrowed, or a selector, cannot be repaired.
fn as_anchor(target: &Value) -> Option<Anchor> {
    let Location { anchor, role, name, label, text, within: None, nth: None, .. } = Location::parse(target).ok()?
    else {
        return None;
    };
    let described = || Some(json!({ "role": role.unwrap_or_default(), "name": name.or(label).or(text)? }));
    serde_json::from_value(anchor.or_else(described)?).ok()
}

/// From 0 to 1. "Save" and "Save changes" are alike, and "Order 12" and "Order 13" are two things.
fn likeness(old: &str, new: &str) -> f64 {
    let numbers = |name: &str| -> Vec<String> {
        name.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).map(str::to_owned).collect()
    };
    if !numbers(old).iter().all(|number| numbers(new).contains(number)) {
        return 0.0;
    }
    let (old, new) = (shape(&fold(old)), shape(&fold(new)));
    let holds = |long: &str, short: &str| !short.is_empty() && format!(" {long} ").contains(&format!(" {short} "));
    let dice = strsim::sorensen_dice(&old, &new);
    if holds(&old, &new) || holds(&new, &old) { LEAST_LIKENESS + dice / 2.0 } else { dice }
}
