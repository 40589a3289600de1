//! Finds given words in the text of a page's fields and editors, and clicks on them.

use std::ops::Range;

use regex::RegexBuilder;

use super::typing::takes_text;
use crate::browser::{InputKind, Span};
use crate::error::{Code, Error, Result};
use crate::interaction::gesture::Gesture;
use crate::interaction::{Actor, Click, Element, Interaction};
use crate::model::text::{counted, push_words};
use crate::model::{Flags, NodeIx};
use crate::policy::{Activity, Vault};

const MAX_FIELDS: usize = 2000;
const MAX_LISTED: usize = 6;
const CONTEXT_CHARS: usize = 40;
const LIKE_MARKS: [&str; 3] = ["'‘’‚", "\"“”„", "-‐‑–—"];

/// One place that has the words.
pub struct Occurrence {
    pub field: Element,
    /// All of the field's.
    pub text: String,
    pub range: Range<usize>,
}

/// As the words stand, or else with any spaces and quotes, or else in any case. Whole words go before parts of one.
pub(super) fn ranges_of(words: &str, text: &str, vault: &Vault) -> Vec<Range<usize>> {
    let like = |c: char| match LIKE_MARKS.iter().find(|marks| marks.contains(c)) {
        Some(marks) => format!("[{}]", regex::escape(marks)),
        None => regex::escape(&c.to_string()),
    };
    let loose =
        words.split_whitespace().map(|word| word.chars().map(like).collect()).collect::<Vec<String>>().join(r"\s+");
    let masked = vault.redact(text);
    // A hit inside a secret would spell it out.
    let is_shown = |found: &Range<usize>| {
        masked == text
            || [vault.redact(&text[..found.start]), text[found.clone()].into(), vault.redact(&text[found.end..])]
                .concat()
                == masked
    };
    let is_whole = |found: &Range<usize>| {
        let joins =
            |at: usize| text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric);
        !joins(found.start) && !joins(found.end)
    };
    let search = |(pattern, ignores_case): (&str, bool)| {
        let pattern = RegexBuilder::new(pattern).case_insensitive(ignores_case).size_limit(64 << 20).build().ok()?;
        let found: Vec<_> = pattern.find_iter(text).map(|found| found.range()).filter(is_shown).collect();
        let whole: Vec<_> = found.iter().filter(|it| is_whole(it)).cloned().collect();
        // A number is never a part of a longer one.
        let may_be_part =
            !words.starts_with(|c: char| c.is_ascii_digit()) && !words.ends_with(|c: char| c.is_ascii_digit());
        Some(if whole.is_empty() && may_be_part { found } else { whole }).filter(|found| !found.is_empty())
    };
    [(&*regex::escape(words), false), (&loose, false), (&loose, true)].into_iter().find_map(search).unwrap_or_default()
}

impl Occurrence {
    fn line(&self, vault: &Vault) -> String {
        let (before, after) =
            (vault.redact(&self.text[..self.range.start]), vault.redact(&self.text[self.range.end..]));
        let skipped = before.chars().count().saturating_sub(CONTEXT_CHARS);
        let [before, after]: [String; 2] =
            [before.chars().skip(skipped).collect(), after.chars().take(CONTEXT_CHARS).collect()];
        let mut words = String::new();
        push_words(&mut words, &format!("{before}«{}»{after}", &self.text[self.range.clone()]));
        format!("{} …{}…", self.field.handle(), words.trim())
    }
}

impl Actor {
    /// The one place that has the words, in a field or in the fields within a part of the page.
    pub async fn occurrence(&self, within: Option<&Element>, words: &str) -> Result<Occurrence> {
        if words.trim().is_empty() {
            return Err(Error::bad_params("`replace`, `before` and `after` take words that the field holds."));
        }
        let reading = match within {
            Some(part) => part.reading.clone(),
            None => self.read().await?,
        };
        let scope: Range<NodeIx> = within.map_or(reading.snapshot.all(), |part| reading.snapshot.part(part.ix));
        let fields = scope.map(|ix| Element { reading: reading.clone(), ix });
        let mut found = Vec::new();
        for field in fields.filter(|it| takes_text(it) && !it.node().has(Flags::SECRET)).take(MAX_FIELDS) {
            let text = self.tab.unless_dialog(self.page().content_of(field.node().id)).await?.text;
            let ranges = ranges_of(words, &text, self.vault()).into_iter().take(MAX_LISTED + 1);
            found.extend(ranges.map(|range| Occurrence { field: field.clone(), text: text.clone(), range }));
        }
        if found.len() > 1 {
            let places = if found.len() > MAX_LISTED { "many places".into() } else { counted(found.len(), "place") };
            let lines: Vec<String> = found.iter().take(MAX_LISTED).map(|it| it.line(self.vault())).collect();
            let message =
                format!("Those words stand in {places}, so nothing was done. Give more of the words around them.");
            return Err(Error::new(Code::AmbiguousLocation, message).page_text(lines.join("\n")));
        }
        found.pop().ok_or_else(|| {
            let message = match within {
                Some(_) => "That field does not hold those words. Without a `location`, every field is searched.",
                None => "No field holds those words.",
            };
            Error::new(Code::NotFound, message).hint("get_text()")
        })
    }
}

impl Interaction {
    /// Clicks on words in a field, and so puts the caret there.
    pub async fn click_words(&mut self, Occurrence { field, text, range }: Occurrence, click: &Click) -> Result<()> {
        let (page, id) = (self.actor.page().clone(), field.node().id);
        let is_editor = field.node().extra().input_type == "editor";
        page.aim_at_span(id, is_editor.then(|| Span::of(&text, &range))).await?;
        let clicked = self.click(field.clone(), click).await;
        drop(self.unless_leaving(page.aim_at_span(id, None)).await);
        clicked?;
        if !is_editor && field.node().extra().input_type != "code" {
            // The words of a plain field have no box to aim at.
            let action = self.authorise(field, &Gesture::new(InputKind::Keys, Activity::Click, None, "click")).await?;
            let start = if click.count > 1 { range.start } else { range.end };
            self.run(action.select_span(Span::of(&text, &(start..range.end)), true)).await?;
        }
        self.actor.tab.document().caret_in = Some(id);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_as_a_reader_would_give_them_and_never_inside_a_secret() {
        let vault = Vault::default();
        vault.insert("hunter-two9");
        let text = "Pay 1200, then 120.\n\nIt’s\u{a0}“Due”. Key hunter-two9";
        let found = |words| ranges_of(words, text, &vault).into_iter().map(|range| &text[range]).collect::<Vec<_>>();
        assert_eq!(found("120"), ["120"]);
        assert_eq!(found("120. it's \"due\""), ["120.\n\nIt’s\u{a0}“Due”"]);
        assert!(found("12").is_empty() && found("hunter").is_empty());
    }
}
