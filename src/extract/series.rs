//! Finds what leads to the next page of a series: a link, a control to press, or only a sign that there is more.
//! Also tells whether pages lie before this one.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use crate::model::text::{fold, shape};
use crate::model::{Flags, Kind, Metadata, Node, NodeIx, Snapshot};

const NEXT: &str = "next,next page,go to next page,go to the next page,next chapter,next part,next results,older,older posts,\
    older entries,more results,weiter,nächste,nächste seite,suivant,suivante,page suivante,siguiente,página siguiente,próxima,\
    próximo,próxima página,successiva,avanti,volgende,następna,далее,следующая,次へ,次のページ,下一页,下一頁,다음";
const PREVIOUS: &str = "previous,prev,previous page,go to previous page,go to the previous page,newer,newer posts,newer entries,\
    vorherige,vorherige seite,précédent,précédente,page précédente,anterior,página anterior,precedente,vorige,poprzednia,\
    предыдущая,前へ,前のページ,上一页,上一頁,이전";
const ARROWS: &str = "›,>,→,❯,▶,▸,►,⟩,right,chevron right,angle right,caret right,arrow right,keyboard arrow right,\
    arrow forward,navigate next";
/// What may stand beside a page's number in its control's name.
const PAGE_WORDS: [&str; 8] =
    ["", "page", "current", "go to page", "goto page", "current page", "page current", "seite"];
/// More numbers side by side are a calendar.
const MAX_NUMBERS: usize = 20;
/// The controls of one pager lie within so many nodes.
const PAGER_NODES: usize = 60;

/// Before the second, the words that do not just unfold a text.
pub static LOAD_MORE: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"^\W*(load|fetch) (\d+ )?(more|older|earlier|next)\b|\bmore (results|items|rows|posts|comments|products)\b|mehr laden|charger plus|cargar m|carregar mais|carica altr|meer laden|加载更多|さらに読み込",
        r"^\W*(show|see|view) (\d+ )?(more|older|earlier)\b|mehr anzeigen|(voir|afficher) plus|(ver|mostrar) m[aá]i?s|もっと見る|더 ?보기|показать ещ",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});
/// "Page 2 of 5", "26-50 of 120".
static COUNTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\b(?:page|seite|página|pagina) |\b(\d[\d,.]*) ?(?:-|to|bis|à) ?)(\d[\d,.]*) ?(?:of|von|sur|de|di|van|/) ?(\d[\d,.]*)")
        .expect("a valid pattern")
});

pub enum Next {
    Link(Url),
    Press(NodeIx),
    /// Its new rows join those that are there.
    LoadMore(NodeIx),
    /// This suggests more pages, and nothing says how to reach the next.
    Unclear(NodeIx),
    /// The pager says that this page is the last.
    Last,
    NoPager,
}

/// The surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Words,
    Number,
    Arrow,
    DoubleArrow,
    LoadMore,
    /// Nothing from here on is followed.
    Unclear,
    Last,
}

/// With a `holder`, the pager of that table or list.
pub fn next_page(snapshot: &Snapshot, metadata: &Metadata, holder: Option<NodeIx>) -> Next {
    let here = Url::parse(&snapshot.url).ok();
    let leads_on = |url: &Url| {
        let is_here = |here: &Url| url[..url::Position::AfterQuery] == here[..url::Position::AfterQuery];
        url.scheme().starts_with("http") && !here.as_ref().is_some_and(is_here)
    };
    if let Some(url) = metadata.link("next").and_then(|url| Url::parse(url).ok()).filter(leads_on) {
        return Next::Link(url);
    }
    let part = holder.map_or(snapshot.all(), |holder| surroundings(snapshot, holder));
    let mut signs = worded(snapshot, part.clone(), holder);
    signs.extend(page_numbers(snapshot, part).iter().filter_map(|run| after_current(snapshot, run)));
    let distance = |ix: NodeIx| match holder.map(|holder| snapshot.span(holder)) {
        // A pager above a table is less likely to be its own.
        Some(span) if ix < span.start => PAGER_NODES / 2 + span.start - ix,
        Some(span) => ix.saturating_sub(span.end),
        None => 0,
    };
    let nearest = signs.iter().filter(|(sign, _)| *sign != Sign::Unclear).map(|(_, ix)| distance(*ix)).min();
    signs.retain(|(_, ix)| nearest.is_none_or(|nearest| distance(*ix) <= nearest + PAGER_NODES));
    let is_last = signs.iter().any(|(sign, _)| *sign == Sign::Last);
    let link = |ix: NodeIx| snapshot.link_url(ix).filter(leads_on);
    let ways = signs.iter().filter(|(sign, _)| *sign < if is_last { Sign::Arrow } else { Sign::Unclear });
    // A gallery's Next is a button, and may be on any page.
    let way = ways.min_by_key(|(sign, ix)| (link(*ix).is_none(), *sign, distance(*ix)));
    match (way, signs.iter().find(|(sign, _)| *sign != Sign::Last)) {
        (Some(&(Sign::LoadMore, ix)), _) if link(ix).is_none() => Next::LoadMore(ix),
        (Some(&(_, ix)), _) => link(ix).map_or(Next::Press(ix), Next::Link),
        _ if is_last => signs
            .iter()
            .find(|(_, ix)| counter(&snapshot[*ix]).is_some_and(|it| it.sign == Sign::Unclear))
            .map_or(Next::Last, |it| Next::Unclear(it.1)),
        (None, Some(&(_, ix))) => Next::Unclear(ix),
        (None, None) => Next::NoPager,
    }
}

/// By the pager of `holder`. Its numbers decide before its Previous, which may look alive on the first page too.
pub fn has_earlier_pages(snapshot: &Snapshot, holder: NodeIx) -> bool {
    let part = surroundings(snapshot, holder);
    let data = holder..snapshot.rows(holder).last().unwrap_or(snapshot.span(holder).end);
    let pieces = || part.clone().filter(|ix| !data.contains(ix) && is_piece(snapshot, *ix)).map(|ix| &snapshot[ix]);
    let by_counter = pieces().find_map(counter).map(|it| it.first);
    let by_numbers = || page_numbers(snapshot, part.clone()).iter().find_map(|run| current_number(snapshot, run));
    if let Some(first) = by_counter.or_else(|| by_numbers().map(u64::from)) {
        return first > 1;
    }
    pieces().any(|it| is_pressed(it) && !it.has(Flags::DISABLED) && names_of(it).any(|name| is_among(PREVIOUS, name)))
}

/// From the table before this one to the table after it.
fn surroundings(snapshot: &Snapshot, holder: NodeIx) -> Range<NodeIx> {
    let span = snapshot.span(holder);
    let is_other = |ix: &NodeIx| snapshot[*ix].kind == Kind::Table && snapshot.rows(*ix).nth(1).is_some();
    let before = (0..holder).rev().filter(is_other).map(|ix| snapshot.span(ix).end).find(|end| *end <= holder);
    let after = (span.end..snapshot.nodes.len()).find(is_other);
    // What lies nearer to the table before is that table's.
    before.map_or(0, |end| end.midpoint(holder))..after.unwrap_or(snapshot.nodes.len())
}

fn is_pressed(node: &Node) -> bool {
    node.kind == Kind::Control && !node.is_field()
}

/// Controls, and the text outside them.
fn is_piece(snapshot: &Snapshot, ix: NodeIx) -> bool {
    let is_in_control = || snapshot.ancestors(ix).take(3).any(|above| snapshot[above].kind == Kind::Control);
    is_pressed(&snapshot[ix]) || snapshot[ix].kind == Kind::Text && !is_in_control()
}

struct Counter {
    /// The number of this page, or of its first row.
    first: u64,
    sign: Sign,
}

fn counter(node: &Node) -> Option<Counter> {
    if node.kind != Kind::Text || node.name.len() > 80 {
        return None;
    }
    let text = fold(&node.name);
    let found = COUNTER.captures(&text)?;
    let number = |at: usize| found.get(at)?.as_str().replace([',', '.'], "").parse::<u64>().ok();
    let (reached, total) = (number(2)?, number(3)?);
    let sign = if reached < total { Sign::Unclear } else { Sign::Last };
    (reached <= total).then_some(Counter { first: number(1).unwrap_or(reached), sign })
}

fn names_of(node: &Node) -> impl Iterator<Item = &str> {
    let names = [&*node.name, &*node.extra().icon, &*node.extra().hint];
    names.into_iter().map(str::trim).filter(|name| !name.is_empty() && name.len() < 60)
}

fn is_among(list: &str, name: &str) -> bool {
    let name = words_of(name);
    list.split(',').any(|words| words.eq_ignore_ascii_case(&name))
}

/// What the words and arrows of a part say.
fn worded(snapshot: &Snapshot, part: Range<NodeIx>, holder: Option<NodeIx>) -> Vec<(Sign, NodeIx)> {
    // A table's own pager can only be in its last row.
    let last_row = holder.and_then(|holder| snapshot.rows(holder).last());
    let data = holder.map_or(0..0, |holder| holder..last_row.unwrap_or(holder));
    let sign = |ix: NodeIx| {
        let node = &snapshot[ix];
        let said = names_of(node).find_map(|name| match () {
            () if is_among(NEXT, name) => Some(Sign::Words),
            () if !is_pressed(node) => None,
            () if name.starts_with("Next:") => Some(Sign::Words),
            () if is_among(ARROWS, name) => Some(Sign::Arrow),
            () if ["»", ">>"].contains(&name) => Some(Sign::DoubleArrow),
            () if LOAD_MORE[0].is_match(&fold(name)) => Some(Sign::LoadMore),
            () => (holder.is_some() && LOAD_MORE[1].is_match(&fold(name))).then_some(Sign::Unclear),
        });
        match said.or_else(|| (node.is_link() && node.name.starts_with("Next:")).then_some(Sign::Words)) {
            Some(sign) if sign < Sign::Unclear && node.has(Flags::DISABLED) => Some(Sign::Last),
            Some(_) if node.has(Flags::COLLAPSED | Flags::EXPANDED) => None,
            Some(_) if !is_pressed(node) => Some(Sign::Unclear),
            None => counter(node).map(|it| it.sign),
            sign => sign,
        }
    };
    let pieces = part.filter(|ix| !data.contains(ix) && is_piece(snapshot, *ix));
    let mut signs: Vec<(Sign, NodeIx)> = pieces.filter_map(|ix| Some((sign(ix)?, ix))).collect();
    // An arrow in a row or a card opens that.
    let is_in_record = |ix: NodeIx| {
        let record = snapshot.enclosing(ix, Node::is_record);
        record.is_some_and(|record| {
            snapshot.text(snapshot.span(record), 200).chars().filter(|c| c.is_alphabetic()).count()
                > snapshot[ix].name.len() + 3
        })
    };
    signs.retain(|(sign, ix)| !matches!(sign, Sign::Arrow | Sign::DoubleArrow) || !is_in_record(*ix));
    signs
}

/// [`shape`] is slow on a page of many thousand cells, and most of those are plain.
fn words_of(name: &str) -> std::borrow::Cow<'_, str> {
    if name.chars().all(|c| c.is_ascii_alphabetic() || c == ' ') { name.into() } else { shape(name).into() }
}

fn number_of(node: &Node) -> Option<u32> {
    let name = node.name.trim();
    let digits = name.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
    (name.len() < 30 && PAGE_WORDS.contains(&shape(name).as_str())).then_some(digits)
}

/// Each run of numbers that counts up and has a control in it.
fn page_numbers(snapshot: &Snapshot, part: Range<NodeIx>) -> Vec<Vec<(u32, NodeIx)>> {
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    let mut end = |run: Vec<(u32, NodeIx)>| {
        let counts_up = run.is_sorted_by(|a, b| a.0 < b.0) && run.windows(2).any(|pair| pair[1].0 - pair[0].0 == 1);
        if counts_up && run.len() <= MAX_NUMBERS && run.iter().any(|(_, ix)| is_pressed(&snapshot[*ix])) {
            runs.push(run);
        }
    };
    for ix in part {
        let node = &snapshot[ix];
        let is_piece = is_piece(snapshot, ix);
        if let Some(number) = is_piece.then(|| number_of(node)).flatten() {
            run.push((number, ix));
            continue;
        }
        // Numbers in the cells of a table are data, unless the table is laid out as a pager.
        let has_rows =
            || snapshot.enclosing(ix, |it| it.kind == Kind::Table).is_some_and(|it| snapshot.rows(it).nth(1).is_some());
        let parts = node.kind == Kind::Row || node.kind == Kind::Cell && has_rows();
        let is_other =
            || node.name.contains(char::is_alphanumeric) && !PAGE_WORDS[1..].contains(&shape(&node.name).as_str());
        if !run.is_empty() && (parts || is_piece && is_other()) {
            end(std::mem::take(&mut run));
        }
    }
    end(run);
    runs
}

fn current_number(snapshot: &Snapshot, run: &[(u32, NodeIx)]) -> Option<u32> {
    let in_address = || {
        let here = Url::parse(&snapshot.url).ok()?;
        here.query_pairs().find(|(key, _)| key == "page" || key == "p")?.1.parse().ok()
    };
    let is_marked = |node: &Node| {
        node.has(Flags::CURRENT | Flags::SELECTED | Flags::PRESSED | Flags::DISABLED)
            || node.extra().looks == "selected"
    };
    let only = |test: &dyn Fn(NodeIx) -> bool| match run.iter().filter(|(_, ix)| test(*ix)).collect::<Vec<_>>()[..] {
        [only] => Some(only.0),
        _ => None,
    };
    only(&|ix| is_marked(&snapshot[ix]) || snapshot.parent(ix).is_some_and(|above| is_marked(&snapshot[above])))
        .or_else(|| only(&|ix| !is_pressed(&snapshot[ix])))
        .or_else(in_address)
}

fn after_current(snapshot: &Snapshot, run: &[(u32, NodeIx)]) -> Option<(Sign, NodeIx)> {
    let control = run.iter().find(|(_, ix)| is_pressed(&snapshot[*ix]))?;
    let Some(current) = current_number(snapshot, run) else { return Some((Sign::Unclear, control.1)) };
    Some(match run.iter().find(|(number, _)| *number > current) {
        Some(&(number, ix)) if number - current == 1 && is_pressed(&snapshot[ix]) => (Sign::Number, ix),
        Some(&(_, ix)) => (Sign::Unclear, ix),
        // A pager may show ten numbers at a time, and "…" for the next ten.
        None => {
            let after = snapshot.span(run[run.len() - 1].1).end;
            let more = (after..snapshot.nodes.len()).find(|&ix| is_piece(snapshot, ix));
            let is_more = |ix: &NodeIx| is_pressed(&snapshot[*ix]) && ["...", "…"].contains(&snapshot[*ix].name.trim());
            more.filter(is_more).map_or((Sign::Last, control.1), |ix| (Sign::Number, ix))
        }
    })
}
