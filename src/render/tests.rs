use proptest::prelude::*;

use super::*;
use crate::model::sample::{Draft, seeded};
use crate::model::{Extra, Flags, HandleKind, Kind, Snapshot};

/// What the header and the fence leave of the least budget, on a long host name.
const LEAST_ROOM: usize = 120;

fn any_text() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(
        &["word ", "A sentence ends. ", "日本語", "👨‍👩‍👧", "x", "\"", "\n", "12,345 ", "e1 ", "مرحبا "][..],
    );
    prop::collection::vec((piece, prop_oneof![9 => 1..4usize, 1 => 1..400usize]), 0..4)
        .prop_map(|pieces| pieces.into_iter().map(|(piece, times)| piece.repeat(times)).collect())
}

fn any_page() -> impl Strategy<Value = Snapshot> {
    let kinds = [
        (Kind::Text, ""),
        (Kind::Text, ""),
        (Kind::Block, ""),
        (Kind::Region, "main"),
        (Kind::Region, "navigation"),
        (Kind::Region, "form"),
        (Kind::Heading, "heading"),
        (Kind::Control, "link"),
        (Kind::Control, "button"),
        (Kind::Control, "textbox"),
        (Kind::Image, "img"),
        (Kind::Item, ""),
        (Kind::Table, "grid"),
        (Kind::Row, ""),
        (Kind::Cell, ""),
        (Kind::Frame, "frame"),
        (Kind::Code, ""),
        (Kind::Hidden, "opacity"),
        (Kind::Hidden, "clipped"),
    ];
    let flags = prop::sample::select(vec![
        Flags(0),
        Flags::ON_SCREEN,
        Flags::ON_SCREEN,
        Flags::COVER,
        Flags::CROSS_ORIGIN,
        Flags::MESSAGE,
        Flags::BESIDE,
    ]);
    let node = (prop::sample::select(kinds.to_vec()), 0..3u32, any_text(), flags, 1..7u8);
    (any_text(), prop::collection::vec(node, 0..120)).prop_map(|(title, nodes)| {
        let (mut draft, mut deepest) = (Draft::default(), 0u32);
        for ((kind, role), rise, name, flags, level) in nodes {
            let depth = deepest.saturating_sub(rise);
            let node = draft.add(depth, kind, role, &name).last();
            node.extra = Some(Box::new(Extra { level, ..Extra::default() }));
            node.flags = if flags == Flags::COVER && kind != Kind::Region { Flags(0) } else { flags };
            deepest = depth + u32::from(!matches!(kind, Kind::Text | Kind::Image | Kind::Hidden));
        }
        let mut snapshot = draft.finish();
        snapshot.title = title.replace('\n', " ");
        snapshot
    })
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn any_view_of_any_page_keeps_to_its_budget(snapshot in any_page(), links in any::<bool>(), part in any::<Option<prop::sample::Index>>()) {
        let layout = Layout::of_page(&snapshot);
        let part = part.filter(|_| !snapshot.nodes.is_empty()).map(|part| part.index(snapshot.nodes.len())).filter(|&ix| snapshot[ix].id != 0);
        for budget in [LEAST_ROOM, 440, 2440, 4940] {
            let request = ViewRequest { budget, envelope: 60, refs_given: 990, part, view: View::Auto, links };
            let view = page_view(&snapshot, &layout, &request, &mut |ix| Handle { kind: HandleKind::of(&snapshot[ix]), number: 990 + ix as u32 });
            prop_assert!(meter::count(&view.body) + meter::count(&view.footer) <= budget, "{}\n{}", view.body, view.footer);
            prop_assert!(view.footer.starts_with("not read: ") && (1..=RUNGS).contains(&view.rung));
        }
    }

    #[test]
    fn taking_text_keeps_a_prefix_within_the_count(text in any_text(), budget in 0..300usize) {
        let kept = meter::take(&text, budget);
        prop_assert!(text.starts_with(kept) && meter::count(kept) <= budget);
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn a_sampled_price_holds_when_a_few_long_lines_are_dense(short in prop::collection::vec(1..12usize, 300..500), long in 5..20usize) {
        let prose = short.iter().map(|&times| "A sentence ends. ".repeat(times));
        let names = std::iter::repeat_n("xQz_7, ".repeat(250), long);
        let mut draft = Draft::default();
        for text in prose.chain(names) {
            draft.add(0, Kind::Block, "", "").add(1, Kind::Text, "", &text);
        }
        let snapshot = draft.finish();
        let layout = Layout::of_page(&snapshot);
        let price = price::of_lines(&snapshot, layout.lines.iter(), 0);
        let cost: usize = layout.lines.iter().map(|line| line.cost(&snapshot)).sum();
        prop_assert!(price.abs_diff(cost) * 20 < cost, "{price} for {cost}");
    }
}
