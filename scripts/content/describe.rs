//! Runs the code that ships on captured pages, for `train.py`.
//!
//! Usage: `describe STEP CAPTURED NUMBERS`. NUMBERS holds a row of little-endian `f32` for each block. A step reads it,
//! and then writes it anew.
//!
//! | Step | Reads | Writes |
//! |---|---|---|
//! | `features` | | The features. It also prints each page's text and words |
//! | `context` | The scores of the words | The context |
//! | `choice` | The chance | 1 for main content, or 0 |

#![allow(dead_code, reason = "the server uses the rest of these modules")]

#[path = "../../src/extract/content/blocks.rs"]
mod blocks;
#[path = "../../src/extract/content/choice.rs"]
mod choice;
#[path = "../../src/extract/content/context.rs"]
mod context;
#[path = "../../src/extract/content/features.rs"]
mod features;
#[path = "../../src/extract/content/kind.rs"]
mod kind;
#[path = "../../src/extract/content/outline.rs"]
mod outline;
#[path = "../../src/extract/content/overlap.rs"]
mod overlap;
#[path = "../../src/extract/content/words.rs"]
mod words;

#[path = "../../src/extract/content/extractor.rs"]
mod extractor;
#[path = "../../src/model/metadata.rs"]
mod metadata;

use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};

#[derive(serde::Deserialize)]
struct Captured {
    name: String,
    html: String,
    metadata: metadata::Metadata,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [step, captured, numbers] = &arguments[..] else { return Err("usage: describe STEP CAPTURED NUMBERS".into()) };
    let given = if step == "features" { Vec::new() } else { std::fs::read(numbers)? };
    let mut given = given.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
    let mut read = |count: usize| given.by_ref().take(count).collect::<Vec<f32>>();
    let mut out = BufWriter::new(File::create(numbers)?);
    let mut write = |row: Vec<f32>| row.iter().try_for_each(|number| out.write_all(&number.to_le_bytes()));
    for line in BufReader::new(File::open(captured)?).lines() {
        let Captured { name, html, metadata } = serde_json::from_str(&line?)?;
        let page = blocks::Page::parse(&html);
        let (outline, mut all) = (outline::Outline::of(&page), 0..page.blocks.len());
        match step.as_str() {
            "features" => {
                let items = metadata.json_ld.iter().chain(&metadata.microdata);
                let declared = kind::Declared::new(items, &metadata.meta, metadata.link("canonical").unwrap_or(""));
                let features =
                    features::Features::of(&page, &outline, &declared, &extractor::extract(&html).content_text);
                all.clone().try_for_each(|at| write(features.row(at)))?;
                let texts: Vec<_> = page.blocks.iter().map(|block| &block.text).collect();
                let bags: Vec<_> = all.map(|at| words::bags(&page, &outline, at)).collect();
                println!("{}", serde_json::json!({ "name": name, "texts": texts, "bags": bags }));
            }
            "context" => {
                let scores = read(all.len() * words::BAGS);
                let context = context::Context::of(&page, &outline, scores.as_chunks().0);
                all.try_for_each(|at| write(context.row(at)))?;
            }
            "choice" => write(choice::choose_blocks(&page, &read(all.len())).into_iter().map(f32::from).collect())?,
            _ => return Err(format!("there is no step {step}").into()),
        }
    }
    Ok(out.flush()?)
}
