//! Picks the evidence that answers a field. A name must match word for word or as a synonym: a near miss is a miss.

use serde_json::Value;

use super::evidence::{ADDRESS_OF, Evidence, Source};
use super::notation::Notation;
use super::number::{is_one_amount, machine_number, number};
use super::schema::{Field, Shape};

/// Each line is one meaning, in the words of pages, schema.org and meta tags.
const SYNONYMS: [&str; 18] = [
    "title,name,headline,heading",
    "description,summary,abstract",
    "price,cost,price amount,current price,sale price,low price",
    "currency,price currency",
    "author,byline,creator,written by,writer",
    "date,published,date published,published time,publish date,published date,publication date,published at,posted,date posted,pubdate",
    "updated,modified,date modified,modified time,last updated,updated at",
    "rating,rating value,aggregate rating rating value,stars",
    "review count,reviews,rating count,number reviews",
    "availability,stock,in stock,stock status",
    "sku,item number,product code",
    "brand,manufacturer",
    "phone,telephone,tel,phone number",
    "email,e mail,email address",
    "image,photo,picture,thumbnail,image url",
    "url,link,href,canonical url",
    "tags,keywords,tag",
    "language,lang,in language",
];
const FILLERS: [&str; 4] = ["the", "a", "an", "of"];
/// Words that say where a value stands without changing what it is.
const CONTEXT: &str = "og twitter dc dcterms product article item page post entry offers offer main entity card job recipe \
    book event listing js field value text aggregate";

/// `datePublished`, `date_published` and `Date published:` have the same words.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        after_lower = c.is_lowercase();
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let all: Vec<String> = words.map(str::to_owned).collect();
    let telling: Vec<String> = all.iter().filter(|word| !FILLERS.contains(&word.as_str())).cloned().collect();
    if telling.is_empty() { all } else { telling }
}

fn without_context(mut words: Vec<String>) -> Vec<String> {
    let is_context = |word: &String| CONTEXT.split(' ').any(|context| context == word);
    let leading = words.iter().take_while(|word| is_context(word)).count().min(words.len().saturating_sub(1));
    words.drain(..leading);
    words
}

/// The wordings that answer one field, the closest first.
pub struct Wordings(Vec<(Vec<String>, u8)>);

impl Wordings {
    pub fn of(field: &Field) -> Self {
        let own = words(&field.name);
        let bare = without_context(own.clone());
        let meaning = SYNONYMS.iter().find(|line| line.split(',').any(|synonym| synonym == bare.join(" ")));
        let synonyms = meaning.into_iter().flat_map(|line| line.split(',')).map(|synonym| (words(synonym), 1));
        let all = [(own, 0), (words(&field.description), 0), (bare, 1)].into_iter().chain(synonyms);
        Self(all.filter(|(words, _)| !words.is_empty()).collect())
    }

    /// One word of each wording, by which to look for class names.
    pub fn cues(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|(words, _)| words.iter().max_by_key(|word| word.len())).map(String::as_str)
    }

    /// How far a page's name is from the field's: 0 for the same words. `None` if it means something else.
    pub fn distance(&self, key: &str, source: Source) -> Option<u8> {
        let is_path = matches!(source, Source::JsonLd | Source::Microdata);
        let whole = words(key);
        let mut readings = vec![(without_context(whole.clone()), 0), (whole, 0)];
        if let Some((owner, leaf)) = key.rsplit_once('.').filter(|_| is_path) {
            // `author.name` is the author, and not the page's name.
            if ["name", "value", "url", "text"].contains(&leaf) {
                let is_picture = owner.ends_with("image") || owner.ends_with("logo");
                readings.extend((is_picture == (leaf == "url")).then(|| (without_context(words(owner)), 0)));
            } else if !["description", "image", "datePublished", "author"].contains(&leaf) {
                readings.push((words(leaf), 2));
            }
        } else if let Some((bare, _)) = key.split_once(['(', '[']) {
            readings.push((words(bare), 1));
        }
        let pairs = readings.iter().flat_map(|reading| self.0.iter().map(move |wording| (reading, wording)));
        pairs
            .filter(|(reading, wording)| reading.0.concat() == wording.0.concat())
            .map(|(reading, wording)| reading.1 + wording.1)
            .min()
    }
}

pub struct Answer<'e> {
    /// Null for a number that the page leaves in doubt.
    pub value: Value,
    pub evidence: &'e Evidence,
    /// Different values that the page gives as well.
    pub rivals: Vec<&'e Evidence>,
}

/// For a field that is no number.
pub fn answer<'e>(field: &Field, evidence: &'e [Evidence]) -> Option<Answer<'e>> {
    answer_in(&Notation::default(), field, evidence)
}

/// The best first: not aside, not a guess, by the distance of its name, and by its source.
type Rank = (bool, bool, u8, Source);

#[derive(Clone)]
struct Candidate<'e> {
    rank: Rank,
    evidence: &'e Evidence,
    value: Value,
}

pub fn answer_in<'e>(notation: &Notation, field: &Field, evidence: &'e [Evidence]) -> Option<Answer<'e>> {
    let wordings = Wordings::of(field);
    let rank = |evidence: &'e Evidence| {
        let distance = match (&field.css, evidence.source) {
            (Some(css), source) => {
                let key = if field.is_address { evidence.key.strip_suffix(ADDRESS_OF) } else { Some(&*evidence.key) };
                (source == Source::Selector && key == Some(css)).then_some(0)?
            }
            (None, Source::Selector) => return None,
            (None, source) => wordings.distance(&evidence.key, source)?,
        };
        // A guess from markup or shape yields to any name that the page gives, even a synonym.
        let is_guess = evidence.source >= Source::ClassName;
        let distance = if evidence.source <= Source::Microdata || evidence.source == Source::Heading {
            distance & !1
        } else {
            distance
        };
        let rank = (evidence.is_aside, is_guess, distance, evidence.source);
        Some(Candidate { rank, evidence, value: convert(&field.shape, evidence, notation)? })
    };
    let mut fitting: Vec<Candidate> = evidence.iter().filter_map(rank).collect();
    fitting.sort_by_key(|it| it.rank);
    let first = fitting.first()?;
    if field.shape == Shape::Many {
        let values = fitting.iter().filter(|it| it.rank == first.rank).map(|it| it.value.clone());
        return Some(Answer { value: values.collect(), evidence: first.evidence, rivals: Vec::new() });
    }
    // Another place may write the same digits more plainly. Other digits are another thing's.
    let digits = |it: &Candidate| it.evidence.value.matches(char::is_numeric).collect::<String>();
    let is_plainer = |it: &&Candidate| {
        !it.value.is_null() && digits(it).trim_end_matches('0') == digits(first).trim_end_matches('0')
    };
    let mut best = if first.value.is_null() { fitting.iter().find(is_plainer).unwrap_or(first) } else { first }.clone();
    let is_price = wordings.0.iter().any(|(words, _)| *words == ["price"]);
    if is_price && is_declared(best.evidence) {
        best = shown_price(best, &fitting, notation);
    }
    let mut rivals: Vec<&Evidence> = Vec::new();
    for other in
        fitting.iter().filter(|it| (it.rank.0, it.rank.1) == (first.rank.0, first.rank.1)).map(|it| it.evidence)
    {
        let agrees = |known: &&Evidence| known.value.contains(&other.value) || other.value.contains(&known.value);
        if rivals.len() < 2 && !agrees(&best.evidence) && !rivals.iter().any(agrees) {
            rivals.push(other);
        }
    }
    Some(Answer { value: best.value, evidence: best.evidence, rivals })
}

fn is_declared(evidence: &Evidence) -> bool {
    matches!(evidence.source, Source::JsonLd | Source::Microdata | Source::Meta)
}

/// Structured data may have the price of each variant, or of the one that the page opened with. What shows decides.
fn shown_price<'e>(declared: Candidate<'e>, fitting: &[Candidate<'e>], notation: &Notation) -> Candidate<'e> {
    let amount = |it: &Candidate| number_in(it.evidence, notation).and_then(|value| value.as_f64());
    let agree = |all: &[&Candidate]| all.iter().all(|it| amount(it) == amount(all[0]));
    let shown =
        || fitting.iter().filter(|it| !it.rank.0 && !is_declared(it.evidence) && is_one_amount(&it.evidence.value));
    let is_shown = |it: &&Candidate| shown().any(|other| amount(other).map(f64::trunc) == amount(it).map(f64::trunc));
    let offered: Vec<&Candidate> = fitting.iter().filter(|it| it.rank == declared.rank).collect();
    let confirmed: Vec<&Candidate> = offered.iter().copied().filter(is_shown).collect();
    let named: Vec<&Candidate> = shown().filter(|it| it.rank.3 <= Source::ClassName && amount(it).is_some()).collect();
    let own = named.first().filter(|_| agree(&named));
    let chosen = match (own, confirmed.first()) {
        (Some(own), None) => Some(*own),
        // It may also show as a price "from", beside that of the chosen variant.
        (Some(own), Some(_)) => {
            confirmed.iter().find(|it| amount(it).map(f64::trunc) == amount(own).map(f64::trunc)).copied()
        }
        (None, Some(first)) => agree(&confirmed).then_some(*first),
        (None, None) => agree(&offered).then_some(&declared),
    };
    chosen.cloned().unwrap_or(Candidate { value: Value::Null, ..declared.clone() })
}

pub(super) fn number_in(evidence: &Evidence, notation: &Notation) -> Option<Value> {
    let is_for_machines = is_declared(evidence) || evidence.source == Source::FormField;
    (if is_for_machines { machine_number } else { number })(&evidence.value, notation)
}

/// `None` if the text is not of that shape. Null for digits that make no one number.
fn convert(shape: &Shape, evidence: &Evidence, notation: &Notation) -> Option<Value> {
    let text = evidence.value.as_str();
    match shape {
        _ if text.trim().is_empty() => None,
        Shape::Number => number_in(evidence, notation).or(text.contains(char::is_numeric).then_some(Value::Null)),
        Shape::Boolean => match words(text).concat().as_str() {
            "true" | "yes" | "checked" | "instock" | "available" => Some(true.into()),
            "false" | "no" | "unchecked" | "outstock" | "soldout" | "unavailable" => Some(false.into()),
            _ => None,
        },
        _ => Some(text.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_only_contains_the_field_is_no_match() {
        let distance = |name: &str, key, source| {
            Wordings::of(&Field { name: name.into(), ..Field::default() }).distance(key, source)
        };
        assert_eq!(distance("price", "offers.price", Source::JsonLd), Some(0));
        assert_eq!(distance("author", "author.name", Source::JsonLd), Some(0));
        assert_eq!(distance("weight", "Weight (kg)", Source::Table), Some(1));
        assert_eq!(distance("name", "author.name", Source::JsonLd), None);
        assert_eq!(distance("price", "Shipping price", Source::Label), None);
    }
}
