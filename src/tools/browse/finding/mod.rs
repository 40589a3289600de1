//! `find_elements`.

mod hidden;
mod loading;
mod undrawn;

use crate::model::Kind as NodeKind;
use crate::refs::has_role;
use crate::render::find::Closeness;
use crate::render::{Layout, find, meter};
use crate::tools::media::pdf::Pdf;
use crate::tools::prelude::*;

const DEFAULT_LIMIT: usize = 20;
/// Without a `limit`, hits stop here, so that looking a fact up stays cheap.
const DEFAULT_TOKENS: usize = 290;
const MIN_HITS: usize = 3;
/// What an undrawn row may be asked for as.
const ROW_ROLES: [&str; 6] = ["row", "cell", "gridcell", "listitem", "option", "text"];

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    query: Option<String>,
    /// auto: controls and prose; text: prose only
    kind: Option<Kind>,
    role: Option<String>,
    location: Option<Location>,
    limit: Option<usize>,
    /// Press "load more" up to this often
    load_more: Option<usize>,
    file: Option<String>,
}

#[derive(Deserialize, JsonSchema, PartialEq, Clone, Copy)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Auto,
    Text,
    Any,
    Css,
    Xpath,
}

pub fn find_elements() -> Tool {
    let spec = Spec { name: "find_elements".into(), pack: Pack::Lite, effect: Effect::Reads, gate: Gate::Free, needs: needs::Page, dialogs: Dialogs::Block, timeout: Duration::from_secs(55), description: "Search the whole page's controls and prose. Each hit has a ref and its context. The cheapest way to a fact or a link's URL.".into() };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let room = call.room(None)?.saturating_sub(40);
    let query = arguments.query.unwrap_or_default();
    let role = arguments.role.map(|role| role.trim().to_lowercase());
    let kind = arguments.kind.unwrap_or(Kind::Auto);
    if query.trim().is_empty() && (role.is_none() || matches!(kind, Kind::Css | Kind::Xpath))
        || arguments.limit == Some(0)
    {
        return Err(Error::bad_params("find_elements needs a `query` or a `role`, and a `limit` of at least 1."));
    }
    if let Some(pdf) = Pdf::wanted(&call, arguments.file.as_deref()).await? {
        return Ok(in_pdf(&pdf, &query, arguments.limit, room));
    }
    let (pressed, mut notes) = match arguments.load_more.filter(|most| *most > 0) {
        Some(most) => loading::load_more(&call, arguments.location.as_ref(), most)
            .await
            .map(|(count, note)| (Some(count), Vec::from_iter(note)))?,
        None => (None, Vec::new()),
    };
    let mut undrawn = undrawn::Undrawn::default();
    let within = arguments.location.clone().map(Box::new);
    let selector =
        |css, xpath| Location { css, xpath, role: role.clone(), within: within.clone(), ..Location::default() };
    let (reading, nodes, hits) = if matches!(kind, Kind::Css | Kind::Xpath) {
        let (reading, nodes) = call
            .actor()
            .locate_all(&selector(
                (kind == Kind::Css).then(|| query.clone()),
                (kind == Kind::Xpath).then(|| query.clone()),
            ))
            .await?;
        (reading, nodes, Vec::new())
    } else {
        let (reading, part) = call.scope(arguments.location.as_ref()).await?;
        let snapshot = &reading.snapshot;
        if let Some(pdf) = Pdf::in_frame(&call, snapshot, part).await? {
            return Ok(in_pdf(&pdf, &query, arguments.limit, room));
        }
        let keep = |ix, is_text: bool| match &role {
            Some(role) => {
                has_role(&snapshot[ix], role)
                    || snapshot.ancestors(ix).take(2).any(|above| {
                        (is_text || snapshot[above].kind == NodeKind::Heading) && has_role(&snapshot[above], role)
                    })
            }
            None => kind != Kind::Text || is_text || snapshot[ix].kind == NodeKind::Heading || snapshot[ix].is_link(),
        };
        let part = part.map_or(snapshot.all(), |ix| snapshot.part(ix));
        let mut hits = find::search(snapshot, reading.layout(), part.clone(), &query, keep);
        // Models often pass a selector without saying so.
        let is_xpath = query.starts_with("//");
        let is_css = query.starts_with(['#', '.', '[']) || query.contains('[') && query.ends_with(']');
        if !query.trim().is_empty()
            && !is_xpath
            && !is_css
            && role.as_deref().is_none_or(|role| ROW_ROLES.contains(&role))
        {
            undrawn = undrawn::search(&call, &reading, part.clone(), &query, &hits).await?;
            hits.retain(|hit| undrawn.closeness.is_none_or(|best| hit.closeness <= best.max(Closeness::Phrase)));
        }
        if !is_xpath && !is_css && undrawn.total == 0 {
            let has_control = hits.iter().any(|hit| snapshot[hit.node(reading.layout())].kind == NodeKind::Control);
            if !has_control {
                notes.extend(hidden::notes(&call, &reading, part, &query, hits.is_empty()).await?);
            }
        }
        match hits.is_empty() && kind != Kind::Text && (is_xpath || is_css) {
            true => call
                .actor()
                .locate_all(&selector((!is_xpath).then(|| query.clone()), is_xpath.then(|| query.clone())))
                .await
                .map_or((reading, Vec::new(), hits), |(reading, nodes)| (reading, nodes, Vec::new())),
            false => (reading, Vec::new(), hits),
        }
    };
    let (snapshot, total) = (&reading.snapshot, nodes.len() + hits.len());
    let written = nodes.iter().map(|&ix| find::write_node(snapshot, ix, &mut |ix| reading.name(ix)));
    let written = written.chain(
        hits.iter().map(|hit| hit.write(snapshot, reading.layout(), query.chars().count(), &mut |ix| reading.name(ix))),
    );
    notes.extend(undrawn.notes);
    let reply = listed(written.chain(undrawn.lines), total + undrawn.total, arguments.limit, room, notes);
    Ok(reply.with("loaded_more", pressed))
}

fn in_pdf(pdf: &Pdf, query: &str, limit: Option<usize>, room: usize) -> Reply {
    let (snapshot, length) = (pdf.as_snapshot(), query.chars().count());
    let layout = Layout::of_page(&snapshot);
    let hits = find::search(&snapshot, &layout, snapshot.all(), query, |_, is_text| is_text);
    let written = hits.iter().map(|hit| {
        format!("{} {}", pdf.place_of(&snapshot, hit.node(&layout)), hit.excerpt(&snapshot, &layout, length))
    });
    listed(written, hits.len(), limit, room, pdf.notes())
}

fn listed(
    written: impl Iterator<Item = String>,
    total: usize,
    limit: Option<usize>,
    room: usize,
    notes: Vec<String>,
) -> Reply {
    let room = room.saturating_sub(meter::count(&notes.join("; ")));
    let (mut lines, mut spent, mut repeats) = (Vec::<String>::new(), 0, 0);
    for line in written.take(limit.unwrap_or(DEFAULT_LIMIT)) {
        // A row's hit lists its controls.
        let listed = format!("\n {} ", line.split(' ').next().unwrap_or_default());
        if lines.iter().any(|earlier| earlier.contains(&listed)) {
            repeats += 1;
            continue;
        }
        spent += meter::count(&line) + 1;
        let over_default = limit.is_none() && lines.len() >= MIN_HITS && spent > DEFAULT_TOKENS;
        if !lines.is_empty() && (spent > room || over_default) {
            break;
        }
        lines.push(line);
    }
    let footer = match total - lines.len() - repeats {
        0 if total == 0 => "nothing visible matches; try fewer words, or scroll if the page loads more".to_owned(),
        0 => String::new(),
        more => format!("not shown: {more} more; raise limit or narrow the query"),
    };
    let notes: Vec<String> = [footer].into_iter().chain(notes).filter(|note| !note.is_empty()).collect();
    Reply::new().with("matches", total).line(lines.join("\n")).footer(notes.join("; "))
}
