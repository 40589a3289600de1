//! One page of a long text, with the call that reads on.

use crate::model::text::{counted, prefix};
use crate::render::meter;
use crate::tools::prelude::*;

const MAX_CHARS: usize = 1_000_000;
/// What a text read's header and footer may add to a view's envelope.
const TEXT_OVERHEAD: usize = 90;

/// Bounded by `max_chars` if that was given and by the default budget if not.
pub struct TextPage<'a> {
    pub text: &'a str,
    total: usize,
    next: usize,
    /// The tokens of the rest, scaled from this page's.
    rest_tokens: usize,
}

impl<'a> TextPage<'a> {
    pub fn cut(call: &Call, whole: &'a str, start_index: Option<usize>, max_chars: Option<usize>) -> Result<Self> {
        let (start, total) = (start_index.unwrap_or(0), whole.chars().count());
        if start > 0 && start >= total {
            return Err(Error::new(
                Code::RangeOutOfBounds,
                format!("`start_index` is past the end: the text has {}.", counted(total, "character")),
            )
            .hint(format!("{}(start_index=0)", call.name())));
        }
        let byte_at = |text: &str, chars: usize| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
        let rest = &whole[byte_at(whole, start)..];
        let text = match max_chars {
            Some(0) => return Err(Error::bad_params("`max_chars` is at least 1.")),
            Some(chars) => {
                call.bound_by_characters();
                let end = byte_at(rest, chars.min(MAX_CHARS));
                Some(prefix(rest, end)).filter(|text| !text.is_empty()).unwrap_or(&rest[..end])
            }
            None => meter::take(rest, call.room(None)?.saturating_sub(TEXT_OVERHEAD).max(40)),
        };
        let sample = prefix(&rest[text.len()..], 8000);
        let rest_tokens = meter::count(sample) * (rest.len() - text.len()) / sample.len().max(1);
        Ok(Self { text, total, next: start + text.chars().count(), rest_tokens })
    }

    pub fn reply(&self) -> Reply {
        Reply::new()
            .with("total_chars", self.total)
            .with("next_start_index", (self.next < self.total).then_some(self.next))
            .line(self.text)
    }

    /// What is left and the call that reads on; `call_opening` is that call up to its `start_index`.
    pub fn rest(&self, call_opening: &str) -> Option<String> {
        (self.next < self.total)
            .then(|| format!("~{}t more; {call_opening}start_index={}) reads on", self.rest_tokens.max(1), self.next))
    }
}
