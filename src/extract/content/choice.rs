//! Turns each block's chance of being main content into a yes or a no.

use super::blocks::Page;
use super::words;

/// A longer run of unlikely blocks is something else, set into the content.
const MAX_GAP: usize = 8;

pub(super) fn choose_blocks(page: &Page, chances: &[f32]) -> Vec<bool> {
    let least = least_chance(page, chances);
    let mut chosen: Vec<bool> = chances.iter().map(|chance| *chance >= least).collect();
    // A missing step or line of code costs the score little, and misleads a reader.
    let likely: Vec<usize> = (0..chosen.len()).filter(|&at| chosen[at]).collect();
    let gaps = likely.windows(2).map(|pair| pair[0] + 1..pair[1]).filter(|gap| gap.len() <= MAX_GAP);
    gaps.flatten().for_each(|at| chosen[at] = is_structure(page, at));
    chosen
}

/// The cut that gives the best expected F1 over words. Unlike a fixed one, it keeps something of an unusual page.
fn least_chance(page: &Page, chances: &[f32]) -> f32 {
    let sizes = page.blocks.iter().map(|block| words::split(&block.text).count() as f32);
    let mut ranked: Vec<(f32, f32)> = chances.iter().copied().zip(sizes).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let wanted: f32 = ranked.iter().map(|(chance, size)| chance * size).sum();
    let cuts = ranked.iter().scan((0.0, 0.0), |(right, kept), (chance, size)| {
        (*right, *kept) = (*right + chance * size, *kept + size);
        Some((*chance, *right / (*kept + wanted)))
    });
    cuts.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(chance, _)| chance)
}

/// A heading, code, an item or a cell.
fn is_structure(page: &Page, at: usize) -> bool {
    let block = &page.blocks[at];
    let is_entry = matches!(page.elements[block.element].tag.as_str(), "li" | "dt" | "dd" | "td" | "th");
    (block.heading > 0 || block.is_code || is_entry) && block.is_content() && !block.is_link()
}
