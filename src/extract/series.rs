//! Finds the link that leads to the next page of a series.

use url::Url;

use crate::model::text::shape;
use crate::model::{Flags, Metadata, NodeIx, Snapshot};

const NEXT: &str = "next,next page,go to next page,next chapter,next part,next results,older,older posts,older entries,more results,\
    weiter,nächste,nächste seite,suivant,suivante,page suivante,siguiente,página siguiente,próxima,próximo,próxima página,\
    successiva,avanti,volgende,następna,далее,следующая,次へ,次のページ,下一页,下一頁,다음";

/// By `rel=next`, else by a link's words, else by the page number after the current one, else by an arrow.
pub fn next_page(snapshot: &Snapshot, metadata: &Metadata) -> Option<Url> {
    let here = Url::parse(&snapshot.url).ok()?;
    let leads_on = |url: &Url| {
        url.scheme().starts_with("http") && url[..url::Position::AfterQuery] != here[..url::Position::AfterQuery]
    };
    let link = |test: &dyn Fn(NodeIx) -> bool| {
        let links = snapshot.all().filter(|&ix| snapshot[ix].is_link() && !snapshot[ix].has(Flags::DISABLED));
        links.filter(|&ix| test(ix)).filter_map(|ix| snapshot.link_url(ix)).find(leads_on)
    };
    let name = |ix: NodeIx| snapshot[ix].name.trim();
    let current =
        snapshot.all().filter(|&ix| snapshot[ix].has(Flags::CURRENT)).find_map(|ix| name(ix).parse::<u32>().ok());
    let in_address =
        || here.query_pairs().find(|(key, _)| key == "page" || key == "p").and_then(|(_, it)| it.parse().ok());
    let following = current.or_else(in_address).map(|number: u32| number.saturating_add(1).to_string());
    metadata
        .link("next")
        .and_then(|url| Url::parse(url).ok())
        .filter(leads_on)
        .or_else(|| link(&|ix| NEXT.split(',').any(|words| words == shape(name(ix)))))
        .or_else(|| link(&|ix| name(ix).starts_with("Next:")))
        .or_else(|| link(&|ix| Some(name(ix)) == following.as_deref()))
        .or_else(|| link(&|ix| ["›", ">", "→", "❯"].contains(&name(ix))))
        .or_else(|| link(&|ix| name(ix) == "»"))
}
