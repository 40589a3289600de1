//! A page's visible HTML as blocks of text, with what the markup around each says it is.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use dom_query::{Document, NodeRef};

const INLINE: &str = "a abbr b bdi big cite code del dfn em font i img ins kbd label mark nobr picture q s samp small \
    source span strong sub sup time tt u var wbr";
const CHROME_WORDS: &str = "nav navigation navbar menu megamenu footer contentinfo sidebar complementary aside cookie cookies consent \
    gdpr breadcrumb breadcrumbs share sharing social newsletter subscribe advert advertisement ad ads modal popup dialog \
    drawer signature toolbar pagination pager filter filters facet facets skip masthead topbar minicart announcement";
const OTHERS_WORDS: &str =
    "related recommended recommendations recommendation upsell upsells crosssell similar recently suggested trending";
static INLINE_TAGS: LazyLock<HashSet<&str>> = LazyLock::new(|| INLINE.split(' ').collect());
static CHROME: LazyLock<HashSet<&str>> = LazyLock::new(|| CHROME_WORDS.split(' ').collect());
static OTHERS: LazyLock<HashSet<&str>> = LazyLock::new(|| OTHERS_WORDS.split(' ').collect());
const MAX_DEPTH: usize = 250;
const MAX_INLINE_WORDS: usize = 24;
/// A sentence or so.
const PROSE_CHARS: usize = 60;

#[derive(Default)]
pub(super) struct Page {
    /// The document's title.
    pub name: String,
    pub blocks: Vec<Block>,
    /// In the order of their start tags.
    pub elements: Vec<Element>,
}

#[derive(Default)]
pub(super) struct Block {
    pub text: String,
    /// The nearest element around it that is not inline.
    pub element: usize,
    /// The words of its inline elements' tags, ids and classes.
    pub inline_words: Vec<String>,
    /// Bytes within links.
    pub linked: usize,
    pub bold: usize,
    pub italic: usize,
    pub links: usize,
    /// Links to a place in a page.
    pub jumps: usize,
    /// In it, or between it and the block before.
    pub pictures: usize,
    pub heading: u8,
    pub is_button: bool,
    pub is_code: bool,
    /// In a menu, a footer or the like.
    pub is_chrome: bool,
    /// About other pages: related products, suggested topics.
    pub is_aside: bool,
}

pub(super) struct Element {
    pub parent: Option<usize>,
    pub tag: String,
    /// Alike for the elements that one template made.
    pub signature: String,
    /// Of its tag, role, id and classes.
    pub words: Vec<String>,
    pub blocks: Range<usize>,
}

impl Block {
    pub fn is_link(&self) -> bool {
        self.linked * 10 > self.text.len() * 7
    }

    /// Its length, if it is running text of the page's own.
    pub fn prose(&self) -> usize {
        if self.text.len() >= PROSE_CHARS && !self.is_link() && !self.is_chrome { self.text.len() } else { 0 }
    }

    pub fn is_content(&self) -> bool {
        !self.is_chrome && !self.is_aside && !self.is_button
    }
}

impl Element {
    pub fn is_called(&self, any_of: &str) -> bool {
        self.words.iter().any(|word| any_of.contains(word.as_str()) && any_of.split(' ').any(|wanted| wanted == word))
    }
}

#[derive(Clone, Copy, Default)]
struct Within {
    element: Option<usize>,
    depth: usize,
    link: bool,
    bold: bool,
    italic: bool,
    button: bool,
    code: bool,
    heading: u8,
}

impl Page {
    pub fn parse(html: &str) -> Self {
        let (document, mut page, mut open) = (Document::from(html), Self::default(), Block::default());
        page.name = document.select("head > title").text().to_string();
        for body in document.select("body").nodes() {
            page.visit(body, Within::default(), &mut open);
        }
        page.mark_chrome();
        page
    }

    fn visit(&mut self, node: &NodeRef, mut within: Within, open: &mut Block) {
        if node.is_text() {
            let (text, before) = (node.text(), open.text.len());
            for (index, word) in text.split(char::is_whitespace).enumerate() {
                if index > 0 && !open.text.is_empty() && !open.text.ends_with(' ') {
                    open.text.push(' ');
                }
                open.text.push_str(word);
            }
            if !text.trim().is_empty() {
                let added = |is_within: bool| if is_within { open.text.len() - before } else { 0 };
                open.linked += added(within.link);
                open.bold += added(within.bold);
                open.italic += added(within.italic);
                open.element = within.element.unwrap_or(0);
                open.is_button = within.button && (before == 0 || open.is_button);
                (open.heading, open.is_code) = (within.heading, within.code);
            }
            return;
        }
        let Some(tag) = node.node_name().map(|name| name.to_string()).filter(|tag| tag != "script" && tag != "style")
        else {
            return;
        };
        let attribute = |name: &str| node.attr(name).map(|value| value.to_string()).unwrap_or_default();
        within.link |= tag == "a" && node.has_attr("href");
        within.button |= tag == "button" || attribute("role") == "button";
        within.bold |= tag == "b" || tag == "strong";
        within.italic |= tag == "i" || tag == "em";
        within.code |= tag == "pre";
        within.heading = tag.strip_prefix('h').and_then(|level| level.parse().ok()).unwrap_or(within.heading);
        // Markup that no browser has laid out may nest without end.
        within.depth += 1;
        if within.depth > MAX_DEPTH {
            return;
        }
        let class = attribute("class");
        let words =
            words_of(&[tag.as_str(), &attribute("role"), &attribute("id"), &attribute("itemprop"), &class].join(" "));
        if INLINE_TAGS.contains(tag.as_str()) {
            open.links += usize::from(tag == "a");
            open.jumps += usize::from(tag == "a" && attribute("href").contains('#'));
            open.pictures += usize::from(tag == "img");
            open.inline_words.extend(words.into_iter().take(MAX_INLINE_WORDS.saturating_sub(open.inline_words.len())));
            return node.children_it(false).for_each(|child| self.visit(&child, within, open));
        }
        self.close(open);
        let (first, number) = (self.blocks.len(), self.elements.len());
        let template = class.split_whitespace().next().unwrap_or("").replace(|c: char| c.is_ascii_digit(), "");
        let signature = format!("{tag}.{template}");
        self.elements.push(Element {
            parent: within.element.replace(number),
            tag,
            signature,
            words,
            blocks: first..first,
        });
        node.children_it(false).for_each(|child| self.visit(&child, within, open));
        self.close(open);
        self.elements[number].blocks.end = self.blocks.len();
    }

    fn close(&mut self, open: &mut Block) {
        let mut block = std::mem::take(open);
        block.text.truncate(block.text.trim_end().len());
        if block.text.chars().any(char::is_alphanumeric) {
            self.blocks.push(block);
        } else {
            open.pictures = block.pictures;
        }
    }

    fn mark_chrome(&mut self) {
        let total = self.prose(0..self.blocks.len());
        let title = self.title();
        let mut marks = Vec::new();
        for (number, element) in self.elements.iter().enumerate() {
            let is_in = |words: &HashSet<&str>| element.words.iter().any(|word| words.contains(word.as_str()));
            let in_content =
                || self.ancestors(number).any(|above| matches!(above.tag.as_str(), "main" | "article" | "section"));
            let is_chrome = is_in(&CHROME) || (element.tag == "header" || element.is_called("banner")) && !in_content();
            // A wrapper may be called after what it has: "with-sidebar".
            let is_wrapper = || {
                title.is_some_and(|title| element.blocks.contains(&title))
                    || self.prose(element.blocks.clone()) * 5 > total * 3
            };
            // schema.org calls every answer but the accepted one "suggested".
            let is_aside = is_in(&OTHERS) && !element.is_called("answer");
            if (is_chrome || is_aside) && !is_wrapper() {
                marks.push((element.blocks.clone(), is_chrome));
            }
        }
        for (blocks, is_chrome) in marks {
            for block in &mut self.blocks[blocks] {
                (block.is_chrome, block.is_aside) = (block.is_chrome || is_chrome, block.is_aside || !is_chrome);
            }
        }
    }

    /// The first main heading that is more than a logo's link.
    pub fn title(&self) -> Option<usize> {
        self.blocks.iter().position(|block| block.heading == 1 && !block.is_link())
    }

    pub fn ancestors(&self, element: usize) -> impl Iterator<Item = &Element> {
        std::iter::successors(self.elements[element].parent, |&above| self.elements[above].parent)
            .map(|above| &self.elements[above])
    }

    /// The elements around a block, nearest first.
    pub fn around(&self, block: usize) -> impl Iterator<Item = &Element> {
        let element = self.blocks[block].element;
        [&self.elements[element]].into_iter().chain(self.ancestors(element))
    }

    pub fn prose(&self, blocks: Range<usize>) -> usize {
        self.blocks[blocks].iter().map(Block::prose).sum()
    }

    pub fn content(&self, blocks: Range<usize>) -> usize {
        self.blocks[blocks].iter().filter(|block| block.is_content()).map(|block| block.text.len()).sum()
    }

    /// The outermost elements of each template, in page order.
    pub fn families(&self) -> Vec<Vec<&Element>> {
        let mut families: HashMap<(&str, &str), Vec<&Element>> = HashMap::new();
        for element in self.elements.iter().filter(|element| !element.blocks.is_empty()) {
            // Without a class, only its parent tells one `div` from another.
            let parent = element
                .parent
                .filter(|_| element.signature.ends_with('.'))
                .map_or("", |parent| &self.elements[parent].signature);
            let family = families.entry((&element.signature, parent)).or_default();
            if family.last().is_none_or(|last| last.blocks.end <= element.blocks.start) {
                family.push(element);
            }
        }
        let mut families: Vec<_> = families.into_values().collect();
        families.sort_by_key(|family| std::ptr::from_ref(family[0]));
        families
    }
}

/// `postBody js-post` has post, body, js and post.
fn words_of(names: &str) -> Vec<String> {
    let mut spaced = String::new();
    // Utility classes and states say nothing of what an element is.
    for name in names
        .split_whitespace()
        .filter(|name| !name.contains([':', '[']) && !name.starts_with("has-") && !name.starts_with("no-"))
    {
        let mut previous = ' ';
        for c in name.chars().chain([' ']) {
            if c.is_uppercase() && previous.is_lowercase() {
                spaced.push(' ');
            }
            spaced.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
            previous = c;
        }
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
