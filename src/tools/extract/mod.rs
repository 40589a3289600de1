//! The extract pack: tables, lists, links, metadata, fields, articles, and the same over many pages.

mod answers;
mod articles;
mod crawl;
mod export;
mod fields;
mod links;
mod lists;
mod paged;
mod tables;
mod tiers;
mod turning;

use crate::pipeline::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        tables::get_table(),
        lists::get_list(),
        links::get_links(),
        links::get_metadata(),
        fields::extract_fields(),
        fields::extract_page(),
        export::export_data(),
        articles::get_article(),
        crawl::read_pages(),
        crawl::aggregate(),
    ]
}
