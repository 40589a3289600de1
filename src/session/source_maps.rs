//! Turns the places in a stack into places in the source, by the maps that a page's scripts name.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use regex::{Captures, Regex};
use sourcemap::DecodedMap;
use url::Url;

use super::session::Session;
use crate::browser::Headers;
use crate::model::text::clip;
use crate::policy::{Way, domain_of};

const MAX_SCRIPTS: usize = 12;
const MAX_BYTES: usize = 64 << 20;
const MAX_WAIT: Duration = Duration::from_secs(5);

static PLACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)(https?://\S+?):(\d+):(\d+)(\)?)$").expect("a valid pattern"));
static MAP_COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"//[#@] ?sourceMappingURL=(\S+)").expect("a valid pattern"));

impl Session {
    /// A place without a map stays as it is. A page can write any stack, so only its own site is asked.
    pub(crate) async fn map_stacks(&self, page_url: &Url, stacks: Vec<&mut String>) {
        let mut scripts: Vec<String> = Vec::new();
        for place in stacks.iter().flat_map(|stack| PLACE.captures_iter(stack)) {
            if scripts.len() < MAX_SCRIPTS && !scripts.iter().any(|known| *known == place[1]) {
                scripts.push(place[1].to_owned());
            }
        }
        let loading = scripts.iter().map(|script| async move {
            let map = tokio::time::timeout(MAX_WAIT, self.source_map(page_url, script)).await.ok()??;
            Some((script.as_str(), map))
        });
        let maps: HashMap<&str, (DecodedMap, Url)> =
            futures::future::join_all(loading).await.into_iter().flatten().collect();
        let original = |place: &Captures| {
            let [line, column] = [2, 3].map(|group| place[group].parse::<u32>().ok()?.checked_sub(1));
            // The nearest token before it may be on another line, and then says nothing of this place.
            let (map, base) = maps.get(&place[1])?;
            let is_indexed = matches!(map, DecodedMap::Index(_));
            let token = map.lookup_token(line?, column?).filter(|it| is_indexed || Some(it.get_dst_line()) == line)?;
            let source = source_path(token.get_source()?, base);
            let source = clip(&source, 200);
            Some(format!("{source}:{}:{}{}", token.get_src_line() + 1, token.get_src_col() + 1, &place[4]))
        };
        for stack in stacks {
            let mapped = PLACE.replace_all(stack, |place: &Captures| original(place).unwrap_or(place[0].to_owned()));
            *stack = mapped.into_owned();
        }
    }

    /// With the address that its sources are relative to.
    async fn source_map(&self, page_url: &Url, script: &str) -> Option<(DecodedMap, Url)> {
        let script = Url::parse(script).ok()?;
        // An inline script's place is its document, and asking for that again may do something.
        let is_document = script.path() == page_url.path() || !looks_like_a_file(&script);
        let (headers, code) = self.get_from_site(page_url, Some(&script).filter(|_| !is_document)?).await?;
        let code = String::from_utf8_lossy(&code);
        let commented = || Some(MAP_COMMENT.captures_iter(&code).last()?.get(1)?.as_str());
        let named = headers.get("sourcemap").or(headers.get("x-sourcemap")).or_else(commented)?;
        let base = if named.starts_with("data:") { script } else { script.join(named).ok()? };
        let json = match named.strip_prefix("data:").and_then(|inline| inline.split_once(',')) {
            Some((kind, data)) if kind.ends_with("base64") => BASE64_STANDARD.decode(data).ok()?,
            Some((_, data)) => percent_encoding::percent_decode_str(data).collect(),
            None => self.get_from_site(page_url, &base).await?.1,
        };
        tokio::task::spawn_blocking(move || sourcemap::decode_slice(&json).ok().zip(Some(base))).await.ok()?
    }

    async fn get_from_site(&self, page_url: &Url, url: &Url) -> Option<(Headers, Vec<u8>)> {
        let is_own = domain_of(url.host_str()?) == domain_of(page_url.host_str()?);
        if !is_own || !self.reach.may_cross(page_url, url, Way::Subresource) {
            return None;
        }
        let mut fetched = self.fetch("GET", url, &Headers::default(), None).await.ok().filter(|it| it.status == 200)?;
        let mut body = Vec::new();
        while let Some(chunk) = fetched.chunk().await.ok()? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BYTES {
                return None;
            }
        }
        Some((fetched.headers, body))
    }
}

/// A relative source becomes a path from the site's root, which on a development server is the project's.
fn source_path(source: &str, base: &Url) -> String {
    let is_relative = !source.starts_with('/') && Url::parse(source).is_err();
    match base.join(source).ok().filter(|_| is_relative) {
        Some(url) => {
            percent_encoding::percent_decode_str(url.path().trim_start_matches('/')).decode_utf8_lossy().into()
        }
        None => source.to_owned(),
    }
}

/// Development servers serve scripts under their sources' names.
fn looks_like_a_file(script: &Url) -> bool {
    let extension = script.path().rsplit_once('.').map_or("", |(_, extension)| extension);
    ["js", "mjs", "cjs", "jsx", "ts", "mts", "tsx", "vue", "svelte", "astro"].contains(&extension)
}
