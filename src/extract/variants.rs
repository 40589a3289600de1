//! Narrows a product's structured data to the variant that its page has chosen.

use serde_json::Value;
use url::Url;

use super::evidence::{Evidence, Source};
use super::matching::number_in;
use super::notation::Notation;
use crate::model::text::fold;
use crate::model::{Flags, Metadata, Snapshot};

const LISTS: [&str; 2] = ["offers", "hasVariant"];
const DESCRIPTIONS: [&str; 4] = ["name", "size", "color", "sku"];

struct Choice<'a> {
    address: Option<Url>,
    /// What its selects, radio buttons and swatches are set to.
    options: Vec<String>,
    shown: &'a [Evidence],
    notation: &'a Notation,
}

/// `shown` is what a person can read on the page. Where nothing tells, all variants stay.
pub fn keep_chosen(metadata: &mut Metadata, snapshot: &Snapshot, shown: &[Evidence], notation: &Notation) {
    let options = snapshot.nodes.iter().filter_map(|node| match &*node.role {
        "combobox" | "listbox" => node.value.as_deref(),
        _ => (node.has(Flags::CHECKED | Flags::SELECTED | Flags::PRESSED) || node.extra().looks == "selected")
            .then_some(&*node.name),
    });
    let options = options.filter(|option| !option.is_empty()).map(fold).collect();
    let choice = Choice { address: Url::parse(&snapshot.url).ok(), options, shown, notation };
    metadata.json_ld.iter_mut().chain(&mut metadata.microdata).for_each(|thing| choice.narrow(thing));
}

impl Choice<'_> {
    fn narrow(&self, thing: &mut Value) {
        match thing {
            Value::Array(things) => things.iter_mut().for_each(|inner| self.narrow(inner)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    if let Some(chosen) =
                        field.as_array().filter(|_| LISTS.contains(&name.as_str())).and_then(|all| self.among(all))
                    {
                        *field = chosen.clone();
                    }
                    self.narrow(field);
                }
            }
            _ => {}
        }
    }

    /// The one that fits better than any other: by its price, then by the options, then by the address.
    fn among<'v>(&self, variants: &'v [Value]) -> Option<&'v Value> {
        let amounts = self.shown.iter().filter(|it| !it.is_aside && it.key.to_lowercase().contains("price"));
        let amounts: Vec<f64> = amounts.filter_map(|it| number_in(it, self.notation)?.as_f64()).collect();
        let fit = |variant: &Value| {
            let own =
                |name: &str| [&variant[name], &variant["offers"][name]].into_iter().find(|value| !value.is_null());
            let text =
                |name: &str| own(name).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            let price =
                text("price").and_then(|it| number_in(&Evidence::new(Source::JsonLd, "", it), self.notation)?.as_f64());
            let described =
                DESCRIPTIONS.into_iter().filter_map(text).map(|words| fold(&words)).collect::<Vec<_>>().join(" / ");
            let is_part = |option: &&String| {
                described.split(['/', ',']).flat_map(|part| part.split(" - ")).any(|part| part.trim() == *option)
            };
            let is_here = text("url").is_some_and(|url| self.is_opened(&url));
            (price.is_some_and(|price| amounts.contains(&price)), self.options.iter().filter(is_part).count(), is_here)
        };
        let fits: Vec<_> = variants.iter().map(fit).collect();
        let best = fits.iter().max()?;
        let mut fitting = variants.iter().zip(&fits).filter(|(_, fit)| *fit == best);
        fitting.next().filter(|_| fitting.next().is_none()).map(|(variant, _)| variant)
    }

    /// The page's address may have more parameters than the variant's.
    fn is_opened(&self, written: &str) -> bool {
        let Some((here, there)) = self.address.as_ref().and_then(|here| Some((here, here.join(written).ok()?))) else {
            return false;
        };
        here.path() == there.path() && there.query_pairs().all(|pair| here.query_pairs().any(|own| own == pair))
    }
}
