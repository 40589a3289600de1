//! Finds the nodes that a described location fits.

use std::ops::Range;

use crate::model::text::fold;
use crate::model::{Kind, Location, Node, NodeIx, Snapshot};

/// What the caller wants of the element; it decides between a control and the text beside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Read,
    Press,
    Fill,
}

/// The best-fitting nodes in `scope`, in page order: exact matches if there are any, else partial ones.
/// `selected` holds the nodes that a ref or the browser already chose.
pub fn candidates(
    snapshot: &Snapshot,
    location: &Location,
    scope: Range<NodeIx>,
    selected: Option<Vec<NodeIx>>,
    purpose: Purpose,
) -> Vec<NodeIx> {
    let role = location.role.as_deref().or(location.nth.as_ref().and_then(|nth| nth.role.as_deref()));
    let is_selected = selected.is_some();
    let mut nodes = selected.unwrap_or_else(|| scope.clone().filter(|&ix| snapshot[ix].id != 0).collect());
    nodes.retain(|ix| scope.contains(ix) && role.is_none_or(|role| has_role(&snapshot[*ix], role)));
    let best = |nodes: &[NodeIx], wanted: &str, text: &dyn Fn(NodeIx) -> String| {
        best_matches(nodes, wanted, location.exact, text)
    };
    // A label that holds another field fits with that field's value, and without it.
    let asked = fold(location.name.as_deref().or(location.label.as_deref()).unwrap_or_default());
    let name = |ix: NodeIx| match &snapshot[ix].extra().steady {
        steady if steady.is_empty() || fold(steady).contains(&asked) => snapshot.identity_name(ix).to_owned(),
        _ => snapshot[ix].name.to_string(),
    };
    let content = |ix: NodeIx| {
        if snapshot[ix].kind == Kind::Control && !snapshot.has_content(ix) {
            name(ix)
        } else {
            snapshot.text(snapshot.span(ix), 4000)
        }
    };
    let those = |test: &dyn Fn(&Node) -> bool| -> Vec<NodeIx> {
        nodes.iter().copied().filter(|&ix| test(&snapshot[ix])).collect()
    };
    let found = if let Some((kind, wanted)) = &location.container {
        let containers = those(&|node| match *kind {
            "form" => node.is_form(),
            "table" => node.kind == Kind::Table,
            _ => matches!(node.kind, Kind::Region | Kind::Heading),
        });
        let by_role: Vec<NodeIx> =
            containers.iter().copied().filter(|&ix| has_role(&snapshot[ix], &fold(wanted))).collect();
        if by_role.is_empty() { best(&containers, wanted, &name) } else { by_role }
    } else if let Some(label) = &location.label {
        let fields = those(&|node| {
            node.is_field()
                || node.is_drawn_switch()
                || node.extra().input_type == "file"
                || !node.name.is_empty() && node.kind == Kind::Block
        });
        let label_of =
            |ix: NodeIx| if snapshot[ix].is_drawn_switch() { snapshot[ix].name.to_string() } else { name(ix) };
        let tries: [&dyn Fn(NodeIx) -> String; 3] =
            [&label_of, &|ix| snapshot[ix].extra().placeholder.clone(), &|ix| {
                if snapshot[ix].name.is_empty() { snapshot.twin_label(ix).unwrap_or_default() } else { String::new() }
            }];
        let by_field = tries.into_iter().map(|text| best(&fields, label, text)).find(|found| !found.is_empty());
        // A group of radio buttons often has only a caption before its first, and so has a field named by its placeholder.
        let caption = |ix: NodeIx| snapshot.words_before(ix).unwrap_or_default().to_owned();
        let by_caption =
            || best(&those(&|node| &*node.role == "radio" || node.is_field() && !node.is_checkable()), label, &caption);
        let by_field =
            by_field.or_else(|| Some(by_caption()).filter(|found| purpose == Purpose::Fill && !found.is_empty()));
        // A link whose name only holds the label would be followed, and the form lost.
        let leads_away = |node: &Node| {
            node.is_link() && node.value.as_deref().is_some_and(|to| to.len() > 1 && !to.starts_with("javascript:"))
        };
        let controls = those(&|node| node.kind == Kind::Control && !(purpose == Purpose::Fill && leads_away(node)));
        // A drawn select may be a button that is named by its choice.
        let setting = |ix: NodeIx| snapshot.caption(ix).unwrap_or_default();
        let tries: [(bool, &dyn Fn(NodeIx) -> String); 2] = [(true, &name), (purpose == Purpose::Fill, &setting)];
        let mut exact = tries
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, text)| best_matches(&controls, label, true, text));
        by_field.or_else(|| exact.find(|found| !found.is_empty())).unwrap_or_else(|| best(&controls, label, &name))
    } else if let Some(wanted) = &location.name {
        let mut named = best(&nodes, wanted, &name);
        if named.is_empty() {
            named =
                best(&those(&|node| !node.extra().icon.is_empty()), wanted, &|ix| snapshot[ix].extra().icon.clone());
        }
        if named.is_empty() && role.is_some() { innermost(snapshot, best(&nodes, wanted, &content)) } else { named }
    } else if let Some(wanted) = &location.text {
        let holders = if role.is_some() { nodes.clone() } else { text_holders(snapshot, &nodes) };
        let found = innermost(snapshot, best(&holders, wanted, &content));
        let mut found: Vec<NodeIx> = found
            .into_iter()
            .map(|ix| {
                snapshot
                    .enclosing(ix, |above| above.kind == Kind::Control)
                    .filter(|_| purpose != Purpose::Read && snapshot[ix].kind != Kind::Control)
                    .unwrap_or(ix)
            })
            .collect();
        found.dedup();
        found
    } else {
        return nodes;
    };
    if is_selected { found } else { prefer(snapshot, found, purpose) }
}

pub fn has_role(node: &Node, role: &str) -> bool {
    let own = node.shown_role();
    own == role
        || matches!(
            (role, own),
            ("nav", "navigation")
                | ("image", "img")
                | ("select", "combobox" | "listbox")
                | ("textbox" | "input", "searchbox" | "textbox")
                | ("dialog", "alertdialog" | "overlay")
                | ("form", "search")
                | ("header", "banner")
                | ("footer", "contentinfo")
                | ("iframe", "frame")
                | ("table", "grid")
                | ("cell", "gridcell")
                | ("paragraph", "text")
        )
}

fn best_matches(nodes: &[NodeIx], wanted: &str, exact: bool, text: &dyn Fn(NodeIx) -> String) -> Vec<NodeIx> {
    let wanted = fold(wanted);
    let partial: Vec<(NodeIx, String)> =
        nodes.iter().map(|&ix| (ix, fold(&text(ix)))).filter(|(_, text)| text.contains(&wanted)).collect();
    // A label's colon or asterisk is not part of what anyone calls the field.
    let is_exact = |text: &str| text == wanted || text.trim_end_matches([':', '*', ' ']) == wanted;
    let any_exact = partial.iter().any(|(_, text)| is_exact(text));
    partial.into_iter().filter(|(_, text)| is_exact(text) || !(exact || any_exact)).map(|(ix, _)| ix).collect()
}

/// Elements with words of their own, so that a search does not read each passage once for every ancestor.
fn text_holders(snapshot: &Snapshot, nodes: &[NodeIx]) -> Vec<NodeIx> {
    let holds_text = |&ix: &NodeIx| {
        snapshot[ix].kind == Kind::Control || snapshot.children(ix).any(|child| snapshot[child].kind == Kind::Text)
    };
    nodes.iter().copied().filter(holds_text).collect()
}

fn innermost(snapshot: &Snapshot, nodes: Vec<NodeIx>) -> Vec<NodeIx> {
    let holds_next = |index: usize| nodes.get(index + 1).is_some_and(|next| snapshot.span(nodes[index]).contains(next));
    (0..nodes.len()).filter(|&index| !holds_next(index)).map(|index| nodes[index]).collect()
}

/// An action means a control rather than a heading of the same words, and one that no modal dialog shuts off.
fn prefer(snapshot: &Snapshot, mut nodes: Vec<NodeIx>, purpose: Purpose) -> Vec<NodeIx> {
    let mut narrow = |test: &dyn Fn(NodeIx) -> bool| {
        if nodes.iter().any(|&ix| test(ix)) {
            nodes.retain(|&ix| test(ix));
        }
    };
    if purpose != Purpose::Read {
        narrow(&|ix| snapshot[ix].kind == Kind::Control);
        narrow(&|ix| !snapshot[ix].has(crate::model::Flags::INERT));
        narrow(&|ix| snapshot.enclosing(ix, |above| above.has(crate::model::Flags::MODAL)).is_some());
    }
    if purpose == Purpose::Fill {
        narrow(&|ix| snapshot[ix].is_field() || snapshot[ix].is_drawn_switch());
        // A select's open list often bears its name.
        narrow(&|ix| &*snapshot[ix].role != "listbox" || !snapshot[ix].extra().options.is_empty());
    }
    nodes
}
