//! The `tiers` and `max_fields` arguments, which narrow an extraction.

use crate::extract::evidence::Source;
use crate::extract::schema::Field;
use crate::tools::prelude::*;

/// From the most to the least trusted. Each has its other names.
const TIERS: [(&str, &[Source]); 4] = [
    ("declared", &[Source::JsonLd, Source::Microdata, Source::Meta]),
    ("labeled labelled", &[Source::Table, Source::Label, Source::FormField]),
    ("proximate structural", &[Source::Heading, Source::Link, Source::Document]),
    ("page_hint hint hints", &[Source::ClassName]),
];

/// The sources of evidence that count; all of them by default. A schema's own selectors always do.
#[derive(Default)]
pub struct Tiers(Option<Vec<Source>>);

impl Tiers {
    pub fn parse(text: Option<&str>) -> Result<Self> {
        let text = text.unwrap_or("all").to_lowercase().replace('-', "_");
        let words: Vec<&str> = text.split([',', '+', ' ']).filter(|word| !word.is_empty()).collect();
        let mut sources = vec![Source::Selector];
        for word in words.iter().filter(|word| **word != "all") {
            let tier = TIERS.iter().find(|(names, _)| names.split(' ').any(|name| name == *word));
            let unknown =
                || Error::bad_params("`tiers` takes all, or any of: declared, labeled, proximate, page-hint.");
            sources.extend(tier.ok_or_else(unknown)?.1);
        }
        Ok(Self((!words.contains(&"all")).then_some(sources)))
    }

    pub fn admits(&self, source: Source) -> bool {
        self.0.as_ref().is_none_or(|sources| sources.contains(&source))
    }
}

pub fn check_count(fields: &[Field], max_fields: Option<usize>) -> Result<()> {
    match max_fields.filter(|most| fields.len() > *most) {
        Some(most) => {
            Err(Error::bad_params(format!("The schema has {} fields, and `max_fields` is {most}.", fields.len())))
        }
        None => Ok(()),
    }
}
