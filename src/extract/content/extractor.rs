//! rs-trafilatura's opinion of a page. Its text is a feature of the classifier, and it may find a byline or a date.

use rs_trafilatura::page_type::PageType;
use rs_trafilatura::{ExtractResult, Options};

pub(super) fn extract(html: &str) -> ExtractResult {
    let options = Options { page_type: Some(PageType::Article), ..Options::default() };
    rs_trafilatura::extract_with_options(html, &options).unwrap_or_default()
}
