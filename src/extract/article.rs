//! Finds a page's main content. `content` chooses the blocks. They are then looked up in the snapshot and written from
//! there, which restores the spacing, headings, lists and links that their text lacks.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem;

use super::content::{self, Content, Declared, Line, PageKind};
use super::evidence::{self, Evidence};
use super::schema::Field;
use super::{Passage, matching, passages, words_of};
use crate::model::{Kind, Metadata, NodeIx, Snapshot};

/// Bytes that the snapshot may have between two blocks of the HTML, such as the names of icons.
const MAX_GAP: usize = 100;

#[derive(Debug)]
pub struct Article {
    pub title: String,
    pub byline: Option<String>,
    pub date: Option<String>,
    /// Markdown.
    pub body: String,
    pub(crate) kind: PageKind,
}

/// `html` holds what is visible of the part, and perhaps more around it. `None` if there is no running text.
pub(crate) fn article(
    snapshot: &Snapshot,
    part: Range<NodeIx>,
    metadata: &Metadata,
    html: &str,
    with_links: bool,
) -> Option<Article> {
    let address = metadata.link("canonical").unwrap_or(&snapshot.url);
    let declared = Declared::new(metadata.json_ld.iter().chain(&metadata.microdata), &metadata.meta, address);
    let Content { kind, lines, byline, date } = content::choose(html, &declared);
    let mut facts = evidence::declared(snapshot, metadata);
    facts.extend(evidence::visible(snapshot, snapshot.all()));
    let title = headline(snapshot, &facts);
    let body = write(snapshot, part, &lines, &title, with_links);
    facts.retain(|fact| !fact.value.starts_with("http"));
    let byline = fact(&facts, "author").or(byline);
    let date = fact(&facts, "date").or(date);
    (!body.is_empty()).then_some(Article { title, byline, date, body, kind })
}

fn fact(facts: &[Evidence], name: &str) -> Option<String> {
    matching::answer(&Field { name: name.into(), ..Field::default() }, facts).map(|it| it.evidence.value.clone())
}

/// The heading that the document's title repeats, since a site's name often has an `h1` of its own.
fn headline(snapshot: &Snapshot, facts: &[Evidence]) -> String {
    let declared = fact(facts, "title").unwrap_or_default();
    let titles = letters(&format!("{}{declared}", snapshot.title));
    let headings = snapshot.nodes.iter().filter(|node| node.kind == Kind::Heading && node.extra().level <= 3);
    let repeated = headings.filter(|node| titles.contains(&letters(&node.name))).max_by_key(|node| node.name.len());
    repeated.filter(|node| node.name.len() * 3 > declared.len()).map_or(declared, |node| node.name.to_string())
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

fn write(snapshot: &Snapshot, part: Range<NodeIx>, lines: &[Line], title: &str, with_links: bool) -> String {
    let is_whole = part == snapshot.all();
    let passages = passages(snapshot, part);
    let (mut page, mut starts) = (String::new(), vec![0]);
    for passage in &passages {
        page.push_str(&letters(&passage.text));
        starts.push(page.len());
    }
    let passage_at = |at: usize| starts.partition_point(|&start| start <= at) - 1;
    let mut covered = vec![0; passages.len()];
    // Lines that the snapshot words differently, under the passage that they precede.
    let mut unplaced: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    let mut cursor = 0;
    for line in lines {
        let wanted = letters(&line.text);
        let ahead = || memmem::find_iter(&page.as_bytes()[cursor..], &wanted).map(|at| at + cursor);
        let opens_passage = |at: &usize| *at == cursor || starts.binary_search(at).is_ok();
        if !line.is_main {
            // Stepping over it keeps a heading from being found in the menu that repeats it.
            let near = &page.as_bytes()[cursor..page.len().min(cursor + wanted.len() + MAX_GAP)];
            let start = memmem::find_iter(near, &wanted).map(|at| at + cursor).find(opens_passage);
            cursor = start.map_or(cursor, |start| start + wanted.len());
            continue;
        }
        let anywhere = || memmem::find(page.as_bytes(), wanted.as_bytes()).filter(|_| wanted.len() > 20);
        let Some(start) = ahead().find(opens_passage).or_else(|| ahead().next()).or_else(anywhere) else {
            unplaced.entry(passage_at(cursor)).or_default().push(&line.text);
            continue;
        };
        cursor = start + wanted.len();
        for number in passage_at(start)..=passage_at(cursor - 1) {
            covered[number] += cursor.min(starts[number + 1]) - start.max(starts[number]);
        }
    }

    let mut writer = Writer { snapshot, with_links, text: String::new(), previous: None };
    let title = letters(title);
    for number in 0..=passages.len() {
        for line in unplaced.remove(&number).filter(|_| is_whole).unwrap_or_default() {
            writer.paragraph(line);
        }
        let Some(passage) = passages.get(number) else { break };
        let own = &page[starts[number]..starts[number + 1]];
        if covered[number] * 2 > own.len() && own != title {
            writer.passage(passage);
        }
    }
    writer.text.trim().to_owned()
}

struct Writer<'a> {
    snapshot: &'a Snapshot,
    with_links: bool,
    text: String,
    /// The heading, item, row, code block or quotation that the last passage was in.
    previous: Option<NodeIx>,
}

impl Writer<'_> {
    fn paragraph(&mut self, text: &str) {
        self.text.push_str(&format!("\n\n{text}"));
        self.previous = None;
    }

    fn passage(&mut self, passage: &Passage) {
        let snapshot = self.snapshot;
        let is_structure = |&ix: &NodeIx| match snapshot[ix].kind {
            Kind::Heading | Kind::Item | Kind::Code | Kind::Quote => true,
            Kind::Row => {
                snapshot.enclosing(ix, |it| it.kind == Kind::Table).is_some_and(|it| snapshot.is_data_table(it))
            }
            _ => false,
        };
        let mut above =
            passage.block.into_iter().flat_map(|block| [block].into_iter().chain(snapshot.ancestors(block)));
        let words = self.words(passage);
        let Some(holder) = above.find(is_structure) else { return self.paragraph(&words) };
        let (node, previous) = (&snapshot[holder], self.previous.replace(holder));
        let table_of = |ix| snapshot.enclosing(ix, |above| above.kind == Kind::Table);
        let opens_table = node.kind == Kind::Row && previous.is_none_or(|it| table_of(it) != table_of(holder));
        let indent =
            "  ".repeat(snapshot.ancestors(holder).filter(|&above| snapshot[above].kind == Kind::Item).count());
        let line = match node.kind {
            Kind::Code | Kind::Row if previous == Some(holder) => return,
            Kind::Code => {
                let piece = |ix: NodeIx| if snapshot[ix].kind == Kind::Break { "\n" } else { snapshot.own_words(ix) };
                let line = |ix: NodeIx| [if snapshot[ix].kind == Kind::Block { "\n" } else { "" }, piece(ix)];
                format!("```\n{}\n```", snapshot.inside(holder).flat_map(line).collect::<String>().trim_matches('\n'))
            }
            Kind::Row => {
                let cells: Vec<_> =
                    snapshot.cells(holder).map(|it| words_of(snapshot, it).replace('|', "\\|")).collect();
                let rule = if opens_table { format!("\n|{}", "---|".repeat(cells.len())) } else { String::new() };
                format!("| {} |{rule}", cells.join(" | "))
            }
            Kind::Heading => format!("{} {words}", "#".repeat(node.extra().level.into())),
            Kind::Quote => format!("> {words}"),
            _ if previous == Some(holder) => format!("{indent}  {words}"),
            _ => format!("{indent}{} {words}", node.list_marker().map_or("-".into(), |marker| marker + ".")),
        };
        let is_compact =
            matches!(node.kind, Kind::Item | Kind::Row) && previous.is_some_and(|it| snapshot[it].kind == node.kind);
        self.text.push_str(if is_compact && !opens_table { "\n" } else { "\n\n" });
        self.text.push_str(&line);
    }

    fn words(&self, passage: &Passage) -> String {
        let mut words = passage.text.clone();
        for (link, range) in passage.links.iter().rev().filter(|_| self.with_links) {
            if let Some(url) = self.snapshot.link_url(*link).filter(|url| url.scheme() != "javascript") {
                words.insert_str(range.end, &format!("]({url})"));
                words.insert(range.start, '[');
            }
        }
        words
    }
}
