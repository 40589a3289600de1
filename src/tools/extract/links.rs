//! `get_links` and `get_metadata`.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};
use url::{Position, Url};

use crate::model::UrlPattern;
use crate::model::text::clip;
use crate::model::{NodeIx, Snapshot};
use crate::tools::paging::listing::{Listing, json_reply, same_call};
use crate::tools::prelude::*;

const DOCUMENT_EXTENSIONS: &str =
    "pdf zip gz tgz 7z csv tsv xls xlsx doc docx ppt pptx odt ods epub mp3 mp4 dmg exe msi";

#[derive(Deserialize, JsonSchema)]
struct LinkArguments {
    location: Option<Location>,
    #[schemars(extend("unlisted" = ["nav", "prose", "other"]))]
    kind: Option<Kind>,
    /// Part of the URL or text, or a glob
    pattern: Option<String>,
    start_index: Option<usize>,
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    All,
    Internal,
    External,
    Anchor,
    File,
    Contact,
    Nav,
    Prose,
    Other,
}

impl Kind {
    /// Where a link stands: in a site's menus, in a sentence, or elsewhere.
    fn of_place(snapshot: &Snapshot, link: NodeIx, in_prose: &HashSet<NodeIx>) -> Self {
        let is_menu = |above: NodeIx| {
            matches!(&*snapshot[above].role, "navigation" | "banner" | "contentinfo" | "menu" | "menubar")
        };
        match snapshot.ancestors(link).any(is_menu) {
            true => Self::Nav,
            false if in_prose.contains(&link) => Self::Prose,
            false => Self::Other,
        }
    }

    fn holds(self, link: &Url, page: Option<&Url>) -> bool {
        let site = |url: &Url| url.host_str().map(|host| (host.trim_start_matches("www.").to_owned(), url.port()));
        let is_web = link.scheme().starts_with("http");
        let is_own_site = page.is_some_and(|page| site(page) == site(link));
        let is_anchor = link.fragment().is_some()
            && page.is_some_and(|page| page[..Position::AfterQuery] == link[..Position::AfterQuery]);
        let extension = link.path().rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
        match self {
            Self::All | Self::Nav | Self::Prose | Self::Other => link.scheme() != "javascript",
            Self::Internal => is_web && is_own_site && !is_anchor,
            Self::External => is_web && !is_own_site,
            Self::Anchor => is_anchor,
            Self::File => is_web && DOCUMENT_EXTENSIONS.split(' ').any(|known| Some(known) == extension.as_deref()),
            Self::Contact => matches!(link.scheme(), "mailto" | "tel" | "sms"),
        }
    }
}

pub fn get_links() -> Tool {
    let spec = Spec {
        name: "get_links".into(),
        pack: Pack::Extract,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "Visible links with ref, text and full URL, each URL once, in pages.".into(),
    };
    Tool::new(spec, links)
}

async fn links(call: PageCall, arguments: LinkArguments) -> Result<Reply> {
    let pattern = arguments.pattern.as_deref().map(UrlPattern::parse).transpose()?;
    let (reading, part) = call.scope(arguments.location.as_ref()).await?;
    let snapshot = &reading.snapshot;
    let page = Url::parse(&snapshot.url).ok();
    let place = arguments.kind.filter(|kind| matches!(kind, Kind::Nav | Kind::Prose | Kind::Other));
    let in_prose = place.map(|_| reading.layout().prose_links().collect()).unwrap_or_default();
    let mut links: Vec<(NodeIx, String)> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    for ix in part.map_or(snapshot.all(), |part| snapshot.part(part)) {
        let Some(url) = snapshot.link_url(ix) else { continue };
        if !arguments.kind.unwrap_or(Kind::All).holds(&url, page.as_ref())
            || place.is_some_and(|place| place != Kind::of_place(snapshot, ix, &in_prose))
        {
            continue;
        }
        // Matched once masked, or patterns could spell out a secret in an address.
        let shown = call.vault().redact(url.as_str()).into_owned();
        if pattern.as_ref().is_some_and(|it| !it.matches(&shown) && !it.matches(&snapshot[ix].name)) {
            continue;
        }
        let place = *places.entry(url.into()).or_insert(links.len());
        match links.get_mut(place) {
            None => links.push((ix, shown)),
            Some((first, _)) if snapshot[*first].name.is_empty() => *first = ix,
            Some(_) => {}
        }
    }
    let window =
        Listing::new("link", links.len(), arguments.start_index, arguments.limit).values(&call, 0, |index| {
            let (ix, url) = &links[index];
            json!({ "ref": reading.name(*ix).to_string(), "text": clip(&snapshot[*ix].name, 120), "url": url })
        })?;
    Ok(window.reply(&same_call(&call, "start_index"), "start_index").line(window.array()))
}

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}

pub fn get_metadata() -> Tool {
    let spec = Spec {
        name: "get_metadata".into(),
        pack: Pack::Extract,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "The page's title, canonical URL, meta and Open Graph tags, feeds, JSON-LD and microdata.".into(),
    };
    Tool::new(spec, metadata)
}

async fn metadata(call: PageCall, _: NoArguments) -> Result<Reply> {
    let (reading, tab) = (call.read().await?, call.tab());
    let metadata = tab.unless_dialog(tab.page.metadata()).await?;
    let mut tags = Map::new();
    for (name, content) in metadata.meta.iter().filter(|(name, content)| !name.is_empty() && !content.is_empty()) {
        let content = Value::from(call.vault().redact_named(name, content));
        match tags.entry(name).or_insert(content.clone()) {
            Value::Array(contents) => contents.push(content),
            first if *first != content => *first = json!([first.take(), content]),
            _ => {}
        }
    }
    let mut found = json!({
        "title": reading.snapshot.title,
        "url": reading.snapshot.url,
        "canonical": metadata.link("canonical"),
        "language": metadata.language,
        "meta": tags,
        "links": metadata.links.iter().filter(|link| link.rel != "canonical").collect::<Vec<_>>(),
        "json_ld": metadata.json_ld,
        "microdata": metadata.microdata,
    });
    let is_empty = |value: &Value| [json!(null), json!(""), json!([]), json!({})].contains(value);
    found.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !is_empty(value)));
    Ok(json_reply(&call, found)?.with("unreadable_json_ld", Some(metadata.broken_json_ld).filter(|count| *count > 0)))
}
