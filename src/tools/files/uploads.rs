//! `upload_file`.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Map;
use url::Url;

use crate::config::GateClass;
use crate::model::Kind;
use crate::model::text::counted;
use crate::policy::{Activity, Permit, Request};
use crate::tools::prelude::*;
use crate::tools::transfer::uploads::uploadable;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The input, drop zone or chooser's button
    location: Option<Location>,
    /// Paths under the allowed roots
    files: Vec<String>,
}

pub fn upload_file() -> Tool {
    let spec = Spec {
        name: "upload_file".into(),
        pack: Pack::Files,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "Give files to a file input (hidden too), a chooser or a drop zone.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let (session, tab, location) = (call.session(), call.tab(), arguments.location.as_ref());
    let files = uploadable(&call, &arguments.files)?;
    let (element, line, url) = find(&call, location).await?;
    let paths: Vec<String> = files.iter().map(|file| file.display().to_string()).collect();
    let request = Request::new(Activity::Fill, &url).with([GateClass::FileUpload]).carrying(Some(String::new()));
    let permit =
        call.authorise(Intent::new(request, "upload files").target(line.clone()).values(paths.join("\n"))).await?;

    let before = call.read().await?;
    let (now, _, url_now) = find(&call, location).await?;
    if now != element || url_now.origin() != url.origin() {
        return Err(Error::new(
            Code::TargetChanged,
            "The target changed while the person was asked, so nothing was uploaded.",
        ));
    }
    let mut chooser = session.claim_chooser(tab.page.id()).filter(|_| location.is_none());
    let input = tab.unless_dialog(tab.page.find_file_input(element)).await?.filter(|_| chooser.is_none());
    let named = element.and_then(|id| before.snapshot.by_id(id)).map(|ix| Element { reading: before.clone(), ix });
    named.as_ref().map(Element::handle);
    if input.is_none() && location.is_some() {
        let click =
            call.nested("click", Map::from_iter([("location".into(), call.arguments["location"].clone())])).await?;
        chooser = session.claim_chooser(tab.page.id());
        // A button that did something else is no drop zone, though its whole page may swallow drops.
        let may_be_zone = |it: &&Element| {
            it.node().kind != Kind::Control
                || it.node().is_field()
                || click.header.get("changes").is_some_and(|count| count == 0)
        };
        if let Some(zone) = named.as_ref().filter(may_be_zone).filter(|_| chooser.is_none()) {
            return drop_on(&call, zone, &permit, &files).await;
        }
    }
    let takes_several = match (&input, &chooser) {
        (Some(input), _) if input.disabled => {
            return Err(Error::new(Code::ValidationFailed, "The file input is disabled.").because(Reason::Disabled));
        }
        (Some(input), _) => input.multiple,
        (_, Some(chooser)) => chooser.multiple,
        _ if location.is_some() => return Err(takes_no_files()),
        _ => {
            return Err(Error::new(Code::NotFound, "The page has no file input, or several; give a `location`.")
                .hint(r#"get_page_view(view="forms")"#));
        }
    };
    if files.len() > 1 && !takes_several {
        return Err(Error::new(
            Code::ValidationFailed,
            format!("The input takes one file, not {}.", counted(files.len(), "file")),
        ));
    }
    let mut action = begin(&call, before, &files).await?;
    action.run(tab.page.start_action()).await?;
    match chooser {
        Some(chooser) => action.run(chooser.set_files(&permit, &files)).await?,
        None => action.run(tab.page.set_input_files(&permit, &files)).await?,
    };
    let accepted = input.map(|input| input.accept).filter(|accept| !accept.is_empty());
    Ok(Reply::from(action.finish().await?.on(named.as_ref()))
        .line(if named.is_none() { format!("on {line}") } else { String::new() })
        .with("files", files.len())
        .line(accepted.map(|it| format!("the input asks for {it}")).unwrap_or_default()))
}

/// A later prompt names the files, which the page may show nowhere near its Send button.
async fn begin(call: &PageCall, before: Arc<crate::session::Reading>, files: &[PathBuf]) -> Result<Observation> {
    let names = files.iter().filter_map(|file| Some(file.file_name()?.to_string_lossy().into_owned()));
    call.tab().document().attached.extend(names);
    Observation::begin(call.actor(), before).await
}

async fn drop_on(call: &PageCall, zone: &Element, permit: &Arc<Permit>, files: &[PathBuf]) -> Result<Reply> {
    let (tab, zone) = (call.tab(), call.actor().refind(zone).await?);
    let mut action = begin(call, zone.reading.clone(), files).await?;
    action.run(tab.page.start_action()).await?;
    let was_taken = action.run(tab.page.drop_files(permit, zone.node().id, files)).await?;
    let outcome = action.finish().await?;
    if was_taken == Some(false) {
        return Err(takes_no_files());
    }
    Ok(Reply::from(outcome.on(Some(&zone))).with("files", files.len()).with("dropped", true))
}

fn takes_no_files() -> Error {
    Error::new(Code::NotFound, "That is no file input or drop zone, and clicking it opened no file chooser.")
}

/// The element, its description and its frame's address. A selector may name a file input that is hidden, as most are.
async fn find(call: &PageCall, location: Option<&Location>) -> Result<(Option<u32>, String, Url)> {
    let tab = call.tab();
    let Some(location) = location else { return Ok((None, "the page's file input".into(), tab.url())) };
    match call.locate(location, Purpose::Press).await {
        Ok(target) => Ok((Some(target.node().id), target.line(), call.actor().url_of(&target))),
        Err(error) if error.is(Reason::Hidden) => match tab.page.query(location).await?.ids[..] {
            [id] => Ok((Some(id), "a hidden input".into(), tab.page.frame_of_element(id).unwrap_or_else(|| tab.url()))),
            _ => Err(error),
        },
        Err(error) => Err(error),
    }
}
