//! Describes each block in numbers: its text, its markup, its neighbours and its page. A change here needs a new model.

use std::ops::Range;

use super::blocks::{Block, Element, Page};
use super::kind::{Declared, PageKind, Repeated, has_price, kind_of};
use super::outline::{Groups, Outline, Sums, distance, share};
use super::overlap::{Overlap, found_in, on_topic};
use super::words;

const OWN_TAGS: [&[&str]; 4] = [&["p"], &["li", "dd", "dt"], &["td", "th"], &["div"]];
const OUTER_TAGS: [&str; 10] =
    ["main", "article", "nav", "header", "footer", "aside", "figure", "table", "li", "blockquote"];
const STEMS: [&str; 5] = ["comment", "review", "desc", "faq", "testimonial"];
const DECLARED_TYPES: [&str; 4] = [
    "article newsarticle blogposting reportagenewsarticle techarticle",
    "og:article",
    "product productgroup og:product og:product.item",
    "collectionpage itemlist og:product.group",
];

pub(super) struct Features<'a> {
    pub kind: PageKind,
    page: &'a Page,
    outline: &'a Outline,
    of_page: Vec<f32>,
    /// Numbers that were worked out for all blocks at once.
    columns: Vec<Vec<f32>>,
    title: usize,
    /// The block that the page's description quotes, or else the title.
    described: usize,
    topical: Sums,
    /// Bytes that repeat an earlier block.
    copies: Sums,
    prose: Sums,
    linked: Sums,
    pictures: Sums,
    prices: Sums,
    headings: Sums,
    extracted: Sums,
    /// The element whose own paragraphs hold the most prose.
    densest: Range<usize>,
}

impl<'a> Features<'a> {
    /// `extracted` is the text that rs-trafilatura chose.
    pub fn of(page: &'a Page, outline: &'a Outline, declared: &Declared, extracted: &str) -> Self {
        let (blocks, repeated) = (&page.blocks, Repeated::of(page));
        let kind = kind_of(page, &repeated, declared);
        let sums = |number: &dyn Fn(&Block) -> usize| Sums::of(blocks.iter().map(|block| number(block) as f32));
        let length = |at: usize| blocks[at].text.len() as f32;
        let in_extracted = found_in(page, extracted);
        let extracted = Sums::of((0..blocks.len()).map(|at| in_extracted[at] * length(at)));
        let (prose, linked, prices) = (sums(&Block::prose), sums(&|it| it.linked), sums(&|it| has_price(it).into()));
        let (densest, total) = (densest(page, outline), outline.lengths.total());
        let in_all = |family: &[&Element]| family.iter().map(|it| outline.lengths.over(&it.blocks)).sum::<f32>();
        let mut of_page = vec![
            f32::from(kind as u8),
            prose.total(),
            share(extracted.total(), prose.total()),
            share(prose.over(&densest), prose.total()),
            share(in_all(&repeated.cards), total),
            share(in_all(&repeated.posts), total),
            share(prices.total(), blocks.len() as f32),
        ];
        of_page.extend(DECLARED_TYPES.map(|types| f32::from(declared.count(types) > 0)));

        let overlap = Overlap::of(page);
        let like_name = overlap.likeness(&page.name);
        let in_description = overlap.phrases_in(&declared.description);
        let described = (0..blocks.len()).rev().map(|at| (at, in_description[at] * (length(at) - 30.0)));
        let described = described.filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
        let topic = on_topic(page, &format!("{} {}", page.name, declared.description));
        let topical = Sums::of((0..blocks.len()).map(|at| topic[at] * length(at)));
        of_page.push(f32::from(described.is_some()));
        let repeats = Groups::by(blocks.iter().map(|block| &block.text));
        let in_template = outline.templates.sums(length);
        let template_share = |number: &dyn Fn(usize) -> f32| {
            outline.templates.sums(number).iter().zip(&in_template).map(|(part, whole)| part / whole).collect()
        };
        let mut columns = vec![
            repeats.sums(|_| 1.0),
            (0..blocks.len()).map(|at| f32::from(repeats.is_first(at))).collect(),
            outline.templates.sums(|_| 1.0),
            in_template.iter().map(|length| length / total).collect(),
            template_share(&|_| 1.0),
            template_share(&|at| blocks[at].linked as f32),
            template_share(&|at| in_extracted[at] * length(at)),
            places_in(page, &repeated.cards),
            places_in(page, &repeated.posts),
        ];
        columns.extend(records(page, outline));
        let title = headline(page, &like_name);
        columns.extend([in_extracted, like_name, in_description, topic, overlap.phrases_in(&declared.reviews)]);
        let [earlier, later] = overlap.repeats(|at| blocks[at].is_content() && !blocks[at].is_link());
        let copied: Vec<f32> = (0..blocks.len()).map(|at| earlier[at] * earlier[at] * length(at)).collect();
        let copies = Sums::of(copied.iter().copied());
        columns.extend([earlier, later, copied]);
        let described = described.unwrap_or(title);
        let (pictures, headings) = (sums(&|it| it.pictures), sums(&|it| (it.heading > 0).into()));
        Self {
            kind,
            page,
            outline,
            of_page,
            columns,
            title,
            described,
            topical,
            copies,
            prose,
            linked,
            pictures,
            prices,
            headings,
            extracted,
            densest,
        }
    }

    pub fn row(&self, at: usize) -> Vec<f32> {
        let mut row = self.of_page.clone();
        row.extend(self.columns.iter().map(|column| column[at]));
        row.extend(of_text(&self.page.blocks[at].text));
        self.markup(at, &mut row);
        self.place(at, &mut row);
        self.surroundings(at, &mut row);
        row
    }

    fn markup(&self, at: usize, row: &mut Vec<f32>) {
        let block = &self.page.blocks[at];
        row.extend([block.linked, block.bold, block.italic].map(|part| part as f32 / block.text.len() as f32));
        row.extend([block.links, block.jumps, block.pictures, block.heading.into()].map(|count| count as f32));
        row.extend([block.is_button, block.is_code, block.is_chrome, block.is_aside].map(f32::from));
        let tags: Vec<&str> = self.page.around(at).map(|it| it.tag.as_str()).collect();
        row.extend(OWN_TAGS.map(|own| f32::from(own.contains(&tags[0]))));
        row.extend(OUTER_TAGS.map(|outer| f32::from(tags.contains(&outer))));
        let parts = self.page.around(at).take_while(|it| !it.blocks.contains(&self.title));
        let names: Vec<_> = parts.take(words::MAX_ELEMENTS).flat_map(|it| &it.words).collect();
        row.extend(STEMS.map(|stem| f32::from(names.iter().any(|name| name.starts_with(stem)))));
    }

    fn place(&self, at: usize, row: &mut Vec<f32>) {
        let (lengths, before) = (&self.outline.lengths, 0..at);
        row.push(share(lengths.over(&before), lengths.total()));
        row.push(share(self.prose.over(&before), self.prose.total()));
        row.push(share(self.extracted.over(&before), self.extracted.total()));
        row.push(self.prose.over(&(self.title..at)));
        row.push(self.headings.over(&(self.title..at)));
        for run in [self.title..self.title + 1, self.described..self.described + 1, self.densest.clone()] {
            let holds_run = |it: &Element| it.blocks.start <= run.start && run.end <= it.blocks.end;
            let (steps, common) = self.page.around(at).enumerate().find(|(_, it)| holds_run(it)).unzip();
            row.push(distance(at, &run));
            row.push(steps.map_or(-1.0, |steps| steps as f32));
            row.push(common.map_or(1.0, |it| lengths.over(&it.blocks) / lengths.total()));
        }
    }

    fn surroundings(&self, at: usize, row: &mut Vec<f32>) {
        let lengths = &self.outline.lengths;
        for step in [-1, 1] {
            let beside = at.checked_add_signed(step).and_then(|at| self.page.blocks.get(at));
            row.push(beside.map_or(-1.0, |it| it.heading.into()));
        }
        for run in [at.saturating_sub(1)..at, at + 1..at + 2, at.saturating_sub(5)..at, at + 1..at + 6] {
            let length = lengths.over(&run);
            row.extend([length, share(self.linked.over(&run), length), share(self.extracted.over(&run), length)]);
        }
        for group in self.outline.holders[at].iter().chain([&self.outline.sections[at]]) {
            let (length, count) = (lengths.over(group), group.len() as f32);
            row.extend([count, length / count, (at - group.start) as f32 / count]);
            row.extend(
                [&self.linked, &self.extracted, &self.topical, &self.copies].map(|sums| sums.over(group) / length),
            );
            row.extend([&self.pictures, &self.prices, &self.headings].map(|sums| sums.over(group) / count));
            row.push(share(self.prose.over(group), self.prose.total()));
        }
    }
}

fn of_text(text: &str) -> [f32; 10] {
    let (length, count) = (text.len() as f32, words::split(text).count() as f32);
    let bytes = |test: fn(&u8) -> bool| text.bytes().filter(test).count() as f32;
    let capitalised = words::split(text).filter(|word| word.starts_with(char::is_uppercase)).count() as f32;
    let ending = match text.trim_end_matches(['"', '”', '’', ')']).chars().next_back() {
        _ if text.trim_end_matches(']').ends_with('…') || text.ends_with("...") => 0.0,
        Some('.' | '!' | '。') => 4.0,
        Some('?') => 3.0,
        Some(':') => 2.0,
        _ => 1.0,
    };
    [
        length,
        length / count,
        capitalised / count,
        ending,
        bytes(u8::is_ascii_digit) / length,
        bytes(u8::is_ascii_uppercase) / length,
        bytes(u8::is_ascii_punctuation) / length,
        bytes(|byte| b".!?".contains(byte)),
        bytes(|byte| *byte == b',') / count,
        f32::from(text.contains(['©', '|', '·', '•', '»', '›', '→'])),
    ]
}

/// The high heading that is most like the document's title.
fn headline(page: &Page, like_name: &[f32]) -> usize {
    let worth = |at: usize| like_name[at] + if page.blocks[at].heading == 1 { 0.4 } else { 0.0 };
    let headings = (0..page.blocks.len()).rev().filter(|&at| (1..=3).contains(&page.blocks[at].heading));
    headings.max_by(|&a, &b| worth(a).total_cmp(&worth(b))).unwrap_or(0)
}

fn densest(page: &Page, outline: &Outline) -> Range<usize> {
    let holders = || outline.holders.iter().map(|holders| &holders[0]);
    let prose = Groups::by(holders()).sums(|at| page.blocks[at].prose() as f32);
    holders().zip(prose).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0..0, |(holder, _)| holder.clone())
}

/// For each block, which member of a family holds it, from 1; or 0.
fn places_in(page: &Page, family: &[&Element]) -> Vec<f32> {
    let mut places = vec![0.0; page.blocks.len()];
    family.iter().enumerate().for_each(|(place, it)| places[it.blocks.clone()].fill(place as f32 + 1.0));
    places
}

/// For each block, of the most repeated group around it: how often it repeats, its size, and the block's place in it.
fn records(page: &Page, outline: &Outline) -> [Vec<f32>; 4] {
    let mut columns = [(); 4].map(|()| vec![0.0; page.blocks.len()]);
    let groups: Vec<&Element> = page.elements.iter().filter(|it| it.blocks.len() > 1).collect();
    let siblings = Groups::by(groups.iter().map(|it| (it.parent, &it.signature)));
    let lengths = siblings.sums(|number| outline.lengths.over(&groups[number].blocks));
    for ((group, count), length) in groups.iter().zip(siblings.sums(|_| 1.0)).zip(lengths) {
        for at in group.blocks.clone().filter(|_| count > 1.0) {
            if count > columns[0][at] {
                let numbers =
                    [count, length / count, length / outline.lengths.total(), (at - group.blocks.start) as f32];
                columns.iter_mut().zip(numbers).for_each(|(column, number)| column[at] = number);
            }
        }
    }
    columns
}
